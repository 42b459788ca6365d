"""Two-sided tests between the altered patients and the others, for thousands of alterations at once.

`altered` is 0/1, alterations by patients. Each test returns ``p``, with a figure ``in_altered`` and
``in_others``. They give SciPy's p-values, which it works out for one alteration at a time.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cchains_core.method.hypergeometric import Floats, fisher

Rows = NDArray[np.bool_]


def mann_whitney(altered: Rows, values: Floats) -> dict[str, Any]:
    """Compare ranks, with the corrections for ties and continuity. The figure is the mean."""
    n, ranks = len(values), pd.Series(values).rank().to_numpy()
    a, excess, total = _sums(altered, np.c_[np.ones(n), ranks - ranks.mean(), values]).T
    z = np.maximum(abs(excess) - 0.5, 0) / np.sqrt(a * (n - a) * ranks.var() / (n - 1))
    return {"in_altered": total / a, "in_others": (values.sum() - total) / (n - a), "p": _two_tails(z)}


def each_level(altered: Rows, codes: NDArray[np.intp]) -> dict[str, Any]:
    """Test each category against the rest exactly. Return the best ``level``; the figure is its share."""
    n, sizes = len(codes), np.bincount(codes)
    levels = np.array([1]) if len(sizes) == 2 else np.arange(len(sizes))  # two categories make one test
    counts = _sums(altered, codes[:, None] == np.arange(len(sizes))).astype(np.int64)
    a, both = counts.sum(axis=1, keepdims=True), counts[:, levels]
    tables = [column.ravel() for column in np.broadcast_arrays(a, sizes[levels], both)]
    more = fisher(n, *tables)
    fewer = fisher(n, tables[0], n - tables[1], tables[0] - tables[2])
    p = (2 * len(levels) * np.minimum(more, fewer)).reshape(both.shape)
    best, rows, a = p.argmin(axis=1), np.arange(len(p)), a[:, 0]
    inside, outside = both[rows, best], sizes[levels[best]] - both[rows, best]
    shares = {"in_altered": inside / a, "in_others": outside / (n - a)}
    return {"level": levels[best], "p": np.minimum(p[rows, best], 1)} | shares


def log_rank(altered: Rows, times: Floats, events: Floats) -> dict[str, Any]:
    """Compare the events with those expected from the patients at risk. The figure is their ratio.

    The usual p is far too small where a few patients have early events. ``cautious_p`` is at least the
    binomial chance of a split of the events as uneven as that seen.
    """
    from scipy.special import bdtr, bdtrc

    moments, deaths = np.unique(times[events > 0], return_counts=True)
    at_risk = times[:, None] >= moments
    everyone = at_risk.sum(axis=0, dtype=float)
    counts = _sums(altered, np.c_[events > 0, at_risk])
    seen, share = counts[:, 0].astype(float), counts[:, 1:] / everyone
    expected = share @ deaths
    variance = (share * (1 - share)) @ (deaths * (everyone - deaths) / np.maximum(everyone - 1, 1))
    split = seen.astype(int), int(events.sum()), np.clip(expected / max(events.sum(), 1), 0, 1)
    binomial = np.minimum(2 * np.minimum(bdtr(*split), bdtrc(split[0] - 1, *split[1:])), 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        others = (events.sum() - seen) / (events.sum() - expected)
        p = np.where(variance > 0, _two_tails(abs(seen - expected) / np.sqrt(variance)), np.nan)
        return {
            "in_altered": seen / expected,
            "in_others": others,
            "p": p,
            "cautious_p": np.maximum(p, binomial),
        }


def _sums(altered: Rows, weights: NDArray[Any]) -> NDArray[Any]:
    """Return ``altered @ weights``, in blocks that fit the cache."""
    weights = weights.astype(np.float32) if weights.dtype == bool else weights
    blocks = np.array_split(altered, 1 + altered.size // 100_000)
    return np.vstack([block.astype(weights.dtype) @ weights for block in blocks])


def _two_tails(z: Floats) -> Floats:
    from scipy.special import ndtr

    return 2 * ndtr(-z)
