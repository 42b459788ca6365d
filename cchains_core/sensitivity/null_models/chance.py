"""Chance arcs: how many arcs would be built if the genes had nothing to do with each other.

In the *plain* sense each vertex's alterations fall on random samples. In the *burden-aware* sense each sample
keeps its number of alterations too. Some samples have ten times as many as others, so judge by the second.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from cchains_core.bits import Words
from cchains_core.errors import InputError
from cchains_core.method.discovery import Data, vertices_and_settings
from cchains_core.method.hypergeometric import Floats, log_factorials, log_mass, mass_ratio
from cchains_core.method.metrics import Rule, least_joint
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, kernel, silent
from cchains_core.sensitivity.null_models.pair_counts import count_arcs, passes, rule_tests
from cchains_core.sensitivity.null_models.shuffles import affordable_shuffles, plain_shuffles, shuffled_rows
from cchains_core.settings import Metric, Settings

EVERY_HUNDREDTH = tuple(step / 100 for step in range(100))


def plain_chance(data: Data, rule: Rule | None = None) -> float:
    """Count the arcs that would be built if each vertex's alterations fell on random samples.

    Without the test of sureness the figure is exact. With it, it is the mean over a few shuffles.

    Returns
    -------
    float
        To set beside the arcs of the build stage of `data`, which is usually a network.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> round(plain_chance(discover(Cohort.from_array([[1, 0, 0, 0], [1, 1, 0, 0]], binary=True))), 9)
    0.5
    """
    vertices, usual = _vertices_and_rule(data)
    return float(
        _plain_curve(vertices, [rule or usual], affordable_shuffles(vertices, 8), 0, silent, None)[0]
    )


def burden_chance(
    data: Data,
    rule: Rule | None = None,
    *,
    shuffles: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
    threads: int | None = None,
) -> float:
    """Count the arcs that would be built from shuffles that keep each vertex's and each sample's total.

    Returns
    -------
    float
        The mean over the `shuffles`: by default 8, or as few as 2 on large data.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> burden_chance(discover(Cohort.from_array([[1, 0, 0, 0], [1, 1, 0, 0]], binary=True)))
    1.0
    """
    vertices, usual = _vertices_and_rule(data)
    shuffles = affordable_shuffles(vertices, 8) if shuffles is None else shuffles
    matrices = shuffled_rows(vertices, shuffles, seed, progress=progress, threads=threads)
    return float(_built(vertices, matrices, [rule or usual], progress, threads)[:, 0].mean())


def arc_curve(
    data: Data,
    metric: Metric | None = None,
    thresholds: Iterable[float] = EVERY_HUNDREDTH,
    *,
    settings: Settings | None = None,
    shuffles: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
    threads: int | None = None,
) -> pd.DataFrame:
    """Count the arcs that are built at every threshold, beside those that chance builds by the same rule.

    `data` and `settings` are as for `sweep`, and the rest as for `burden_chance`.

    Returns
    -------
    DataFrame
        For each ``threshold``, rising, the ``arcs`` and ``undirected`` edges of the build stage, and the
        ``plain`` and ``burden_aware`` chance arcs.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> network = discover(Cohort.from_array([[1, 0, 0, 0], [1, 1, 0, 0]], binary=True))
    >>> arc_curve(network, thresholds=[0.5])
       threshold  arcs  undirected  plain  burden_aware
    0        0.5     1           0    0.5           1.0
    """
    vertices, rule = _vertices_and_rule(data, settings)
    metric = metric or rule.metric
    rising = sorted({Settings(metric=metric, threshold=threshold).threshold for threshold in thresholds})
    if not 1 <= len(rising) <= 10_000:
        raise InputError(f"A curve needs 1 to 10,000 thresholds, not {len(rising):,}.")
    rules = [replace(rule, metric=metric, threshold=threshold) for threshold in rising]
    shuffles = affordable_shuffles(vertices, 8) if shuffles is None else shuffles
    matrices = [vertices.rows, *shuffled_rows(vertices, shuffles, seed, progress=progress, threads=threads)]
    built = _built(vertices, matrices, rules, progress, threads)
    columns = {
        "threshold": rising,
        "arcs": built[0, 0],
        "undirected": built[0, 1],
        "plain": _plain_curve(vertices, rules, shuffles, seed, progress, threads),
        "burden_aware": built[1:, 0].mean(axis=0),
    }
    return pd.DataFrame(columns)


def at_least(graded: np.ndarray) -> np.ndarray:
    """Turn counts by grade, along the last axis, into counts of that grade or a higher one."""
    return graded[..., ::-1].cumsum(axis=-1)[..., ::-1]


def _vertices_and_rule(data: Data, settings: Settings | None = None) -> tuple[VertexSet, Rule]:
    vertices, settings = vertices_and_settings(data, settings)
    return vertices, Rule.of(settings, vertices.alterations.n_tumours)


def _built(
    vertices: VertexSet, matrices: list[Words], rules: list[Rule], progress: Progress, threads: int | None
) -> Numbers:
    """Return the arcs and the undirected edges that each rule builds from each matrix."""
    return at_least(count_arcs(vertices, matrices, rules, progress=progress, threads=threads))


def _plain_curve(
    vertices: VertexSet, rules: list[Rule], shuffles: int, seed: int, progress: Progress, threads: int | None
) -> Floats:
    if rules[0].confidence:  # the test among tumours has no simple formula
        matrices = plain_shuffles(vertices, shuffles, seed)
        return _built(vertices, matrices, rules, progress, threads)[:, 0].mean(axis=0)
    counts, sizes = np.unique(vertices.counts, return_counts=True)
    expected = np.zeros(len(rules))
    _expect(counts, sizes, rule_tests(rules), log_factorials(vertices.n_samples), expected)
    return at_least(expected)


@kernel
def _expect(counts: Numbers, sizes: Numbers, tests: Numbers, log_factorial: Floats, expected: Floats) -> None:
    """Add up a hypergeometric tail for each pair of counts, times the pairs of vertices that have them."""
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
