"""The redundant (Mokken) stage: remove each arc that a path through a witness explains (thesis 2.7)."""

from typing import Any

import numpy as np

from cchains_core.bits import BLOCK, ONE, Words, highest, lowest, overlaps, together
from cchains_core.method.adjacency import Ends, linked, orient, unlink, within
from cchains_core.method.graph import Graph
from cchains_core.method.metrics import Rule
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, inner, kernel, silent, slices, spread

_TILE = 64  # effects that share one pass over the causes


def visit_key(vertices: VertexSet, i: Any, k: Any) -> tuple[Any, ...]:
    """Return the place of the arc i→k, or of many arcs, in the order of the second step."""
    return vertices.counts[i] - vertices.counts[k], -vertices.joint(i, k), i, k


@inner
def inequalities(
    i: Any, j: Any, k: Any, ij: Any, ik: Any, jk: Any, tolerant: bool
) -> tuple[Any, Any, Any, Any]:
    """Return, from the counts, whether each of Mokken's inequalities holds (thesis 2.18 and 2.19).

    They are ``c(i,j) <= c(i,k) <= c(j,k)`` for the samples with both, then ``z(i,j) >= z(i,k) >= z(j,k)`` for
    those with neither. If `tolerant`, each may miss by its `sampling_slack`.
    """
    slack = sampling_slack(i, j, ij, ik, jk) if tolerant else 0 * ij
    return ij - slack <= ik, ik - slack <= jk, ij - j + slack >= ik - k, ik - i + slack >= jk - j


@inner
def sampling_slack(i: Any, j: Any, ij: Any, ik: Any, jk: Any) -> Any:
    """Return twice the square root of one more than the errors of the three arcs, rounded down."""
    return np.int64(np.sqrt(4 * (1 + (i - ij) + (i - ik) + (j - jk))))


def remove_redundant(
    graph: Graph, rule: Rule, *, progress: Progress = silent, threads: int | None = None
) -> Graph:
    """Remove the arcs that have a witness, and orient the undirected edges that they show the way of.

    The first step removes at once the arcs with a witness strictly between their ends in count. The second
    visits the others in order. The inequalities use counts alone, and not the threshold.
    """
    vertices, start = graph.vertices, graph.start
    facts = vertices.rows, vertices.counts, vertices.first_with, rule.tolerant
    parents = graph.copy_words()

    def thin(tile: tuple[int, int]) -> None:
        _remove_at_once(*facts, graph.words, start, parents, *tile)

    spread(thin, slices(len(vertices), _TILE), step="redundant", progress=progress, threads=threads)

    # Any witness that is left ties in count with an end of its arc.
    i, k = _arcs_at_ties(Graph(vertices, parents, start), graph)
    order = np.lexsort(visit_key(vertices, i, k)[::-1])
    log = np.zeros((len(order), 6), np.int32)
    log[:, 0], log[:, 1], log[:, 2] = i[order], k[order], -1
    queue = np.zeros(2 * len(vertices), np.int64)
    for low, high in slices(len(log), 100_000):
        _remove_in_order(*facts, parents, start, queue, log[low:high])
        progress("redundant", 1.0)
    return Graph(vertices, parents, start, graph.rule, log[log[:, 2] >= 0])


def _arcs_at_ties(remaining: Graph, given: Graph) -> tuple[Ends, Ends]:
    """Return the remaining arcs with an end that the given graph links to another vertex of its count."""
    tied = np.zeros(len(given.vertices), bool)
    tied[np.concatenate(given.ties())] = True
    if not tied.any():
        return given.ties()
    i, k = remaining.arcs()
    chosen = tied[i] | tied[k]
    return i[chosen], k[chosen]


@inner
def _is_witness(rows: Words, counts: Numbers, tolerant: bool, i: int, j: int, k: int, jk: int) -> bool:
    ij, ik = together(rows, i, j, j), together(rows, i, k, k)
    a, b, c, d = inequalities(counts[i], counts[j], counts[k], ij, ik, jk, tolerant)
    return a & b & c & d


@kernel
def _remove_at_once(
    rows: Words,
    counts: Numbers,
    first_with: Numbers,
    tolerant: bool,
    given: Words,
    start: Numbers,
    parents: Words,
    first: int,
    last: int,
) -> None:
    """Remove the arcs into ``range(first, last)`` that have a witness strictly between their ends in count.

    Each parent j of k is tried on all the arcs into k that are left, by one scan of the parents of j.
    """
    for word in range((last - 1) >> 6, -1, -1):
        for k in range(first, last):
            below = first_with[counts[k]]
            witnesses = given[start[k] + word] & within(word, 0, below) if 64 * word < below else 0
            while witnesses:
                j = 64 * word + highest(witnesses)
                witnesses ^= ONE << (j & 63)
                mine, theirs, end = start[j], start[k], first_with[counts[j]]
                jk = -1
                for block in range(0, (end + 63) >> 6, BLOCK):
                    words = overlaps(given, mine + block, parents, theirs + block)
                    while words:
                        at = block + lowest(words)
                        words &= words - 1
                        common = given[mine + at] & parents[theirs + at]
                        jk = together(rows, j, k, k) if jk < 0 else jk
                        gone = np.int64(0)
                        while common:
                            i = 64 * at + lowest(common)
                            common ^= ONE << (i & 63)
                            passes = _is_witness(rows, counts, tolerant, i, j, k, jk)
                            gone |= np.int64((i < end) & passes) << (i & 63)
                        parents[theirs + at] ^= gone


@inner
def _tied_witness(
    rows: Words,
    counts: Numbers,
    first_with: Numbers,
    tolerant: bool,
    parents: Words,
    start: Numbers,
    i: int,
    k: int,
) -> int:
    """Return the lowest witness for i→k with the count of either end, or -1."""
    for count in (counts[i], counts[k]):
        low, high = first_with[count], first_with[count + 1]
        for word in range(low >> 6, (high + 63) >> 6):
            rest = parents[start[k] + word] & within(word, low, high)
            while rest:
                j = 64 * word + lowest(rest)
                rest ^= ONE << (j & 63)
                if linked(parents, start, j, i) and _is_witness(
                    rows, counts, tolerant, i, j, k, together(rows, j, k, k)
                ):
                    return j
    return -1


@kernel
def _remove_in_order(
    rows: Words,
    counts: Numbers,
    first_with: Numbers,
    tolerant: bool,
    parents: Words,
    start: Numbers,
    queue: Numbers,
    log: Ends,
) -> None:
    """Visit the arcs in `log`, and fill in the rest of the row of each one that goes."""
    for row in range(len(log)):
        i, k = log[row, 0], log[row, 1]
        j = (
            _tied_witness(rows, counts, first_with, tolerant, parents, start, i, k)
            if linked(parents, start, k, i)
            else -1
        )
        if j >= 0:
            unlink(parents, start, k, i)
            log[row, 2] = j
            if counts[i] == counts[k]:
                log[row, 3] = linked(parents, start, i, k)
                unlink(parents, start, i, k)
            log[row, 4] = orient(
                parents, start, first_with[counts[j]], first_with[counts[j] + 1], i, j, queue
            )
            log[row, 5] = orient(
                parents, start, first_with[counts[k]], first_with[counts[k] + 1], j, k, queue
            )
