"""`numpy.unique` and `numpy.searchsorted` for many columns, and several times faster."""

import itertools

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints, read_only
from pyimpl.jit import kernel, step

_AT_ONCE = 256
_FEW = 256
_WORTH_A_RADIX_SORT = 1000
_WORTH_AN_INDEX = 8000
_SLOT_BITS = 12
_INDEX_BITS = 16
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


def distinct_values(columns: Floats) -> tuple[Floats, Ints]:
    """Each column's values in turn, ascending and without NaN, and where each column's start."""
    values, starts = np.empty(columns.size), np.zeros(len(columns) + 1, np.int64)
    _thin_repeats(
        read_only(columns).view(np.uint64), np.zeros(2**_SLOT_BITS, np.uint16), values.view(np.uint64), starts
    )
    for start, end in itertools.pairwise(starts.tolist()):
        _sort(values[start:end])
    _close_up(values, starts)
    return values[: starts[-1]], starts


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
    bits = np.float32(np.float32(value) + np.float32(0)).view(np.int32)  # the sum turns -0 into 0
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
def _thin_repeats(bits: Array, place_of: Array, kept: Array, starts: Ints) -> None:
    """Copy each column to `kept`. Sorting is slow on few values, so as long as they are few, leave most repeats out."""
    for j in range(len(bits)):
        column, own, count, seen = bits[j], kept[starts[j] :], 0, 0
        while seen < len(column) and count < _FEW + seen // 16:
            value = column[np.uint64(seen)]
            slot = value * _SCRAMBLE >> np.uint64(64 - _SLOT_BITS)
            if not (place_of[slot] < count and own[place_of[slot]] == value):
                own[count], place_of[slot] = value, count
                count += 1
            seen += 1
        rest, room = column[seen:], own[count:]
        for i in range(len(rest)):
            room[i] = rest[i]
        starts[j + 1] = starts[j] + count + len(rest)


@kernel
def _close_up(values: Floats, starts: Ints) -> None:
    start, end = 0, np.uint64(0)
    for j in range(1, len(starts)):
        last = np.nan
        for value in values[start : starts[j]]:
            values[end] = value
            end += np.uint64((value != last) & (value == value))
            last = value
        start, starts[j] = starts[j], end


def count_smaller(ascending: Floats, starts: Ints, columns: Floats) -> Indices:
    """For each value in column j, how many of `ascending[starts[j]:starts[j + 1]]` are smaller."""
    counts = np.empty(columns.shape, np.uint32)
    _search_columns(ascending, starts, read_only(columns), np.empty(2**_INDEX_BITS, np.uint32), counts)
    return counts


@kernel
def _search_columns(ascending: Floats, starts: Ints, columns: Floats, index: Indices, counts: Indices) -> None:
    for j in range(len(columns)):
        own = ascending[starts[j] : starts[j + 1]]
        is_indexed = min(len(own), columns.shape[1]) >= _WORTH_AN_INDEX
        span = _fill_index(own, index) if is_indexed else len(own)
        for first in range(0, columns.shape[1], _AT_ONCE):
            sought, low = columns[j][first : first + _AT_ONCE], counts[j][first : first + _AT_ONCE]
            for i in range(len(sought)):
                low[i] = min(index[_bucket(sought[i])], len(own) - span) if is_indexed else 0
            _search(own, span, sought, low)


@step
def _bucket(value: float) -> np.uint32:
    return np.uint32(_rough_key(value) >> 32 - _INDEX_BITS)


@step
def _fill_index(ascending: Floats, index: Indices) -> int:
    """Note where each bucket starts, and return the size of the largest."""
    for bucket in range(len(index)):
        index[bucket] = 0
    for value in ascending:
        index[_bucket(value)] += 1
    total = largest = 0
    for bucket in range(len(index)):
        size = int(np.int64(index[bucket]))
        index[bucket], total, largest = total, total + size, max(largest, size)
    return largest


@step
def _search(ascending: Floats, span: int, sought: Floats, low: Indices) -> None:
    """Within `span` of each `low`. The searches advance in step, so that none waits for memory or guesses a branch."""
    remaining = span
    while remaining > 1:
        half = np.uint32(remaining // 2)
        for i in range(len(sought)):
            low[i] += half * np.uint32(ascending[np.uint32(low[i] + half - 1)] < sought[i])
        remaining -= remaining // 2
    for i in range(len(sought) if remaining else 0):
        low[i] += ascending[low[i]] < sought[i]
