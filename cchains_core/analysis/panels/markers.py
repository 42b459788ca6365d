"""Markers: the genes that best tell tumour from normal alone, each with a cut-off of its own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cchains_core.analysis.panels.search import Split
from cchains_core.cohort.bounds import Bounds
from cchains_core.cohort.fold_change import Indices
from cchains_core.parallel import slices

EXTRA_SPREAD = 0.5
"""Added to each gene's standard deviation of log2 expression, so that a tiny, steady change does not win."""


def choose_markers(
    values: NDArray[Any], genes: Indices, directions: NDArray[np.str_], split: Split, offset: float, most: int
) -> tuple[Indices, Bounds]:
    """Return up to `most` of the rows `genes`, with a bound midway between the two groups' mean log levels.

    Genes rank by the difference of those means over their spread. The best that rise and the best that fall
    are taken in turn, as long as they score at least half as much as the very best. A gene with a direction
    in `directions` counts only if it changes that way.
    """
    means, variances = np.empty((2, 2, len(genes)))
    for low, high in slices(len(genes), 1 + 100_000 // values.shape[1]):  # each block fits the cache
        for place, group in enumerate(split):
            logs = np.log2(values[genes[low:high]].compress(group, axis=1) + offset)
            means[place, low:high], variances[place, low:high] = logs.mean(axis=1), logs.var(axis=1)
    # Rounding keeps the order of summation, and so of the samples, from breaking ties.
    score = ((means[0] - means[1]) / (np.sqrt(variances.mean(axis=0)) + EXTRA_SPREAD)).round(10)
    rises = score > 0
    strength = abs(score) * (directions != np.where(rises, "down", "up"))
    ranked = np.argsort(-strength, kind="stable")[: np.count_nonzero(2 * strength > strength.max())]
    turn = np.where(rises[ranked], rises[ranked].cumsum(), (~rises[ranked]).cumsum())
    chosen = ranked[np.argsort(turn, kind="stable")[:most]]
    midway, up = np.exp2(means[:, chosen].mean(axis=0))[:, None] - offset, rises[chosen, None]
    return genes[chosen], Bounds(np.where(up, -np.inf, midway), np.where(up, midway, np.inf))
