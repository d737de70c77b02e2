"""Moves some of sixteen lanes to or from memory. Nothing here branches on the lanes chosen."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from pyimpl.arrays import Indices
from pyimpl.jit import step
from pyimpl.jit.bits import intrinsic
from pyimpl.jit.lanes import (
    INT,
    LANES,
    WORD,
    Lanes,
    address_of,
    as_mask,
    call_llvm,
    first_lanes,
    lane_of,
    mask_of_first,
    numbers_from,
    splat,
    store,
)

_AVX2_BITS, _AVX512_BITS = 256, 512


def _has(context: Any, feature: str) -> bool:
    return f"+{feature}" in context.codegen().magic_tuple()[2].split(",")


def _start_of(context: Any, builder: Any, signature: Any, arguments: Any, lanes: Lanes) -> tuple[Any, Any]:
    """The address of array[start], and a mask of the lanes from there that lie within the array."""
    assert signature.args[0].layout == "C"
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, arguments[1], builder.add(array.nitems, WORD(1)))
    address = builder.bitcast(builder.gep(array.data, [arguments[1]]), lanes.vector.as_pointer())
    return address, mask_of_first(builder, builder.sub(array.nitems, arguments[1]))


@intrinsic
def load_within(_: Any, array: Any, start: Any) -> Any:
    """As `load`, for an array without padding. Lanes past its end are 0."""
    lanes = Lanes(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, mask = _start_of(context, builder, signature, arguments, lanes)
        name = f"masked.load.{lanes.suffix}.p0"
        return call_llvm(builder, name, lanes.vector, address, INT(1), mask, lanes.vector(None))

    return lanes(array, types.intp), generate


@intrinsic
def store_within(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    """As `store`, for an array without padding."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, mask = _start_of(context, builder, signature, arguments, lanes)
        call_llvm(builder, f"masked.store.{lanes.suffix}.p0", ir.VoidType(), arguments[2], address, INT(1), mask)

    return types.none(array, types.intp, Lanes(array.dtype)), generate


@intrinsic
def gather(_: Any, array: Any, places: Any) -> Any:
    """`array[place]` in each lane, loaded one by one. The processors' own gathers are no quicker, and some slower."""
    lanes = Lanes(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        own, is_checked = context.make_array(array)(context, builder, arguments[0]), context.enable_boundscheck
        found = lanes.vector(None)
        for lane in map(INT, range(LANES)):
            place = builder.zext(builder.extract_element(arguments[1], lane), WORD)
            address = cgutils.get_item_pointer(context, builder, array, own, [place], boundscheck=is_checked)
            found = builder.insert_element(found, builder.load(address), lane)
        return found

    return lanes(array, Lanes(types.uint32)), generate


@intrinsic
def append(_: Any, array: Any, start: Any, lanes: Any, chosen: Any) -> Any:
    """Write the `chosen` lanes one after another, and return their end. Up to sixteen items are overwritten."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        has_avx2 = _has(context, "avx2") and not _has(context, "avx512f")
        width = (_AVX2_BITS if has_avx2 else _AVX512_BITS) // lanes.dtype.bitwidth
        address_of(context, builder, signature, arguments, lanes.vector)  # for its check of the bounds
        data, end = context.make_array(array)(context, builder, arguments[0]).data, arguments[1]
        for first in range(0, LANES, width):
            piece = builder.shuffle_vector(arguments[2], arguments[2], numbers_from(first, width))
            bits = builder.and_(builder.lshr(arguments[3], WORD(first)), WORD(2**width - 1))
            packed = (_compress_by_table if has_avx2 else _compress)(builder, piece, bits)
            builder.store(packed, builder.bitcast(builder.gep(data, [end]), packed.type.as_pointer()), align=1)
            end = builder.add(end, builder.ctpop(bits))
        return end

    return types.intp(array, types.intp, Lanes(array.dtype), types.int64), generate


@step
def append_copies(array: Indices, start: int, lanes: Any, counts: Any, n_lanes: int) -> int:
    """Write each of the first `n_lanes` as often as its count, and return their end. Sixteen more are overwritten."""
    if not (counts > 1) & first_lanes(n_lanes):
        return int(append(array, start, lanes, (counts > 0) & first_lanes(n_lanes)))
    for lane in range(min(n_lanes, LANES)):
        count = int(np.int64(lane_of(counts, lane)))
        for copy in range(0, max(count, 1), LANES):
            store(array, start + copy, splat(lane_of(lanes, lane)))
        start += count
    return start


def _compress(builder: Any, piece: Any, bits: Any) -> Any:
    width = piece.type.count
    name = f"experimental.vector.compress.v{width}{piece.type.element.intrinsic_name}"
    return call_llvm(builder, name, piece.type, piece, as_mask(builder, bits, width), piece.type(ir.Undefined))


def _compress_by_table(builder: Any, piece: Any, bits: Any) -> Any:
    """AVX2 has no instruction for it, and LLVM would move the lanes one at a time."""
    words, width = ir.VectorType(INT, 8), piece.type.count
    is_left_out = ~np.arange(2**width)[:, np.newaxis] >> np.arange(8) * width // 8 & 1
    orders = np.argsort(is_left_out, kind="stable").astype(np.uint8)
    table = builder.module.globals.get(name := f"orders_of_{width}")
    if table is None:
        table = cgutils.global_constant(builder, name, cgutils.make_bytearray(orders.tobytes()), "linkonce_odr")
    rows = builder.bitcast(table, ir.VectorType(ir.IntType(8), 8).as_pointer())
    order = builder.zext(builder.load(builder.gep(rows, [bits]), align=1), words)
    return call_llvm(builder, "x86.avx2.permd", words, builder.bitcast(piece, words), order)
