"""The statistic of `splitrule="gini"`: each side's squared class counts over its size.

Rules: docs/internals/randomForestSRC.md, "Classification".
"""

from typing import Any, NamedTuple, Self

import numpy as np

from pyimpl.arrays import Indices, Ints
from pyimpl.forest.bins import end_of_turn, fits_lanes, most_bins, sort_into_bins, unpack_codes
from pyimpl.forest.buffers import Search
from pyimpl.forest.layout import Training
from pyimpl.forest.rules import goes_left
from pyimpl.jit import step
from pyimpl.jit.lanes import aligned_zeros, as_floats, choose, load, padded, splat, store

_LEAST_OVERFLOWING = 2**16  # count, once it is squared


class Counts(NamedTuple):
    kept_bits: int  # of a squared count. R keeps only 32
    bins: Indices  # per member
    by_bin: Indices  # bins x the node's classes, flat
    starts: Ints  # where each of the node's classes starts among its members, and where the last ends
    left: Ints  # per class of the node

    @classmethod
    def allocate(cls, training: Training, size: int, n_classes: int, overflows: bool) -> Self:
        bins, by_bin = (
            aligned_zeros((padded(size),), np.uint32),
            np.empty(most_bins(training, size) * n_classes, np.uint32),
        )
        return cls(2**32 - 1 if overflows else -1, bins, by_bin, *np.zeros((2, n_classes + 1), np.int64))


@step
def score_by_gini(
    outcome: Indices, training: Training, members: Indices, search: Search, first: int, end: int, own: Counts
) -> None:
    """`members` are in order of class."""
    n_classes = 0
    while own.starts[n_classes] < len(members):
        own.starts[n_classes + 1] = _end_of_class(outcome, members, own.starts[n_classes])
        n_classes += 1
    starts = own.starts[: n_classes + 1]
    while first < end:
        stop = end_of_turn(search, first, end)
        unpack_codes(training, search, search.turn[first], len(members))
        if fits_lanes(training, search, first, stop) and len(members) < _LEAST_OVERFLOWING:
            _score_lanes(search, first, starts)
        else:
            _score_bins(training, search, first, stop, starts, own)
        first = stop


@step
def _end_of_class(outcome: Indices, members: Indices, start: int) -> int:
    """By bisection."""
    label, span = outcome[members[np.uint64(start)]], len(members) - start
    while span > 1:
        half = span >> 1
        start += half * (outcome[members[np.uint64(start + half)]] == label)
        span -= half
    return start + 1


@step
def _statistic(left_squares: Any, n_left: Any, right_squares: Any, n_right: Any) -> Any:
    """Of numbers or of lanes."""
    return (left_squares / n_left + right_squares / n_right) / (n_left + n_right)


@step
def _score_lanes(search: Search, first: int, starts: Ints) -> None:
    """The squares are whole numbers, and so exact."""
    n, cuts = starts[-1], load(search.rule, first)
    codes = search.gathered[search.turn[first]]
    n_left = left_squares = right_squares = splat(0.0)
    for label in range(len(starts) - 1):
        count = splat(np.uint32(0))
        for i in range(np.uint64(starts[label]), np.uint64(starts[label + 1])):
            count = choose(cuts >= codes[i], count + 1, count)
        left, right = as_floats(count), splat(float(starts[label + 1] - starts[label])) - as_floats(count)
        n_left, left_squares, right_squares = n_left + left, left_squares + left * left, right_squares + right * right
    store(search.score, first, _statistic(left_squares, n_left, right_squares, splat(float(n)) - n_left))


@step
def _score_bins(training: Training, search: Search, first: int, end: int, starts: Ints, own: Counts) -> None:
    n, n_classes = starts[-1], len(starts) - 1
    n_bins = sort_into_bins(training, search, first, end, n, own.bins)
    for at in range(n_bins * n_classes):
        own.by_bin[at] = 0
    for label in range(n_classes):
        for i in range(np.uint64(starts[label]), np.uint64(starts[label + 1])):
            own.by_bin[np.uint64(own.bins[i] * n_classes + label)] += 1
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
            left, right = own.left[label], starts[label + 1] - starts[label] - own.left[label]
            n_left += left
            left_squares += left * left & own.kept_bits
            right_squares += right * right & own.kept_bits
        scores[k] = _statistic(left_squares, n_left, right_squares, n - n_left)
