"""The four metrics, and the exact test of one against the threshold (thesis 1.2 and 2.4.2).

Every function takes a 2x2 table as `n` samples, of which `a` have the cause, `b` the effect and `ab` both.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cchains_core.bits import exceeds
from cchains_core.parallel import inner, kernel
from cchains_core.settings import METRICS, Method, Metric

H, R, PC1, PC2 = range(len(METRICS))

LeastTable = NDArray[np.int16]
"""At ``[b, a]``, the fewest samples that a cause of count `a` must share with an effect of count `b`."""

Test = tuple[int, int, int, int]
"""A `Rule` as kernels take it: the metric's number, then `p`, `q` and `slack` of the threshold ``p / q``."""


@inner
def ratio(metric: int, n: Any, a: Any, b: Any, ab: Any) -> tuple[Any, Any]:
    """Return the metric as numerator and denominator. For ``r`` it is the square, with its sign kept."""
    cov = n * ab - a * b
    if metric == H:
        return cov, a * (n - b)
    if metric == R:
        return cov * abs(cov), a * (n - a) * b * (n - b)
    return cov, a * (n if metric == PC1 else n - a)


@inner
def holds(test: Test, n: int, a: int, b: int, ab: int) -> bool:
    """Return whether the metric is strictly above the threshold."""
    metric, p, q, slack = test
    numerator, denominator = ratio(metric, n, a, b, ab)
    if metric == R:
        return (denominator > 0) & (exceeds(numerator, q, slack, p, denominator) > 0)
    return (denominator > 0) & (numerator * q + slack > p * denominator)


@inner
def least_joint(test: Test, n: int, a: int, b: int, guess: int) -> int:
    """Return the least `ab` at which the pair holds, or ``a + 1``. A close `guess` makes it quick."""
    ab = min(guess, a + 1)
    while ab > 0 and holds(test, n, a, b, ab - 1):
        ab -= 1
    while ab <= a and not holds(test, n, a, b, ab):
        ab += 1
    return ab


def metric_values(metric: Metric, n: ArrayLike, a: ArrayLike, b: ArrayLike, ab: ArrayLike) -> Any:
    """Return the metric of many tables as floats, for display. Decisions use a `Rule`, which is exact."""
    top, bottom = ratio(METRICS.index(metric), *(np.asarray(x, np.float64) for x in (n, a, b, ab)))
    value = np.divide(top, bottom, out=np.zeros(np.shape(top)), where=bottom != 0)
    return np.copysign(np.sqrt(abs(value)), value) if metric == "r" else value


@dataclass(frozen=True)
class PairTable:
    """A 2x2 table, with the metric's value and whether the pair holds in it."""

    n: int
    a: int
    b: int
    ab: int
    value: float
    holds: bool

    @property
    def cells(self) -> tuple[int, int, int, int]:
        """The samples with both, the cause alone (the errors), the effect alone, and neither."""
        return self.ab, self.a - self.ab, self.b - self.ab, self.n - self.a - self.b + self.ab


@dataclass(frozen=True)
class Rule:
    """When a pair holds: its metric is strictly above the threshold, read as the decimal that was typed.

    With a `confidence`, an arc must also be sure: the pair must still hold with the cause's error rate at its
    upper Clopper-Pearson bound. `tolerant` gives Mokken's inequalities their sampling error.

    >>> Rule("H", 0.5).table(n=22, a=6, b=7, ab=5)
    PairTable(n=22, a=6, b=7, ab=5, value=0.7555555555555555, holds=True)
    """

    metric: Metric = "H"
    threshold: float = 0.5
    confidence: float = 0.0
    tolerant: bool = False
    automatic: bool = False

    @classmethod
    def of(cls, method: Method, n_tumours: int) -> Self:
        """Return the rule of these settings.

        Unless the confidence is given, the doubt allowed is ``(10 / tumours) ** 2``, from 10% down to 0.2%.

        >>> [Rule.of(Method(confidence=None), tumours).confidence for tumours in (20, 40, 100, 500)]
        [0.9, 0.9375, 0.99, 0.998]
        """
        usual = round(1 - min(max((10 / n_tumours) ** 2, 0.002), 0.1), 4)
        confidence = usual if method.confidence is None else method.confidence
        return cls(method.metric, method.threshold, confidence, method.tolerant, method.confidence is None)

    @property
    def for_mutations(self) -> Self:
        """The rule for a pair with a mutation. Those are few, so an `automatic` confidence stops at 99%."""
        return replace(self, confidence=min(self.confidence, 0.99)) if self.automatic else self

    @cached_property
    def bound(self) -> Fraction:
        """The threshold on the scale of `exact`."""
        return Fraction(str(self.threshold)) ** (2 if self.metric == "r" else 1)

    @cached_property
    def test(self) -> Test:
        """This rule in 64-bit integers.

        A long decimal gives way to the nearest fraction that fits. No table's ratio lies between the two, so
        only a tie with that fraction is affected, and `slack` settles it.
        """
        near = self.bound.limit_denominator(2**62 if self.metric == "r" else 2**31)
        return METRICS.index(self.metric), near.numerator, near.denominator, int(near > self.bound)

    def exact(self, n: Any, a: Any, b: Any, ab: Any) -> Fraction:
        """Return a fraction that orders tables as the metric does. The counts may be fractions."""
        numerator, denominator = ratio(METRICS.index(self.metric), n, a, b, ab)
        return Fraction(numerator, denominator) if denominator else Fraction(0)

    def value(self, exact: Fraction) -> float:
        """Return the metric that a fraction from `exact` stands for."""
        return math.copysign(math.sqrt(abs(exact)), exact) if self.metric == "r" else float(exact)

    def table(self, n: int, a: int, b: int, ab: int) -> PairTable:
        """Judge one table."""
        counts = int(n), int(a), int(b), int(ab)
        return PairTable(*counts, self.value(self.exact(*counts)), holds(self.test, *counts))

    def assured(self, n: int, a: int, b: int, ab: int) -> float:
        """Return the metric with the cause's error rate at its upper bound: the least that is sure."""
        from scipy.special import betaincinv

        share = betaincinv(ab, a - ab + 1, 1 - self.confidence) if ab else 0.0
        return float(metric_values(self.metric, n, a, b, a * share))

    def least_joints(self, n: int, counts: ArrayLike, b: int) -> NDArray[np.int64]:
        """Return the least `ab` at which a cause of each of the rising `counts` is linked to effect `b`.

        The pair then holds, and is sure if the rule asks for that. Where no `ab` will do, it is ``a + 1``.
        """
        doubt = 1 - self.confidence
        return _least_joints(self.test, self.threshold, doubt, n, np.array(counts, np.int64), int(b))

    def least_table(self, n: int, counts: ArrayLike) -> LeastTable:
        """Return `least_joints` as a table ``[b, a]``, filled in for these counts where ``a <= b``."""
        return least_table(n, counts, lambda causes, b: self.least_joints(n, causes, b))


def least_table(n: int, counts: ArrayLike, row: Callable[[Any, int], Any]) -> LeastTable:
    """Return a table ``[b, a]`` with ``row(causes, b)`` for each count `b` and the counts up to it."""
    table, present = np.zeros((n + 1, n + 1), np.int16), np.unique(counts)
    for place, b in enumerate(present.tolist()):
        table[b, present[: place + 1]] = row(present[: place + 1], b)
    return table


@inner
def _least_sure(metric: int, threshold: float, doubt: float, n: int, a: int, b: int) -> int:
    """Return the least `ab` that a pair right on the threshold reaches with a chance below `doubt`.

    That is the `ab` from which the Clopper-Pearson bound passes.
    """
    scale = ratio(metric, float(n), float(a), float(b), 0.0)[1]
    p = (threshold * (math.sqrt(scale) if metric == R else scale) + a * b) / (n * a)
    if p >= 1:
        return a + 1
    ab = min(a, int(a * p + 9 * math.sqrt(a * p * (1 - p))) + 10)  # the tail above is nil
    ways = math.lgamma(a + 1) - math.lgamma(ab + 1) - math.lgamma(a - ab + 1)
    tail = mass = math.exp(ways + ab * math.log(p) + (a - ab) * math.log1p(-p))
    while tail < doubt * (1 - 1e-9):  # a tie is not sure, however it rounds
        mass *= ab * (1 - p) / ((a - ab + 1) * p)
        tail += mass
        ab -= 1
    return ab + 1


@kernel
def _least_joints(
    test: Test, threshold: float, doubt: float, n: int, counts: NDArray[np.int64], b: int
) -> NDArray[np.int64]:
    least = 0
    for place in range(len(counts)):
        a = counts[place]
        least = counts[place] = least_joint(test, n, a, b, least)
        if doubt < 1 and least <= a:
            counts[place] = max(least, _least_sure(test[0], threshold, doubt, n, a, b))
    return counts
