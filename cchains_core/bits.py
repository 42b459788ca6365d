"""Bit-set primitives. Each is defined in plain Python, and kernels get the matching machine instructions.

A bit set is an array of int64 words, lowest bit first, padded to whole blocks of 8 words. The blocks are LLVM
vectors, which LLVM fits to the processor at hand.
"""

import inspect
from collections.abc import Callable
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
ONE: Any = np.int64(1)

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, BLOCK)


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
    kind = ir.FunctionType(returns, [value.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v8i64"), [value])


def _block(builder: ir.IRBuilder, array: Any, at: ir.Value) -> ir.Value:
    return builder.load(builder.bitcast(builder.gep(array.data, [at]), _VECTOR.as_pointer()), align=8)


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


def _emit_together(builder: ir.IRBuilder, rows: Any, *chosen: ir.Value) -> ir.Value:
    width = builder.extract_value(rows.shape, 1)
    total = cgutils.alloca_once_value(builder, _VECTOR(None))
    with cgutils.for_range_slice(builder, _WORD(0), width, _WORD(BLOCK)) as (word, _):
        i, j, k = (_block(builder, rows, builder.add(builder.mul(row, width), word)) for row in chosen)
        counts = _call(builder, "ctpop", _VECTOR, builder.and_(builder.and_(i, j), k))
        builder.store(builder.add(builder.load(total), counts), total)
    return _call(builder, "vector.reduce.add", _WORD, builder.load(total))


@_compiled_as(_emit_together)
def together(rows: Words, i: int, j: int, k: int) -> int:
    """Return the number of bits that rows `i`, `j` and `k` share. Repeat a row to count a pair."""
    return int(np.bitwise_count((rows[i] & rows[j] & rows[k]).view(np.uint64)).sum())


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
