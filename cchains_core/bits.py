"""Bit-set primitives. Each is defined in plain Python, and kernels get the matching machine instructions.

A bit set is an array of int64 words, lowest bit first, padded to whole blocks of 8 words. The blocks are LLVM
vectors, which LLVM fits to the processor at hand.
"""

import inspect
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

from cchains_core.parallel import Function

Words = NDArray[np.int64]

BLOCK = 8
COLUMNS = 32
FRACTION_BITS = 24
COUNT_BITS = 20
ONE: Any = np.int64(1)

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, BLOCK)
_WIDE = ir.VectorType(_WORD, COLUMNS)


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


def _compiled_as(emit: Callable[..., ir.Value]) -> Callable[[Function], Function]:
    """Make kernels use the code from ``emit(builder, *arguments)`` in place of the function's body."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        values = [
            context.make_array(kind)(context, builder, value)
            if isinstance(kind, types.Array)
            else context.cast(builder, value, kind, types.int64)
            for kind, value in zip(signature.args, arguments, strict=True)
        ]
        return emit(builder, *values)

    def attach(plain: Function) -> Function:
        def typer(*arguments: Any) -> Any:
            return types.int64

        typer.pysig = inspect.signature(plain)  # type: ignore[attr-defined]
        type_callable(plain)(lambda context: typer)
        lower_builtin(plain, *[types.Any] * plain.__code__.co_argcount)(lower)
        return plain

    return attach


def _call(builder: ir.IRBuilder, name: str, returns: ir.Type, value: ir.Value) -> ir.Value:
    kind, name = ir.FunctionType(returns, [value.type]), f"llvm.{name}.v{value.type.count}i64"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [value])


def _pointer(builder: ir.IRBuilder, array: Any, at: ir.Value, kind: ir.Type) -> ir.Value:
    return builder.bitcast(builder.gep(array.data, [at]), kind.as_pointer())


def _block(builder: ir.IRBuilder, array: Any, at: ir.Value, kind: ir.Type = _VECTOR) -> ir.Value:
    return builder.load(_pointer(builder, array, at, kind), align=8)


def _repeated(builder: ir.IRBuilder, value: ir.Value, kind: ir.VectorType) -> ir.Value:
    first = builder.insert_element(kind(None), value, _WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), kind.count)(None))


@_compiled_as(lambda builder, word: builder.ctpop(word))
def ones(word: int) -> int:
    """Return the number of set bits."""
    return (int(word) % 2**64).bit_count()


@_compiled_as(lambda builder, word: builder.cttz(word, cgutils.true_bit))
def lowest(word: int) -> int:
    """Return the place of the lowest set bit. There must be one."""
    return (int(word) & -int(word)).bit_length() - 1


@_compiled_as(lambda builder, word: builder.xor(builder.ctlz(word, cgutils.true_bit), _WORD(63)))
def highest(word: int) -> int:
    """Return the place of the highest set bit. There must be one."""
    return (int(word) % 2**64).bit_length() - 1


@_compiled_as(
    lambda builder, word, places: builder.or_(
        builder.shl(word, places), builder.lshr(word, builder.and_(builder.neg(places), _WORD(63)))
    )
)
def rotated(word: Any, places: Any) -> Any:
    """Return the word shifted up by 0 to 63 places, with the bits that fall out put back at the bottom."""
    return word << places | word >> 1 >> (63 - places) & ~(-ONE << places)


def _emit_folded(builder: ir.IRBuilder, rows: Any, row: ir.Value, plan: Any, slot: ir.Value) -> ir.Value:
    at = builder.mul(slot, builder.extract_value(plan.shape, 1))
    masks, turns = (_block(builder, plan, builder.add(at, _WORD(offset))) for offset in (0, BLOCK))
    first = _block(builder, plan, builder.add(at, _WORD(2 * BLOCK)), _WORD)
    block = _block(builder, rows, builder.add(builder.mul(row, builder.extract_value(rows.shape, 1)), first))
    kept, back = (
        builder.and_(masks, builder.not_(block)),
        builder.and_(builder.neg(turns), _VECTOR([63] * BLOCK)),
    )
    return _call(
        builder, "vector.reduce.or", _WORD, builder.or_(builder.shl(kept, turns), builder.lshr(kept, back))
    )


@_compiled_as(_emit_folded)
def folded(rows: Words, row: int, plan: Words, slot: int) -> Any:
    """Return the bits that a block of a row lacks under some masks, each word `rotated`, all in one word.

    ``plan[slot]`` holds a block of masks, a block of turns, and the word at which the row's block starts.
    """
    masks, turns, first = plan[slot, :BLOCK], plan[slot, BLOCK : 2 * BLOCK], plan[slot, 2 * BLOCK]
    return np.bitwise_or.reduce(rotated(masks & ~rows[row, first : first + BLOCK], turns))


def _count_shared(
    builder: ir.IRBuilder, rows: Any, chosen: Sequence[ir.Value], *sets: Sequence[int]
) -> ir.Value:
    """Count the bits shared by each of the `sets` of places in `chosen`, and pack the counts in a word."""
    width = builder.extract_value(rows.shape, 1)
    total = cgutils.alloca_once_value(builder, _VECTOR(None))
    with cgutils.for_range_slice(builder, _WORD(0), width, _WORD(BLOCK)) as (word, _):
        blocks = [_block(builder, rows, builder.add(builder.mul(row, width), word)) for row in chosen]
        for field, places in enumerate(sets):
            counts = _call(builder, "ctpop", _VECTOR, reduce(builder.and_, (blocks[at] for at in places)))
            counts = builder.shl(counts, _VECTOR([field * COUNT_BITS] * BLOCK))
            builder.store(builder.add(builder.load(total), counts), total)
    return _call(builder, "vector.reduce.add", _WORD, builder.load(total))


@_compiled_as(lambda builder, rows, *chosen: _count_shared(builder, rows, chosen, (0, 1, 2)))
def together(rows: Words, i: int, j: int, k: int) -> int:
    """Return the number of bits that rows `i`, `j` and `k` share. Repeat a row to count a pair."""
    return int(np.bitwise_count((rows[i] & rows[j] & rows[k]).view(np.uint64)).sum())


@_compiled_as(lambda builder, rows, *chosen: _count_shared(builder, rows, chosen, (0, 1), (0, 2), (0, 1, 2)))
def shared_with(rows: Words, k: int, i: int, j: int) -> int:
    """Count the bits that row `k` shares with `i`, with `j` and with both, in fields of `COUNT_BITS`."""
    return sum(
        together(rows, k, *pair) << at * COUNT_BITS for at, pair in enumerate([(i, i), (j, j), (i, j)])
    )


def _emit_reaching(builder: ir.IRBuilder, table: Any, *numbers: ir.Value) -> ir.Value:
    (at, mask, height, slope, slack), width = numbers, builder.extract_value(table.shape, 1)
    total = cgutils.alloca_once_value(builder, _WIDE(None))
    with cgutils.for_range(builder, builder.add(height, _WORD(1)), start=_WORD(1)) as loop:
        row = builder.mul(loop.index, width)
        word = _repeated(builder, _block(builder, table, builder.add(row, mask), _WORD), _WIDE)
        common = builder.and_(_block(builder, table, builder.add(row, at), _WIDE), word)
        builder.store(builder.add(builder.load(total), _call(builder, "ctpop", _WIDE, common)), total)
    scaled = builder.shl(builder.load(total), _WIDE([FRACTION_BITS] * COLUMNS))
    factors = _repeated(builder, slope, _WIDE), _block(builder, table, at, _WIDE)
    # More processors can multiply vectors of 32 bits than of 64.
    needed = builder.mul(*(builder.and_(factor, _WIDE([2**32 - 1] * COLUMNS)) for factor in factors))
    enough = builder.icmp_signed(">=", builder.add(scaled, _repeated(builder, slack, _WIDE)), needed)
    return builder.zext(builder.bitcast(enough, ir.IntType(COLUMNS)), _WORD)


@_compiled_as(_emit_reaching)
def reaching(table: Words, at: int, mask: int, height: int, slope: int, slack: int) -> Any:
    """Return a bit for each of the `COLUMNS` columns from `at` that shares enough bits with column `mask`.

    A column holds a weight, and then a bit set of `height` words. Enough is ``slope * weight - slack``, where
    `slope` and `slack` have `FRACTION_BITS` bits after the point.
    """
    block = table[: 1 + height, at : at + COLUMNS]
    shared = np.bitwise_count((block[1:] & table[1 : 1 + height, mask, None]).view(np.uint64))
    enough = (shared.sum(axis=0, dtype=np.int64) << FRACTION_BITS) + slack >= slope * block[0]
    return enough @ (ONE << np.arange(COLUMNS))


def _emit_put_block(
    builder: ir.IRBuilder, into: Any, at: ir.Value, source: Any, *numbers: ir.Value
) -> ir.Value:
    block = builder.add(_block(builder, source, numbers[0]), _repeated(builder, numbers[1], _VECTOR))
    builder.store(block, _pointer(builder, into, at, _VECTOR), align=8)
    return at


@_compiled_as(_emit_put_block)
def put_block(into: Words, at: int, source: Words, start: int, plus: int) -> None:
    """Copy the block at ``source[start]`` to ``into[at]``, adding `plus` to each word."""
    into[at : at + BLOCK] = source[start : start + BLOCK] + plus


def _emit_overlaps(builder: ir.IRBuilder, x: Any, at_x: ir.Value, y: Any, at_y: ir.Value) -> ir.Value:
    common = builder.and_(_block(builder, x, at_x), _block(builder, y, at_y))
    flags = builder.icmp_unsigned("!=", common, _VECTOR(None))
    return builder.zext(builder.bitcast(flags, ir.IntType(BLOCK)), _WORD)


@_compiled_as(_emit_overlaps)
def overlaps(x: Words, at_x: int, y: Words, at_y: int) -> int:
    """Return a mask of the words in which the blocks at ``x[at_x]`` and ``y[at_y]`` share a bit."""
    return sum(1 << word for word in range(BLOCK) if x[at_x + word] & y[at_y + word])


def _emit_exceeds(builder: ir.IRBuilder, *values: ir.Value) -> ir.Value:
    a, b, slack, c, d = (builder.sext(value, ir.IntType(128)) for value in values)
    left = builder.add(builder.mul(a, b), slack)
    return builder.zext(builder.icmp_signed(">", left, builder.mul(c, d)), _WORD)


@_compiled_as(_emit_exceeds)
def exceeds(a: int, b: int, slack: int, c: int, d: int) -> int:
    """Return 1 if ``a * b + slack > c * d`` and else 0, without overflow."""
    return int(int(a) * int(b) + int(slack) > int(c) * int(d))
