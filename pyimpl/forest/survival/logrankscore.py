"""The statistic of `splitrule="logrankscore"`, as R computes it, which is not the published one.

Rules: docs/internals/randomForestSRC.md, "Survival: log-rank scores".
"""

from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Floats, Indices, Ints
from pyimpl.forest.buffers import Search
from pyimpl.forest.layout import EPSILON, INADMISSIBLE, Training
from pyimpl.forest.missing import list_observed
from pyimpl.forest.ordering import PENDING_SIZE, package_order
from pyimpl.forest.rules import goes_left
from pyimpl.forest.survival.outcome import SortedOutcome
from pyimpl.jit import step


class Scores(NamedTuple):
    """Scratch space for the members that have a value of the predictor in hand."""

    is_wanted: bool
    as_drawn: Indices
    keys: Indices
    order: Indices
    pending: Ints
    rank: Indices  # per row: the members whose time is no later
    sums: Floats
    values: Floats

    @classmethod
    def allocate(cls, is_wanted: bool, size: int, n_rows: int) -> Self:
        as_drawn, keys, order = np.empty((3, size), np.uint32)
        pending, rank = np.empty(PENDING_SIZE, np.int64), np.empty(n_rows, np.uint32)
        sums, values = np.zeros((2, size + 1))
        return cls(is_wanted, as_drawn, keys, order, pending, rank, sums, values)


@step
def score_by_scores(
    own: Scores | None,
    outcome: SortedOutcome,
    training: Training,
    members: Indices,
    drawn: Indices,
    search: Search,
    first: int,
    end: int,
) -> bool:
    """Score the candidates one predictor at a time, and return True, if this is the forest's rule."""
    if own is None or not own.is_wanted:
        return False
    start = first
    for stop in range(first + 1, end + 1):
        if stop == end or search.turn[stop] != search.turn[start]:
            variable = search.variable[search.turn[start]]
            list_observed(training.codes[variable], training.n_codes[variable], drawn, own.as_drawn)
            _fill_scores(outcome, training.codes[variable], members, own)
            _score_candidates(len(members), training.by_levels[variable], start, stop, search, own)
            start = stop
    return True


@step
def _fill_scores(outcome: SortedOutcome, column: Indices, by_time: Indices, own: Scores) -> None:
    """R adds up the scores in the predictor's order where time is meant, and then deals them out by position."""
    n, as_drawn, order, later = len(by_time), own.as_drawn, own.order, 0
    for i in range(n):
        if outcome.time[by_time[i]] < outcome.time[by_time[later]]:
            later = i
        own.rank[by_time[i]] = n - later
        own.keys[i] = column[as_drawn[i]]
    package_order(own.keys[:n], order, own.pending)
    for k in range(n):
        row = as_drawn[order[k]]
        own.sums[k + 1] = own.sums[k] + (outcome.key[row] & 1) / (n - own.rank[row] + 1)
    for k in range(n):
        row = as_drawn[order[k]]
        own.values[k] = (outcome.key[row] & 1) - own.sums[own.rank[row]]


@step
def _score_candidates(n: int, by_levels: bool, first: int, end: int, search: Search, own: Scores) -> None:
    total = squares = left_total = 0.0
    for k in range(n):
        total, squares = total + own.values[k], squares + np.square(own.values[k])
    # Where all the scores are equal, this is rounding error, which then chooses the split.
    variance = (squares - total * total / n) / (n - 1)
    passed = n_left = 0
    for candidate in range(first, end):
        if by_levels:  # whereas cuts ascend, so each adds to the last
            passed, n_left, left_total = 0, 0, 0.0
        while passed < n:
            member = own.order[passed]
            left = goes_left(own.keys[member], by_levels, search.rule[candidate], search.level_sets)
            if not (left or by_levels):
                break
            passed, n_left, left_total = passed + 1, n_left + left, left_total + left * own.values[member]
        u, spread = abs(left_total - n_left * (total / n)), np.sqrt(n_left * variance)
        search.score[candidate] = u / spread if max(u, spread) > EPSILON else 0.0
        if variance < 0:  # R's statistic is NaN, which beats no candidate and is beaten by none
            search.score[candidate] = INADMISSIBLE if candidate else np.inf
