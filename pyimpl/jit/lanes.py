"""Sixteen float64 lanes as one numba value, and a few operations on bits.

numba vectorises only simple loops by itself. LLVM maps these operations to whatever vector
registers the processor has. Nothing here checks bounds: callers pad their arrays with `padded`.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 16
FLAGS_PER_WORD = 64

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


def padded(length: int) -> int:
    """Room for `length` items and for any operation here that starts at one of them."""
    return (length // FLAGS_PER_WORD + 2) * FLAGS_PER_WORD


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: Any) -> Any:
    """The address of array[start], those being the first two arguments."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), vector.as_pointer())


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """`number` in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _lanes(types.float64), generate


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, _VECTOR), align=8)

    return _lanes(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, _VECTOR), align=8)

    return types.none(array, types.intp, _lanes), generate


@intrinsic
def choose(_: Any, bits: Any, where_set: Any, elsewhere: Any) -> Any:
    """Lane k comes from `where_set` if bit k of `bits` is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        mask = builder.bitcast(arguments[0], ir.VectorType(ir.IntType(1), LANES))
        return builder.select(mask, arguments[1], arguments[2])

    return _lanes(types.uint16, _lanes, _lanes), generate


def _define_operator(function: Any, instruction: str) -> None:
    def result_type(left: Any, right: Any) -> Any:
        return _lanes if left == right == _lanes else None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=["contract"])  # a * b + c may be fused

    type_callable(function)(lambda context: result_type)
    lower_builtin(function, _lanes, _lanes)(generate)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")


@intrinsic
def take_flags(_: Any, flags: Any, start: Any) -> Any:
    """64 one-byte flags as the bits of a uint64. The flags are cleared."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), FLAGS_PER_WORD)
        address = _address(context, builder, signature, arguments, vector)
        raised = builder.icmp_unsigned("!=", builder.load(address, align=1), vector(None))
        builder.store(vector(None), address, align=1)
        return builder.bitcast(raised, ir.IntType(FLAGS_PER_WORD))

    return types.uint64(flags, types.intp), generate


@intrinsic
def count_bits(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit, or 64."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.uint64), generate


@intrinsic
def bit_length(_: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sub(ir.IntType(64)(64), builder.ctlz(arguments[0], ir.IntType(1)(0)))

    return types.int64(types.int64), generate


@intrinsic
def add_four(_: Any, array: Any, start: Any, numbers: Any) -> Any:
    """Add a tuple of four floats to `array[start : start + 4]` in one operation."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.DoubleType(), 4)
        four = vector(None)
        for lane in range(4):
            four = builder.insert_element(four, builder.extract_value(arguments[2], lane), ir.IntType(32)(lane))
        address = _address(context, builder, signature, arguments, vector)
        builder.store(builder.fadd(builder.load(address, align=8), four), address, align=8)

    return types.none(array, types.intp, types.UniTuple(types.float64, 4)), generate
