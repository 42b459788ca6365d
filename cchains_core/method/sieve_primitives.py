"""The vector primitives of `sieves`: squeezing a row, and counting the errors of many effects at once."""

from itertools import zip_longest
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from cchains_core.bits import ONE, Words, overlaps, pack, unpack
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
    repeated,
)

COLUMNS = 32
FRACTION_BITS = 24
_DIGITS = 5
MOST_LACKING = 2**_DIGITS
_WIDE = ir.VectorType(WORD, COLUMNS)


@compiled_as(
    lambda builder, word, places: builder.or_(
        builder.shl(word, places), builder.lshr(word, builder.and_(builder.neg(places), WORD(63)))
    )
)
def rotated(word: Any, places: Any) -> Any:
    """Return the word shifted up by 0 to 63 places, with the bits that fall out put back at the bottom."""
    return word << places | word >> 1 >> (63 - places) & ~(-ONE << places)


def _emit_folded(builder: ir.IRBuilder, rows: Any, row: ir.Value, plan: Any, slot: ir.Value) -> ir.Value:
    at = builder.mul(slot, builder.extract_value(plan.shape, 1))
    masks, turns = (load(builder, plan, builder.add(at, WORD(offset))) for offset in (0, BLOCK))
    first = load(builder, plan, builder.add(at, WORD(2 * BLOCK)), WORD)
    block = load(builder, rows, builder.add(builder.mul(row, builder.extract_value(rows.shape, 1)), first))
    kept, back = (
        builder.and_(masks, builder.not_(block)),
        builder.and_(builder.neg(turns), VECTOR([63] * BLOCK)),
    )
    return call(
        builder, "vector.reduce.or", WORD, builder.or_(builder.shl(kept, turns), builder.lshr(kept, back))
    )


@compiled_as(_emit_folded)
def folded(rows: Words, row: int, plan: Words, slot: int) -> Any:
    """Return the bits that a block of a row lacks under some masks, each word `rotated`, all in one word.

    ``plan[slot]`` holds a block of masks, a block of turns, and the word at which the row's block starts.
    """
    masks, turns, first = plan[slot, :BLOCK], plan[slot, BLOCK : 2 * BLOCK], plan[slot, 2 * BLOCK]
    return np.bitwise_or.reduce(rotated(masks & ~rows[row, first : first + BLOCK], turns))


def _emit_reaching(builder: ir.IRBuilder, table: Any, totals: Any, *numbers: ir.Value) -> ir.Value:
    (at, mask, height, gain, slope, slack), width = numbers, builder.extract_value(table.shape, 1)

    def times(factor: ir.Value, array: Any) -> ir.Value:
        # More processors can multiply vectors of 32 bits than of 64.
        factors = repeated(builder, factor, _WIDE), load(builder, array, at, _WIDE)
        return builder.mul(*(builder.and_(each, _WIDE([2**32 - 1] * COLUMNS)) for each in factors))

    shared = count_columns(
        builder, _WIDE, table, width, height, builder.add(width, at), builder.add(width, mask)
    )
    reached = builder.add(builder.shl(shared, _WIDE([FRACTION_BITS] * COLUMNS)), times(gain, totals))
    enough = builder.icmp_signed(
        ">=", builder.add(reached, repeated(builder, slack, _WIDE)), times(slope, table)
    )
    return builder.zext(builder.bitcast(enough, ir.IntType(COLUMNS)), WORD)


@compiled_as(_emit_reaching)
def reaching(
    table: Words, totals: Words, at: int, mask: int, height: int, gain: int, slope: int, slack: int
) -> Any:
    """Return a bit for each of the `COLUMNS` columns from `at` that shares enough bits with column `mask`.

    A column holds a weight, and then a bit set of `height` words. Enough is ``slope * weight - gain * total -
    slack``, where `gain`, `slope` and `slack` have `FRACTION_BITS` bits after the point.
    """
    block = table[: 1 + height, at : at + COLUMNS]
    shared = np.bitwise_count((block[1:] & table[1 : 1 + height, mask, None]).view(np.uint64))
    reached = (shared.sum(axis=0, dtype=np.int64) << FRACTION_BITS) + gain * totals[at : at + COLUMNS]
    return (reached + slack >= slope * block[0]) @ (ONE << np.arange(COLUMNS))


def _add_bits(builder: ir.IRBuilder, digit: ir.Value, x: ir.Value, y: ir.Value) -> ir.Value:
    """Add two bits to the `digit` in each place of a vector, and return the carries."""
    before, odd = builder.load(digit), builder.xor(x, y)
    builder.store(builder.xor(before, odd), digit)
    return builder.or_(builder.and_(x, y), builder.and_(before, odd))


def _emit_lacking(builder: ir.IRBuilder, words: Any, starts: Any, *values: Any) -> ir.Value:
    size, least, at, into, place = values
    # Each bit place has a binary counter, a digit in each vector. It starts `least` short of overflowing.
    begin = builder.sub(WORD(MOST_LACKING), least)
    signs = (builder.ashr(builder.shl(begin, WORD(63 - digit)), WORD(63)) for digit in range(_DIGITS + 1))
    *digits, over = (cgutils.alloca_once_value(builder, repeated(builder, sign, VECTOR)) for sign in signs)
    with cgutils.for_range_slice(builder, WORD(0), size, WORD(4)) as (row, _):
        four = (load(builder, starts, builder.add(row, WORD(step)), WORD) for step in range(4))
        carries = [builder.not_(load(builder, words, builder.add(start, at))) for start in four]
        for digit in digits:
            pairs = zip_longest(carries[::2], carries[1::2], fillvalue=VECTOR(None))
            carries = [_add_bits(builder, digit, *pair) for pair in pairs]
        builder.store(builder.or_(builder.load(over), carries[0]), over)
    kept = builder.and_(builder.load(over), load(builder, into, place))
    builder.store(kept, pointer(builder, into, place, VECTOR), align=8)
    return filled_words(builder, kept)


@compiled_as(_emit_lacking)
def lacking(words: Words, starts: Words, size: int, least: int, at: int, into: Words, place: int) -> int:
    """Keep, in the block at ``into[place]``, the bits that `least` or more bit sets lack from word `at`.

    The sets begin at ``starts[:size]``, where `size` is a multiple of 4, and `least` is from 0 to
    `MOST_LACKING`. Return a mask of the words that keep a bit.
    """
    blocks = words[starts[:size, None] + at + np.arange(BLOCK)]
    into[place : place + BLOCK] &= pack((~unpack(blocks)).sum(axis=0)[None] >= least)[0]
    return overlaps(into, place, into, place)
