"""The robustness stage: settle each remaining undirected edge by retesting its ends (thesis 2.8)."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Literal

import numpy as np

from cchains_core.bits import Words, lowest, together, without_lowest
from cchains_core.method.adjacency import Ends, linked, orient, unlink, within
from cchains_core.method.graph import Graph
from cchains_core.method.metrics import Rule
from cchains_core.method.vertices import Numbers
from cchains_core.parallel import Progress, lean_kernel, silent

Relatives = Literal["parents", "children"]
RetestOutcome = Literal["forward", "backward", "remove", "open"]


@dataclass(frozen=True)
class Retest:
    """One try at the edge between `i` and `j`. Each pair gives the side of `i`, or the way i→j, first.

    Attributes
    ----------
    relatives
        The closest parent (or child) of each end, or None if it has none.
    counts
        The retest count of each end.
    one_sided, two_sided
        The metric each way with the cause's count retested, and with both counts retested, if it came to
        that.
    """

    through: Relatives
    relatives: tuple[int | None, int | None]
    counts: tuple[float, float] | None = None
    one_sided: tuple[float, float] | None = None
    two_sided: tuple[float, float] | None = None
    verdict: RetestOutcome = "open"


def edges_in_order(graph: Graph) -> tuple[Ends, Ends]:
    """Return the undirected edges, ``i < j``, in the order of this stage."""
    i, j = graph.undirected
    order = np.lexsort((j, i, -graph.vertices.joint(i, j)))
    return i[order], j[order]


def settle_undirected(
    graph: Graph, rule: Rule, *, progress: Progress = silent, threads: int | None = None
) -> Graph:
    """Orient, remove or leave each undirected edge, as its last retest says."""
    if not graph.n_undirected:
        return Graph(graph.vertices, graph.words, graph.start, graph.rule)
    vertices, parents, retests = graph.vertices, graph.copy_words(), retester(graph, rule)
    queue = np.zeros(2 * len(vertices), np.int64)
    for done, (i, j) in enumerate(np.transpose(edges_in_order(graph)).tolist()):
        if done % 1024 == 0:
            progress("robustness", done / graph.n_undirected)
        verdict = retests(i, j)[-1].verdict
        if verdict == "remove":
            unlink(parents, graph.start, i, j)
            unlink(parents, graph.start, j, i)
        elif verdict != "open":
            low, high = vertices.first_with[vertices.counts[i] :][:2]
            orient(parents, graph.start, low, high, *((i, j) if verdict == "forward" else (j, i)), queue)
    return Graph(vertices, parents, graph.start, graph.rule)


def retester(graph: Graph, rule: Rule) -> Callable[[int, int], list[Retest]]:
    """Return a function that retests an edge of `graph` with parents and then, if it stays open, children."""
    vertices = graph.vertices
    n, counts = vertices.n_samples, vertices.counts

    @cache
    def closest(v: int, through: Relatives) -> tuple[int | None, Fraction]:
        """Return the closest directed relative, and the share of its samples that have `v`."""
        low, high = vertices.first_with[counts[v] :][:2]
        span = (0, high) if through == "parents" else (low, len(vertices))
        best, joint = _closest(
            vertices.rows, counts, graph.words, graph.start, v, through == "parents", *span
        )
        return (best, Fraction(joint, max(int(counts[best]), 1))) if best >= 0 else (None, Fraction(0))

    def retest(i: int, j: int, joint: int, through: Relatives) -> Retest:
        (u, share_i), (w, share_j) = closest(i, through), closest(j, through)
        if u is None or w is None:
            return Retest(through, (u, w))
        return Retest(through, (u, w), *_judge(rule, n, int(counts[i]), joint, share_i, share_j))

    def retests(i: int, j: int) -> list[Retest]:
        joint = together(vertices.rows, i, j, j)
        first = retest(i, j, joint, "parents")
        return [first, retest(i, j, joint, "children")] if first.verdict == "open" else [first]

    return retests


@lean_kernel
def _closest(
    rows: Words, counts: Numbers, parents: Words, start: Numbers, v: int, upward: bool, low: int, high: int
) -> tuple[int, int]:
    """Return the parent or child in a range that shares the most samples with `v`, or -1, and how many."""
    best, most = -1, -1
    for word in range(low >> 6, (high + 63) >> 6):
        rest = within(word, low, high) & (parents[start[v] + word] if upward else -1)
        while rest:
            u, rest = 64 * word + lowest(rest), without_lowest(rest)
            i, j = (u, v) if upward else (v, u)
            if linked(parents, start, j, i) and not (counts[u] == counts[v] and linked(parents, start, i, j)):
                joint = together(rows, u, v, v)
                if joint > most or (joint == most and counts[u] > counts[best]):
                    best, most = u, joint
    return best, most


def _judge(
    rule: Rule, n: int, count: int, joint: int, share_i: Fraction, share_j: Fraction
) -> tuple[tuple[float, float], tuple[float, float], tuple[float, float] | None, RetestOutcome]:
    # Fractions matter here: under H the one-sided test is always a tie, which rounding would break at random.
    # Scaling a whole table changes no metric, so every count is multiplied by the shares' denominators.
    (p_i, q_i), (p_j, q_j) = share_i.as_integer_ratio(), share_j.as_integer_ratio()
    scale, of_i, of_j = q_i * q_j, p_i * q_j, p_j * q_i
    n, ii, jj, whole = n * scale, count * of_i, count * of_j, count * scale
    retested = ii / scale, jj / scale
    forward, backward = rule.exact(n, ii, whole, joint * of_i), rule.exact(n, jj, whole, joint * of_j)
    one_sided = rule.value(forward), rule.value(backward)
    if forward != backward and max(forward, backward) > rule.bound:
        return retested, one_sided, None, "forward" if forward > backward else "backward"
    both = joint * p_i * p_j
    forward, backward = rule.exact(n, ii, jj, both), rule.exact(n, jj, ii, both)
    verdict: RetestOutcome = (
        "open" if forward == backward else "forward" if forward > backward else "backward"
    )
    if max(forward, backward) <= rule.bound:
        verdict = "remove"
    return retested, one_sided, (rule.value(forward), rule.value(backward)), verdict
