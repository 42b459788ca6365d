"""The redundant (Mokken) stage: remove each arc that a path through a witness explains (thesis 2.7)."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from cchains_core.bits import (
    BLOCK,
    ONE,
    Words,
    highest,
    list_bits,
    lowest,
    overlaps,
    prefetch,
    prefetch_row,
    shared_by,
    shared_counts,
    without_lowest,
)
from cchains_core.method.adjacency import Ends, linked, orient, unlink, within
from cchains_core.method.graph import Graph, runs
from cchains_core.method.metrics import Rule
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, inner, lean_kernel, silent, slices, spread

_TILE = 2048  # the most effects that share one pass over the witnesses


class _Work(NamedTuple):
    """The data, the graph as it was `given`, and its `parents` as they stand."""

    rows: Words
    counts: Numbers
    first_with: Numbers
    tolerant: bool
    given: Words
    parents: Words
    start: Numbers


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
    parents, size = graph.copy_words(), len(vertices)
    work = _Work(
        vertices.rows, vertices.counts, vertices.first_with, rule.tolerant, graph.words, parents, start
    )
    filled = np.zeros((size, 1 + size // (64 * 64 * BLOCK)), np.int64)
    _mark_filled(graph.words, start, filled)
    still_filled = filled.copy()

    def thin(tile: tuple[int, int]) -> None:
        _remove_at_once(work, filled, still_filled, np.empty((5, size + BLOCK), np.int64), *tile)

    tiles = slices(size, min(_TILE, 64 + size // 16))[::-1]  # the longest tasks first
    spread(thin, tiles, step="redundant", progress=progress, threads=threads)

    # Any witness that is left ties in count with an end of its arc.
    i, k = _arcs_at_ties(work, graph, threads)
    order = np.lexsort(visit_key(vertices, i, k)[::-1])
    log = np.zeros((len(order), 6), np.int32)
    log[:, 0], log[:, 1], log[:, 2] = i[order], k[order], -1
    queue = np.zeros(2 * len(vertices), np.int64)
    for low, high in slices(len(log), 100_000):
        _remove_in_order(work, queue, log[low:high])
        progress("redundant", 1.0)
    return Graph(vertices, parents, start, graph.rule, log[log[:, 2] >= 0])


def _arcs_at_ties(work: _Work, given: Graph, threads: int | None) -> tuple[Ends, Ends]:
    """Return the remaining arcs that have a witness. One end is then linked to a vertex of its own count."""
    remaining = Graph(given.vertices, work.parents, work.start)
    tied = np.zeros(len(given.vertices), bool)
    tied[np.concatenate(given.ties())] = True
    if not tied.any():
        return given.ties()

    def chosen(effects: slice) -> Ends:
        i, k = remaining.arcs(effects)
        _keep_witnessed(work, i, k, kept := tied[i] | tied[k])
        return np.stack([i[kept], k[kept]])

    i, k = np.hstack(spread(chosen, runs(remaining.in_degree, 250_000), threads=threads))
    return i, k


@inner
def _is_witness(i: int, j: int, k: int, shared: int, tolerant: bool) -> bool:
    """Return whether the inequalities hold for three counts, and what is `shared_by` their vertices."""
    ij, ik, jk, _ = shared_counts(shared)
    a, b, c, d = inequalities(i, j, k, ij, ik, jk, tolerant)
    return a & b & c & d


@lean_kernel
def _mark_filled(parents: Words, start: Numbers, filled: Words) -> None:
    """Give each vertex a bit in `filled` for each block in which it has a parent."""
    for v in range(len(filled)):
        for block in range((start[v + 1] - start[v]) // BLOCK):
            at = start[v] + BLOCK * block
            filled[v, block >> 6] |= np.int64(overlaps(parents, at, parents, at) != 0) << (block & 63)


@lean_kernel
def _remove_at_once(
    work: _Work, filled: Words, still_filled: Words, scratch: Numbers, first: int, last: int
) -> None:
    """Remove the arcs into ``range(first, last)`` that have a witness strictly between their ends in count.

    Each parent j of k is tried on all the arcs into k that are left, by a scan of the blocks that both fill.
    The most frequent go first, since they explain most. The effects take turns on each block of witnesses
    while its parents are in the cache.
    """
    given, parents, start = work.given, work.parents, work.start
    for top in range((last - 1) >> 9 << 3, -1, -BLOCK):
        for part in range(top // (64 * BLOCK) + 1):
            for k in range(max(first, 64 * top), last):
                below, left = work.first_with[work.counts[k]], still_filled[k, part]
                prefetch(given, start[min(k + 2, last)] + top)
                for word in range(min(top + BLOCK - 1, (below - 1) >> 6), top - 1, -1):
                    witnesses = given[uint64(start[k] + word)] & within(word, 0, below) if left else 0
                    while witnesses:
                        j = 64 * word + highest(witnesses)
                        witnesses ^= ONE << (j & 63)
                        mine, theirs = start[uint64(j)] + 64 * BLOCK * part, start[k] + 64 * BLOCK * part
                        blocks, met = filled[uint64(j), part] & left, 0
                        while blocks:
                            at = BLOCK * lowest(blocks)
                            met |= (blocks & -blocks) * (
                                overlaps(given, mine + at, parents, theirs + at) != 0
                            )
                            blocks = without_lowest(blocks)
                        if met:
                            left ^= _remove_explained(work, scratch, j, k, 64 * BLOCK * part, met)
                still_filled[k, part] = left


@inner
def _remove_explained(work: _Work, scratch: Numbers, j: int, k: int, skipped: int, blocks: int) -> int:
    """Remove the arcs into `k` that `j` witnesses in some `blocks`, and return the blocks that this empties.

    The blocks are counted from word `skipped`.
    """
    words, bases, causes, counts, shared = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    parents, mine, theirs, size, rest = work.parents, work.start[j], work.start[k], 0, blocks
    while rest:
        block = skipped + BLOCK * lowest(rest)
        rest = without_lowest(rest)
        for at in range(block, block + BLOCK):
            common = work.given[uint64(mine + at)] & parents[uint64(theirs + at)]
            words[uint64(size)], bases[uint64(size)] = common, 64 * at
            size += common != 0
    size, rarer = list_bits(words, bases, size, causes), work.first_with[work.counts[j]]
    for place in range(size):
        prefetch_row(work.rows, causes[place])
    for place in range(size):
        shared[place] = shared_by(work.rows, causes[place], j, k)
        counts[place] = work.counts[uint64(causes[place])]
    ends = work.counts[j], work.counts[k]
    if work.tolerant:
        for place in range(size):
            shared[place] = _is_witness(counts[place], *ends, shared[place], True)
    else:  # with no slack to work out, the loop becomes vector instructions
        for place in range(size):
            shared[place] = _is_witness(counts[place], *ends, shared[place], False)
    for place in range(size):
        i = causes[place]
        parents[uint64(theirs + (i >> 6))] ^= (shared[place] & (i < rarer)) << (i & 63)
    emptied = 0
    while blocks:
        at = theirs + skipped + BLOCK * lowest(blocks)
        emptied |= (blocks & -blocks) * (overlaps(parents, at, parents, at) == 0)
        blocks = without_lowest(blocks)
    return emptied


@inner
def _tied_witness(work: _Work, i: int, k: int) -> int:
    """Return the lowest witness for i→k with the count of either end, or -1."""
    for count in (work.counts[i], work.counts[k]):
        low, high = work.first_with[count], work.first_with[count + 1]
        for word in range(low >> 6, (high + 63) >> 6):
            rest = work.parents[work.start[k] + word] & within(word, low, high)
            while rest:
                j = 64 * word + lowest(rest)
                rest ^= ONE << (j & 63)
                if linked(work.parents, work.start, j, i) and _is_witness(
                    work.counts[i], count, work.counts[k], shared_by(work.rows, i, j, k), work.tolerant
                ):
                    return j
    return -1


@lean_kernel
def _keep_witnessed(work: _Work, causes: Ends, effects: Ends, kept: Any) -> None:
    for arc in range(len(kept)):
        kept[arc] = kept[arc] and _tied_witness(work, causes[arc], effects[arc]) >= 0


@lean_kernel
def _remove_in_order(work: _Work, queue: Numbers, log: Ends) -> None:
    """Visit the arcs in `log`, and fill in the rest of the row of each one that goes."""
    counts, first_with, parents, start = work.counts, work.first_with, work.parents, work.start
    for row in range(len(log)):
        i, k = log[row, 0], log[row, 1]
        j = _tied_witness(work, i, k) if linked(parents, start, k, i) else -1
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
