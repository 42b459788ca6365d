"""The spurious (Reichenbach) stage: remove each link that a common parent screens (thesis 2.5).

Links are visited in the order of `visit_key`. The arcs into a vertex then depend only on each other and on
the finished parents of rarer vertices. So the result is the same if the causes are taken by rising count,
each with all its effects at once, and different effects on different threads.
"""

from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64  # an unsigned index spares the hot loops a test for negative ones

from cchains_core.bits import ONE, Words, highest, lowest, together
from cchains_core.method.adjacency import linked, transpose, unlink, within
from cchains_core.method.build import build
from cchains_core.method.graph import Graph
from cchains_core.method.metrics import H, R, Rule, Test, holds
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, inner, kernel, silent, spread, thread_count

_BAND = 512  # causes finished between two rounds of parallel work
_SPAN = 4096  # the most effects in one task: their rows stay in the cache


class _Work(NamedTuple):
    """The data, and the graph as it stands, by parents and by children."""

    rows: Words
    counts: Numbers
    first_with: Numbers
    test: Test
    threshold: float  # negative if `_least_errors` does not apply
    parents: Words
    start: Numbers
    children: Words
    child_start: Numbers
    tied: Numbers  # which vertices keep a link within their own count


def visit_key(vertices: VertexSet, i: int, j: int) -> tuple[int, ...]:
    """Return the place of the link i→j in this stage's order. An undirected edge goes as ``i < j``."""
    return int(vertices.counts[i] + vertices.counts[j]), -int(vertices.joint(i, j)), int(i), int(j)


@inner
def split(n: int, a: int, b: int, ab: int, k: int, ka: int, kb: int, kab: int) -> tuple[Any, Any]:
    """Return a pair's table among the `k` samples with a parent, and among those without it."""
    return (k, ka, kb, kab), (n - k, a - ka, b - kb, ab - kab)


def remove_spurious(
    graph: Graph, rule: Rule, *, progress: Progress = silent, threads: int | None = None
) -> Graph:
    """Remove each link whose pair holds neither with nor without some common parent."""
    vertices, size = graph.vertices, len(graph.vertices)
    # The bound of `_least_errors` needs every arc to hold, which those from a file may not.
    all_hold = graph.rule == rule or not graph.without(build(vertices, rule, threads=threads)).words.any()
    work = _Work(
        vertices.rows,
        vertices.counts,
        vertices.first_with,
        rule.test,
        float(rule.threshold) if all_hold and rule.test[0] != R else -1.0,
        graph.copy_words(),
        graph.start,
        *transpose(vertices, graph.words, graph.start, threads),
        np.zeros(size, np.int64),
    )

    def screen(span: tuple[int, int, int, int]) -> None:
        # The scratch rows hold the effects in hand, their errors, and places among them.
        _screen_counts(work, np.empty((3, span[3] - span[2]), np.int64), *span)

    for low, high in pairwise([*np.unique(vertices.first_with[vertices.counts[::_BAND]]).tolist(), size]):
        done = 1 - (1 - low / size) ** 4  # rare causes have most of the arcs
        progress("spurious", done)
        screen((low, high, low, high))
        # Tasks meet at whole blocks, so that no two write to one cache line of a cause's children.
        width = min(_SPAN, 512 * (1 + (size - high) // (1024 * thread_count(threads))))
        cuts = [high, *range(high - high % 512 + width, size, width), size] if high < size else []
        spans = [(low, high, *effects) for effects in pairwise(cuts)]
        # A band can take seconds at a low threshold, so each task is a chance to cancel.
        spread(screen, spans[::-1], progress=partial(_hold_at, progress, done), threads=threads)
    progress("spurious", 1.0)
    return Graph(vertices, work.parents, graph.start, graph.rule)


def _hold_at(progress: Progress, done: float, _step: str, _share: float) -> None:
    progress("spurious", done)


@inner
def _least_errors(work: _Work, k: int, left: int) -> tuple[float, float]:
    """Return `u` and `v`: a parent screens only if ``u * (n - b) - v`` errors or more lie outside it.

    The parent has count `k`, and `left` of the cause's samples lie outside it. Since it holds with the
    effect, a share `z` of the samples outside lack the effect, and among those samples::

        z >= (n - b) * (n - (1 - t) * k) / (n * (n - k))
        H >= 1 - errors / (z * left)
        pc2 >= pc1 >= z - errors / left
    """
    n, t = len(work.first_with) - 2, work.threshold
    u = left * (n - (1 - t) * k) / (n * (n - k)) if t >= 0 else 0.0
    return (u * (1 - t), 1e-6) if work.test[0] == H else (u, max(t, 0.0) * left + 1e-6)


@inner
def _screen_cause(work: _Work, i: int, low: int, high: int, scratch: Numbers, size: int, late: bool) -> int:
    """Try the parents of `i` in ``range(low, high)`` on its arcs to the first `size` effects in `scratch`.

    Screened arcs leave `work.parents`, and unless `late` also `work.children`. Return how many did. The most
    frequent parent goes first, on all the effects still open. Two bounds spare most of the exact tests, and
    thin the lists without branches, which the processor could not predict.
    """
    rows, counts, parents, start = work.rows, work.counts, work.parents, work.start
    n, a, removed, tried = len(work.first_with) - 2, counts[i], 0, -1
    effects, errors, picked = scratch[0], scratch[1], scratch[2]
    for word in range((high - 1) >> 6, (low >> 6) - 1, -1):
        rest = parents[start[i] + word] & within(word, low, high)
        while rest and size:
            k = 64 * word + highest(rest)
            rest ^= ONE << (k & 63)
            ka, theirs = together(rows, k, i, i), work.child_start[k]
            u, v = _least_errors(work, counts[k], a - ka)
            if counts[k] != tried:
                tried, still_open = counts[k], 0
                u_rarer, v_rarer = _least_errors(work, tried, a - tried)  # binds every later parent too
                for place in range(size):
                    j, e = effects[place], errors[place]
                    effects[uint64(still_open)], errors[uint64(still_open)] = j, e
                    still_open += e >= u_rarer * (n - counts[uint64(j)]) - v_rarer
                size = still_open
            shared = close = 0
            for place in range(size):
                j = effects[place]
                picked[uint64(shared)] = place
                common = work.children[uint64(theirs + (j >> 6))] >> (j & 63)
                shared += common & (errors[place] >= u * (n - counts[uint64(j)]) - v)
            for place in range(shared):
                at = picked[uint64(close)] = picked[place]
                j = effects[uint64(at)]
                close += errors[uint64(at)] - ka + together(rows, k, i, j) >= u * (n - counts[uint64(j)]) - v
            for place in range(close - 1, -1, -1):
                at = picked[place]
                j, ab = effects[at], a - errors[at]
                kb, kab = together(rows, k, j, j), together(rows, k, i, j)
                inside, outside = split(n, a, counts[j], ab, counts[k], ka, kb, kab)
                if not (holds(work.test, *outside) or holds(work.test, *inside)):
                    unlink(parents, start, j, i)
                    if not late:
                        unlink(work.children, work.child_start, i, j)
                    size, removed = size - 1, removed + 1
                    effects[at], errors[at] = effects[size], errors[size]
        if size == 0:
            break
    return removed


@inner
def _gather(work: _Work, i: int, first: int, last: int, scratch: Numbers) -> int:
    """List the children of `i` in ``range(first, last)`` with their errors, and return how many they are."""
    size = 0
    for word in range(first >> 6, (last + 63) >> 6):
        rest = work.children[work.child_start[i] + word] & within(word, first, last)
        while rest:
            scratch[0, uint64(size)] = 64 * word + lowest(rest)
            rest &= rest - 1
            size += 1
    for place in range(size):
        scratch[1, place] = work.counts[i] - together(work.rows, i, scratch[0, place], scratch[0, place])
    return size


@inner
def _keep_due(scratch: Numbers, size: int, due: int, following: int) -> tuple[int, int]:
    """Keep the listed effects with `due` errors. Return how many they are, and the next number of errors."""
    kept = 0
    for place in range(size):
        errors = scratch[1, place]
        scratch[0, uint64(kept)], scratch[1, uint64(kept)] = scratch[0, place], errors
        kept += errors == due
        following = min(following, errors if errors > due else following)
    return kept, following


@inner
def _screen_among(work: _Work, scratch: Numbers, low: int, high: int) -> None:
    """Visit the links among the vertices of one count, one by one."""
    due, never = 0, len(work.first_with)
    while due < never:
        following = never
        for i in range(low, high):
            size, following = _keep_due(scratch, _gather(work, i, low, high, scratch), due, following)
            for place in range(size):
                j = scratch[0, place]
                undirected = linked(work.parents, work.start, i, j)
                for way in range(0 if undirected and j < i else 1 + undirected):
                    cause, effect = (j, i) if way else (i, j)
                    scratch[0, 0], scratch[1, 0] = effect, due
                    if _screen_cause(work, cause, 0, high, scratch, 1, False):
                        unlink(work.parents, work.start, cause, effect)
                        unlink(work.children, work.child_start, effect, cause)
                        break
        due = following
    for i in range(low, high):
        for place in range(_gather(work, i, low, high, scratch)):
            work.tied[i] = work.tied[scratch[0, place]] = 1


@inner
def _screen_from(work: _Work, scratch: Numbers, low: int, high: int, first: int, last: int) -> None:
    """Visit the arcs from the vertices of one count into ``range(first, last)``, which are more frequent.

    Rarer parents are final, so they are tried on all arcs at once. Order matters only for parents of the same
    count. Until its turn comes, a screened arc from a tied cause stays in `work.children` to serve as one.
    """
    for i in range(low, high):
        _screen_cause(work, i, 0, low, scratch, _gather(work, i, first, last, scratch), work.tied[i] > 0)
    due, never = 0, len(work.first_with)
    while due < never:
        following = never
        for i in range(low, high):
            if work.tied[i]:
                size, following = _keep_due(scratch, _gather(work, i, first, last, scratch), due, following)
                standing = 0
                for place in range(size):
                    j = scratch[0, standing] = scratch[0, place]
                    if linked(work.parents, work.start, j, i):
                        standing += 1
                    else:
                        unlink(work.children, work.child_start, i, j)
                _screen_cause(work, i, low, high, scratch, standing, False)
        due = following


@kernel
def _screen_counts(work: _Work, scratch: Numbers, low: int, stop: int, first: int, last: int) -> None:
    """Visit the links from ``range(low, stop)`` into ``range(first, last)``, a count of causes at a time."""
    while low < stop:
        high = work.first_with[work.counts[low] + 1]
        if low >= first:
            _screen_among(work, scratch, low, high)
        if high < last:
            _screen_from(work, scratch, low, high, max(high, first), last)
        low = high
