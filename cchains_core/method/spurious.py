"""The spurious (Reichenbach) stage: remove each link that a common parent screens (thesis 2.5).

Links are visited in the order of `visit_key`. The arcs into a vertex then depend only on each other and on
the finished parents of rarer vertices. So the result is the same if the causes are taken by rising count,
each with all its effects at once, and different effects on different threads. Order matters only for a parent
that is as frequent as the cause. The few links that such a parent could screen are visited one by one.
"""

from functools import partial
from heapq import heappop, heappush
from itertools import pairwise

import numpy as np

from cchains_core.bits import lowest, shared_with, together, zeros
from cchains_core.method.adjacency import linked, mirror, transpose, unlink, within
from cchains_core.method.build import build
from cchains_core.method.graph import Graph
from cchains_core.method.metrics import R, Rule
from cchains_core.method.screening import Scratch, Work, scratch_for, screen_cause, screens
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, inner, kernel, silent, spread, thread_count

_BAND = 512  # causes finished between two rounds of parallel work
_SPAN = 16_384  # the most effects in one task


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
        vertices.counts,
        vertices.first_with,
        rule.test,
        float(rule.threshold) if all_hold and rule.test[0] != R else -1.0,
        graph.words,
        zeros(len(graph.words)),
        graph.start,
        *transpose(vertices, graph.words, graph.start, threads),
    )
    tasks = 2 * thread_count(threads) if thread_count(threads) > 1 else 1  # each goes through every parent
    lengths = np.full(size, size)  # no row of children ends early

    def screen(span: tuple[int, int, int, int]) -> None:
        _screen_counts(work, scratch_for(span[3] - span[2], vertices.rows.shape[1]), lengths, *span)

    for low, high in pairwise([*np.unique(vertices.first_with[vertices.counts[::_BAND]]).tolist(), size]):
        done = 1 - (1 - low / size) ** 3  # rare causes have most of the arcs
        progress("spurious", done)
        screen((low, high, low, high))
        # Tasks meet at whole blocks, so that no two write to one cache line of a cause's children.
        width = min(_SPAN, 512 * (1 + (size - high) // (512 * tasks)))
        cuts = [high, *range(high - high % 512 + width, size, width), size] if high < size else []
        spans = [(low, high, *effects) for effects in pairwise(cuts)]
        # A band can take seconds at a low threshold, so each task is a chance to cancel.
        spread(screen, spans[::-1], progress=partial(_hold_at, progress, done), threads=threads)
    progress("spurious", 1.0)
    return Graph(vertices, work.parents, graph.start, graph.rule)


def _hold_at(progress: Progress, done: float, _step: str, _share: float) -> None:
    progress("spurious", done)


@inner
def _remove(work: Work, i: int, j: int, level: bool) -> None:
    """Remove i→j, and j→i too if the two are `level` in count."""
    unlink(work.children, work.child_start, i, j)
    if level:
        unlink(work.children, work.child_start, j, i)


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
    pair = len(work.first_with) - 2, work.counts[i], work.counts[j], together(rows, i, j, j)
    mine = work.given if j < high else work.parents
    for word in range(low >> 6, (high + 63) >> 6):
        rest = mine[start[i] + word] & work.given[start[j] + word] & within(word, low, high)
        while rest:
            k = 64 * word + lowest(rest)
            rest &= rest - 1
            if (
                (linked(children, child_start, k, j) or _turn(work, k, j) > turn)
                and (linked(children, child_start, k, i) or _turn(work, k, i) > turn)
                and screens(work.test, *pair, work.counts[k], shared_with(rows, k, i, j))
            ):
                return True
    return False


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
                for tied in (False, True):
                    for place in range(screen_cause(work, scratch, i, tied, begin, end)):
                        if tied:
                            heappush(waiting, _turn(work, i, scratch.screened[place]))
                        else:
                            _remove(work, i, scratch.screened[place], level)
            while waiting:
                turn = heappop(waiting)
                i, j = turn // size % size, turn % size
                for cause, effect in ((i, j), (j, i)):
                    exists = cause == i or (level and linked(work.given, work.start, i, j) > 0)
                    if exists and _screened_in_turn(work, cause, effect, low, high, turn):
                        _remove(work, i, j, level)
            if first < stop:  # these effects are the next causes, which need their parents now
                mirror(*graphs, low, high, begin, end)
        low = high
    if first >= stop:
        mirror(*graphs, band, stop, first, last)
