"""Burden-aware shuffles: random matrices with the data's total for every vertex and for every sample.

They come from curveball trades. Two rows pool the samples that only one of them has, and
deal them out again at random. The cancer row says what the samples are, so it stays as it is.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cchains_core.bits import ONE, Words, lowest, ones, pack, unpack
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, kernel, silent, spread
from cchains_core.seeds import generator
from cchains_core.settings import require_count

ROUNDS = 20
"""How many times each row trades. On the prostate cohort the arc counts stop falling after about 16."""


def affordable_shuffles(vertices: VertexSet, most: int) -> int:
    """Return how many shuffles to make by default. A large matrix gets few, and has many pairs in each."""
    work = len(vertices) * (len(vertices) + 10_000) * max(vertices.n_samples, 500)
    return max(2, min(most, 500_000_000_000 // work))


def shuffled_rows(
    vertices: VertexSet,
    shuffles: int,
    seed: int,
    *,
    progress: Progress = silent,
    threads: int | None = None,
) -> list[Words]:
    """Return independent shuffles of the vertices' rows. Mutations trade among themselves.

    The samples are dealt in order of name, so the order of the columns in a file does not matter.
    """
    require_count("number of shuffles", shuffles, 1, 1000)
    ordered = pack(vertices.matrix().take(by_name(vertices), axis=1))
    genes = vertices.without_cancer
    kinds = [genes[vertices.is_mutation[genes] == kind] for kind in (False, True)]

    def shuffle(number: int) -> Words:
        rows, random = ordered.copy(), generator(seed, "shuffle", number)
        pool = np.empty(vertices.n_samples, np.int64)
        for traders in kinds * ROUNDS:
            _trade(rows, (vertices.n_samples + 63) // 64, random.permutation(traders), pool, random)
        return _in_own_order(vertices, unpack(rows, vertices.n_samples))

    return spread(shuffle, range(shuffles), step="shuffle", progress=progress, threads=threads)


def plain_shuffles(vertices: VertexSet, shuffles: int, seed: int) -> list[Words]:
    """Return shuffles that keep each vertex's total alone."""
    rows = np.arange(vertices.n_samples) < vertices.counts[:, None]
    return [
        _in_own_order(vertices, generator(seed, "plain", k).permuted(rows, axis=1)) for k in range(shuffles)
    ]


def _in_own_order(vertices: VertexSet, dealt: NDArray[np.bool_]) -> Words:
    """Return rows whose samples are in order of name as bit sets like the vertices', with the cancer row."""
    rows = pack(dealt.take(np.argsort(by_name(vertices)), axis=1))
    if vertices.cancer is not None:
        rows[vertices.cancer] = vertices.rows[vertices.cancer]
    return rows


def by_name(vertices: VertexSet) -> Numbers:
    """Return the places of the samples in order of name."""
    return np.argsort(vertices.alterations.samples, kind="stable")


@kernel
def _trade(rows: Words, n_words: int, order: Numbers, pool: Numbers, random: Any) -> None:
    """Trade between the first two rows of `order`, then the next two, and so on."""
    for place in range(1, len(order), 2):
        # Only the rarer row's share is drawn: the other row takes the rest of the pool.
        rare, common = min(order[place - 1], order[place]), max(order[place - 1], order[place])
        size = share = 0
        for word in range(n_words):
            rest = rows[rare, word] ^ rows[common, word]
            share += ones(rest & rows[rare, word])
            rows[rare, word] &= ~rest
            rows[common, word] |= rest
            while rest:
                pool[size] = 64 * word + lowest(rest)
                rest &= rest - 1
                size += 1
        for _ in range(share):
            drawn = int(random.random() * size)
            sample = pool[drawn]
            size -= 1
            pool[drawn] = pool[size]
            rows[rare, sample >> 6] ^= ONE << (sample & 63)
            rows[common, sample >> 6] ^= ONE << (sample & 63)
