"""Weighted draws of rows and of predictors.

Whole weights put that many copies of an item in a list. Other weights share out a line, and when an item is
taken its share passes to the next one. That is R's rule, although it favours the neighbours of those drawn.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from pyimpl.arrays import Bools, Floats, Indices, Ints
from pyimpl.forest.ordering import PENDING_SIZE, package_order
from pyimpl.forest.stream import pick, restart, uniform
from pyimpl.jit import kernel, routine, step
from pyimpl.outcome import as_numbers

_MOST_COPIES = 5 * 10**7


class Weights(NamedTuple):
    """The items that have weight, in the order that R lists them. There are none if all weigh the same."""

    items: Indices = np.empty(0, np.uint32)
    values: Floats = np.empty(0)
    n_copies: int = 0  # their total, if they are whole

    @classmethod
    def read(cls, name: str, given: Any, kept: Bools, noun: str) -> Self:
        """One for each row or column of the input or, as R wants, for each that is `kept`."""
        if given is None:
            return cls()
        values = as_numbers(given, name)
        if values.shape == kept.shape:
            values = values[kept]
        if values.shape != (kept.sum(),):
            raise ValueError(f"{name} needs one weight for each of the {len(kept)} {noun} of X, not {values.size}.")
        if not (np.all(np.isfinite(values) & (values >= 0)) and values.any()):
            raise ValueError(f"{name} must hold finite weights of 0 or more, and not only zeros.")
        if np.all(values == np.cumsum(values)[-1] / len(values)):
            return cls()
        order = np.empty(len(values), np.uint32)
        ranks = np.unique(values, return_inverse=True)[1].astype(np.uint32)
        package_order(ranks, order, np.empty(PENDING_SIZE, np.int64))
        order = order[values[order] > 0]
        if np.any(values % 1):
            return cls(order, values[order])
        if values.sum() > _MOST_COPIES:
            raise ValueError(f"Whole numbers in {name} may total at most {_MOST_COPIES:,}. Scale them down.")
        return cls(order[::-1].copy(), values[order[::-1]], int(values.sum()))


class Urn(NamedTuple):
    weights: Weights
    size: Ints  # one number: the copies left, or the entries up to the last that is left
    item: Indices  # per entry
    bound: Floats  # the total weight before each entry, and after the last
    next_left: Indices  # per entry: itself, or a later one once it has been taken
    copy_at: Indices
    place_of: Indices  # per copy
    order: Indices
    pending: Ints

    @classmethod
    def allocate(cls, weights: Weights) -> Self:
        item, next_left = np.empty((2, len(weights.items)), np.uint32)
        copy_at, place_of, order = np.empty((3, weights.n_copies), np.uint32)
        size, pending = np.zeros(1, np.int64), np.empty(PENDING_SIZE, np.int64)
        return cls(weights, size, item, np.zeros(len(item) + 1), next_left, copy_at, place_of, order, pending)


@kernel
def draw_weighted(seeds: Ints, replace: bool, urn: Urn, zeros: Ints, streams: Ints, drawn: Indices) -> None:
    """As `draw_samples`, but of rows in their input order. `zeros` has one for each."""
    for tree in range(len(seeds)):
        restart(streams[tree], seeds[tree])
        n_entries = fill(urn, zeros, 0)
        for i in range(drawn.shape[1]):
            drawn[tree, i] = draw(urn, n_entries, streams[tree], replace)


@routine
def fill(urn: Urn, barred_below: Ints, depth: int) -> int:
    """Enter the items that are not barred at `depth`, and return how many."""
    count = 0
    for i in range(len(urn.weights.items)):
        urn.item[count], urn.next_left[count] = urn.weights.items[i], count
        urn.bound[count + 1] = urn.bound[count] + urn.weights.values[i]
        count += barred_below[urn.weights.items[i]] >= depth
    urn.size[0] = int(urn.bound[count]) if urn.weights.n_copies else count
    for copy in range(urn.size[0] if urn.weights.n_copies else 0):
        urn.copy_at[copy] = urn.place_of[copy] = copy
    return count


@routine
def draw(urn: Urn, n_entries: int, stream: Ints, replace: bool) -> np.uint32:
    whole = urn.weights.n_copies > 0
    target = urn.copy_at[pick(stream, urn.size[0])] + 1.0 if whole else uniform(stream) * urn.bound[urn.size[0]]
    entry, span = 0, n_entries
    while span > 1:
        half = span // 2
        entry += half * (urn.bound[np.uint64(entry + half)] < target)
        span -= half
    while urn.next_left[entry] != entry:
        urn.next_left[entry] = urn.next_left[urn.next_left[entry]]
        entry = urn.next_left[entry]
    if not replace and whole:
        _remove_copies(urn, int(urn.bound[entry]), int(urn.bound[entry + 1]))
    elif not replace:
        urn.next_left[entry] = entry + 1
        while urn.size[0] and urn.next_left[urn.size[0] - 1] != urn.size[0] - 1:
            urn.size[0] -= 1
    item: np.uint32 = urn.item[entry]
    return item


@step
def _remove_copies(urn: Urn, first: int, end: int) -> None:
    """The last copies of other items fill the gaps, the earliest gap first."""
    gaps, size = urn.place_of[first:end], urn.size[0]
    package_order(gaps, urn.order, urn.pending)
    for i in range(len(gaps)):
        gap = gaps[urn.order[i]]
        while size > gap and first <= urn.copy_at[size - 1] < end:
            size -= 1
        if size > gap:
            size -= 1
            urn.copy_at[gap] = urn.copy_at[size]
            urn.place_of[urn.copy_at[gap]] = gap
    urn.size[0] = size
