"""`numpy.unique` and `numpy.searchsorted` for many columns, and several times faster."""

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints, read_only
from pyimpl.jit import kernel, step

_AT_ONCE = 256
_FEW = 256
_WORTH_A_RADIX_SORT = 1000
_SLOT_BITS = 12
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


def distinct_values(columns: Floats) -> tuple[Floats, Ints]:
    """Each column's values in turn, ascending and without NaN, and where each column's start."""
    values, counts = np.array(columns, order="C"), np.empty(len(columns), np.int64)
    _thin_repeats(values.view(np.uint64), np.zeros(2**_SLOT_BITS, np.uint16), counts)
    for column, count in zip(values, counts.tolist(), strict=True):
        _sort(column[:count])
    starts = np.zeros(len(columns) + 1, np.int64)
    _close_up(values.reshape(-1), counts, starts)
    return values.reshape(-1)[: starts[-1]].copy(), starts


def _sort(values: Floats) -> None:
    """On some processors numpy's own sort takes five times as long as this."""
    if len(values) < _WORTH_A_RADIX_SORT:
        values.sort()
        return
    _sort_roughly(values, np.empty_like(values), np.zeros((4, 256), np.int64))
    values.sort(kind="stable")  # which has little left to do


@step
def _rough_key(value: float) -> np.uint32:
    """Rises with the value, to single precision."""
    bits = np.float32(value).view(np.int32)
    return np.uint32(bits ^ (bits >> 31 | -(2**31)))


@kernel
def _sort_roughly(values: Floats, spare: Floats, places: Ints) -> None:
    for value in values:
        for byte in range(4):
            places[byte, np.uint8(_rough_key(value) >> 8 * byte)] += 1
    for byte in range(4):
        place, total = places[byte], 0
        for digit in range(256):
            place[digit], total = total, total + place[digit]
        for i in range(len(values)):
            own = np.uint8(_rough_key(values[i]) >> 8 * byte)
            spare[np.uint64(place[own])] = values[i]
            place[own] += 1
        values, spare = spare, values


@kernel
def _thin_repeats(bits: Array, place_of: Array, counts: Ints) -> None:
    """numpy is slow to sort a column of few values. Move one of each to its front, or nearly so, and count those."""
    for j in range(len(bits)):
        column, count, seen = bits[j], 0, 0
        while seen < len(column) and count < _FEW + seen // 16:
            value = column[np.uint64(seen)]
            slot = value * _SCRAMBLE >> np.uint64(64 - _SLOT_BITS)
            if not (place_of[slot] < count and column[place_of[slot]] == value):
                column[count], place_of[slot] = value, count
                count += 1
            seen += 1
        counts[j] = count if seen == len(column) else len(column)


@kernel
def _close_up(flat: Floats, counts: Ints, starts: Ints) -> None:
    end = np.uint64(0)
    for j in range(len(counts)):
        column, last = flat[j * (len(flat) // len(counts)) :], np.nan
        for i in range(counts[j]):
            value = flat[end] = column[i]
            end += np.uint64((value != last) & (value == value))
            last = value
        starts[j + 1] = end


def count_smaller(ascending: Floats, starts: Ints, columns: Floats) -> Indices:
    """For each value in column j, how many of `ascending[starts[j]:starts[j + 1]]` are smaller."""
    counts = np.empty(columns.shape, np.uint32)
    _search_columns(ascending, starts, read_only(columns), counts)
    return counts


@kernel
def _search_columns(ascending: Floats, starts: Ints, columns: Floats, counts: Indices) -> None:
    for j in range(len(columns)):
        for first in range(0, columns.shape[1], _AT_ONCE):
            end = first + _AT_ONCE
            _search(ascending[starts[j] : starts[j + 1]], columns[j][first:end], counts[j][first:end])


@step
def _search(ascending: Floats, sought: Floats, low: Indices) -> None:
    """The binary searches advance in step, so that none has to wait for memory or guess a branch."""
    for i in range(len(sought)):
        low[i] = 0
    remaining = len(ascending)
    while remaining > 1:
        half = np.uint32(remaining // 2)
        for i in range(len(sought)):
            low[i] += half * np.uint32(ascending[np.uint32(low[i] + half - 1)] < sought[i])
        remaining -= remaining // 2
    for i in range(len(sought) if remaining else 0):
        low[i] += ascending[low[i]] < sought[i]
