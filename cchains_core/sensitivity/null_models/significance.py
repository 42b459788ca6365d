"""Each arc's p-value, and its false-discovery q-value against burden-aware shuffles."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cchains_core.analysis.tracing.reach import arc_pieces
from cchains_core.bits import zeros
from cchains_core.errors import InputError
from cchains_core.method.graph import Graph
from cchains_core.method.hypergeometric import Floats, log_factorials, log_tail
from cchains_core.method.metrics import Rule, Test, holds
from cchains_core.method.network import Network
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, kernel, silent, slices, spread
from cchains_core.sensitivity.null_models.chance import at_least
from cchains_core.sensitivity.null_models.pair_counts import STRENGTHS, count_arcs, strength
from cchains_core.sensitivity.null_models.shuffles import affordable_shuffles, shuffled_rows


@dataclass(frozen=True, eq=False, repr=False)
class Significance:
    """The p- and q-values of the arcs that `rule` builds on `vertices`.

    Attributes
    ----------
    built, shuffled
        The number of built links of each `strength` in the data, and in all the `shuffles` together.
    """

    vertices: VertexSet
    rule: Rule
    built: Numbers
    shuffled: Numbers
    shuffles: int

    def columns(self, cause: ArrayLike, effect: ArrayLike) -> dict[str, Floats]:
        """Return ``p`` and ``q`` for pairs of vertex numbers. A pair that is not built has NaN for q."""
        a, b = (self.vertices.counts[np.asarray(end, np.intp)] for end in (cause, effect))
        p, grades = fisher_tests(self.rule, self.vertices.n_samples, a, b, self.vertices.joint(cause, effect))
        q = np.append(q_values(self.built, self.shuffled, self.shuffles), np.nan)[grades]
        return {"p": p, "q": np.where(np.equal(cause, effect), np.nan, q)}

    @property
    def curve(self) -> pd.DataFrame:
        """For each ``strength`` (-log10 p), the links that strong, ``built`` and ``shuffled``, and ``q``."""
        columns = {
            "strength": np.expm1(np.arange(1, STRENGTHS + 1) / 1000) / math.log(10),
            "built": at_least(self.built),
            "shuffled": at_least(self.shuffled) / self.shuffles,
            "q": q_values(self.built, self.shuffled, self.shuffles),
        }
        return pd.DataFrame(columns)[self.built > 0]

    def passing(self, graph: Graph, max_q: float) -> Graph:
        """Return the arcs of `graph` whose q-value is at most `max_q`."""
        if not 0 < max_q <= 1:
            raise InputError(f"The limit on q must be above 0 and at most 1, not {max_q:g}.")
        words = zeros(len(graph.words))
        for cause, effect in arc_pieces(graph):
            passed = self.columns(cause, effect)["q"] <= max_q
            words |= Graph.from_arcs(self.vertices, cause[passed], effect[passed]).words
        return Graph(self.vertices, words, graph.start)


def significance(
    network: Network,
    *,
    shuffles: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
    threads: int | None = None,
) -> Significance:
    """Compare the strength of the built arcs with that of the arcs built from burden-aware shuffles.

    By default there are 40 shuffles of a small matrix, falling to 2 of a whole genome.
    """
    vertices, rule = network.vertex_set, network.rule
    shuffles = affordable_shuffles(vertices, 40) if shuffles is None else shuffles
    matrices = [vertices.rows, *shuffled_rows(vertices, shuffles, seed, progress=progress, threads=threads)]
    links = count_arcs(vertices, matrices, [rule], by_strength=True, progress=progress, threads=threads).sum(
        axis=1
    )
    return Significance(vertices, rule, links[0], links[1:].sum(axis=0), shuffles)


def q_values(built: Numbers, by_chance: Numbers, trials: int) -> Floats:
    """Return the q-value of each strength, from the arcs by strength in the data and in all chance trials.

    The false-discovery rate of a list is the mean number of chance arcs that strong, over the data's number.
    One chance arc is added, since finding none in a few trials is no proof that there are none. A q-value is
    the least rate of any list that holds the arc, so a stronger arc never has a larger one.

    >>> q_values(np.array([6, 3, 1]), np.array([99, 1, 0]), trials=10)
    array([1.  , 0.05, 0.05])
    """
    rates = (at_least(by_chance) + 1) / (trials * np.maximum(at_least(built), 1))
    return np.minimum.accumulate(np.minimum(rates, 1))


def p_values(vertices: VertexSet, cause: ArrayLike, effect: ArrayLike) -> Floats:
    """Return Fisher's one-sided p-value for pairs of vertex numbers. The arguments broadcast.

    It is the chance of so many samples with both, if each vertex's alterations fell on random samples.
    """
    a, b = (vertices.counts[np.asarray(end, np.intp)] for end in (cause, effect))
    return fisher_tests(Rule(), vertices.n_samples, a, b, vertices.joint(cause, effect))[0]


def fisher_tests(rule: Rule, n: int, a: ArrayLike, b: ArrayLike, ab: ArrayLike) -> tuple[Floats, Any]:
    """Return each table's p-value, and its `strength`, or `STRENGTHS` if `rule` builds no arc from it."""
    tables = np.broadcast_arrays(a, b, ab)
    flat = [counts.ravel() for counts in tables]
    p, grades = np.empty(len(flat[0])), np.empty(len(flat[0]), np.int16)

    def fill(span: tuple[int, int]) -> None:
        part = slice(*span)
        a, b, ab = (counts[part].astype(np.int64) for counts in flat)
        if ((ab < 0) | (ab > a) | (ab > b) | (a + b - ab > n)).any():
            raise InputError(f"Some of these counts cannot come from {n:,} samples.")
        _test(rule.test, log_factorials(n), a, b, ab, p[part], grades[part])

    spread(fill, slices(len(p), 1 << 17))
    return p.reshape(tables[0].shape), grades.reshape(tables[0].shape)


@kernel
def _test(
    test: Test, log_factorial: Floats, a: Numbers, b: Numbers, ab: Numbers, p: Floats, grades: Any
) -> None:
    n = len(log_factorial) - 1
    for k in range(len(p)):
        if k and a[k] == a[k - 1] and b[k] == b[k - 1] and ab[k] == ab[k - 1]:
            p[k], grades[k] = p[k - 1], grades[k - 1]
        else:
            log_p = log_tail(log_factorial, n, a[k], b[k], ab[k])
            p[k] = math.exp(log_p)
            grades[k] = strength(log_p) if a[k] <= b[k] and holds(test, n, a[k], b[k], ab[k]) else STRENGTHS
