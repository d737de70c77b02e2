"""Weighted sampling of rows and of predictors.

Whole weights put that many copies of an item in a list. Other weights are cumulated, and when an item is
taken its weight passes to the next one. That is R's rule, although it favours the neighbours of those drawn.

Rules: docs/internals/randomForestSRC.md, "Weighted sampling".
"""

from typing import Any, NamedTuple, Self

import numpy as np

from pyimpl.arrays import Bools, Floats, Indices, Ints
from pyimpl.forest.ordering import PENDING_SIZE, package_order
from pyimpl.forest.stream import pick, uniform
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


class WeightedSampler(NamedTuple):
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
def draw_weighted(streams: Ints, replace: bool, sampler: WeightedSampler, zeros: Ints, drawn: Indices) -> None:
    """As `draw_samples`, but of rows in their input order. `zeros` has one for each."""
    for tree in range(len(drawn)):
        n_entries = reset_sampler(sampler, zeros, 0)
        for i in range(drawn.shape[1]):
            drawn[tree, i] = draw_item(sampler, n_entries, streams[tree], replace)


@routine
def reset_sampler(sampler: WeightedSampler, excluded_from: Ints, depth: int) -> int:
    """Enter the items that are not excluded at `depth`, and return how many."""
    count = 0
    for i in range(len(sampler.weights.items)):
        sampler.item[count], sampler.next_left[count] = sampler.weights.items[i], count
        sampler.bound[count + 1] = sampler.bound[count] + sampler.weights.values[i]
        count += excluded_from[sampler.weights.items[i]] >= depth
    sampler.size[0] = int(sampler.bound[count]) if sampler.weights.n_copies else count
    for copy in range(sampler.size[0] if sampler.weights.n_copies else 0):
        sampler.copy_at[copy] = sampler.place_of[copy] = copy
    return count


@routine
def draw_item(sampler: WeightedSampler, n_entries: int, stream: Ints, replace: bool) -> np.uint32:
    whole = sampler.weights.n_copies > 0
    target = (
        sampler.copy_at[pick(stream, sampler.size[0])] + 1.0
        if whole
        else uniform(stream) * sampler.bound[sampler.size[0]]
    )
    entry, span = 0, n_entries
    while span > 1:
        half = span // 2
        entry += half * (sampler.bound[np.uint64(entry + half)] < target)
        span -= half
    while sampler.next_left[entry] != entry:
        sampler.next_left[entry] = sampler.next_left[sampler.next_left[entry]]
        entry = sampler.next_left[entry]
    if not replace and whole:
        _remove_copies(sampler, int(sampler.bound[entry]), int(sampler.bound[entry + 1]))
    elif not replace:
        sampler.next_left[entry] = entry + 1
        while sampler.size[0] and sampler.next_left[sampler.size[0] - 1] != sampler.size[0] - 1:
            sampler.size[0] -= 1
    item: np.uint32 = sampler.item[entry]
    return item


@step
def _remove_copies(sampler: WeightedSampler, first: int, end: int) -> None:
    """The last copies of other items move to the vacated places, the earliest place first."""
    places, size = sampler.place_of[first:end], sampler.size[0]
    package_order(places, sampler.order, sampler.pending)
    for i in range(len(places)):
        place = places[sampler.order[i]]
        while size > place and first <= sampler.copy_at[size - 1] < end:
            size -= 1
        if size > place:
            size -= 1
            sampler.copy_at[place] = sampler.copy_at[size]
            sampler.place_of[sampler.copy_at[place]] = place
    sampler.size[0] = size
