"""The Kaplan-Meier and Nelson-Aalen estimates, as `survival::survfit` gives them.

Rules: docs/internals/survival.md, "Curves".
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import read_outcome, usable_rows
from pyimpl.steps import StepFunction


@dataclass(frozen=True, eq=False)
class SurvivalCurve(StepFunction):
    """A Kaplan-Meier or Nelson-Aalen estimate, which is a step function of time.

    `curve(times)` reads it at any times, and `curve.before(times)` reads it just before them. After the last observed
    time it keeps its last value.

    Attributes
    ----------
    times : ndarray of shape (n_times,)
        The distinct observed times in ascending order, censorings included.
    values : ndarray of shape (n_times,)
        The estimate at each time.
    start : float
        The estimate before the first time: 1 for survival, and 0 for a cumulative hazard.
    at_risk : ndarray of shape (n_times,)
        The number of rows at risk at each time.
    events : ndarray of shape (n_times,)
        The number of events at each time.
    censored : ndarray of shape (n_times,)
        The number of rows censored at each time.
    rows_dropped : int
        The number of rows left out for a missing value.
    """

    at_risk: Ints
    events: Ints
    censored: Ints
    rows_dropped: int

    @property
    def times(self) -> Floats:
        """The distinct observed times in ascending order, censorings included."""
        return self.x

    @property
    def values(self) -> Floats:
        """The estimate at each of `times`."""
        return self.y


def kaplan_meier(y: Any) -> SurvivalCurve:
    """Estimate the survival curve, as `survival::survfit` does.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `survival_outcome` makes them. Rows with a missing value are left out.

    Returns
    -------
    SurvivalCurve
        The Kaplan-Meier estimate of survival.
    """
    return _estimate(y, 1.0, lambda events, at_risk: np.cumprod((at_risk - events) / at_risk))


def nelson_aalen(y: Any) -> SurvivalCurve:
    """Estimate the cumulative hazard, as `survival::survfit` does.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `survival_outcome` makes them. Rows with a missing value are left out.

    Returns
    -------
    SurvivalCurve
        The Nelson-Aalen estimate of the cumulative hazard.
    """
    return _estimate(y, 0.0, lambda events, at_risk: np.cumsum(events / at_risk))


def _estimate(y: Any, start: float, accumulate: Callable[[Ints, Ints], Array]) -> SurvivalCurve:
    outcome = read_outcome(y)
    used = usable_rows(outcome)
    table = risk_table(outcome.rows(used), ties="survival")
    values = accumulate(table.events, table.at_risk)
    return SurvivalCurve(table.times, values, start, table.at_risk, table.events, table.censored, int((~used).sum()))
