"""The order in which rpart adds a node's rows for each predictor.

It sorts once per tree with an unstable quicksort, so the order of equal values depends on the whole sample.
See docs/internals/rpart.md, "Row order".
"""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Bools, Indices, Ints
from pyimpl.jit import routine, step

# An entry packs a row's rank on one predictor above its number.
Entries = Array
_ROW_BITS = np.uint64(32)

_SHORT = 11
_WORTH_LISTING = 24


class Orders(NamedTuple):
    """Sorted on first use for each sample."""

    is_sorted: Bools  # per predictor
    is_first_listed: Bools  # one entry: whether the tree in hand keeps its list BY_FIRST
    entries: Entries  # predictors x sample
    place: Indices  # predictors x rows: where each row is in `entries`
    in_node: Array
    picked: Entries
    rows: Indices  # the result of `list_node`
    stretches: Ints
    misplaced: Indices  # two rows

    @classmethod
    def allocate(cls, p: int, n: int, size: int) -> "Orders":
        entries, place = np.empty((p, size), np.uint64), np.empty((p, n), np.uint32)
        picked, rows = np.empty(size, np.uint64), np.empty(size + 1, np.uint32)
        return cls(
            np.zeros(p, np.bool_),
            np.zeros(1, np.bool_),
            entries,
            place,
            np.zeros(n, np.uint8),
            picked,
            rows,
            np.empty((size + 1, 2), np.int64),
            np.empty((2, size), np.uint32),
        )


@step
def row_of(entry: np.uint64) -> np.uint32:
    return np.uint32(entry)


@step
def rank_of(entry: np.uint64) -> np.uint32:
    return np.uint32(entry >> _ROW_BITS)


@step
def pack(rank: np.uint32, row: np.uint32) -> np.uint64:
    return np.uint64(np.uint64(rank) << _ROW_BITS | np.uint64(row))


@step
def _sort_sample(ranks: Indices, variable: int, is_unordered: bool, sample: Indices, orders: Orders) -> None:
    if orders.is_sorted[variable]:
        return
    entries = orders.entries[variable]
    for i in range(len(sample)):
        entries[i] = pack(ranks[variable, sample[i]], sample[i])
    if not is_unordered:  # an unordered factor keeps the sample's order
        _quicksort(entries, orders.stretches, orders.misplaced)
    for i in range(len(sample)):
        orders.place[variable, row_of(entries[i])] = i
    orders.is_sorted[variable] = True


@routine
def list_node(
    ranks: Indices, variable: int, is_unordered: bool, sample: Indices, members: Indices, orders: Orders
) -> None:
    """Write a node's `members` to `orders.rows` in the order of a predictor."""
    is_small = 32 * len(members) < len(sample)
    # Only among equal values does the order depend on the rest of the sample.
    if is_small and not (is_unordered or orders.is_sorted[variable]) and _list_by_key(ranks[variable], members, orders):
        return
    _sort_sample(ranks, variable, is_unordered, sample, orders)
    if is_small:
        _list_by_key(orders.place[variable], members, orders)
        return
    for i in range(len(members)):
        orders.in_node[members[i]] = 1
    count = np.uint64(0)
    for i in range(len(sample)):
        row = orders.rows[count] = row_of(orders.entries[variable, i])
        count += orders.in_node[row]
    for i in range(len(members)):
        orders.in_node[members[i]] = 0


@routine
def _list_by_key(key: Indices, members: Indices, orders: Orders) -> bool:
    """Returns whether no two rows share a key."""
    picked, n_tied = orders.picked[: len(members)], 0
    for i in range(len(members)):
        picked[i] = pack(key[members[i]], members[i])
    _quicksort(picked, orders.stretches, orders.misplaced)
    for i in range(len(members)):
        orders.rows[i], last = row_of(picked[i]), picked[max(i - 1, 0)]
        n_tied += rank_of(last) == rank_of(picked[i]) and last != picked[i]
    return n_tied == 0


@routine
def _quicksort(entries: Entries, stack: Ints, misplaced: Indices) -> None:
    stack[0, 0], stack[0, 1], n_stacked = 0, len(entries) - 1, 1
    while n_stacked:
        n_stacked -= 1
        first, last = stack[n_stacked, 0], stack[n_stacked, 1]
        while last - first >= _SHORT:
            lower, upper = _partition(entries, first, last, misplaced)
            # The two stretches can overlap, so it matters that the shorter is sorted first.
            if lower - first < last - upper:
                stack[n_stacked, 0], stack[n_stacked, 1], last = upper, last, lower
            else:
                stack[n_stacked, 0], stack[n_stacked, 1], first = first, lower, upper
            n_stacked += 1
        _insertion_sort(entries[first : last + 1])


@step
def _rank_at(entries: Entries, i: int) -> np.uint32:
    return rank_of(entries[np.uint64(i)])


@step
def _partition(entries: Entries, first: int, last: int, misplaced: Indices) -> tuple[int, int]:
    a, b, c = _rank_at(entries, first), _rank_at(entries, (first + last) // 2), _rank_at(entries, last)
    pivot = max(min(a, b), min(max(a, b), c))
    lower, upper = (
        _swap_listed(entries, first, last, pivot, misplaced) if last - first > _WORTH_LISTING else (first, last)
    )
    while lower < upper:
        while _rank_at(entries, lower) < pivot:
            lower += 1
        while _rank_at(entries, upper) > pivot:
            upper -= 1
        if lower < upper:
            _swap_unequal(entries, np.uint64(lower), np.uint64(upper))
            lower, upper = lower + 1, upper - 1
    while lower > first and _rank_at(entries, lower) >= pivot:
        lower -= 1
    while upper < last and _rank_at(entries, upper) <= pivot:
        upper += 1
    return lower, upper


@step
def _swap_listed(entries: Entries, first: int, last: int, pivot: np.uint32, misplaced: Indices) -> tuple[int, int]:
    """The swaps that `_partition` would make, from lists of where its two scans stop. Returns where they then stand."""
    not_below, not_above = misplaced[0], misplaced[1]
    n_not_below = n_not_above = 0
    for i in range(first, last + 1):
        rank = _rank_at(entries, i)
        not_below[np.uint64(n_not_below)] = not_above[np.uint64(n_not_above)] = i
        n_not_below, n_not_above = n_not_below + int(rank >= pivot), n_not_above + int(rank <= pivot)
    for k in range(min(n_not_below, n_not_above)):
        lower, upper = int(np.int64(not_below[k])), int(np.int64(not_above[np.uint64(n_not_above - 1 - k)]))
        if lower >= upper:
            break
        _swap_unequal(entries, np.uint64(lower), np.uint64(upper))
        first, last = lower + 1, upper - 1
    return first, last


@step
def _swap_unequal(entries: Entries, lower: np.uint64, upper: np.uint64) -> None:
    low, high = entries[lower], entries[upper]
    change = (low ^ high) * np.uint64(rank_of(low) != rank_of(high))
    entries[lower], entries[upper] = low ^ change, high ^ change


@step
def _insertion_sort(entries: Entries) -> None:
    for i in range(1, len(entries)):
        entry, at = entries[i], i
        while at and _rank_at(entries, at - 1) > rank_of(entry):
            entries[np.uint64(at)] = entries[np.uint64(at - 1)]
            at -= 1
        entries[np.uint64(at)] = entry
