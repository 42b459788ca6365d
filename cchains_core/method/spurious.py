"""The spurious (Reichenbach) stage: remove each link that a common parent screens (thesis 2.5).

Links are visited in the order of `visit_key`. The arcs into a vertex then depend only on each other and on
the finished parents of rarer vertices, so many effects can be worked on at once with the same result.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from cchains_core.method.adjacency import linked, unlink, within
from cchains_core.method.bits import BLOCK, ONE, Words, highest, lowest, overlaps, together, words_for, zeros
from cchains_core.method.build import build
from cchains_core.method.graph import Graph
from cchains_core.method.metrics import H, R, Rule, Test, holds
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, inner, kernel, silent, slices, spread

_BAND = 1024  # vertices finished between two rounds of parallel work
_TILE = 64  # effects that share one pass over the causes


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
    vertices = graph.vertices
    # The bound in `_rarest_screen` needs every arc to hold, which a graph from a file may not.
    all_hold = graph.rule == rule or not graph.without(build(vertices, rule, threads=threads)).words.any()
    parents, tied = graph.copy_words(), zeros(words_for(len(vertices)))
    counts, first_with = vertices.counts, vertices.first_with
    threshold = rule.threshold if all_hold else -1.0

    def screen(causes: tuple[int, int], effects: tuple[int, int]) -> None:
        _screen(
            vertices.rows,
            counts,
            first_with,
            rule.test,
            threshold,
            parents,
            graph.start,
            tied,
            *causes,
            *effects,
        )

    work = graph.in_degree.cumsum() / max(graph.in_degree.sum(), 1)
    for low, high in pairwise([*np.unique(first_with[counts[::_BAND]]).tolist(), len(vertices)]):
        tiles = [(low + first, low + last) for first, last in slices(high - low, _TILE)]
        spread(
            lambda tile, low=low: screen((0, low), tile),
            tiles if low else [],
            progress=lambda _step, _done, low=low: progress("spurious", work[low]),
            threads=threads,
        )
        screen((low, high), (low, high))
    progress("spurious", 1.0)
    return Graph(vertices, parents, graph.start, graph.rule)


@inner
def _rarest_screen(metric: int, threshold: float, n: int, a: int, b: int, ab: int) -> int:
    """Return a count below which no common parent can screen the pair.

    Take away the samples of a parent of count k. At least ``a - k`` causes remain, and at most ``a - ab``
    errors. Since the parent holds with the effect, the share of samples without the effect is at least `z`.
    So H is still at least ``1 - errors / (z * (a - k))``, and pc2 and pc1 at least ``z - errors / (a - k)``.
    """
    k = 0.0
    if threshold >= 0 and metric != R:
        for _ in range(2):  # z grows with k, so each bound gives a better one
            z = (n - b) * (n - (1 - threshold) * k) / (n * (n - k))
            room = z * (1 - threshold) if metric == H else z - threshold
            k = max(a - (a - ab) / max(room - 1e-12, 1e-12), 0.0)
    return int(k + 0.999)


@inner
def _is_screened(
    rows: Words, counts: Numbers, first_with: Numbers, test: Test, threshold: float,
    parents: Words, start: Numbers, i: int, j: int, both_ways: bool,
) -> bool:  # fmt: skip
    n, a, b, ab = len(first_with) - 2, counts[i], counts[j], together(rows, i, j, j)
    floor = first_with[_rarest_screen(test[0], threshold, n, a, b, ab)]
    mine, theirs = start[i], start[j]
    # The most frequent common parents are the likeliest to screen, so they go first.
    for block in range((first_with[a + 1] - 1) >> 9, (floor >> 9) - 1, -1):
        words = overlaps(parents, mine + BLOCK * block, parents, theirs + BLOCK * block)
        while words:
            word = BLOCK * block + highest(words)
            words ^= ONE << (word % BLOCK)
            common = parents[mine + word] & parents[theirs + word]
            while common:
                k = 64 * word + highest(common)
                common ^= ONE << (k & 63)
                if k < floor:
                    return False
                ka, kb, kab = together(rows, k, i, i), together(rows, k, j, j), together(rows, k, i, j)
                for _ in range(1 + both_ways):
                    inside, outside = split(n, a, b, ab, counts[k], ka, kb, kab)
                    if not holds(test, *outside) and not holds(test, *inside):
                        return True
                    ka, kb = kb, ka
    return False


@kernel
def _screen(
    rows: Words, counts: Numbers, first_with: Numbers, test: Test, threshold: float,
    parents: Words, start: Numbers, tied: Words, low: int, stop: int, first_effect: int, last_effect: int,
) -> None:  # fmt: skip
    """Visit the links from ``range(low, stop)`` into ``range(first_effect, last_effect)``, a count at a time.

    `tied` marks the vertices that keep a link within their own count. Only for them does the order within a
    count matter.
    """
    while low < stop:
        high = first_with[counts[low] + 1]
        first_word, last_word = low >> 6, (high + 63) >> 6
        if low >= first_effect:
            _screen_in_order(
                rows, counts, first_with, test, threshold, parents, start, tied, low, high, low, high
            )
            for j in range(low, high):
                for word in range(first_word, last_word):
                    peers = parents[start[j] + word] & within(word, low, high)
                    if peers:
                        tied[word] |= peers
                        tied[j >> 6] |= ONE << (j & 63)
        waiting = 0
        for word in range(first_word, last_word):
            causes = within(word, low, high)
            waiting |= causes & tied[word]
            for j in range(max(high, first_effect), last_effect):
                rest = parents[start[j] + word] & causes & ~tied[word]
                while rest:
                    i = 64 * word + lowest(rest)
                    rest ^= ONE << (i & 63)
                    if _is_screened(rows, counts, first_with, test, threshold, parents, start, i, j, False):
                        unlink(parents, start, j, i)
        if waiting and high < last_effect:
            effect = max(high, first_effect)
            _screen_in_order(
                rows,
                counts,
                first_with,
                test,
                threshold,
                parents,
                start,
                tied,
                low,
                high,
                effect,
                last_effect,
            )
        low = high


@kernel
def _screen_in_order(
    rows: Words, counts: Numbers, first_with: Numbers, test: Test, threshold: float,
    parents: Words, start: Numbers, tied: Words, low: int, high: int, first_effect: int, last_effect: int,
) -> None:  # fmt: skip
    level = counts[low]
    same = first_effect == low
    while level >= 0:
        following = -1
        for i in range(low, high):
            if same or tied[i >> 6] >> (i & 63) & 1:
                for j in range(first_effect, last_effect):
                    if linked(parents, start, j, i):
                        both_ways = same and linked(parents, start, i, j) > 0
                        joint = together(rows, i, j, j)
                        if joint < level:
                            following = max(following, joint)
                        elif joint == level and not (both_ways and i > j):
                            if _is_screened(
                                rows, counts, first_with, test, threshold, parents, start, i, j, both_ways
                            ):
                                unlink(parents, start, j, i)
                                if both_ways:
                                    unlink(parents, start, i, j)
        level = following
