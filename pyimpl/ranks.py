"""`numpy.argsort`, `numpy.unique` and `numpy.searchsorted` for many columns, and several times faster."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints, read_only
from pyimpl.jit import kernel, step
from pyimpl.jit.prefetching import take_rows

_WORTH_A_RADIX_SORT = 600
_VALUES_AT_ONCE = 2**15
_PASSES, _WIDEST_DIGIT = 3, 11
_MOVES_PER_ROW = 4
_HALF = np.uint64(32)
_AT_ONCE = 256
_WORTH_AN_INDEX = 8000
_INDEX_BITS = 16


class Sorted(NamedTuple):
    """Some neighbouring columns. Equal values come in any order, and NaN last."""

    first: int
    values: Floats
    rows: Indices


def sorted_columns(columns: Floats) -> Iterator[Sorted]:
    """A few at a time, so that the caller finds them in the cache. The next few overwrite them."""
    p, n = columns.shape
    at_once, bits = max(min(p, _VALUES_AT_ONCE // max(n, 1)), 1), min((n.bit_length() + 14) // _PASSES, _WIDEST_DIGIT)
    values, rows = np.empty((at_once, n)), np.empty((at_once, n), np.uint32)
    lists, places = np.empty((2, n), np.uint64), np.empty((_PASSES, 2**bits), np.uint32)
    for first in range(0, p, at_once):
        own = read_only(columns[first : first + at_once])
        if n < _WORTH_A_RADIX_SORT:
            values[: len(own)], rows[: len(own)] = np.sort(own), own.argsort()
        else:
            for j, column in enumerate(own):
                if not _sort(column, bits, lists, places, values[j], rows[j]):
                    rows[j] = column.argsort()
                    values[j] = column[rows[j]]
        yield Sorted(first, values[: len(own)], rows[: len(own)])


@step
def _rough_key(value: float) -> np.uint32:
    """Rises with the value, to single precision."""
    bits = np.float32(np.float32(value) + np.float32(0)).view(np.int32)  # the sum turns -0 into 0
    return np.uint32(bits ^ (bits >> 31 | -(2**31)) if value == value else -1)


@kernel
def _sort(column: Floats, bits: int, lists: Array, places: Indices, values: Floats, rows: Indices) -> bool:
    """By the leading digits, and then by insertion. It gives up, and returns False, if that would take long."""
    entries, spare, n_digits = lists[0], lists[1], places.shape[1]
    n_dropped = np.uint32(max(32 - _PASSES * bits, 0))
    for i in range(len(column)):
        entries[i] = np.uint64(_rough_key(column[i]) >> n_dropped) << _HALF | np.uint64(i)
    for k in range(_PASSES):
        for digit in range(n_digits):
            places[k, digit] = 0
    for i in range(len(column)):
        places[0, _digit(entries[i], 0, bits)] += 1
        places[1, _digit(entries[i], 1, bits)] += 1
        places[2, _digit(entries[i], 2, bits)] += 1
    for k in range(_PASSES):
        place, total = places[k], 0
        if place[_digit(entries[0], k, bits)] < len(column):  # small whole numbers share their last digits
            for digit in range(n_digits):
                place[digit], total = total, total + place[digit]
            for i in range(len(column)):
                own = _digit(entries[i], k, bits)
                spare[place[own]] = entries[i]
                place[own] += 1
            entries, spare = spare, entries
    for i in range(len(column)):
        rows[i] = np.uint32(entries[i])
    take_rows(column, rows, values)
    return _insert_each(values, rows)


@step
def _digit(entry: np.uint64, k: int, bits: int) -> np.uint32:
    return np.uint32(entry >> np.uint64(32 + k * bits) & np.uint64((1 << bits) - 1))


@step
def _insert_each(values: Floats, rows: Indices) -> bool:
    moves_left = _MOVES_PER_ROW * len(values)
    for i in range(1, len(values)):
        at, value, row = i, values[i], rows[i]
        while at and moves_left and values[at - 1] > value:
            values[at], rows[at] = values[at - 1], rows[at - 1]
            at, moves_left = at - 1, moves_left - 1
        if at < i:
            values[at], rows[at] = value, row
    return moves_left > 0


def rank_columns(columns: Floats) -> tuple[Floats, Ints, Indices]:
    """Each column's values in turn, ascending and without NaN; where each column's start; and each value's place.

    NaN has the place after its column's last.
    """
    distinct, starts = np.empty(columns.size), np.zeros(len(columns) + 1, np.int64)
    ranks = np.empty(columns.shape, np.uint32)
    for first, values, rows in sorted_columns(columns):
        _rank(values, rows, distinct, starts[first:], ranks[first:])
    return distinct[: starts[-1]], starts, ranks


@kernel
def _rank(values: Floats, rows: Indices, distinct: Floats, starts: Ints, ranks: Indices) -> None:
    for j in range(len(values)):
        own, found, count, last = ranks[j], distinct[starts[j] :], 0, np.nan
        for i in range(len(own)):
            value = found[np.uint64(count)] = values[j, i]
            count += (value != last) & (value == value)
            own[rows[j, i]], last = count - (value == value), value
        starts[j + 1] = starts[j] + count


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
