"""The Aalen-Johansen estimate of a cause's cumulative incidence, and its pseudo-values.

Rules: docs/internals/riskRegression.md, "Cumulative incidence".
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyimpl.arrays import Array, Bools, Floats, Ints
from pyimpl.checks import one_of, whole_number
from pyimpl.metrics.censoring import inverse
from pyimpl.metrics.follow_up import chosen_cause, read_any_outcome
from pyimpl.metrics.risk_sets import RiskTable, risk_table
from pyimpl.outcome import usable_rows
from pyimpl.steps import StepFunction


@dataclass(frozen=True, eq=False)
class IncidenceCurve(StepFunction):
    """The chance of having had an event of one cause, which is a step function of time.

    `curve(times)` reads it at any times, and `curve.before(times)` reads it just before them. After the last observed
    time it keeps its last value.

    Attributes
    ----------
    times : ndarray of shape (n_times,)
        The distinct observed times in ascending order, censorings and other causes included.
    values : ndarray of shape (n_times,)
        The estimate at each time.
    standard_errors : ndarray of shape (n_times,)
        The standard error of each value.
    survival : ndarray of shape (n_times,)
        The Kaplan-Meier estimate of having had no event of any cause.
    cause : int
        The cause.
    at_risk : ndarray of shape (n_times,)
        The number of rows at risk at each time.
    events : ndarray of shape (n_times,)
        The number of events of this cause at each time.
    censored : ndarray of shape (n_times,)
        The number of rows censored at each time.
    rows_dropped : int
        The number of rows left out for a missing value.
    """

    standard_errors: Floats
    survival: Floats
    cause: int
    at_risk: Ints
    events: Ints
    censored: Ints
    rows_dropped: int

    @property
    def times(self) -> Floats:
        """The distinct observed times in ascending order, censorings and other causes included."""
        return self.x

    @property
    def values(self) -> Floats:
        """The estimate at each of `times`."""
        return self.y


def aalen_johansen(y: Any, cause: int | None = None, *, time_ties: str = "survival") -> IncidenceCurve:
    """Estimate the cumulative incidence of one cause among several, as `survfit` and `prodlim` do.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `competing_outcome` makes them. Rows with a missing value are left out.
    cause : int, optional
        The cause. The default is the lowest in `y`. One that no row has gets an incidence of 0.
    time_ties : {"survival", "exact"}, default "survival"
        Which times count as equal: also neighbours within 1.5e-8, as in `survfit`, or only identical ones, as in
        `prodlim`.

    Returns
    -------
    IncidenceCurve
        The estimate, with its standard errors.
    """
    one_of("time_ties", time_ties, ("survival", "exact"))
    outcome = read_any_outcome(y)
    cause = chosen_cause(outcome, None) if cause is None else whole_number("cause", cause, 1)
    used = usable_rows(outcome.of_any_cause)
    outcome = outcome.rows(used)
    table = risk_table(outcome.of_any_cause, time_ties)
    steps = incidence_steps(table, outcome.status == cause)
    errors, dropped = np.sqrt(_variance(table, steps)), int((~used).sum())
    counts = table.at_risk, steps.events, table.censored
    return IncidenceCurve(table.times, steps.incidence, 0.0, errors, steps.survival, cause, *counts, dropped)


class Steps(NamedTuple):
    """At each distinct time: the events of the cause, survival from any, and the cause's incidence."""

    events: Ints
    survival: Floats
    incidence: Floats


def incidence_steps(table: RiskTable, is_case: Bools, rows_removed: int = 0) -> Steps:
    events = np.bincount(table.slot[is_case], minlength=len(table.times))
    at_risk = np.maximum(table.at_risk - rows_removed, 1)
    survival = np.cumprod((at_risk - table.events) / at_risk, dtype=np.float64)
    return Steps(events, survival, np.cumsum(_before(survival, 1) * events / at_risk))


def incidence_at(table: RiskTable, is_case: Bools, times: ArrayLike) -> Any:
    """With a single cause it is 1 - S, which ends at exactly 1 when no row is left."""
    steps = incidence_steps(table, is_case)
    is_single = np.array_equal(steps.events, table.events)
    return StepFunction(table.times, 1 - steps.survival if is_single else steps.incidence, 0.0)(times)


def _before(values: Array, start: float = 0) -> Floats:
    return np.append(float(start), values[:-1])


def _variance(table: RiskTable, steps: Steps) -> Floats:
    """The sum over earlier times, built up from one time to the next so that it takes one pass."""
    n = table.at_risk.astype(np.float64)
    rise = _before(steps.survival, 1) * steps.events / n
    greenwood = _before(np.cumsum(table.events * inverse(n * (n - table.events))))
    slope = _before(np.cumsum(rise * (greenwood - 1 / n)))
    own = _before(steps.survival, 1) * rise * (n - steps.events) / n**2
    variance: Floats = np.maximum(np.cumsum(own + rise * (2 * slope + rise * greenwood)), 0)
    return variance


def pseudo_values(table: RiskTable, is_case: Bools, has_event: Bools, time: float) -> Floats:
    """For each row, n times the incidence at `time` less n - 1 times the incidence without that row."""
    n, slot, last = len(is_case), table.slot, np.searchsorted(table.times, time, "right") - 1
    if last < 0:
        return np.zeros(n)
    whole, fewer = incidence_steps(table, is_case), incidence_steps(table, is_case, rows_removed=1)
    # Without a row, one fewer is at risk up to its own time. From there on the curve goes on as the whole one does.
    onward = ((whole.incidence[last] - whole.incidence) * inverse(whole.survival))[slot]
    others = np.maximum(table.at_risk - 1, 1)[slot]
    from_own = (whole.events[slot] - is_case + (others - table.events[slot] + has_event) * onward) / others
    without = _before(fewer.incidence)[slot] + _before(fewer.survival, 1)[slot] * from_own
    values: Floats = n * whole.incidence[last] - (n - 1) * np.where(slot > last, fewer.incidence[last], without)
    return values
