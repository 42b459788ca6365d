"""Causal chains: the best paths of the final graph into the cancer vertex, or into a gene."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cchains_core.analysis.chains.search import STEP, WORK, Search
from cchains_core.analysis.chains.steps import CHAIN_KINDS, ChainKind, survey
from cchains_core.errors import InputError
from cchains_core.method.metrics import metric_values
from cchains_core.method.network import Network, require_network
from cchains_core.method.vertices import VertexSet
from cchains_core.parallel import Progress, silent
from cchains_core.settings import require_choice, require_count
from cchains_core.wording import counted

MAX_CHAINS = 1000
MAX_LENGTH = 100
JOIN = " > "


@dataclass(frozen=True, eq=False, repr=False)
class Chains:
    """A ranked list of chains, each as its vertex numbers from first cause to last effect.

    If `proved`, every chain that scores above the last one listed is in the list or part of a chain in it.
    """

    network: Network
    paths: tuple[tuple[int, ...], ...]
    proved: bool
    sure_order: bool = False

    def __len__(self) -> int:
        return len(self.paths)

    def __repr__(self) -> str:
        return f"<Chains: {self.verdict}>"

    @property
    def verdict(self) -> str:
        """One sentence on how good the list is."""
        if not self.paths:
            if self.proved:
                looser = "allow links of unsure order" if self.sure_order else "lower the threshold"
                return f"There is no such chain; ask for fewer genes or carriers, or {looser}."
            return "The search reached its limit of work and found no chain, though one may exist."
        listed = counted(len(self), "chain")
        if self.proved:
            return f"{listed}. The search was complete, so these are the best. None is part of another."
        return f"{listed}. The search stopped at its limit of work, so better ones may exist."

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row for each chain, best first.

        ``chain`` joins the vertex names and ``labels`` their symbols. ``genes`` leaves out the cancer vertex.
        ``carriers`` are the samples with every vertex, and ``weakest_link`` is the least value of the
        network's metric along the chain. ``altered`` counts each vertex's samples.
        """
        columns = "rank chain labels genes carriers weakest_link transitive error_free altered proved_best"
        rows = [(rank, *self._describe(path), self.proved) for rank, path in enumerate(self.paths, 1)]
        return pd.DataFrame(rows, columns=columns.split())

    @property
    def labels(self) -> list[str]:
        """Each chain in words, with probes of one gene told apart."""
        return [" → ".join(self.network.vertex_set.labels[vertex] for vertex in path) for path in self.paths]

    def to_frame(self) -> pd.DataFrame:
        """Return `table`."""
        return self.table.copy(deep=False)

    def _describe(self, path: tuple[int, ...]) -> tuple[object, ...]:
        vertices, rule, chain = self.network.vertex_set, self.network.rule, np.array(path)
        n, counts, joint = vertices.n_samples, vertices.counts[chain], vertices.joint(chain[:, None], chain)
        links, labels = joint.diagonal(1), vertices.labels if rule.confidence else vertices.short_labels
        return (
            JOIN.join(vertices.names[vertex] for vertex in path),
            JOIN.join(labels[vertex] for vertex in path),
            len(path) - (vertices.cancer in path),
            int(vertices.matrix(chain).all(axis=0).sum()),
            float(metric_values(rule.metric, n, counts[:-1], counts[1:], links).min()),
            all(
                (joint[:j, j] >= rule.least_joints(n, counts[:j], counts[j])).all()
                for j in range(2, len(path))
            ),
            bool((links == counts[:-1]).all()),
            JOIN.join(map(str, counts)),
        )


def find_chains(
    network: Network,
    *,
    start: str | None = None,
    end: str | None = None,
    kind: ChainKind = "all",
    sure_order: bool | None = None,
    min_genes: int = 3,
    min_carriers: int = 10,
    top: int = 100,
    effort: float = 1.0,
    progress: Progress = silent,
) -> Chains:
    """Find the best chains, ranked by the samples that carry all of a chain and then by its weakest link.

    A chain is a path of the final graph that repeats no vertex, and meets the cancer vertex only at an end.
    The list goes down the ranking for as long as at most `top` chains are left after folding away those whose
    genes all lie on another.

    Parameters
    ----------
    start, end
        The id or symbol of the first and of the last gene. By default, any gene and the cancer vertex.
    kind
        ``transitive`` asks that every earlier vertex hold with every later one, and ``error-free`` that H = 1
        on every link.
    sure_order
        Use only links whose cause is surely the rarer, by McNemar's test. By default this is on whenever the
        network's arcs are tested for sureness, so under every preset but ``thesis``.
    min_genes, min_carriers
        The least number of genes, and of samples that have every vertex of the chain.
    effort
        Scales the limit of work, past which the list is returned without proof.

    Returns
    -------
    Chains
        ``to_frame()`` lists them, best first.

    Examples
    --------
    >>> from cchains_core import Cohort, discover, discretize
    >>> rows = [[1, 0, 0, 0, 0], [1, 1, 0, 0, 0], [1, 1, 1, 0, 0]]
    >>> cohort = Cohort.from_array(rows, genes="ABC", groups=["tumour"] * 4 + ["normal"], binary=True)
    >>> find_chains(discover(discretize(cohort)), min_carriers=1).table[["chain", "carriers"]]
                    chain  carriers
    0  A > B > C > Cancer         1
    """
    require_choice("kind of chain", kind, CHAIN_KINDS)
    require_count("number of chains", top, 1, MAX_CHAINS)
    require_count("least number of genes", min_genes, 1, MAX_LENGTH)
    require_count("least number of carriers", min_carriers, 1)
    if not 0 < effort < math.inf:
        raise InputError(f"The effort must be a number above 0, not {effort:g}.")
    vertices = require_network(network).vertex_set
    first, last = chain_ends(vertices, start, end)
    network = network.named_after(start, end)
    sure_order = bool(network.rule.confidence) if sure_order is None else sure_order
    backwards = first is not None and vertices.counts[first] > vertices.counts[last]
    if backwards or min_carriers > vertices.counts[last]:
        return Chains(network, (), True, sure_order)

    min_vertices = max(2, min_genes + (vertices.cancer in {first, last} - {None}))
    space = survey(
        network, first, last, kind, sure_order, min_vertices, min_carriers, lambda: progress(STEP, 0.0)
    )
    listed, proved = Search(space, top, effort * WORK, progress).run()
    return Chains(
        network, tuple(chain.path[:: 1 if space.forward else -1] for chain in listed), proved, sure_order
    )


def chain_ends(vertices: VertexSet, start: str | None, end: str | None) -> tuple[int | None, int]:
    """Return the vertex at which chains start, if one is named, and that at which they end."""
    first = None if start is None else vertices.find(start)
    last = vertices.cancer if end is None else vertices.find(end)
    if last is None:
        raise InputError("This network has no cancer vertex; name the gene at which the chains should end.")
    if first == last:
        raise InputError(
            f"The chain would start and end at one vertex, {vertices.names[last]}; change an end."
        )
    return first, last
