"""The Kaplan-Meier and Nelson-Aalen estimates, as `survival::survfit` gives them.

Rules: docs/internals/survival.md, "Curves".
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit, ndtri

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.checks import one_of
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import as_numbers, read_outcome, usable_rows
from pyimpl.steps import StepFunction

CONF_TYPES = ("log", "plain", "log-log", "logit", "arcsin")
_HALF_TOLERANCE = 2.0**-26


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
    standard_errors : ndarray of shape (n_times,)
        The standard error of each value. That of survival is Greenwood's, and is NaN once survival is 0.
    median : float
        The median time of survival, as R prints it, or NaN if survival stays above a half.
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

    @property
    def standard_errors(self) -> Floats:
        """The standard error of each of `values`."""
        with np.errstate(invalid="ignore"):
            return self._hazard_errors if self._is_hazard else self.y * self._hazard_errors

    @property
    def median(self) -> float:
        """The first time at which survival is a half or less."""
        return _median(self.x, self._survival)

    def interval(self, conf_type: str = "log", conf_int: float = 0.95) -> tuple[Floats, Floats]:
        """Compute the confidence limits of the curve at each of its `times`.

        Parameters
        ----------
        conf_type : {"log", "plain", "log-log", "logit", "arcsin"}, default "log"
            The transformation of survival on which the limits are symmetric, as R's `conf.type`.
        conf_int : float, default 0.95
            The level of confidence.

        Returns
        -------
        lower, upper : ndarray of shape (n_times,)
            The limits, which are NaN once survival is 0. Those of a cumulative hazard H come from those of exp(-H).
        """
        lower, upper = self._limits(conf_type, conf_int)
        with np.errstate(divide="ignore"):
            return (-np.log(upper), -np.log(lower)) if self._is_hazard else (lower, upper)

    def median_interval(self, conf_type: str = "log", conf_int: float = 0.95) -> tuple[float, float]:
        """Compute the confidence limits of the median time of survival.

        Parameters
        ----------
        conf_type : {"log", "plain", "log-log", "logit", "arcsin"}, default "log"
            The transformation of survival on which its limits are symmetric, as R's `conf.type`.
        conf_int : float, default 0.95
            The level of confidence.

        Returns
        -------
        lower, upper : float
            The times at which the limits of survival reach a half. One that does not gives NaN.
        """
        lower, upper = self._limits(conf_type, conf_int)
        return _median(self.x, lower), _median(self.x, upper)

    @property
    def _is_hazard(self) -> bool:
        return self.start == 0

    @property
    def _survival(self) -> Floats:
        return np.exp(-self.y) if self._is_hazard else self.y

    @property
    def _hazard_errors(self) -> Floats:
        """The standard errors of the logarithm of survival."""
        n = self.at_risk.astype(np.float64)
        with np.errstate(divide="ignore"):
            return np.sqrt(np.cumsum(self.events / (n * (n if self._is_hazard else n - self.events))))

    def _limits(self, conf_type: str, conf_int: float) -> Floats:
        return survival_limits(self._survival, self._hazard_errors, conf_type, conf_int)


def survival_limits(survival: Floats, hazard_errors: Floats, conf_type: str, conf_int: float) -> Floats:
    one_of("conf_type", conf_type, CONF_TYPES)
    if not 0 < as_numbers(conf_int, "conf_int") < 1:
        raise ValueError(f"conf_int must lie between 0 and 1, such as 0.95, not {conf_int!r}.")
    s = np.where(survival > 0, survival, np.nan)
    shifts = np.outer([-1, 1], ndtri(1 - (1 - conf_int) / 2) * hazard_errors)
    with np.errstate(all="ignore"):
        if conf_type == "arcsin":  # R leaves these undefined before the first event
            angles = np.arcsin(np.sqrt(s)) + shifts / 2 * np.sqrt(s / (1 - s))
            return np.asarray(np.sin(np.clip(angles, 0, np.pi / 2)) ** 2)
        if conf_type == "log":
            limits = s * np.exp(shifts)
        elif conf_type == "plain":
            limits = s + s * shifts
        elif conf_type == "log-log":
            limits = s ** np.exp(shifts / np.log(s))
        else:
            limits = expit(logit(s) + shifts / (1 - s))
    return np.where(s == 1, 1.0, np.clip(limits, 0, 1))


def _median(times: Floats, survival: Floats) -> float:
    """Where the curve rests at exactly a half, the midpoint to its next drop."""
    if not len(reached := np.flatnonzero(survival < 0.5 + _HALF_TOLERANCE)):
        return np.nan
    first = reached[0]
    lower = np.flatnonzero(survival < survival[first])
    is_resting = survival[first] > 0.5 - _HALF_TOLERANCE and len(lower)
    return float((times[first] + times[lower[0]]) / 2 if is_resting else times[first])


def kaplan_meier(y: Any, *, time_ties: str = "survival") -> SurvivalCurve:
    """Estimate the survival curve, as `survival::survfit` does.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `survival_outcome` makes them. Rows with a missing value are left out.
    time_ties : {"survival", "exact"}, default "survival"
        Whether times that differ only by rounding are merged. "exact" is R's `timefix = FALSE`.

    Returns
    -------
    SurvivalCurve
        The Kaplan-Meier estimate of survival.
    """
    return _estimate(y, time_ties, 1.0, lambda events, at_risk: np.cumprod((at_risk - events) / at_risk))


def nelson_aalen(y: Any, *, time_ties: str = "survival") -> SurvivalCurve:
    """Estimate the cumulative hazard, as `survival::survfit` does.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `survival_outcome` makes them. Rows with a missing value are left out.
    time_ties : {"survival", "exact"}, default "survival"
        Whether times that differ only by rounding are merged. "exact" is R's `timefix = FALSE`.

    Returns
    -------
    SurvivalCurve
        The Nelson-Aalen estimate of the cumulative hazard.
    """
    return _estimate(y, time_ties, 0.0, lambda events, at_risk: np.cumsum(events / at_risk))


def _estimate(y: Any, time_ties: str, start: float, accumulate: Callable[[Ints, Ints], Array]) -> SurvivalCurve:
    one_of("time_ties", time_ties, ("survival", "exact"))
    outcome = read_outcome(y)
    used = usable_rows(outcome)
    table = risk_table(outcome.rows(used), time_ties)
    values = accumulate(table.events, table.at_risk)
    return SurvivalCurve(table.times, values, start, table.at_risk, table.events, table.censored, int((~used).sum()))
