"""The redundant (Mokken) stage: remove each arc that a path through a witness explains (thesis 2.7)."""

from typing import Any

import numpy as np

from cchains_core.method.adjacency import Ends, linked, orient, transpose, unlink
from cchains_core.method.bits import BLOCK, ONE, Words, lowest, overlaps, together
from cchains_core.method.graph import Graph
from cchains_core.method.metrics import Rule
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, inner, kernel, silent, slices, spread

_TILE = 64  # effects that share one pass over the causes


def visit_key(vertices: VertexSet, i: Any, k: Any) -> tuple[Any, ...]:
    """Return the place of the arc i→k, or of many arcs, in the order of the second step."""
    return vertices.counts[i] - vertices.counts[k], -vertices.joint(i, k), i, k


@inner
def inequalities(i: int, j: int, k: int, ij: int, ik: int, jk: int) -> tuple[bool, bool, bool, bool]:
    """Return, from the counts, whether each of Mokken's inequalities holds (thesis 2.18 and 2.19).

    They are ``c(i,j) <= c(i,k) <= c(j,k)`` for the samples with both, then ``z(i,j) >= z(i,k) >= z(j,k)`` for
    those with neither.
    """
    return ij <= ik, ik <= jk, ij - j >= ik - k, ik - i >= jk - j


def remove_redundant(
    graph: Graph, rule: Rule, *, progress: Progress = silent, threads: int | None = None
) -> Graph:
    """Remove the arcs that have a witness, and orient the undirected edges that they show the way of.

    The first step removes at once the arcs with a witness strictly between their ends in count. The second
    visits the others in order. The inequalities use counts alone, so `rule` plays no part.
    """
    vertices, start = graph.vertices, graph.start
    facts = vertices.rows, vertices.counts, vertices.first_with
    children, child_start = transpose(vertices, graph.words, start, threads)
    parents = graph.copy_words()

    def thin(tile: tuple[int, int]) -> None:
        _remove_at_once(*facts, graph.words, start, children, child_start, parents, *tile)

    spread(thin, slices(len(vertices), _TILE), step="redundant", progress=progress, threads=threads)

    # Any witness that is left ties in count with an end of its arc.
    i, k = _arcs_at_ties(Graph(vertices, parents, start), graph)
    order = np.lexsort(visit_key(vertices, i, k)[::-1])
    log = np.zeros((len(order), 6), np.int32)
    log[:, 0], log[:, 1], log[:, 2] = i[order], k[order], -1
    queue = np.zeros(2 * len(vertices), np.int64)
    for low, high in slices(len(log), 100_000):
        _remove_in_order(*facts, parents, start, children, child_start, queue, log[low:high])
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
def _lowest_witness(
    rows: Words, counts: Numbers, parents: Words, start: Numbers, children: Words, child_start: Numbers,
    i: int, k: int, low: int, high: int,
) -> int:  # fmt: skip
    """Return the lowest witness for i→k in ``range(low, high)``, or -1."""
    mine, theirs, ik = child_start[i], start[k], together(rows, i, k, k)
    for block in range(low >> 9, (high + 511) >> 9):
        words = overlaps(children, mine + BLOCK * block, parents, theirs + BLOCK * block)
        while words:
            word = BLOCK * block + lowest(words)
            words ^= ONE << (word % BLOCK)
            between = children[mine + word] & parents[theirs + word]
            while between:
                j = 64 * word + lowest(between)
                between ^= ONE << (j & 63)
                if low <= j < high:
                    ij, jk = together(rows, i, j, j), together(rows, j, k, k)
                    a, b, c, d = inequalities(counts[i], counts[j], counts[k], ij, ik, jk)
                    if a & b & c & d:
                        return j
    return -1


@kernel
def _remove_at_once(
    rows: Words, counts: Numbers, first_with: Numbers, given: Words, start: Numbers,
    children: Words, child_start: Numbers, parents: Words, first_effect: int, last_effect: int,
) -> None:  # fmt: skip
    for word in range((last_effect + 63) >> 6):
        for k in range(max(first_effect, 64 * word), last_effect):
            rest, high = given[start[k] + word], first_with[counts[k]]
            while rest:
                i = 64 * word + lowest(rest)
                rest ^= ONE << (i & 63)
                low = first_with[counts[i] + 1]
                if (
                    low < high
                    and _lowest_witness(rows, counts, given, start, children, child_start, i, k, low, high)
                    >= 0
                ):
                    unlink(parents, start, k, i)


@kernel
def _remove_in_order(
    rows: Words, counts: Numbers, first_with: Numbers, parents: Words, start: Numbers,
    children: Words, child_start: Numbers, queue: Numbers, log: Ends,
) -> None:  # fmt: skip
    """Visit the arcs in `log`, and fill in the rest of the row of each one that goes."""
    for row in range(len(log)):
        i, k = np.int64(log[row, 0]), np.int64(log[row, 1])
        if not linked(parents, start, k, i):
            continue
        low, j = first_with[counts[i]], -1
        while low >= 0:
            j = _lowest_witness(
                rows, counts, parents, start, children, child_start, i, k, low, first_with[counts[k] + 1]
            )
            # The children are those of the stage's input, so the arc i→j may have gone since.
            low = j + 1 if j >= 0 and not linked(parents, start, j, i) else -1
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
