"""Sequencing depth: telling whether linear values still carry it, and dividing it out."""

from collections.abc import Sequence
from dataclasses import dataclass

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


def some_rows(values: Values) -> Values:
    """Return evenly spaced rows, enough to judge a table by."""
    return values[:: 1 + min(values.size // 300_000, len(values) // 1000)]


def equal_totals(values: Values, within: float = 0.002) -> bool:
    """Whether three samples or more have the same total, as TPM and CPM do."""
    totals = values.sum(axis=0)
    return len(totals) >= 3 and len(values) >= 20 and bool(np.ptp(totals) < within * totals.mean())


def equal_quartiles(values: Values) -> bool:
    """Whether three samples or more have the same upper quartile, as RSEM's normalised counts do."""
    if values.shape[1] < 3 or (values > 0).sum(axis=0).min() < 200:
        return False
    quartiles = np.array([np.quantile(column[column > 0], 0.75) for column in values.T])
    return bool(np.ptp(quartiles) < 0.02 * quartiles.mean())


def whole_reads(values: Values) -> bool:
    """Whether the small values, which the rounding of a log disturbs least, are mostly whole numbers."""
    small = values[(values > 0.1) & (values < 8.5)]
    whole = small[np.abs(small - small.round()) < 0.04].round()
    return len(whole) >= max(20, 0.6 * len(small)) and len(np.unique(whole)) >= 5


def finer_than_reads(values: Values) -> bool:
    """Whether many values are a small fraction of one read, as only normalised values are."""
    return bool(((values > 0) & (values < 0.25)).sum() > 0.05 * (values > 0).sum())


@dataclass(frozen=True)
class UnevenDepths:
    """The size factors of samples that differ in level. If `likely`, they differ as library sizes do."""

    factors: Values
    likely: bool


def uneven_depths(values: Values, totals: Values) -> UnevenDepths | None:
    """Return the samples' levels, unless they are as even as normalised samples are.

    `values` may be some of the rows, and `totals` are of all. A sample is off if three in four of its genes
    lie on one side of their usual level: depth moves every gene, and biology moves some up and some down.
    """
    with np.errstate(divide="ignore"):
        logs = np.log(values[(values > 0).mean(axis=1) > 0.5])
    if len(logs) < 5:
        return None
    if (complete := np.isfinite(logs).all(axis=1)).sum() >= max(10, len(logs) / 10):
        logs = logs[complete]
    logs = np.maximum(logs - np.median(logs, axis=1, keepdims=True), -20)
    lower, middle, upper = np.quantile(logs, [0.25, 0.5, 0.75], axis=0)
    moved = np.log(np.maximum(totals, 1e-9) / np.median(totals))
    if moved.std() < middle.std() / 3:  # a few genes take a varying share of a fixed total
        return None
    off = (lower > 0.05) | (upper < -0.05)
    scatter = np.median(upper - lower)  # of the genes within a sample
    spread = middle.std() if middle.std() > max(0.05, 3 * scatter / len(logs) ** 0.5) else 0
    if finer_than_reads(values):
        # Such values are seldom counts, so many samples must be off, and their totals with them.
        off &= moved * np.sign(middle) > np.abs(middle) / 2
        likely = off.mean() > 0.2 and spread > scatter / 2
    elif np.median(totals) > 3e6 or (values == 0).mean() > 0.05:
        # These are reads, whose factors are all near 1 once they are normalised.
        likely = off.any() or spread > 0.08
    else:
        likely = off.mean() > 0.1 or spread > scatter / 2.5
    if likely or spread > scatter / 3 or off.mean() > 0.1 or (np.abs(middle) > np.log(3)).any():
        return UnevenDepths(np.exp(middle), bool(likely) and len(logs) >= 10)
    return None
