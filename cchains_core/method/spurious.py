"""The spurious (Reichenbach) stage: remove each link that a common parent screens (thesis 2.5).

Links are visited in the order of `visit_key`. The arcs into a vertex then depend only on each other and on
the finished parents of rarer vertices. So the result is the same if the causes are taken by rising count,
each with all its effects at once. They go in bands: threads share a band's causes to try the parents from
earlier bands, and then its effects to try those from the band itself. Order matters only for a parent that is
as frequent as the cause. The few links that such a parent could screen are visited one by one.
"""

from collections.abc import Callable
from heapq import heappop, heappush
from itertools import pairwise
from queue import SimpleQueue
from typing import Any

import numpy as np
from numpy import uint64

from cchains_core.bits import ZERO, lowest, shared_by, together, without_lowest, zeros
from cchains_core.method.adjacency import by_sample, linked, mirror, transpose, unlink, within
from cchains_core.method.build import build
from cchains_core.method.graph import Graph
from cchains_core.method.metrics import Rule
from cchains_core.method.screening import Scratch, Work, scratch_for, screens
from cchains_core.method.sieves import error_bounds, screen_cause
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, inner, kernel, lean_kernel, silent, slices, spread, thread_count

_BAND = 1024  # causes finished between two rounds of parallel work
_CAUSES = 32  # the causes in one task
_SPAN = 16_384  # the effects that rare causes take turns on, while their rows are in the cache
_SPARSEST = 100  # children are sieved in place if at least one effect in ``_SPARSEST / count`` is a child


def visit_key(vertices: VertexSet, i: int, j: int) -> tuple[int, ...]:
    """Return the place of the link i→j in this stage's order. An undirected edge goes as ``i < j``."""
    return int(vertices.counts[i] + vertices.counts[j]), -int(vertices.joint(i, j)), int(i), int(j)


def remove_spurious(
    graph: Graph, rule: Rule, *, progress: Progress = silent, threads: int | None = None
) -> Graph:
    """Remove each link whose pair holds neither with nor without some common parent."""
    vertices, size = graph.vertices, len(graph.vertices)
    # The bound on a parent's errors needs every arc to hold, which those from a file may not.
    all_hold = graph.rule == rule or not graph.without(build(vertices, rule, threads=threads)).words.any()
    work = Work(
        vertices.rows,
        by_sample(vertices),
        vertices.counts,
        vertices.first_with,
        rule.test,
        float(rule.threshold),
        error_bounds(rule, vertices.n_samples, all_hold),
        _SPARSEST,
        graph.words,
        zeros(len(graph.words)),
        graph.start,
        *transpose(vertices, graph.words, graph.start, threads),
    )
    lengths = np.full(size, size)  # no row of children ends early
    idle: SimpleQueue[Scratch] = SimpleQueue()
    for _ in range(thread_count(threads)):
        idle.put(scratch_for(work))

    def run(task: Callable[..., None], *arguments: Any) -> None:
        scratch = idle.get()
        try:
            task(work, scratch, *arguments)
        finally:
            idle.put(scratch)

    def run_all(task: Callable[..., None], tasks: list[Any], done: float) -> None:
        # A band can take seconds at a low threshold, so each task is a chance to cancel.
        spread(
            lambda item: run(task, *item),
            tasks,
            progress=lambda *_: progress("spurious", done),
            threads=threads,
        )

    for low, high in pairwise([*np.unique(vertices.first_with[vertices.counts[::_BAND]]).tolist(), size]):
        done = 1 - (1 - low / size) ** 3  # rare causes have most of the arcs
        span = _SPAN * (1 + int(vertices.counts[low]) // 8)
        run_all(
            _screen_by_earlier, [(low, span, low + a, low + b) for a, b in slices(high - low, _CAUSES)], done
        )
        run(_screen_counts, lengths, low, high, low, high)
        # Tasks meet at whole blocks, so that no two write to one cache line of a cause's children.
        width = 512 * (1 + (size - high) // (1024 * thread_count(threads)))
        cuts = [high, *range(high - high % 512 + width, size, width), size] if high < size else []
        run_all(_screen_counts, [(lengths, low, high, *effects) for effects in pairwise(cuts)], done)
    progress("spurious", 1.0)
    return Graph(vertices, work.parents, graph.start, graph.rule)


@inner
def _turn(work: Work, i: int, j: int) -> int:
    """Return `visit_key` as one number, for comparing links whose counts have the same sum."""
    size = len(work.counts)
    if j < i and linked(work.given, work.start, i, j):
        i, j = j, i
    return ((work.counts[i] - together(work.rows, i, j, j)) * size + i) * size + j


@inner
def _screened_in_turn(work: Work, i: int, j: int, low: int, high: int, turn: int) -> bool:
    """Return whether a parent in ``range(low, high)`` screens i→j, with its two arcs standing at this `turn`.

    An arc whose own turn comes later stands, even if a rarer parent has removed it already.
    """
    rows, start, children, child_start = work.rows, work.start, work.children, work.child_start
    n, a, b = len(work.first_with) - 2, work.counts[i], work.counts[j]
    mine = work.given if j < high else work.parents
    for word in range(low >> 6, (high + 63) >> 6):
        rest = mine[start[i] + word] & work.given[start[j] + word] & within(word, low, high)
        while rest:
            k = 64 * word + lowest(rest)
            rest = without_lowest(rest)
            if (
                (linked(children, child_start, k, j) or _turn(work, k, j) > turn)
                and (linked(children, child_start, k, i) or _turn(work, k, i) > turn)
                and screens(work.test, n, work.counts[k], a, b, shared_by(rows, k, i, j))
            ):
                return True
    return False


@inner
def _screened(work: Work, scratch: Scratch, i: int, word: int, first: int, last: int) -> int:
    """Return a word of the children of `i` in ``range(first, last)`` that `screen_cause` has closed."""
    return work.children[work.child_start[i] + word] & ~scratch.open[word] & within(word, first, last)


@inner
def _remove_screened(
    work: Work, scratch: Scratch, i: int, low: int, high: int, first: int, last: int
) -> None:
    """Remove the arcs from `i` into ``range(first, last)`` that a parent in ``range(low, high)`` screens."""
    if first < last and screen_cause(work, scratch, i, low, high, first, last):
        for word in range(first >> 6, (last + 63) >> 6):
            work.children[uint64(work.child_start[i] + word)] ^= _screened(
                work, scratch, i, word, first, last
            )


@lean_kernel
def _screen_by_earlier(work: Work, scratch: Scratch, band: int, span: int, low: int, high: int) -> None:
    """Remove the arcs from ``range(low, high)`` that a parent before `band` screens."""
    size = len(work.counts)
    for begin in range(band & -512, size, span):
        for i in range(low, high):
            first = max(begin, work.first_with[work.counts[i]])
            _remove_screened(work, scratch, i, ZERO, band, first, min(begin + span, size))


@inner
def _remove_other_halves(work: Work, low: int, high: int) -> None:
    """Remove each arc among the vertices of one count whose reverse has gone."""
    for i in range(low, high):
        for word in range(low >> 6, (high + 63) >> 6):
            rest = work.children[work.child_start[i] + word] & work.given[work.start[i] + word]
            rest &= within(word, low, high)
            while rest:
                j = 64 * word + lowest(rest)
                rest = without_lowest(rest)
                if not linked(work.children, work.child_start, j, i):
                    unlink(work.children, work.child_start, i, j)


@kernel
def _screen_counts(
    work: Work, scratch: Scratch, lengths: Numbers, band: int, stop: int, first: int, last: int
) -> None:
    """Visit the links from ``range(band, stop)`` into ``range(first, last)``, a count of causes at a time."""
    size, waiting, low = len(work.counts), [0][:0], band
    graphs = work.children, work.child_start, lengths, work.parents, work.start, scratch.picked[:64]
    while low < stop:
        high = work.first_with[work.counts[low] + 1]
        for level, begin, end in ((True, max(low, first), high), (False, max(high, first), last)):
            if begin >= end:
                continue
            for i in range(low, high):
                _remove_screened(work, scratch, i, band, low, begin, end)
            if level:
                _remove_other_halves(work, low, high)
            for i in range(low, high):
                if screen_cause(work, scratch, i, low, high, begin, end):
                    for word in range(begin >> 6, (end + 63) >> 6):
                        rest = _screened(work, scratch, i, word, begin, end)
                        while rest:
                            heappush(waiting, _turn(work, i, 64 * word + lowest(rest)))
                            rest = without_lowest(rest)
            while waiting:
                turn = heappop(waiting)
                i, j = turn // size % size, turn % size
                for cause, effect in ((i, j), (j, i)):
                    exists = cause == i or (level and linked(work.given, work.start, i, j) > 0)
                    if exists and _screened_in_turn(work, cause, effect, low, high, turn):
                        unlink(work.children, work.child_start, i, j)
                        if level:
                            unlink(work.children, work.child_start, j, i)
            if first < stop:  # these effects are the next causes, which need their parents now
                mirror(*graphs, low, high, begin, end)
        low = high
    if first >= stop:
        mirror(*graphs, band, stop, first, last)
