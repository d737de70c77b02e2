"""The statistic of `splitrule="mse"`: each side's squared sum over its size.

R does not centre the outcome, so for large values its rounding settles the ties. The candidates are first scored in
whatever order is quickest. Only where rounding could change the winner are the leaders scored again in R's order.

Rules: docs/internals/randomForestSRC.md, "Regression".
"""

from typing import Any, NamedTuple, Self

import numpy as np

from pyimpl.arrays import Bools, Floats, Indices, Ints
from pyimpl.forest.bins import end_of_turn, fits_lanes, most_bins, sort_into_bins, unpack_codes
from pyimpl.forest.buffers import Search
from pyimpl.forest.layout import EPSILON, Training
from pyimpl.forest.ordering import PENDING_SIZE, package_order
from pyimpl.forest.rules import goes_left
from pyimpl.jit import routine, step
from pyimpl.jit.distinct import PAST_ALL
from pyimpl.jit.lanes import aligned_zeros, as_floats, choose, load, padded, splat, store

# Times (members + 2) * sum |y| * max |y|, it bounds how far two scores' gap can be from the same gap in R.
_ROUNDING = 32 * 2.0**-53


class Sums(NamedTuple):
    is_factor: Bools  # per predictor, of the unordered kind
    has_missing: bool
    y: Floats  # per member, as are the next two
    bins: Indices
    keys: Indices
    order: Indices
    pending: Ints
    by_bin: Floats  # bins x (size, sum)

    @classmethod
    def allocate(cls, training: Training, size: int, is_factor: Bools, has_missing: bool) -> Self:
        bins, keys, order = aligned_zeros((3, padded(size)), np.uint32)
        pending, by_bin = np.empty(PENDING_SIZE, np.int64), np.empty((most_bins(training, size), 2))
        return cls(is_factor, has_missing, np.zeros(size + 1), bins, keys, order, pending, by_bin)


@step
def score_by_squares(
    outcome: Floats, training: Training, members: Indices, search: Search, first: int, end: int, own: Sums
) -> None:
    y, total, absolute, largest = own.y[: len(members)], 0.0, 0.0, 0.0
    for i in range(len(y)):
        value = y[i] = outcome[members[i]]
        total, absolute, largest = total + value, absolute + abs(value), max(largest, abs(value))
    start = first
    while start < end:
        stop = end_of_turn(search, start, end)
        unpack_codes(training, search, search.turn[start], len(members))
        if fits_lanes(training, search, start, stop):
            _score_lanes(search, start, own.y, len(y), total)
        else:
            _score_bins(training, search, start, stop, y, total, own)
        start = stop
    slack, top = _ROUNDING * (len(y) + 2) * absolute * largest, _top(search.score[first:end])
    # With missing values, these candidates are also compared with others that are scored apart.
    if own.has_missing or _is_in_doubt(search.score[first:end], top, slack):
        # Scores that each lead by EPSILON form a chain, so one far below the top can still matter.
        least, start = top - len(search.score) * (EPSILON + slack), first
        while start < end:
            stop = end_of_turn(search, start, end)
            if _top(search.score[start:stop]) >= least:
                _score_as_r(training, members, search, start, stop, total, own)
            start = stop


@step
def _statistic(left: Any, n_left: Any, right: Any, n_right: Any) -> Any:
    """Of numbers or of lanes."""
    return left * left / n_left + right * right / n_right


@step
def _score_lanes(search: Search, first: int, y: Floats, n: int, total: float) -> None:
    codes, cuts = search.gathered[search.turn[first]], load(search.rule, first)
    count, left = other_count, other_left = splat(np.uint32(0)), splat(0.0)
    codes[n] = PAST_ALL
    for i in range(n + 1 >> 1):  # two sums, so that no addition waits for the last
        count, left = _add_if(cuts >= codes[2 * i], count, left, y[2 * i])
        other_count, other_left = _add_if(cuts >= codes[2 * i + 1], other_count, other_left, y[2 * i + 1])
    n_left, left = as_floats(count + other_count), left + other_left
    store(search.score, first, _statistic(left, n_left, splat(total) - left, splat(float(n)) - n_left))


@step
def _add_if(is_left: int, count: Any, left: Any, y: float) -> tuple[Any, Any]:
    return choose(is_left, count + 1, count), choose(is_left, left + y, left)


@step
def _score_bins(training: Training, search: Search, first: int, end: int, y: Floats, total: float, own: Sums) -> None:
    n_bins, by_bin = sort_into_bins(training, search, first, end, len(y), own.bins), own.by_bin
    for at in range(n_bins):
        by_bin[at, 0] = by_bin[at, 1] = 0.0
    for i in range(len(y)):
        by_bin[own.bins[i], 0] += 1.0
        by_bin[own.bins[i], 1] += y[i]
    by_levels, n_left, left = training.by_levels[search.variable[search.turn[first]]], 0.0, 0.0
    scores = search.score[first:end]
    for k in range(len(scores)):
        if by_levels:
            n_left = left = 0.0
            for level in range(n_bins):
                is_left = goes_left(np.uint32(level), True, search.rule[first + k], search.level_sets)
                n_left, left = n_left + is_left * by_bin[level, 0], left + is_left * by_bin[level, 1]
        else:
            n_left, left = n_left + by_bin[k, 0], left + by_bin[k, 1]
        scores[k] = _statistic(left, n_left, total - left, len(y) - n_left)


@step
def _top(scores: Floats) -> float:
    top = 0.0
    for k in range(len(scores)):
        top = max(top, scores[k])
    return top


@step
def _is_in_doubt(scores: Floats, top: float, slack: float) -> bool:
    """Not if the top stands alone, or if all that are near it tie with it however they are rounded."""
    n_near = n_tied = 0
    for k in range(len(scores)):
        n_near += top - scores[k] <= 2 * EPSILON + slack
        n_tied += top - scores[k] < EPSILON - slack
    return n_near > max(n_tied, 1)


@routine
def _score_as_r(
    training: Training, members: Indices, search: Search, first: int, end: int, total: float, own: Sums
) -> None:
    n, variable, y, keys = len(members), search.variable[search.turn[first]], own.y, own.keys
    for i in range(n):
        keys[i] = training.codes[variable, members[i]]
    if own.is_factor[variable]:
        for candidate in range(first, end):
            left, right, n_left = 0.0, 0.0, 0
            for i in range(n):
                if goes_left(keys[i], training.by_levels[variable], search.rule[candidate], search.level_sets):
                    left, n_left = left + y[i], n_left + 1
                else:
                    right += y[i]
            search.score[candidate] = _statistic(left, n_left, right, n - n_left)
        return
    package_order(keys[:n], own.order, own.pending)
    left, right, n_left = 0.0, total if own.has_missing else total / n * n, 0
    for candidate in range(first, end):
        while keys[own.order[n_left]] <= search.rule[candidate]:
            left, right, n_left = left + y[own.order[n_left]], right - y[own.order[n_left]], n_left + 1
        search.score[candidate] = _statistic(left, n_left, right, n - n_left)
