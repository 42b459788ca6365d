"""Adjacency as bit sets, in the form that kernels read and edit.

No arc goes from a higher count to a lower one, so each vertex stores only the words in which its parents (or
children) can lie. That halves the memory. Bit ``u & 63`` of ``words[start[v] + (u >> 6)]`` links `v` to `u`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cchains_core.bits import BLOCK, ONE, Words, lowest, ones, words_for, zeros
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import inner, kernel, slices, spread

Ends = NDArray[np.int32]


def parent_layout(vertices: VertexSet) -> Numbers:
    """Return where each vertex's parents start, and after them the total number of words."""
    return np.append(0, words_for(vertices.first_with[vertices.counts + 1]).cumsum())


def transpose(
    vertices: VertexSet, parents: Words, start: Numbers, threads: int | None
) -> tuple[Words, Numbers]:
    """Return the children of each vertex, and their starts."""
    skipped = vertices.first_with[vertices.counts] // (64 * BLOCK) * BLOCK
    ends = (words_for(len(vertices)) - skipped).cumsum()
    children, child_start = zeros(ends[-1]), ends - words_for(len(vertices))
    lengths = np.diff(start)

    def fill(tile: tuple[int, int]) -> None:
        ends = 0, 64 * int(lengths[tile[1] - 1])
        mirror(parents, start, lengths, children, child_start, np.empty(64, np.int64), *tile, *ends)

    spread(fill, slices(len(vertices), 64 * BLOCK), threads=threads)
    return children, child_start


def by_sample(vertices: VertexSet) -> Words:
    """Return the vertices that each sample has, and then a row with every bit set."""
    n, (size, words), width = vertices.n_samples, vertices.rows.shape, words_for(len(vertices))
    table, square = zeros((n + 1) * width), np.empty(64, np.int64)
    rows = vertices.rows.ravel(), words * np.arange(size), np.full(size, words)
    mirror(*rows, table, width * np.arange(n), square, 0, size, 0, n)
    table[-width:] = -1
    return table


@inner
def linked(words: Words, start: Numbers, v: int, u: int) -> int:
    return words[start[v] + (u >> 6)] >> (u & 63) & 1


@inner
def unlink(words: Words, start: Numbers, v: int, u: int) -> None:
    words[start[v] + (u >> 6)] &= ~(ONE << (u & 63))


@inner
def within(word: int, low: int, high: int) -> int:
    """Return the bits of word number `word` that stand for ``range(low, high)``, which it must reach."""
    return (-ONE << max(low - 64 * word, 0)) & ~(-2 * ONE << min(high - 1 - 64 * word, 63))


@kernel
def mirror(
    source: Words,
    start: Numbers,
    lengths: Numbers,
    target: Words,
    target_start: Numbers,
    square: Words,
    low: int,
    high: int,
    first: int,
    last: int,
) -> None:
    """Add to `target`, turned round, the links from ``range(low, high)`` to ``range(first, last)``.

    The rows of `source` end after `lengths` words. `square` is scratch space for 64 by 64 links.
    """
    for word in range(first >> 6, (last + 63) >> 6):
        for tile in range(low >> 6, (high + 63) >> 6):
            square[:], found = 0, 0
            for v in range(max(low, 64 * tile), min(high, 64 * tile + 64)):
                if word < lengths[v]:
                    square[v & 63] = source[start[v] + word] & within(word, first, last)
                    found |= square[v & 63]
            if found:
                _swap_corners(square, 32, 0x00000000FFFFFFFF)
                _swap_corners(square, 16, 0x0000FFFF0000FFFF)
                _swap_corners(square, 8, 0x00FF00FF00FF00FF)
                _swap_corners(square, 4, 0x0F0F0F0F0F0F0F0F)
                _swap_corners(square, 2, 0x3333333333333333)
                _swap_corners(square, 1, 0x5555555555555555)
            while found:
                bit = lowest(found)
                found ^= ONE << bit
                target[target_start[64 * word + bit] + tile] |= square[bit]


@inner
def _swap_corners(square: Words, side: int, lower: int) -> None:
    """Swap the two corners off the diagonal in each small square whose corners have this side."""
    for pair in range(32):
        row = pair // side * 2 * side + pair % side
        change = ((square[row] >> side) ^ square[row + side]) & lower
        square[row] ^= change << side
        square[row + side] ^= change


@kernel
def count_links(parents: Words, start: Numbers, low: Numbers, high: Numbers, found: Numbers) -> None:
    """Put in ``found[j]`` the number of parents of `j` in ``range(low[j], high[j])``."""
    for j in range(len(found)):
        total = 0
        if low[j] < high[j]:
            first, last = low[j] >> 6, (high[j] - 1) >> 6
            row = parents[start[j] + first : start[j] + last + 1]
            for word in range(len(row)):
                total += ones(row[word])
            total -= ones(row[0] & ~within(first, low[j], 64 * first + 64))
            total -= ones(row[last - first] & ~within(last, 0, high[j]))
        found[j] = total


@kernel
def count_children(parents: Words, start: Numbers, among: Numbers, found: Numbers) -> None:
    """Add to `found` the number of children that each vertex has `among` the given ones."""
    for j in among:
        for word in range(start[j + 1] - start[j]):
            rest = parents[start[j] + word]
            while rest:
                bit = lowest(rest)
                rest ^= ONE << bit
                found[64 * word + bit] += 1


@kernel
def list_links(parents: Words, start: Numbers, low: Numbers, high: Numbers, found: Any) -> None:
    """Fill `found` with the parents that `count_links` counts, vertex by vertex."""
    place = 0
    for j in range(len(low)):
        for word in range(low[j] >> 6, (high[j] + 63) >> 6 if low[j] < high[j] else 0):
            rest = parents[start[j] + word] & within(word, low[j], high[j])
            while rest:
                bit = lowest(rest)
                rest ^= ONE << bit
                found[place] = 64 * word + bit
                place += 1


@inner
def closes_cycle(parents: Words, start: Numbers, low: int, high: int, u: int, v: int, queue: Numbers) -> bool:
    """Return whether directed arcs lead from `v` to `u`. Both have the one count of ``range(low, high)``.

    `queue` is scratch space of twice as many zeros as vertices, and is left so.
    """
    seen = len(queue) // 2
    queue[0], queue[seen + u], head, size = u, 1, 0, 1
    while head < size and not queue[seen + v]:
        child = queue[head]
        head += 1
        for word in range(low >> 6, (high + 63) >> 6):
            rest = parents[start[child] + word] & within(word, low, high)
            while rest:
                bit = lowest(rest)
                rest ^= ONE << bit
                parent = 64 * word + bit
                if not queue[seen + parent] and not linked(parents, start, parent, child):
                    queue[size], queue[seen + parent] = parent, 1
                    size += 1
    found = queue[seen + v] > 0
    for place in range(size):
        queue[seen + queue[place]] = 0
    return found


@kernel
def orient(parents: Words, start: Numbers, low: int, high: int, u: int, v: int, queue: Numbers) -> bool:
    """Drop v→u if the link is undirected, unless u→v would then close a cycle. Say if it was dropped."""
    if not (low <= u < high and linked(parents, start, u, v) and linked(parents, start, v, u)):
        return False
    if closes_cycle(parents, start, low, high, u, v, queue):
        return False
    unlink(parents, start, u, v)
    return True
