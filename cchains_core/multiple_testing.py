"""Correcting p-values for the number of tests."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def false_discovery_rates(p: Floats, tests: int) -> Floats:
    """Return the Benjamini-Hochberg rate of each p-value, as one of this many `tests`."""
    falling, rates = np.argsort(-p), np.empty(len(p))
    rates[falling] = np.minimum.accumulate(p[falling] * max(tests, len(p)) / np.arange(len(p), 0, -1))
    return np.minimum(rates, 1)


def bonferroni(p_values: Sequence[Floats]) -> Floats:
    """Combine several tests of each question: the least p-value, times the number that have an answer."""
    if len(p_values) == 1:
        return p_values[0]
    return np.minimum(np.fmin.reduce(p_values) * (~np.isnan(p_values)).sum(axis=0), 1)
