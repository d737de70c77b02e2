"""The statistic of `splitrule="gini"`: each side's squared class counts over its size.

Rules: docs/internals/randomForestSRC.md, "Classification".
"""

from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Indices, Ints
from pyimpl.forest.bins import end_of_turn, most_bins, sort_into_bins
from pyimpl.forest.buffers import Search
from pyimpl.forest.layout import Training
from pyimpl.forest.rules import goes_left
from pyimpl.jit import step
from pyimpl.jit.lanes import aligned_zeros, padded


class Counts(NamedTuple):
    kept_bits: int  # of a squared count. R keeps only 32
    classes: Indices  # per member
    bins: Indices  # per member
    by_bin: Indices  # bins x classes, flat
    total: Ints  # per class
    left: Ints  # per class

    @classmethod
    def allocate(cls, training: Training, size: int, n_classes: int, overflows: bool) -> Self:
        classes, bins = aligned_zeros((2, padded(size)), np.uint32)
        by_bin = np.empty(most_bins(training, size) * n_classes, np.uint32)
        return cls(2**32 - 1 if overflows else -1, classes, bins, by_bin, *np.empty((2, n_classes), np.int64))


@step
def score_by_gini(
    outcome: Indices, training: Training, members: Indices, search: Search, first: int, end: int, own: Counts
) -> None:
    for label in range(len(own.total)):
        own.total[label] = 0
    for i in range(len(members)):
        own.classes[i] = outcome[members[i]]
        own.total[own.classes[i]] += 1
    while first < end:
        stop = end_of_turn(search, first, end)
        _score_predictor(training, search, first, stop, len(members), own)
        first = stop


@step
def _score_predictor(training: Training, search: Search, first: int, end: int, n: int, own: Counts) -> None:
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
        scores[k] = (left_squares / n_left + right_squares / (n - n_left)) / n
