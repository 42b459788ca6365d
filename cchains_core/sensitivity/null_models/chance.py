"""Chance arcs: how many arcs would be built if the genes had nothing to do with each other.

In the *plain* sense each vertex's alterations fall on random samples. In the *burden-aware* sense each sample
keeps its number of alterations too. Some samples have ten times as many as others, so judge by the second.
"""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from cchains_core.errors import InputError
from cchains_core.method.hypergeometric import Floats, log_factorials, log_mass, mass_ratio
from cchains_core.method.metrics import Rule, least_joint
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, kernel, silent
from cchains_core.sensitivity.null_models.pair_counts import count_arcs, passes, rule_tests
from cchains_core.sensitivity.null_models.shuffles import affordable_shuffles, shuffled_rows
from cchains_core.settings import Metric, Settings

EVERY_HUNDREDTH = tuple(step / 100 for step in range(100))


def plain_chance(vertices: VertexSet, rule: Rule) -> float:
    """Return the expected number of built arcs when each vertex's alterations fall on random samples.

    It is exact: a hypergeometric tail for each pair of counts, times the pairs of vertices with those counts.

    >>> from cchains_core import Cohort, compress, discretize
    >>> vertices = compress(discretize(Cohort.from_array([[1, 0, 0, 0], [1, 1, 0, 0]], binary=True)))
    >>> round(plain_chance(vertices, Rule("H", 0.5)), 9)
    0.5
    """
    return float(_plain_curve(vertices, [rule])[0])


def burden_chance(
    vertices: VertexSet,
    rule: Rule,
    *,
    shuffles: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
    threads: int | None = None,
) -> float:
    """Return the mean number of arcs built from burden-aware shuffles: by default 8, or as few as 2."""
    shuffles = affordable_shuffles(vertices, 8) if shuffles is None else shuffles
    matrices = shuffled_rows(vertices, shuffles, seed, progress=progress, threads=threads)
    return float(count_arcs(vertices, matrices, [rule], progress=progress, threads=threads)[:, 0].mean())


def arc_curve(
    vertices: VertexSet,
    metric: Metric = "H",
    thresholds: Iterable[float] = EVERY_HUNDREDTH,
    *,
    shuffles: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
    threads: int | None = None,
) -> pd.DataFrame:
    """Return the built and the chance arcs at every threshold, from one pass over the pairs.

    The columns are ``threshold`` (rising), the ``arcs`` and ``undirected`` edges that the build stage gives,
    and the ``plain`` and ``burden_aware`` chance arcs, as `plain_chance` and `burden_chance` give them.
    """
    rising = sorted({Settings(metric=metric, threshold=threshold).threshold for threshold in thresholds})
    if not 1 <= len(rising) <= 10_000:
        raise InputError(f"A curve needs 1 to 10,000 thresholds, not {len(rising):,}.")
    rules = [Rule(metric, threshold) for threshold in rising]
    shuffles = affordable_shuffles(vertices, 8) if shuffles is None else shuffles
    matrices = [vertices.rows, *shuffled_rows(vertices, shuffles, seed, progress=progress, threads=threads)]
    built = at_least(count_arcs(vertices, matrices, rules, progress=progress, threads=threads))
    columns = {
        "threshold": rising,
        "arcs": built[0, 0],
        "undirected": built[0, 1],
        "plain": _plain_curve(vertices, rules),
        "burden_aware": built[1:, 0].mean(axis=0),
    }
    return pd.DataFrame(columns)


def at_least(graded: np.ndarray) -> np.ndarray:
    """Turn counts by grade, along the last axis, into counts of that grade or a higher one."""
    return graded[..., ::-1].cumsum(axis=-1)[..., ::-1]


def _plain_curve(vertices: VertexSet, rules: list[Rule]) -> Floats:
    counts, sizes = np.unique(vertices.counts, return_counts=True)
    expected = np.zeros(len(rules))
    _expect(counts, sizes, rule_tests(rules), log_factorials(vertices.n_samples), expected)
    return at_least(expected)


@kernel
def _expect(counts: Numbers, sizes: Numbers, tests: Numbers, log_factorial: Floats, expected: Floats) -> None:
    n = len(log_factorial) - 1
    floor = tests[0, 0], tests[0, 1], tests[0, 2], tests[0, 3]
    for effect in range(len(counts)):
        b, least = counts[effect], 0
        for cause in range(effect):
            a, grade = counts[cause], 0
            least = ab = least_joint(floor, n, a, b, least)
            if ab > a:
                continue
            # A pair that holds is above the mean, so the terms only fall from here.
            pairs = sizes[cause] * sizes[effect] * math.exp(log_mass(log_factorial, n, a, b, ab))
            while pairs > 1e-18:
                while grade + 1 < len(tests) and passes(tests, grade + 1, n, a, b, ab):
                    grade += 1
                expected[grade] += pairs
                pairs *= mass_ratio(n, a, b, ab)
                ab += 1
