"""`numpy.argsort` for many columns, and several times faster. See docs/internals/rpart.md, "The screen of bounds"."""

import numpy as np

from pyimpl.arrays import Bools, Floats, Indices
from pyimpl.jit import kernel, step
from pyimpl.rpart.layout import Entries
from pyimpl.rpart.order import pack, rank_of, row_of

_PASSES, _DIGIT_BITS = 3, 9
_DIGIT = 2**_DIGIT_BITS - 1
_MOVES_PER_ROW = 4


def ascending_rows(columns: Floats) -> Indices:
    """Of finite values. Equal ones come in any order."""
    (p, n), is_done = columns.shape, np.zeros(len(columns), np.bool_)
    rows = np.empty((p, n), np.uint32)
    _sort(columns, np.empty((2, n), np.uint64), np.empty((_PASSES, _DIGIT + 1), np.uint32), rows, is_done)
    rows[~is_done] = columns[~is_done].argsort()
    return rows


@step
def _leading_bits(value: float) -> np.uint32:
    """They rise with the value."""
    bits = np.float32(np.float32(value) + np.float32(0)).view(np.int32)  # the sum turns -0 into 0
    return np.uint32(np.uint32(bits ^ (bits >> 31 | -(2**31))) >> 32 - _PASSES * _DIGIT_BITS)


@kernel
def _sort(columns: Floats, lists: Entries, places: Indices, ascending: Indices, is_done: Bools) -> None:
    """By the leading digits, and then by insertion. It gives up on a column if that would take long."""
    for j in range(len(columns)):
        column, entries, spare, rows = columns[j], lists[0], lists[1], ascending[j]
        for k in range(_PASSES):
            for digit in range(_DIGIT + 1):
                places[k, digit] = 0
        for i in range(len(column)):
            key = _leading_bits(column[i])
            entries[i] = pack(key, np.uint32(i))
            for k in range(_PASSES):
                places[k, key >> k * _DIGIT_BITS & _DIGIT] += 1
        for k in range(_PASSES):
            place, total = places[k], 0
            for digit in range(_DIGIT + 1):
                place[digit], total = total, total + place[digit]
            for entry in entries:
                own = np.uint32(rank_of(entry) >> k * _DIGIT_BITS & _DIGIT)
                spare[place[own]] = entry
                place[own] += 1
            entries, spare = spare, entries
        moves_left = _MOVES_PER_ROW * len(column)
        for i in range(len(column)):
            at, row = i, row_of(entries[i])
            while (
                at
                and moves_left
                and rank_of(entries[at - 1]) == rank_of(entries[i])
                and column[rows[at - 1]] > column[row]
            ):
                rows[at] = rows[at - 1]
                at, moves_left = at - 1, moves_left - 1
            rows[at] = row
        is_done[j] = moves_left > 0
