"""A baseline for the arcs into the cancer vertex: deal out the labels at random, and discretize again.

The normal samples make the reference, so they look unaltered by construction, whichever samples they are.
Only redoing the discretization shows how many arcs into cancer that gives.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cchains_core.cohort.alterations import discretize
from cchains_core.cohort.cohort import Cohort
from cchains_core.errors import InputError
from cchains_core.method.metrics import Rule
from cchains_core.method.network import Network
from cchains_core.method.vertices import Numbers, VertexSet, compress
from cchains_core.parallel import Progress, silent
from cchains_core.seeds import generator
from cchains_core.sensitivity.null_models.pair_counts import STRENGTHS
from cchains_core.sensitivity.null_models.shuffles import by_name
from cchains_core.sensitivity.null_models.significance import fisher_tests, q_values
from cchains_core.sensitivity.running.tasks import run_tasks
from cchains_core.settings import Settings


@dataclass(frozen=True, eq=False, repr=False)
class LabelBaseline:
    """The arcs built into the cancer vertex, with the true labels and with permuted ones.

    Attributes
    ----------
    built, permuted
        The number of such arcs of each `strength` in the data, and in all the permutations together.
    counts
        The number of such arcs in each permutation, rising.
    """

    network: Network
    cancer: int
    built: Numbers
    permuted: Numbers
    counts: tuple[int, ...]

    @property
    def observed(self) -> int:
        """The number of arcs built with the true labels."""
        return int(self.built.sum())

    @property
    def p_value(self) -> float:
        """The share of labellings that build at least as many. The true one counts, so it is never 0."""
        return (1 + sum(count >= self.observed for count in self.counts)) / (1 + len(self.counts))

    @property
    def parents(self) -> pd.DataFrame:
        """The final arcs into cancer with ``p`` and ``q_labels``, strongest first, indexed by the cause."""
        network, cause = self.network, self.network.graph.parents(self.cancer)
        table = network.describe(cause, np.full(len(cause), self.cancer))
        counts = table["cause_altered"], table["effect_altered"], table["both_altered"]
        p, grades = fisher_tests(network.rule, network.vertex_set.n_samples, *counts)
        q = q_values(self.built, self.permuted, len(self.counts))[grades]
        return table.assign(p=p, q_labels=q).set_axis(cause).sort_values("p", kind="stable")


def permute_labels(
    network: Network,
    permutations: int = 100,
    *,
    seed: int = 0,
    scheduler: str | None = None,
    on_update: Callable[[LabelBaseline], None] | None = None,
    progress: Progress = silent,
    threads: int | None = None,
) -> LabelBaseline:
    """Permute the tumour and normal labels among the samples, and build the arcs into cancer each time.

    The keywords are those of `bootstrap`.
    """
    vertices, alterations = network.vertex_set, network.alterations
    if vertices.cancer is None:
        raise InputError("There is no cancer vertex; permuting labels needs normal and tumour samples.")
    if not 1 <= permutations <= 10_000:
        raise InputError(f"The number of permutations must be from 1 to 10,000, not {permutations:,}.")
    built = _into_cancer(vertices, network.rule)
    result = LabelBaseline(network, vertices.cancer, built, np.zeros_like(built), ())

    def fold(number: int, found: Numbers) -> None:
        nonlocal result
        counts = tuple(sorted([*result.counts, int(found.sum())]))
        result = replace(result, permuted=result.permuted + found, counts=counts)
        if on_update:
            on_update(result)

    run_tasks(
        _permutation,
        (alterations.cohort, network.settings, alterations.columns[by_name(vertices)], seed),
        range(permutations),
        fold,
        step="permute",
        memory=alterations.cohort.values.nbytes,
        scheduler=scheduler,
        progress=progress,
        threads=threads,
    )
    return result


def _permutation(shared: tuple[Cohort, Settings, Numbers, int], number: int, progress: Progress) -> Numbers:
    cohort, settings, columns, seed = shared
    dealt = zip(columns, generator(seed, "labels", number).permutation(columns), strict=True)
    relabelled = cohort.with_groups({cohort.samples[to]: cohort.groups[source] for to, source in dealt})
    try:
        vertices = compress(discretize(relabelled, settings))
    except InputError:  # no gene is altered against this reference
        return np.zeros(STRENGTHS, np.int64)
    return _into_cancer(vertices, Rule(settings.metric, settings.threshold))


def _into_cancer(vertices: VertexSet, rule: Rule) -> Numbers:
    """Count the arcs that are built into the cancer vertex, by strength."""
    cancer = vertices.of_row[-1]
    genes = np.delete(np.arange(len(vertices)), cancer)
    tables = vertices.counts[genes], vertices.counts[cancer], vertices.joint(genes, cancer)
    return np.bincount(fisher_tests(rule, vertices.n_samples, *tables)[1], minlength=STRENGTHS)[:STRENGTHS]
