"""Asks for scattered rows of a long column before they are read. A processor by itself keeps far fewer on their way."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from pyimpl.arrays import Array, Indices
from pyimpl.jit import routine, step
from pyimpl.jit.bits import intrinsic
from pyimpl.jit.lanes import INT, LANES, call_llvm

_AHEAD = 128  # rows
_LONG = 30_000  # rows. Shorter columns stay in the cache
_TO_READ, _INTO_EVERY_CACHE, _AS_DATA = INT(0), INT(3), INT(1)


@intrinsic
def _prefetch(_: Any, column: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        own = context.make_array(column)(context, builder, arguments[0])
        item = cgutils.get_item_pointer(context, builder, column, own, [arguments[1]])
        address = builder.bitcast(item, cgutils.voidptr_t)
        call_llvm(builder, "prefetch.p0", ir.VoidType(), address, _TO_READ, _INTO_EVERY_CACHE, _AS_DATA)

    return types.none(column, types.uint64), generate


@step
def take_rows(column: Array, rows: Indices, taken: Array) -> None:
    """`taken[i] = column[rows[i]]`."""
    if len(rows) > _AHEAD and len(column) > _LONG:
        _take_with_prefetching(column, rows, taken)
        return
    for i in range(len(rows)):
        taken[i] = column[rows[i]]


@routine
def _take_with_prefetching(column: Array, rows: Indices, taken: Array) -> None:
    for i in range(len(rows)):
        if i + _AHEAD < len(rows):
            _prefetch(column, rows[np.uint64(i + _AHEAD)])
        taken[i] = column[rows[i]]


@step
def prefetch_ahead(column: Array, rows: Indices, first: int) -> None:
    """For a loop that reads the column sixteen rows at a time, and has reached `rows[first]`."""
    if len(column) > _LONG and first + _AHEAD + LANES <= len(rows):
        for i in range(LANES):
            _prefetch(column, rows[np.uint64(first + _AHEAD + i)])
