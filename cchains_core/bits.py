"""Bit sets, and the primitives that kernels work on them with.

A bit set is an array of int64 words, lowest bit first, padded to whole blocks of 8 words.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy import uint64  # an unsigned index spares the hot loops a test for negative ones
from numpy.typing import NDArray

from cchains_core.instructions import (
    BLOCK,
    VECTOR,
    WORD,
    call,
    compiled_as,
    count_columns,
    filled_words,
    load,
    pointer,
)
from cchains_core.parallel import inner

Words = NDArray[np.int64]

COUNT_BITS = 16  # enough for any cohort, and four counts fit in a word
# Numba would compile a function again for a plain 0 or 1, which it takes for a type of its own.
ZERO: Any = np.int64(0)
ONE: Any = np.int64(1)

_TILE = ir.VectorType(WORD, 64)


def words_for(bits: Any) -> Any:
    """Return the number of words that hold that many bits, in whole blocks."""
    return -(-bits // (64 * BLOCK)) * BLOCK


def pack(matrix: NDArray[np.bool_]) -> Words:
    """Return each row of `matrix` as a bit set."""
    packed = np.packbits(matrix, axis=1, bitorder="little")
    rows = zeros(len(matrix) * words_for(matrix.shape[1])).reshape(len(matrix), -1)
    rows.view(np.uint8)[:, : packed.shape[1]] = packed
    return rows


def unpack(words: Words, count: int | None = None) -> NDArray[np.bool_]:
    """Return the first `count` bits of each bit set."""
    return np.unpackbits(words.view(np.uint8), axis=-1, count=count, bitorder="little").view(bool)


def zeros(size: int) -> Words:
    """Return `size` empty words, placed so that no block straddles two cache lines."""
    spare = np.zeros(size + BLOCK, np.int64)
    skip = -spare.ctypes.data // 8 % BLOCK
    return spare[skip : skip + size]


@compiled_as(lambda builder, word: builder.ctpop(word))
def ones(word: int) -> int:
    """Return the number of set bits."""
    return (int(word) % 2**64).bit_count()


@compiled_as(lambda builder, word: builder.cttz(word, cgutils.true_bit))
def lowest(word: int) -> int:
    """Return the place of the lowest set bit. There must be one."""
    return (int(word) & -int(word)).bit_length() - 1


@compiled_as(lambda builder, word: builder.and_(word, builder.sub(word, WORD(1))))
def without_lowest(word: int) -> int:
    """Return the word without its lowest set bit. There must be one."""
    return word ^ ONE << lowest(word)


@compiled_as(lambda builder, word: builder.xor(builder.ctlz(word, cgutils.true_bit), WORD(63)))
def highest(word: int) -> int:
    """Return the place of the highest set bit. There must be one."""
    return (int(word) % 2**64).bit_length() - 1


def _count_shared(
    builder: ir.IRBuilder, rows: Any, chosen: Sequence[ir.Value], *sets: Sequence[int]
) -> ir.Value:
    """Count the bits shared by each of the `sets` of places in `chosen`, and pack the counts in a word."""
    width = builder.extract_value(rows.shape, 1)
    total = cgutils.alloca_once_value(builder, VECTOR(None))

    def add(word: ir.Value) -> None:
        blocks = [load(builder, rows, builder.add(builder.mul(row, width), word)) for row in chosen]
        for field, places in enumerate(sets):
            counts = call(builder, "ctpop", VECTOR, reduce(builder.and_, (blocks[at] for at in places)))
            counts = builder.shl(counts, VECTOR([field * COUNT_BITS] * BLOCK))
            builder.store(builder.add(builder.load(total), counts), total)

    add(WORD(0))  # the first two blocks are all that most cohorts have, and need no loop
    with builder.if_then(builder.icmp_signed(">", width, WORD(BLOCK))):
        add(WORD(BLOCK))
        with cgutils.for_range_slice(builder, WORD(2 * BLOCK), width, WORD(BLOCK)) as (word, _):
            add(word)
    return call(builder, "vector.reduce.add", WORD, builder.load(total))


@compiled_as(lambda builder, rows, *chosen: _count_shared(builder, rows, chosen, (0, 1, 2)))
def together(rows: Words, i: int, j: int, k: int) -> int:
    """Return the number of bits that rows `i`, `j` and `k` share. Repeat a row to count a pair."""
    return int(np.bitwise_count((rows[i] & rows[j] & rows[k]).view(np.uint64)).sum())


_SHARED = (0, 1), (0, 2), (1, 2), (0, 1, 2)


@compiled_as(lambda builder, rows, *chosen: _count_shared(builder, rows, chosen, *_SHARED))
def shared_by(rows: Words, i: int, j: int, k: int) -> int:
    """Count the bits that three rows share in pairs and all together. `shared_counts` unpacks the result."""
    groups = (i, j, j), (i, k, k), (j, k, k), (i, j, k)
    return sum(together(rows, *group) << at * COUNT_BITS for at, group in enumerate(groups))


@inner
def shared_counts(shared: int) -> tuple[int, int, int, int]:
    """Return the counts `ij`, `ik`, `jk` and `ijk` in a result of `shared_by`."""
    field = (1 << COUNT_BITS) - 1
    return (
        shared & field,
        shared >> COUNT_BITS & field,
        shared >> 2 * COUNT_BITS & field,
        shared >> 3 * COUNT_BITS,
    )


@inner
def list_bits(words: Words, bases: Words, size: int, places: Words) -> int:
    """List the set bits of ``words[:size]``, each as its place plus its word's base, and say how many.

    No word may be empty, and all are used up. Each round takes one bit from every word, since a loop over
    one word's bits would end where the processor cannot predict it.
    """
    listed = 0
    while size:
        left = 0
        for at in range(size):
            word, base = words[at], bases[at]
            places[uint64(listed + at)] = base + lowest(word)
            word = without_lowest(word)
            words[uint64(left)], bases[uint64(left)] = word, base
            left += word != 0
        listed, size = listed + size, left
    return listed


def tile_rows(rows: Words, n_samples: int) -> Words:
    """Return the rows regrouped so that ``tiles[t, w]`` is word `w` of the 64 rows from ``64 * t``."""
    n_tiles, n_words = -(-len(rows) // 64), -(-n_samples // 64)
    padded = np.zeros((64 * n_tiles, n_words), np.int64)
    padded[: len(rows)] = rows[:, :n_words]
    tiles = zeros(padded.size).reshape(n_tiles, n_words, 64)
    tiles[:] = padded.reshape(n_tiles, 64, n_words).transpose(0, 2, 1)
    return tiles


def _emit_count_tile(builder: ir.IRBuilder, tiles: Any, tile: ir.Value, j: ir.Value, joint: Any) -> ir.Value:
    height = builder.extract_value(tiles.shape, 1)
    size = builder.mul(height, WORD(64))
    mine = builder.add(builder.mul(builder.lshr(j, WORD(6)), size), builder.and_(j, WORD(63)))
    counts = count_columns(builder, _TILE, tiles, WORD(64), height, builder.mul(tile, size), mine)
    builder.store(counts, pointer(builder, joint, WORD(0), _TILE), align=8)
    return j


@compiled_as(_emit_count_tile)
def count_tile(tiles: Words, tile: int, j: int, joint: Words) -> None:
    """Put in `joint` the number of bits that row `j` shares with each row of one of the `tile_rows`."""
    joint[:64] = np.bitwise_count((tiles[tile] & tiles[j >> 6, :, j & 63, None]).view(np.uint64)).sum(axis=0)


def _emit_at_least(builder: ir.IRBuilder, numbers: Any, limits: Any, at: ir.Value) -> ir.Value:
    sides = load(builder, numbers, WORD(0), _TILE), load(builder, limits, at, _TILE)
    return builder.bitcast(builder.icmp_signed(">=", *sides), WORD)


@compiled_as(_emit_at_least)
def at_least(numbers: Words, limits: Words, at: int) -> Any:
    """Return a bit for each of 64 numbers that reaches its limit. The limits start at ``limits[at]``."""
    return pack((numbers[:64] >= limits[at : at + 64])[None])[0, 0]


def _emit_overlaps(builder: ir.IRBuilder, x: Any, at_x: ir.Value, y: Any, at_y: ir.Value) -> ir.Value:
    return filled_words(builder, builder.and_(load(builder, x, at_x), load(builder, y, at_y)))


@compiled_as(_emit_overlaps)
def overlaps(x: Words, at_x: int, y: Words, at_y: int) -> int:
    """Return a mask of the words in which the blocks at ``x[at_x]`` and ``y[at_y]`` share a bit."""
    return sum(1 << word for word in range(BLOCK) if x[at_x + word] & y[at_y + word])


def _emit_prefetch(builder: ir.IRBuilder, words: Any, at: ir.Value) -> ir.Value:
    number, place = ir.IntType(32), pointer(builder, words, at, ir.IntType(8))
    kind = ir.FunctionType(ir.VoidType(), [place.type, number, number, number])
    call = builder.module.declare_intrinsic("llvm.prefetch", [place.type], kind)
    builder.call(call, [place, number(0), number(3), number(1)])  # to read, kept close, data
    return at


@compiled_as(_emit_prefetch)
def prefetch(words: Words, at: int) -> None:
    """Ask for the block at a flat place of `words` to be brought into the cache. It may lie outside them."""


@inner
def prefetch_row(rows: Words, row: int) -> None:
    """`prefetch` the first two blocks of a row. The processor follows on by itself in a longer one."""
    prefetch(rows, row * rows.shape[1])
    prefetch(rows, row * rows.shape[1] + BLOCK)


def _emit_copy(builder: ir.IRBuilder, source: Any, start: ir.Value, target: Any, at: ir.Value) -> ir.Value:
    builder.store(load(builder, source, start), pointer(builder, target, at, VECTOR), align=1)
    return at


@compiled_as(_emit_copy)
def copy_bytes(source: NDArray[np.uint8], start: int, target: NDArray[np.uint8], at: int) -> None:
    """Copy the 64 bytes from ``source[start]`` to ``target[at]``."""
    target[at : at + 64] = source[start : start + 64]


def _emit_exceeds(builder: ir.IRBuilder, *values: ir.Value) -> ir.Value:
    a, b, slack, c, d = (builder.sext(value, ir.IntType(128)) for value in values)
    left = builder.add(builder.mul(a, b), slack)
    return builder.zext(builder.icmp_signed(">", left, builder.mul(c, d)), WORD)


@compiled_as(_emit_exceeds)
def exceeds(a: int, b: int, slack: int, c: int, d: int) -> int:
    """Return 1 if ``a * b + slack > c * d`` and else 0, without overflow."""
    return int(int(a) * int(b) + int(slack) > int(c) * int(d))
