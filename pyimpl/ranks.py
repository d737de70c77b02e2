"""`numpy.argsort`, `numpy.unique` and `numpy.searchsorted` for many columns, and several times faster."""

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints, read_only
from pyimpl.jit import kernel, step

_WORTH_A_RADIX_SORT = 600
_PASSES, _WIDEST_DIGIT = 3, 11
_MOVES_PER_ROW = 4
_HALF = np.uint64(32)
_AT_ONCE = 256
_WORTH_AN_INDEX = 8000
_INDEX_BITS = 16


def ascending_rows(columns: Floats) -> Indices:
    """Equal values come in any order, and NaN last."""
    p, n = columns.shape
    if n < _WORTH_A_RADIX_SORT:
        return np.ascontiguousarray(columns.argsort(), np.uint32)
    bits = min((n.bit_length() + 14) // _PASSES, _WIDEST_DIGIT)
    rows, lists, places = np.empty((p, n), np.uint32), np.empty((2, n), np.uint64), np.empty((_PASSES, 2**bits), "u4")
    for column, own in zip(read_only(columns), rows, strict=True):
        if not _sort(column, bits, lists, places, own):
            own[:] = column.argsort()
    return rows


@step
def _rough_key(value: float) -> np.uint32:
    """Rises with the value, to single precision."""
    bits = np.float32(np.float32(value) + np.float32(0)).view(np.int32)  # the sum turns -0 into 0
    return np.uint32(bits ^ (bits >> 31 | -(2**31)) if value == value else -1)


@kernel
def _sort(column: Floats, bits: int, lists: Array, places: Indices, rows: Indices) -> bool:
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
    return _insert_each(column, entries, rows)


@step
def _digit(entry: np.uint64, k: int, bits: int) -> np.uint32:
    return np.uint32(entry >> np.uint64(32 + k * bits) & np.uint64((1 << bits) - 1))


@step
def _insert_each(column: Floats, entries: Array, rows: Indices) -> bool:
    moves_left, highest = _MOVES_PER_ROW * len(column), -np.inf
    for i in range(len(column)):
        at, row = i, np.uint32(entries[i])
        if column[row] < highest:
            while at and moves_left and column[rows[at - 1]] > column[row]:
                rows[at] = rows[at - 1]
                at, moves_left = at - 1, moves_left - 1
        else:
            highest = column[row]
        rows[np.uint64(at)] = row
    return moves_left > 0


def rank_columns(columns: Floats) -> tuple[Floats, Ints, Indices]:
    """Each column's values in turn, ascending and without NaN; where each column's start; and each value's place.

    NaN has the place after its column's last.
    """
    columns = read_only(columns)
    distinct, starts, ranks = np.empty(columns.size), np.zeros(len(columns) + 1, np.int64), ascending_rows(columns)
    _rank(columns, np.empty(columns.shape[1], np.uint32), distinct, starts, ranks)
    return distinct[: starts[-1]], starts, ranks


@kernel
def _rank(columns: Floats, rows: Indices, distinct: Floats, starts: Ints, ranks: Indices) -> None:
    """`ranks` start as the ascending rows."""
    for j in range(len(columns)):
        column, own, values, count, last = columns[j], ranks[j], distinct[starts[j] :], 0, np.nan
        for i in range(len(rows)):
            rows[i] = own[i]
        for i in range(len(rows)):
            value = values[np.uint64(count)] = column[rows[i]]
            count += (value != last) & (value == value)
            own[rows[i]], last = count - (value == value), value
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
