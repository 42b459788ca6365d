"""A baseline for the arcs into the cancer vertex: deal out the labels at random, and discretize again."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cchains_core.cohort.alterations import discretize
from cchains_core.cohort.cohort import Cohort
from cchains_core.errors import InputError
from cchains_core.method.build import least_with_cancer
from cchains_core.method.merging import compress
from cchains_core.method.metrics import Rule
from cchains_core.method.network import Network, require_network
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, silent
from cchains_core.seeds import generator
from cchains_core.sensitivity.null_models.pair_counts import STRENGTHS
from cchains_core.sensitivity.null_models.shuffles import by_name
from cchains_core.sensitivity.null_models.significance import pair_tests, q_values
from cchains_core.sensitivity.running.tasks import run_tasks
from cchains_core.settings import Settings, require_count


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
        p, grades = pair_tests(network.vertex_set, cause, self.cancer)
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
    """Count the arcs into cancer that are built when the tumour and normal labels are dealt out at random.

    The normal samples make the reference, so they look unaltered whichever samples they are. Each permutation
    therefore finds the alterations again. The keywords are those of `bootstrap`.

    Returns
    -------
    LabelBaseline
        With the ``observed`` count, the ``counts`` of the permutations, a ``p_value``, and the table
        ``parents`` of the final arcs into cancer.

    Examples
    --------
    >>> from cchains_core import discover
    >>> rows = [[0] * 20 + [1] * 18 + [0] * 2]
    >>> cohort = Cohort.from_array(rows, groups=["normal"] * 20 + ["tumour"] * 20, binary=True)
    >>> baseline = permute_labels(discover(cohort), 19)
    >>> baseline.observed, baseline.p_value
    (1, 0.05)
    """
    vertices, alterations = require_network(network).vertex_set, network.alterations
    if vertices.cancer is None:
        raise InputError("There is no cancer vertex; permuting labels needs normal and tumour samples.")
    require_count("number of permutations", permutations, 1, 10_000)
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
        (alterations.cohort, network.settings, network.rule, alterations.columns[by_name(vertices)], seed),
        range(permutations),
        fold,
        step="permute",
        memory=alterations.cohort.values.nbytes,
        scheduler=scheduler,
        progress=progress,
        threads=threads,
    )
    return result


def with_labels_dealt(cohort: Cohort, columns: Numbers, random: np.random.Generator) -> Cohort:
    """Return the cohort with the groups of some `columns` dealt out again among them."""
    groups = np.array(cohort.groups)
    groups[columns] = random.permutation(groups[columns])
    return replace(cohort, groups=tuple(groups.tolist()))


def _permutation(
    shared: tuple[Cohort, Settings, Rule, Numbers, int], number: int, progress: Progress
) -> Numbers:
    cohort, settings, rule, columns, seed = shared
    relabelled = with_labels_dealt(cohort, columns, generator(seed, "labels", number))
    try:
        return _into_cancer(compress(discretize(relabelled, settings, columns=np.sort(columns))), rule)
    except InputError:  # no gene is altered against this reference
        return np.zeros(STRENGTHS, np.int64)


def _into_cancer(vertices: VertexSet, rule: Rule) -> Numbers:
    """Count the arcs that are built into the cancer vertex, by strength."""
    cancer = vertices.of_row[-1]
    tumours = vertices.counts[cancer]
    rarer = np.flatnonzero(vertices.counts <= tumours)
    if rule.confidence:
        least = least_with_cancer(vertices, rule)[rarer]
    else:
        least = rule.least_joints(vertices.n_samples, vertices.counts[rarer], tumours)
    built = rarer[(vertices.tumour_counts[rarer] >= least) & (rarer != cancer)]
    return np.bincount(pair_tests(vertices, built, cancer)[1], minlength=STRENGTHS)
