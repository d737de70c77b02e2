"""The statistic of `splitrule="gini"`: each side's squared class counts over its size.

Rules: docs/internals/randomForestSRC.md, "Classification".
"""

from typing import Any, NamedTuple, Self

import numpy as np

from pyimpl.arrays import Indices, Ints
from pyimpl.forest.bins import codes_and_mask, end_of_turn, fits_lanes, most_bins, sort_into_bins
from pyimpl.forest.buffers import Search
from pyimpl.forest.layout import Training
from pyimpl.forest.rules import goes_left
from pyimpl.jit import step
from pyimpl.jit.lanes import aligned_zeros, as_floats, choose, load, padded, splat, store

_LEAST_OVERFLOWING = 2**16  # count, once it is squared


class Counts(NamedTuple):
    kept_bits: int  # of a squared count. R keeps only 32
    classes: Indices  # per member
    bins: Indices  # per member
    by_class: Indices  # the positions of the members, class by class
    by_bin: Indices  # bins x classes, flat
    total: Ints  # per class
    left: Ints  # per class

    @classmethod
    def allocate(cls, training: Training, size: int, n_classes: int, overflows: bool) -> Self:
        classes, bins, by_class = aligned_zeros((3, padded(size)), np.uint32)
        by_bin = np.empty(most_bins(training, size) * n_classes, np.uint32)
        total, left = np.empty((2, n_classes), np.int64)
        return cls(2**32 - 1 if overflows else -1, classes, bins, by_class, by_bin, total, left)


@step
def score_by_gini(
    outcome: Indices, training: Training, members: Indices, search: Search, first: int, end: int, own: Counts
) -> None:
    for label in range(len(own.total)):
        own.total[label] = 0
    for i in range(len(members)):
        own.classes[i] = outcome[members[i]]
        own.total[own.classes[i]] += 1
    _group_by_class(len(members), own)
    while first < end:
        stop = end_of_turn(search, first, end)
        if fits_lanes(training, search, first, stop) and len(members) < _LEAST_OVERFLOWING:
            _score_lanes(training, search, first, len(members), own)
        else:
            _score_bins(training, search, first, stop, len(members), own)
        first = stop


@step
def _group_by_class(n: int, own: Counts) -> None:
    places, filled = own.left, 0
    for label in range(len(places)):
        places[label], filled = filled, filled + own.total[label]
    for i in range(n):
        own.by_class[np.uint64(places[own.classes[i]])] = i
        places[own.classes[i]] += 1


@step
def _statistic(left_squares: Any, n_left: Any, right_squares: Any, n_right: Any) -> Any:
    """Of numbers or of lanes."""
    return (left_squares / n_left + right_squares / n_right) / (n_left + n_right)


@step
def _score_lanes(training: Training, search: Search, first: int, n: int, own: Counts) -> None:
    """The squares are whole numbers, and so exact."""
    (codes, mask), cuts = codes_and_mask(training, search, first), load(search.rule, first)
    n_left = left_squares = right_squares = splat(0.0)
    start = 0
    while start < n:
        size, count = own.total[own.classes[own.by_class[np.uint64(start)]]], splat(np.uint32(0))
        for i in range(np.uint64(start), np.uint64(start + size)):
            count = choose(cuts >= codes[own.by_class[i]] & mask, count + 1, count)
        left, right = as_floats(count), splat(float(size)) - as_floats(count)
        n_left, left_squares, right_squares = n_left + left, left_squares + left * left, right_squares + right * right
        start += size
    store(search.score, first, _statistic(left_squares, n_left, right_squares, splat(float(n)) - n_left))


@step
def _score_bins(training: Training, search: Search, first: int, end: int, n: int, own: Counts) -> None:
    n_bins, n_classes = sort_into_bins(training, search, first, end, n, own.bins), len(own.total)
    for at in range(n_bins * n_classes):
        own.by_bin[at] = 0
    for i in range(n):
        own.by_bin[np.uint64(own.bins[i] * n_classes + own.classes[i])] += 1
    by_levels, scores = training.by_levels[search.variable[search.turn[first]]], search.score[first:end]
    for k in range(len(scores)):
        for label in range(n_classes if by_levels or k == 0 else 0):
            own.left[label] = 0
        for at in range(0 if by_levels else k, n_bins if by_levels else k + 1):
            if not by_levels or goes_left(np.uint32(at), True, search.rule[first + k], search.level_sets):
                for label in range(n_classes):
                    own.left[label] += own.by_bin[np.uint64(at * n_classes + label)]
        n_left = left_squares = right_squares = 0
        for label in range(n_classes):
            left, right = own.left[label], own.total[label] - own.left[label]
            n_left += left
            left_squares += left * left & own.kept_bits
            right_squares += right * right & own.kept_bits
        scores[k] = _statistic(left_squares, n_left, right_squares, n - n_left)
