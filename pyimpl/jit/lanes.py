"""Sixteen numbers as one numba value.

numba vectorises only simple loops by itself, and on short ones most of its time goes to the remainder. LLVM maps these
operations to whatever vector registers the processor has. A set of lanes is an integer, with bit k for lane k: that is
what a comparison gives. Loads and stores touch all the lanes, so callers pad their arrays with `padded`.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from pyimpl.arrays import Array
from pyimpl.jit.bits import intrinsic

LANES = 16
FLAGS_PER_WORD = 64

_LINE_PAIR = 128  # bytes. Processors fetch the lines of the cache two at a time
INT = ir.IntType(32)
WORD = ir.IntType(64)


def padded(length: int) -> int:
    """Room for `length` items and for any operation here that starts at one of them."""
    return (length // FLAGS_PER_WORD + 2) * FLAGS_PER_WORD


def aligned_zeros(shape: tuple[int, ...], dtype: Any = np.float64) -> Array:
    return _aligned(np.zeros(math.prod(shape) + _LINE_PAIR, dtype), shape)


def aligned_empty(shape: tuple[int, ...]) -> Array:
    return _aligned(np.empty(math.prod(shape) + _LINE_PAIR), shape)


def _aligned(values: Array, shape: tuple[int, ...]) -> Array:
    """Starting on a cache line, since a vector that straddles two takes twice as long to load."""
    skip = -values.ctypes.data % _LINE_PAIR // values.itemsize
    return values[skip : skip + math.prod(shape)].reshape(shape)


class Lanes(types.Type):  # type: ignore[misc]
    """Of float64 or of an unsigned integer."""

    def __init__(self, dtype: Any) -> None:
        super().__init__(f"Lanes({dtype})")
        self.dtype, self.is_float = dtype, dtype == types.float64
        self.vector = ir.VectorType(ir.DoubleType() if self.is_float else ir.IntType(dtype.bitwidth), LANES)
        self.suffix = f"v{LANES}{'f' if self.is_float else 'i'}{dtype.bitwidth}"


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}"), arguments)


def address_of(context: Any, builder: Any, signature: Any, arguments: Any, vector: Any) -> Any:
    """The address of array[start], those being the first two arguments."""
    assert signature.args[0].layout == "C"
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    for offset in (0, vector.count - 1) if context.enable_boundscheck else ():
        cgutils.do_boundscheck(context, builder, builder.add(arguments[1], WORD(offset)), array.nitems)
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), vector.as_pointer())


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INT, LANES)(None))


def numbers_from(first: int, count: int = LANES) -> Any:
    return ir.VectorType(INT, count)(list(range(first, first + count)))


def as_mask(builder: Any, chosen: Any, count: int = LANES) -> Any:
    return builder.bitcast(builder.trunc(chosen, ir.IntType(count)), ir.VectorType(ir.IntType(1), count))


def _as_set(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(mask, ir.IntType(LANES)), WORD)


def mask_of_first(builder: Any, count: Any) -> Any:
    """By a comparison. Without AVX-512, LLVM would turn the bits of a number into a mask one at a time."""
    return builder.icmp_signed("<", numbers_from(0), _spread(builder, builder.trunc(count, INT)))


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """`number` in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _spread(builder, arguments[0])

    return Lanes(number)(number), generate


@intrinsic
def counting_from(_: Any, first: Any) -> Any:
    """`first`, `first + 1` and so on, in 32 bits."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.add(_spread(builder, arguments[0]), numbers_from(0))

    return Lanes(types.uint32)(types.uint32), generate


@intrinsic
def preceding(_: Any, earlier: Any, lanes: Any) -> Any:
    """What comes before each of `lanes`. For the first, that is the last of `earlier`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.shuffle_vector(*arguments, numbers_from(LANES - 1))

    return lanes(lanes, lanes), generate


@intrinsic
def first_lanes(_: Any, count: Any) -> Any:
    """The set of the first `count` lanes, which may be none or all."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_set(builder, mask_of_first(builder, arguments[0]))

    return types.int64(types.int64), generate


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    lanes = Lanes(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(address_of(context, builder, signature, arguments, lanes.vector), align=1)

    return lanes(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], address_of(context, builder, signature, arguments, lanes.vector), align=1)

    return types.none(array, types.intp, Lanes(array.dtype)), generate


@intrinsic
def choose(_: Any, chosen: Any, there: Any, elsewhere: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(as_mask(builder, arguments[0]), *arguments[1:])

    return there(types.int64, there, there), generate


@intrinsic
def lane_of(_: Any, lanes: Any, lane: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments)

    return lanes.dtype(lanes, types.int64), generate


@intrinsic
def as_floats(_: Any, lanes: Any) -> Any:
    """Of integers below 2**31."""
    floats = Lanes(types.float64)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sitofp(arguments[0], floats.vector)

    return floats(Lanes(types.uint32)), generate


def _function_of_lanes(name: str, gives_one_number: bool = False) -> Callable[..., Any]:
    def typed(_: Any, lanes: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            result = context.get_value_type(signature.return_type)
            return call_llvm(builder, f"{name}.{lanes.suffix}", result, arguments[0])

        return (lanes.dtype if gives_one_number else lanes)(lanes), generate

    return intrinsic(typed)


bit_counts = _function_of_lanes("ctpop")
square_roots = _function_of_lanes("sqrt")
total_of = _function_of_lanes("vector.reduce.add", gives_one_number=True)
largest = _function_of_lanes("vector.reduce.fmax", gives_one_number=True)


def _define_operator(function: Any, emit: Callable[..., Any], gives_set: bool = False) -> None:
    """Between lanes, and either lanes of the same type or one number."""

    def result_type(left: Any, right: Any) -> Any:
        if isinstance(left, Lanes) and (left == right or isinstance(right, types.Number)):
            return types.int64 if gives_set else left
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (lanes, other), (left, right) = signature.args, arguments
        if other != lanes:
            right = _spread(builder, context.cast(builder, right, other, lanes.dtype))
        return emit(builder, lanes.is_float, left, right)

    type_callable(function)(lambda context: result_type)
    for other in (Lanes, types.Number):
        lower_builtin(function, Lanes, other)(generate)


def _define_arithmetic(function: Any, instruction: str) -> None:
    def emit(builder: Any, is_float: bool, *pair: Any) -> Any:
        if is_float:
            return getattr(builder, f"f{instruction}")(*pair, flags=["contract"])  # a * b + c may be fused
        return getattr(builder, instruction)(*pair)

    _define_operator(function, emit)


def _define_comparison(function: Any, symbol: str) -> None:
    def emit(builder: Any, is_float: bool, *pair: Any) -> Any:
        holds = (builder.fcmp_ordered if is_float else builder.icmp_unsigned)(symbol, *pair)
        return _as_set(builder, holds)

    _define_operator(function, emit, gives_set=True)


for _name in ("add", "sub", "mul", "and_", "or_", "xor"):
    _define_arithmetic(getattr(operator, _name), _name)
for _name, _instruction in {"truediv": "div", "lshift": "shl", "rshift": "lshr"}.items():
    _define_arithmetic(getattr(operator, _name), _instruction)
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define_comparison(getattr(operator, _name), _symbol)


@intrinsic
def take_flags(_: Any, flags: Any, start: Any) -> Any:
    """64 one-byte flags as the bits of a uint64. The flags are cleared."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), FLAGS_PER_WORD)
        address = address_of(context, builder, signature, arguments, vector)
        raised = builder.icmp_unsigned("!=", builder.load(address, align=1), vector(None))
        builder.store(vector(None), address, align=1)
        return builder.bitcast(raised, ir.IntType(FLAGS_PER_WORD))

    return types.uint64(flags, types.intp), generate


@intrinsic
def add_four(_: Any, array: Any, start: Any, numbers: Any) -> Any:
    """Add a tuple of four floats to `array[start : start + 4]` in one operation."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.DoubleType(), 4)
        four = vector(None)
        for lane in range(4):
            four = builder.insert_element(four, builder.extract_value(arguments[2], lane), INT(lane))
        address = address_of(context, builder, signature, arguments, vector)
        builder.store(builder.fadd(builder.load(address, align=8), four), address, align=8)

    return types.none(array, types.intp, types.UniTuple(types.float64, 4)), generate
