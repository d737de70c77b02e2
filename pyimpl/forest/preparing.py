"""Turns a training set into the kernels' layout."""

from typing import Any

import numpy as np

from pyimpl.arrays import Floats, Ints
from pyimpl.checks import refuse_long_range, whole_number
from pyimpl.coding import Coding
from pyimpl.forest.layout import Training
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import Outcome, as_numbers
from pyimpl.predictors import Predictor

# The number of ways to split more levels than this overflows a double, in R too.
MOST_LEVELS = 1000


def check_factors(coding: Coding) -> None:
    for j, predictor in enumerate(coding.predictors):
        if predictor.levels is not None:
            _check_levels(predictor, predictor.levels[coding.values_of(j).astype(np.int64)])


def _check_levels(predictor: Predictor, used: Any) -> None:
    if len(used) > MOST_LEVELS and not predictor.ordered:
        raise ValueError(
            f"Column {predictor.name!r} has {len(used):,} levels in use, and the limit is {MOST_LEVELS:,}. "
            "Drop it if it is an identifier, or merge rare levels."
        )
    if "NA" in used:  # rfsrc makes these rows missing, sometimes only after it has dropped the incomplete ones
        raise ValueError(
            f"Column {predictor.name!r} has a level spelt 'NA', which randomForestSRC mistakes for missing. "
            "Rename the level, or replace it with a true missing value."
        )


def time_grid(outcome: Outcome, ntime: Any) -> Floats:
    """R's `time.interest`: the event times, thinned to a number of them or to those at given times."""
    event_times: Floats = np.unique(outcome.time[outcome.event])
    refuse_long_range("ntime", ntime)
    if np.size(ntime) != 1:
        wanted = as_numbers(ntime, "ntime")
        if wanted.ndim != 1 or not len(wanted) or not np.all(np.diff(wanted) >= 0):
            raise ValueError("ntime must be a count, or times in ascending order. Sort them first.")
        kept = np.maximum(np.searchsorted(event_times, wanted, "right") - 1, 0)
    else:
        count = 0 if ntime is None else whole_number("ntime", np.asarray(ntime).item(), 0)
        if count == 0 or len(event_times) <= count:
            return event_times
        spacing = (len(event_times) - 1) / max(count - 1, 1)
        kept = np.rint(1 + np.arange(count) * spacing).astype(np.int64) - 1  # rounded while counting from 1
    return np.unique(event_times[kept])


def without_shortcuts(training: Training, coding: Coding, random_splits: bool) -> Training:
    """A packed bit has no room for a missing value, and a random split may send either of two levels left."""
    by_levels = training.by_levels | [random_splits and each.n_unordered_levels == 2 for each in coding.predictors]
    return training._replace(
        by_levels=by_levels, packed=training.packed[:0], packed_bit=np.zeros_like(training.packed_bit)
    )


def lay_out(coding: Coding, columns: Floats, outcome: Outcome, grid: Floats) -> tuple[Training, Ints]:
    """The kernels' view of the training set, and the order that it puts the rows in."""
    table = risk_table(outcome)
    key = 2 * (len(table.times) - 1 - table.slot) + outcome.event
    order = np.argsort(key, kind="stable")
    position = np.empty(len(order), np.uint32)
    position[order] = np.arange(len(order))
    codes, n_codes = np.take(coding.encode(columns), order, axis=1), coding.n_codes
    two_valued = np.flatnonzero(n_codes == 2)[:32]
    packed_bit = np.zeros(len(codes), np.uint32)
    packed_bit[two_valued] = 1 << np.arange(len(two_valued))
    packed = (codes[two_valued] * packed_bit[two_valued, np.newaxis]).sum(axis=0, dtype=np.uint32)
    training = Training(
        codes=codes,
        n_codes=n_codes,
        packed=packed if len(two_valued) else packed[:0],
        packed_bit=packed_bit,
        # Two levels can be split in only one way, which a cut expresses faster.
        by_levels=np.array([predictor.n_unordered_levels > 2 for predictor in coding.predictors]),
        time=outcome.time[order],
        outcome=key[order].astype(np.uint32),
        grid_slot=np.searchsorted(grid, table.times).astype(np.uint32)[table.slot[order]],
        n_times=len(grid),
        position=position,
    )
    return training, order
