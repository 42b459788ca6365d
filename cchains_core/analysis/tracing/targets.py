"""What lies downstream of a few genes. It describes the graph, and does not predict a therapy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cchains_core.analysis.tracing.reach import distances
from cchains_core.errors import InputError
from cchains_core.method.network import NAME_COLUMNS, Network, require_network
from cchains_core.method.vertices import Numbers


@dataclass(frozen=True, eq=False, repr=False)
class Targets:
    """Some vertices, what lies downstream of them, and the ancestors of cancer that need them.

    Attributes
    ----------
    chosen
        The vertices of the genes. A vertex goes whole, with any other genes merged into it.
    downstream, cut_off
        The other vertices that they have a path to, and those whose every path to the cancer vertex passes
        through one of them. The nearest come first, then the commonest.
    after, before
        For every vertex, the fewest arcs from a chosen vertex to it and from it to one, or -1.
    n_ancestors
        The number of other vertices with a path to the cancer vertex.
    """

    network: Network
    chosen: Numbers
    downstream: Numbers
    cut_off: Numbers
    after: Numbers
    before: Numbers
    n_ancestors: int

    def __repr__(self) -> str:
        return (
            f"<Targets: {len(self.downstream):,} vertices downstream, "
            f"{len(self.cut_off):,} of {self.n_ancestors:,} ancestors of cancer cut off>"
        )

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each vertex cut off and each downstream, with its steps from the targets."""
        table = self.network.labelled_vertices
        parts = [
            table.assign(role=role, steps=steps).iloc[vertices]
            for role, vertices, steps in (
                ("cut off", self.cut_off, self.before),
                ("downstream", self.downstream, self.after),
            )
        ]
        return pd.concat(parts)[[*NAME_COLUMNS, "role", "steps", "altered", "genes", "members"]]


def read_targets(network: Network, genes: str | Sequence[str]) -> Targets:
    """Find what lies downstream of these genes, and which ancestors lose every path to cancer without them.

    Returns
    -------
    Targets
        ``to_frame()`` lists both kinds of vertex.

    Examples
    --------
    >>> from cchains_core import Cohort, discover, discretize
    >>> rows = [[1, 0, 0, 0, 0], [1, 1, 0, 0, 0], [1, 1, 1, 0, 0]]
    >>> cohort = Cohort.from_array(rows, genes="ABC", groups=["tumour"] * 4 + ["normal"], binary=True)
    >>> read_targets(discover(discretize(cohort)), "B")
    <Targets: 2 vertices downstream, 1 of 2 ancestors of cancer cut off>
    """
    graph, vertices = require_network(network).graph, network.vertex_set
    listed = [genes] if isinstance(genes, str) else list(genes)
    chosen = np.array(sorted(vertices.find_all(listed)), np.int64)
    if not len(chosen):
        raise InputError("There is no target; name at least one gene.")
    if vertices.cancer in chosen.tolist():
        raise InputError("The cancer vertex cannot be a target; choose genes outside it.")
    after, before = distances(graph, chosen, "effects"), distances(graph, chosen)
    linked = still_linked = np.zeros(len(vertices), bool)
    if vertices.cancer is not None:
        linked = (distances(graph, vertices.cancer) > 0) & (before != 0)
        still_linked = distances(graph, vertices.cancer, without=chosen) > 0

    def nearest_first(marked: np.ndarray, steps: Numbers) -> Numbers:
        found = np.flatnonzero(marked)[::-1]
        return found[np.argsort(steps[found], kind="stable")]

    downstream, cut_off = nearest_first(after > 0, after), nearest_first(linked & ~still_linked, before)
    return Targets(
        network.named_after(*listed), chosen, downstream, cut_off, after, before, int(linked.sum())
    )
