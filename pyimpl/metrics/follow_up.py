"""Each row's state at a time: a case, a control or lost. The scores at a time and their standard errors rest on it.

Rules: docs/internals/riskRegression.md, "Cases and controls" and "Standard errors".
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyimpl.arrays import Bools, Floats
from pyimpl.checks import one_of
from pyimpl.metrics.censoring import censoring_kaplan_meier, inverse, snapped
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import Causes, Outcome, as_numbers, read_causes, read_outcome, usable_rows

_ROUNDING_SLACK = 1e-9


def read_any_outcome(y: Any, name: str = "y") -> Causes:
    """An outcome with one kind of event is one with a single cause."""
    fields = getattr(getattr(y, "dtype", None), "names", None) or ()
    kinds = "".join(y.dtype[field].kind for field in fields)
    if kinds in ("fi", "fu") and "time" not in fields:  # whole-number times would pass for causes
        raise ValueError(f"{name} seems to have its time before its status. Make it with pyimpl.competing_outcome.")
    if isinstance(y, Causes) or (fields and "b" not in kinds):
        return read_causes(y, name)
    outcome = read_outcome(y, name)
    return Causes(outcome.time, outcome.event.astype(np.int64))


def causes_in(outcome: Causes) -> list[int]:
    return sorted(set(pd.unique(outcome.status[~np.isnan(outcome.time)]).tolist()) - {0})


def chosen_cause(outcome: Causes, cause: int | None) -> int:
    causes = causes_in(outcome) or [1]
    if cause is None:
        return causes[0]
    one_of("cause", cause, causes)
    return int(cause)


def read_times(times: ArrayLike) -> Floats:
    grid = np.array(as_numbers(times, "times"), ndmin=1)
    if grid.ndim != 1 or not len(grid) or not np.all(np.isfinite(grid) & (grid >= 0)):
        raise ValueError("times must be one or more finite times of 0 or more.")
    return grid


def read_risks(risk: ArrayLike, n_rows: int, n_times: int, name: str = "risk", is_by_time: bool = False) -> Floats:
    """A matrix with a column for each time or, unless it must be `is_by_time`, with one column for all."""
    values = as_numbers(risk, name)
    matrix = values[:, np.newaxis] if values.ndim == 1 else values
    if matrix.shape != (n_rows, n_times) and (is_by_time or matrix.shape != (n_rows, 1)):
        columns = f", {'in' if is_by_time else 'or'} a column for each of the {n_times} times" * (n_times > 1)
        raise ValueError(
            f"{name} has shape {values.shape}, but needs one value for each of the {n_rows} rows of y{columns}."
        )
    return matrix


def complete_rows(risks: Floats) -> Bools:
    is_missing = np.isnan(risks)
    return np.asarray(~is_missing.any(axis=1)) if is_missing.any() else np.ones(len(risks), np.bool_)


def require_probabilities(values: Floats, name: str, way_out: str = "Pass probabilities.") -> None:
    if (outside := np.abs(values - 0.5) > 0.5 + _ROUNDING_SLACK).any():
        raise ValueError(f"{name} is outside 0 to 1 in the row at position {np.nonzero(outside)[0][0]}. {way_out}")


def columns_by_time(times: Floats, r_defects: bool) -> list[int]:
    """Which column goes with each time. `Score` sorts the times, and leaves a matrix's columns as they were."""
    return np.argsort(np.argsort(times, kind="stable")).tolist() if r_defects else list(range(len(times)))


class Roles(NamedTuple):
    """Each row's weight as a case and as a control at `time`."""

    time: float
    as_case: Floats
    as_control: Floats


class FollowUp:
    """The usable rows in order of time, with their censoring weights. `rows` gives their positions in the outcome."""

    def __init__(
        self, outcome: Causes, complete: Bools | bool = True, event_weight: str = "G(T-)", train: Any = None
    ) -> None:
        used = np.flatnonzero(usable_rows(outcome.of_any_cause, complete))
        table = risk_table(outcome.rows(used).of_any_cause)
        # numpy sorts 16-bit keys by radix.
        order = np.argsort(table.slot.astype(np.min_scalar_type(len(table.times))), kind="stable")
        self.rows, self.table = used[order], table._replace(slot=table.slot[order])
        self.time, self.status = outcome.rows(self.rows)
        self.rows_dropped, self._event_weight = len(outcome.time) - len(used), event_weight
        if train is not None:
            fitted_on: Outcome = read_any_outcome(train, "train").of_any_cause
            table = risk_table(fitted_on.rows(usable_rows(fitted_on)))
        self._g, distinct = censoring_kaplan_meier(table), self.table.times
        if event_weight == "none":
            chance = np.ones(len(distinct))
        else:
            chance = self._g.before(distinct) if event_weight == "G(T-)" else self._g(snapped(distinct, self._g))
        self.weights = inverse(chance)[self.table.slot] * (self.status > 0)

    def roles(self, time: float, is_case: Bools, is_rival: Bools, case_at_time: bool = True) -> Roles:
        """A row that `is_case` or `is_rival` has that role once its event is past. Every later row is a control."""
        ended = np.searchsorted(self.time, time, "right" if case_at_time else "left")
        as_case, as_control = np.zeros((2, len(self.time)))
        np.multiply(self.weights[:ended], is_case[:ended], out=as_case[:ended])
        np.multiply(self.weights[:ended], is_rival[:ended], out=as_control[:ended])
        chance = 1.0 if self._event_weight == "none" else self._g(time)
        # Where other rows' G has run out, the later rows still count as long as they are the only controls.
        as_control[np.searchsorted(self.time, time, "right") :] = 1 / chance if chance else not as_control.any()
        return Roles(time, as_case, as_control)

    def influence(self, share: Floats, total: float, time: float, censoring_term: str) -> Floats:
        """Each row's influence on an estimate, from its `share` of a `total` and from its part in estimating G."""
        influence: Floats = share - share.mean()
        if censoring_term == "by time":
            influence += self._term_by_time(share, total, time)
        elif censoring_term == "by row":
            influence += self._term_by_row(share, time)
        return influence

    def _term_by_time(self, share: Floats, total: float, time: float) -> Floats:
        times, at_risk, _, censored, slot = self.table
        reached = np.searchsorted(times, time, "right")
        later = total - np.cumsum(share)[len(share) - 1 - np.append(at_risk[1:], 0)[:reached]]
        effect = np.zeros(len(times))
        effect[:reached] = later / at_risk[:reached]
        term: Floats = effect[slot] * (self.status == 0) - np.cumsum(effect * censored / at_risk)[slot]
        return term

    def _term_by_row(self, share: Floats, time: float) -> Floats:
        """timeROC takes tied rows one at a time, in the order given."""
        n, is_censored = len(share), self.status == 0
        from_here = np.cumsum((share * (self.time <= time))[::-1])[::-1]
        remaining = n - np.arange(n)
        effect = from_here / remaining
        first_tied = n - self.table.at_risk[self.table.slot]
        term: Floats = effect[first_tied] * is_censored - np.cumsum(effect * is_censored / remaining)
        return term


def standard_error(influence: Floats) -> float:
    n = len(influence)
    return float(np.sqrt(np.square(influence - influence.mean()).sum() / (n - 1) / n)) if n > 1 else np.nan
