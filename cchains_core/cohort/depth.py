"""Sequencing depth: how much more deeply one sample was read than another."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cchains_core.errors import InputError

Values = NDArray[np.float64]


def size_factors(values: Values, used: NDArray[np.bool_]) -> Values | None:
    """Return each sample's median ratio to the `used` samples, or None if no gene is above 0 in all of them.

    >>> size_factors(np.array([[1.0, 4], [2, 8], [0, 5]]), np.array([True, True]))
    array([0.5, 2. ])
    """
    with np.errstate(divide="ignore"):
        logs = np.log(values[(values > 0).all(axis=1, where=used)])
    if not len(logs):
        return None
    logs -= logs.compress(used, axis=1).mean(axis=1, keepdims=True)
    return np.exp(np.median(logs, axis=0, overwrite_input=True))


def library_sizes(counts: Values, samples: Sequence[str], used: NDArray[np.bool_]) -> Values:
    """Return each sample's size factor times the geometric mean of the `used` totals, in millions."""
    totals = counts.sum(axis=0)
    if (empty := used & (totals == 0)).any():
        raise InputError(f"Sample {samples[empty.argmax()]!r} has no reads at all; exclude it.")
    if (factors := size_factors(counts, used)) is None:
        raise InputError(
            "No gene has reads in every sample, so the counts cannot be normalised; "
            "exclude the shallowest samples, or give normalised values."
        )
    sizes = factors * np.exp(np.log(totals[used]).mean())
    return np.where(sizes > 0, sizes, np.maximum(totals, 1)) / 1e6  # an unused sample may be nearly empty
