"""Asks for scattered rows of a long column before they are read. A processor by itself keeps far fewer on their way."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from pyimpl.arrays import Array, Indices
from pyimpl.jit import routine, step
from pyimpl.jit.bits import intrinsic
from pyimpl.jit.lanes import INT, LANES, WORD, call_llvm

_AHEAD = 128  # rows
_AHEAD_OF_WORK = 32  # rows, in a loop that does more than copy them
_LONG = 30_000  # rows. Shorter columns stay in the cache
_TO_READ, _INTO_EVERY_CACHE, _AS_DATA = INT(0), INT(3), INT(1)


@intrinsic
def _prefetch(_: Any, arrays: Any, row: Any) -> Any:
    """That row of each array in a tuple. Of a matrix, only the start of the row."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for array, value in zip(arrays, cgutils.unpack_tuple(builder, arguments[0]), strict=True):
            own, place = context.make_array(array)(context, builder, value), [arguments[1], WORD(0)][: array.ndim]
            address = builder.bitcast(cgutils.get_item_pointer(context, builder, array, own, place), cgutils.voidptr_t)
            call_llvm(builder, "prefetch.p0", ir.VoidType(), address, _TO_READ, _INTO_EVERY_CACHE, _AS_DATA)

    return types.none(arrays, types.uint64), generate


@step
def is_long(column: Array) -> bool:
    return len(column) > _LONG


@step
def prefetch(column: Array, row: int | np.uint32) -> None:
    _prefetch((column,), row)


@step
def prefetch_later_row(arrays: tuple[Array, ...], rows: Indices, i: int) -> None:
    """For a loop that works on a row of these arrays at a time, and has reached `rows[i]`."""
    if is_long(arrays[0]) and i + _AHEAD_OF_WORK < len(rows):
        _prefetch(arrays, rows[np.uint64(i + _AHEAD_OF_WORK)])


@step
def take_rows(column: Array, rows: Indices, taken: Array) -> None:
    """`taken[i] = column[rows[i]]`."""
    if len(rows) > _AHEAD and is_long(column):
        _take_with_prefetching(column, rows, taken)
        return
    for i in range(len(rows)):
        taken[i] = column[rows[i]]


@routine
def _take_with_prefetching(column: Array, rows: Indices, taken: Array) -> None:
    later = rows[_AHEAD:]
    for i in range(_AHEAD):
        prefetch(column, rows[i])
    for i in range(len(later)):
        prefetch(column, later[i])
        taken[i] = column[rows[i]]
    for i in range(np.uint64(len(later)), np.uint64(len(rows))):
        taken[i] = column[rows[i]]


@step
def prefetch_ahead(column: Array, rows: Indices, first: int) -> None:
    """For a loop that reads the column sixteen rows at a time, and has reached `rows[first]`."""
    if is_long(column) and first + _AHEAD + LANES <= len(rows):
        for i in range(LANES):
            prefetch(column, rows[np.uint64(first + _AHEAD + i)])
