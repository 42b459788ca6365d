"""Giving kernels machine instructions that numba would not choose by itself.

A primitive is defined in plain Python, and `compiled_as` names the LLVM code that kernels run in its place.
A block of 8 words is an LLVM vector, which LLVM fits to the processor at hand.
"""

import inspect
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from cchains_core.parallel import Function

BLOCK = 8
WORD = ir.IntType(64)
VECTOR = ir.VectorType(WORD, BLOCK)


def compiled_as(emit: Callable[..., ir.Value]) -> Callable[[Function], Function]:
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


def call(builder: ir.IRBuilder, name: str, returns: ir.Type, value: ir.Value) -> ir.Value:
    """Apply one of LLVM's functions to a vector."""
    kind, name = ir.FunctionType(returns, [value.type]), f"llvm.{name}.v{value.type.count}i64"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [value])


def pointer(builder: ir.IRBuilder, array: Any, at: ir.Value, kind: ir.Type) -> ir.Value:
    return builder.bitcast(builder.gep(array.data, [at]), kind.as_pointer())


def load(builder: ir.IRBuilder, array: Any, at: ir.Value, kind: ir.Type = VECTOR) -> ir.Value:
    """Read a block, or another `kind` of value, from a flat place of an array."""
    return builder.load(pointer(builder, array, at, kind), align=1)


def repeated(builder: ir.IRBuilder, value: ir.Value, kind: ir.VectorType) -> ir.Value:
    first = builder.insert_element(kind(None), value, WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), kind.count)(None))


def filled_words(builder: ir.IRBuilder, block: ir.Value) -> ir.Value:
    """Return a bit for each word of a block that is not empty."""
    flags = builder.icmp_unsigned("!=", block, VECTOR(None))
    return builder.zext(builder.bitcast(flags, ir.IntType(BLOCK)), WORD)


def count_columns(
    builder: ir.IRBuilder, kind: ir.VectorType, table: Any, width: ir.Value, height: ir.Value, *tops: ir.Value
) -> ir.Value:
    """Count the bits that each of a vector of columns shares with one column, given where the two start."""
    total = cgutils.alloca_once_value(builder, kind(None))
    with cgutils.for_range(builder, height) as loop:
        many, one = (builder.add(builder.mul(loop.index, width), top) for top in tops)
        common = builder.and_(
            load(builder, table, many, kind), repeated(builder, load(builder, table, one, WORD), kind)
        )
        builder.store(builder.add(builder.load(total), call(builder, "ctpop", kind, common)), total)
    return builder.load(total)
