"""The hypergeometric law of a 2x2 table with fixed margins, for kernels.

As in `metrics`, a table is `n` samples, of which `a` have the cause, `b` the effect and `ab` both.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cchains_core.parallel import inner, kernel, slices, spread

Floats = NDArray[np.float64]


@lru_cache(maxsize=8)
def log_factorials(n: int) -> Floats:
    """Return ``log(k!)`` for `k` from 0 to `n`."""
    return np.array([math.lgamma(k + 1) for k in range(n + 1)])


@inner
def log_mass(log_factorial: Floats, n: int, a: int, b: int, ab: int) -> float:
    """Return the log of the chance that exactly `ab` samples have both."""
    f = log_factorial
    margins = f[a] + f[n - a] + f[b] + f[n - b] - f[n]
    return margins - f[ab] - f[a - ab] - f[b - ab] - f[n - a - b + ab]


@inner
def mass_ratio(n: int, a: int, b: int, ab: int) -> float:
    """Return the chance of ``ab + 1`` over the chance of `ab`."""
    return (a - ab) * (b - ab) / ((ab + 1) * (n - a - b + ab + 1))


@inner
def log_tail(log_factorial: Floats, n: int, a: int, b: int, ab: int) -> float:
    """Return the log of the chance that `ab` or more samples have both: Fisher's one-sided p-value."""
    if ab <= max(a + b - n, 0):
        return 0.0
    # The terms fall only above the mean. Below it, the other tail is the upper one of the negated effect.
    below = n * ab <= a * b
    if below:
        b, ab = n - b, a - ab + 1
    first = log_mass(log_factorial, n, a, b, ab)
    term = total = 1.0
    while term > 1e-16:
        term *= mass_ratio(n, a, b, ab)
        total += term
        ab += 1
    return math.log1p(-math.exp(first) * total) if below else first + math.log(total)


def beyond_chance(n: int, a: ArrayLike, b: int, least: ArrayLike, level: float) -> NDArray[np.int64]:
    """Return, for each count in `a`, the first `ab` from its `least` up whose p-value is below `level`.

    Where there is none, it is more than either count.
    """
    counts = np.array(a, np.int64), np.array(least, np.int64)
    # A tie is not below the level, however it rounds.
    return _beyond_chance(log_factorials(n), *counts, int(b), math.log(level) - 1e-9)


@kernel
def _beyond_chance(
    log_factorial: Floats, a: NDArray[np.int64], least: NDArray[np.int64], b: int, level: float
) -> NDArray[np.int64]:
    n = len(log_factorial) - 1
    for at in range(len(a)):
        while least[at] <= min(a[at], b) and log_tail(log_factorial, n, a[at], b, least[at]) >= level:
            least[at] += 1
    return least


def fisher(n: ArrayLike, a: ArrayLike, b: ArrayLike, ab: ArrayLike) -> Floats:
    """Return the one-sided p-value of each table. The arguments broadcast.

    >>> fisher(4, 2, 2, [0, 1, 2]).round(3).tolist()
    [1.0, 0.833, 0.167]
    """
    return np.exp(log_fisher(n, a, b, ab))


def log_fisher(n: ArrayLike, a: ArrayLike, b: ArrayLike, ab: ArrayLike) -> Floats:
    """Return the logs of `fisher`, which do not run out where its p-values round to 0."""
    tables = np.broadcast_arrays(n, a, b, ab)
    logs, factorials = np.empty(tables[0].shape), log_factorials(1 << int(np.max(n, initial=1)).bit_length())

    def fill(span: tuple[int, int]) -> None:
        part = slice(*span)
        counts = np.array([column.reshape(-1)[part] for column in tables], np.int64)
        _log_tails(factorials, counts, logs.reshape(-1)[part])

    spread(fill, slices(logs.size, 1 << 17))
    return logs


@kernel
def _log_tails(log_factorial: Floats, tables: NDArray[np.int64], logs: Floats) -> None:
    last = 0, 0, 0, 0
    for at in range(len(logs)):
        table = tables[0, at], tables[1, at], tables[2, at], tables[3, at]
        logs[at] = logs[at - 1] if at and table == last else log_tail(log_factorial, *table)
        last = table
