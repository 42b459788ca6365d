"""Each arc's p-value, and its false-discovery q-value against burden-aware shuffles."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cchains_core.errors import InputError
from cchains_core.method.graph import Graph
from cchains_core.method.metrics import Rule, Test, holds
from cchains_core.method.network import Network
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, kernel, silent, slices, spread
from cchains_core.sensitivity.chance import at_least
from cchains_core.sensitivity.fisher import Floats, log_factorials, log_tail
from cchains_core.sensitivity.shuffles import affordable_shuffles, shuffled_rows
from cchains_core.sensitivity.tally import STRENGTHS, strength, tally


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

    @property
    def q_by_strength(self) -> Floats:
        return q_values(self.built, self.shuffled, self.shuffles)

    def columns(self, cause: ArrayLike, effect: ArrayLike) -> dict[str, Floats]:
        """Return ``p`` and ``q`` for pairs of vertex numbers. A pair that is not built has no q-value (NaN)."""
        p, grades = graded_p_values(self.vertices, self.rule, cause, effect)
        return {"p": p, "q": np.append(self.q_by_strength, np.nan)[grades]}

    def passing(self, graph: Graph, max_q: float) -> Graph:
        """Return the arcs of `graph` whose q-value is at most `max_q`."""
        if not 0 < max_q <= 1:
            raise InputError(f"The limit on q must be above 0 and at most 1, not {max_q:g}.")
        cause, effect = graph.arcs()
        passed = self.columns(cause, effect)["q"] <= max_q
        return Graph.from_arcs(self.vertices, cause[passed], effect[passed])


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
    links = tally(vertices, matrices, [rule], by_strength=True, progress=progress, threads=threads).sum(
        axis=1
    )
    return Significance(vertices, rule, links[0], links[1:].sum(axis=0), shuffles)


def q_values(built: Numbers, by_chance: Numbers, trials: int) -> Floats:
    """Return the q-value of each strength, from the arcs of each strength in the data and in all chance trials.

    The false-discovery rate of a list is the mean number of chance arcs that strong, over the data's number. One
    chance arc is added, since finding none in a few trials is no proof that there are none. A q-value is the
    least rate of any list that holds the arc, so a stronger arc never has a larger one.

    >>> q_values(np.array([6, 3, 1]), np.array([99, 1, 0]), trials=10)
    array([1.  , 0.05, 0.05])
    """
    rates = (at_least(by_chance) + 1) / (trials * np.maximum(at_least(built), 1))
    return np.minimum.accumulate(np.minimum(rates, 1))


def p_values(vertices: VertexSet, cause: ArrayLike, effect: ArrayLike) -> Floats:
    """Return Fisher's one-sided p-value for pairs of vertex numbers. The arguments broadcast.

    It is the chance of so many samples with both, if each vertex's alterations fell on random samples.
    """
    return graded_p_values(vertices, Rule(), cause, effect)[0]


def graded_p_values(
    vertices: VertexSet, rule: Rule, cause: ArrayLike, effect: ArrayLike
) -> tuple[Floats, Any]:
    """Return each pair's p-value, and its `strength` or `STRENGTHS` if `rule` builds no such arc."""
    ends = np.broadcast_arrays(cause, effect)
    i, j = (end.ravel() for end in ends)
    p, grades = np.empty(len(i)), np.empty(len(i), np.int16)
    log_factorial = log_factorials(vertices.n_samples)

    def fill(span: tuple[int, int]) -> None:
        part = slice(*span)
        joint = vertices.joint(i[part], j[part])
        a, b = vertices.counts[i[part]], vertices.counts[j[part]]
        _test(rule.test, log_factorial, a, b, joint, p[part], grades[part])
        grades[part][i[part] == j[part]] = STRENGTHS

    spread(fill, slices(len(i), 1 << 17))
    return p.reshape(ends[0].shape), grades.reshape(ends[0].shape)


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
