"""Whether an arc's cause is surely the rarer of the two, by McNemar's exact test.

An arc points from rarer to commoner even if the counts are 532 and 533. Only the samples with just one of the
two say which is the rarer. If neither were, each of those samples would be a toss of a coin.
"""

import math

import numpy as np
from numpy.typing import NDArray

from cchains_core.method.hypergeometric import Floats, log_factorials
from cchains_core.method.vertices import Numbers
from cchains_core.parallel import kernel

ORDER_LEVEL = 0.05


def order_tests(n: int, a: Numbers, b: Numbers, ab: Numbers) -> tuple[Floats, NDArray[np.bool_]]:
    """Return each pair's two-sided p-value, and whether the cause is surely the rarer.

    >>> p, sure = order_tests(600, np.array([532, 10]), np.array([533, 16]), np.array([530, 10]))
    >>> p.round(3).tolist(), sure.tolist()
    ([1.0, 0.031], [False, True])
    """
    p = _sign_tests(log_factorials(n), np.minimum(a, b) - ab, a + b - 2 * ab)
    return p, (p < ORDER_LEVEL) & (a < b)


def most_errors(n: int) -> Numbers:
    """Return, for each number of samples with just one of a pair, how many may be the cause's, or -1.

    With no more errors than that, the order is sure.
    """
    one_alone, most = np.arange(n + 1), np.full(n + 1, -1)
    for step in 2 ** np.arange(n.bit_length())[::-1]:  # bisect all at once
        tried = np.minimum(most + step, one_alone // 2)
        most = np.where(_sign_tests(log_factorials(n), tried, one_alone) < ORDER_LEVEL, tried, most)
    return most


@kernel
def _sign_tests(log_factorial: Floats, fewer: Numbers, tosses: Numbers) -> Floats:
    p = np.empty(len(tosses))
    for place in range(len(p)):
        k, m = fewer[place], tosses[place]
        tail = term = math.exp(log_factorial[m] - log_factorial[k] - log_factorial[m - k] - m * math.log(2))
        while k and term > 1e-17 * tail:
            term *= k / (m - k + 1)
            tail += term
            k -= 1
        p[place] = min(1.0, 2 * tail)
    return p
