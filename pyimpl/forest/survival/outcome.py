"""Times and events as the kernels hold them, and the time grid.

Rows are sorted latest time first, and censored before events. So within any node, the number at risk at a time is the
position of its last row plus one.

Rules: docs/internals/randomForestSRC.md, "Survival: the time grid and leaves".
"""

from typing import Any, NamedTuple

import numpy as np

from pyimpl.arrays import Floats, Indices, Ints
from pyimpl.checks import refuse_long_range, whole_number
from pyimpl.forest.preparing import Cohort, cohort_of
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import Outcome, as_numbers, time_and_event
from pyimpl.predictors import Predictors


class SortedOutcome(NamedTuple):
    time: Floats
    key: Indices  # twice the rank of the time, plus 1 for an event
    grid_slot: Indices  # the first grid point at or after the time
    n_times: int


def read_cohort(X: Any, y: Any, owner: str, impute: bool) -> tuple[Cohort, Outcome]:
    cohort = cohort_of(*Predictors.learn(X, owner), np.array(time_and_event(y)), impute)
    return cohort, Outcome.of(*cohort.outcome)


def time_grid(outcome: Outcome, ntime: Any) -> Floats:
    """R's `time.interest`: the event times, thinned to a number of them or to those at given times."""
    event_times: Floats = np.unique(outcome.time[outcome.event & outcome.known])
    if not len(event_times):
        raise ValueError("There is no event among the complete rows. Check that events are coded 1 or True.")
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


def with_any_time(outcome: Outcome) -> Outcome:
    """A missing time is replaced by one that is there already."""
    known = outcome.known
    return outcome if known.all() else outcome._replace(time=np.where(known, outcome.time, outcome.time[known][0]))


def sort_outcome(outcome: Outcome, grid: Floats) -> tuple[SortedOutcome, Ints]:
    """The sorted outcome, and the order that sorts it. A row with no time takes part in nothing, so any will do."""
    outcome = with_any_time(outcome)
    table = risk_table(outcome)
    key = 2 * (len(table.times) - 1 - table.slot) + outcome.event
    order = np.argsort(key, kind="stable")
    grid_slot = np.searchsorted(grid, table.times).astype(np.uint32)[table.slot[order]]
    return SortedOutcome(outcome.time[order], key[order].astype(np.uint32), grid_slot, len(grid)), order
