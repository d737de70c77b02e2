"""The Brier score through time, and its integral.

Rules: docs/internals/pec.md, "The Brier score" and "Time grids and integration".
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyimpl.arrays import Bools, Floats, Ints, read_only
from pyimpl.jit import kernel
from pyimpl.metrics.censoring import (
    censoring_kaplan_meier,
    censoring_nelson_aalen,
    censoring_plain_kaplan_meier,
    inverse,
    snapped,
)
from pyimpl.metrics.conventions import BRIER_CONVENTIONS, BrierConvention, resolve
from pyimpl.metrics.cox import design_matrix, fit_censoring
from pyimpl.metrics.forest_censoring import censoring_by_forest, losses_by_row
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import Outcome, as_numbers, read_outcome, require_rows, usable_rows
from pyimpl.predictors import Predictors
from pyimpl.steps import StepFunction

_ROUNDING_SLACK = 1e-9


@dataclass(frozen=True, eq=False)
class BrierScore:
    """The Brier score at each of some times. If there is only one time, `float` of this record is its score.

    Attributes
    ----------
    times : ndarray of shape (n_times,)
        The times, in the order given.
    values : ndarray of shape (n_times,)
        The score at each time. Under pec's conventions it is NaN after the last observed time.
    rows_dropped : int
        The number of rows left out for a missing value.
    weights : ndarray of shape (n_rows,)
        Each row's weight once its own time is past. It is 0 for a censored row, and NaN for a row left out.
    convention : BrierConvention
        The switches that were used.
    rows_without_weight : ndarray of shape (n_times,)
        At each time, the number of rows that add nothing to the score because their curve of censoring is 0.
    """

    times: Floats
    values: Floats
    rows_dropped: int
    weights: Floats = field(repr=False)
    convention: BrierConvention = field(repr=False)
    rows_without_weight: Ints = field(default_factory=lambda: np.zeros(0, np.int64), repr=False)

    def __float__(self) -> float:
        if len(self.values) != 1:
            raise TypeError("This Brier score has several times. Use .values, or integrated_brier_score.")
        return float(self.values[0])


@dataclass(frozen=True, eq=False)
class IntegratedBrierScore:
    """The Brier score averaged over time. `float` of this record is its `value`.

    Attributes
    ----------
    value : float
        `area` divided by `end - start`, or by `end` if the convention's `divisor` is "last time".
    area : float
        The area under the curve from `start` to `end`.
    start : float
        The time at which the integral starts.
    end : float
        The time at which the integral ends.
    curve : BrierScore
        The score at each of the times given.
    knots : ndarray
        `start`, the scored times after it and before `end`, and `end`.
    areas : ndarray
        The area from each knot to the next.
    rows_dropped : int
        The number of rows left out for a missing value.
    """

    value: float
    area: float
    start: float
    end: float
    curve: BrierScore = field(repr=False)
    knots: Floats = field(repr=False)
    areas: Floats = field(repr=False)

    @property
    def rows_dropped(self) -> int:
        """The number of rows left out for a missing value."""
        return self.curve.rows_dropped

    def __float__(self) -> float:
        return self.value


class _Weights(NamedTuple):
    """A row weighs `by_row` after its time. Until then it weighs `by_time`, or exp(by_time * rate) under Cox."""

    by_row: Floats
    by_time: Floats
    rate: Floats


class _Sources(NamedTuple):
    """What the censoring weights are made from."""

    train: Any
    covariates: Any
    train_covariates: Any
    random_state: Any

    def check(self, rules: BrierConvention) -> None:
        if rules.censoring == "forest":
            if self.covariates is None or (self.train is None) != (self.train_covariates is None):
                raise ValueError("Censoring weights from a forest need covariates=X, and with train, train_covariates.")
            if rules.event_weight != "G(grid)":
                raise ValueError("Censoring weights from a forest need convention='randomForestSRC'.")
        elif self.train_covariates is not None:
            raise ValueError("train_covariates is only for censoring='forest'. Leave it out.")
        elif (rules.censoring == "cox") != (self.covariates is not None):
            raise ValueError("Cox censoring weights need both convention='pec-cox' and covariates=X.")
        elif self.covariates is not None and self.train is not None:
            raise ValueError("Cox censoring weights are fitted on the scored rows. Leave out train.")


def brier_score(
    y: Any,
    survival: ArrayLike,
    times: ArrayLike,
    convention: str | BrierConvention = "pec",
    *,
    train: Any = None,
    covariates: Any = None,
    train_covariates: Any = None,
    random_state: Any = None,
    r_defects: bool = False,
    **switches: Any,
) -> BrierScore:
    """Compute the mean squared error of predicted survival at each of some times, weighted for censoring.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `survival_outcome` makes them.
    survival : array-like of shape (n_rows, n_times)
        Each row's predicted probability of surviving beyond each of `times`. Rows with a missing value are left out.
    times : array-like of shape (n_times,)
        The times of the predictions, which need not be sorted.
    convention : str or BrierConvention, default "pec"
        Whose way of computing the score to follow: "pec", "pec-cox", "randomForestSRC", "scikit-survival" or
        "ipred".
    train : structured array, optional
        The outcomes on which the censoring weights are fitted. The default is `y`.
    covariates : data frame or array of shape (n_rows, n_covariates), optional
        The covariates of the model of censoring. "pec-cox" needs them, and cannot be combined with `train`.
        `censoring="forest"` needs them too.
    train_covariates : data frame or array, optional
        The covariates of the rows in `train`, for `censoring="forest"`.
    random_state : int or RRandom, optional
        The seed or the stream from which the forest of `censoring="forest"` draws.
    r_defects : bool, default False
        Whether to give R's figure where R is wrong.
    **switches
        Changes to the convention, named as the fields of `BrierConvention` are.

    Returns
    -------
    BrierScore
        The score at each of `times`, in the order given.
    """
    rules = resolve(convention, BRIER_CONVENTIONS, switches)
    return _Scoring(
        y, survival, times, rules, _Sources(train, covariates, train_covariates, random_state), r_defects
    ).curve()


def integrated_brier_score(
    y: Any,
    survival: ArrayLike,
    times: ArrayLike,
    convention: str | BrierConvention = "pec",
    *,
    start: float | None = None,
    end: float | None = None,
    train: Any = None,
    covariates: Any = None,
    train_covariates: Any = None,
    random_state: Any = None,
    r_defects: bool = False,
    **switches: Any,
) -> IntegratedBrierScore:
    """Compute the average of the Brier score over time.

    The score is taken only at `times`. To follow pec's default, predict at `pec_grid(y)`.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `survival_outcome` makes them.
    survival : array-like of shape (n_rows, n_times)
        Each row's predicted probability of surviving beyond each of `times`. Rows with a missing value are left out.
    times : array-like of shape (n_times,)
        The times of the predictions, which need not be sorted.
    convention : str or BrierConvention, default "pec"
        Whose way of computing the score to follow: "pec", "pec-cox", "randomForestSRC", "scikit-survival" or
        "ipred".
    start : float, optional
        The time at which to start. The default, and the earliest, is 0 under pec's conventions and the first of `times`
        under the others.
    end : float, optional
        The time at which to end. The default, and the latest, is the last of `times` that has a score.
    train : structured array, optional
        The outcomes on which the censoring weights are fitted. The default is `y`.
    covariates : data frame or array of shape (n_rows, n_covariates), optional
        The covariates of the model of censoring. "pec-cox" needs them, and cannot be combined with `train`.
        `censoring="forest"` needs them too.
    train_covariates : data frame or array, optional
        The covariates of the rows in `train`, for `censoring="forest"`.
    random_state : int or RRandom, optional
        The seed or the stream from which the forest of `censoring="forest"` draws.
    r_defects : bool, default False
        Whether to give R's figure where R is wrong.
    **switches
        Changes to the convention, named as the fields of `BrierConvention` are.

    Returns
    -------
    IntegratedBrierScore
        The average, with the curve and the area behind it.
    """
    rules = resolve(convention, BRIER_CONVENTIONS, switches)
    scoring = _Scoring(
        y, survival, times, rules, _Sources(train, covariates, train_covariates, random_state), r_defects
    )
    return integral_of(scoring.curve(), scoring.at_time_zero() if rules.from_zero else 0.0, start, end, r_defects)


def integral_of(
    curve: BrierScore, at_time_zero: float, start: float | None, end: float | None, r_defects: bool
) -> IntegratedBrierScore:
    """By the curve's own convention. `at_time_zero` is the score there of predicting that everyone survives."""
    rules = curve.convention
    grid, values = _ascending(curve)
    if rules.from_zero and not (len(grid) and grid[0] == 0):
        grid, values = np.append(0.0, grid), np.append(at_time_zero, values)
    knots, areas = integrate(grid, values, start, end, rules.rule, r_defects)
    if r_defects and rules.censoring == "forest" and np.isnan(curve.values).any():
        areas = areas * np.nan  # R has no score where every row's G is 0, and then no integral
    area, start, end = float(areas.sum()), float(knots[0]), float(knots[-1])
    divisor = end - start if rules.divisor == "range" else end
    return IntegratedBrierScore(area / divisor, area, start, end, curve, knots, areas)


def integrate(
    grid: Floats, values: Floats, start: float | None, end: float | None, rule: str, r_defects: bool
) -> tuple[Floats, Floats]:
    """The knots from `start` to `end`, kept within the ascending `grid`, and the area between each and the next."""
    first, last = (grid[0], grid[-1]) if len(grid) else (0, 0)
    start = float(first if start is None else max(float(as_numbers(start, "start")), first))
    end = float(last if end is None else min(float(as_numbers(end, "end")), last))
    if not start < end:
        raise ValueError(
            f"There is nothing to integrate from {start:g} to {end:g}. "
            "Give two or more distinct times within the follow-up, and a start before the end."
        )
    knots = np.concatenate([[start], grid[(start < grid) & (grid < end)], [end]])
    if rule == "trapezoids":
        at_knots = np.interp(knots, grid, values)
        heights = (at_knots[:-1] + at_knots[1:]) / 2
    else:
        heights = StepFunction(grid, values, 0.0)(knots[:-1])
        if r_defects and start not in grid:  # pec leaves this stretch out of the area but not the divisor
            heights[0] = 0
    return knots, heights * np.diff(knots)


def pec_grid(y: Any, exact: bool = True) -> Floats:
    """List the times at which pec scores a model by default.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `survival_outcome` makes them.
    exact : bool, default True
        pec's `exact`. True gives 0 and every distinct observed time. False gives 101 evenly spaced times from 0 to the
        last observed one.

    Returns
    -------
    ndarray
        The times, in ascending order.
    """
    outcome = read_outcome(y)
    time = outcome.time[usable_rows(outcome)]
    if exact:
        return np.unique(np.append(time, 0.0))
    longest = float(time.max())
    return np.minimum(np.arange(101.0) * (longest / 100), longest)


def _ascending(curve: BrierScore) -> tuple[Floats, Floats]:
    scored = ~np.isnan(curve.values)
    times, values = curve.times[scored], curve.values[scored]
    grid, first, slot = np.unique(times, return_index=True, return_inverse=True)
    if len(conflicts := times[values != values[first][slot]]):
        raise ValueError(f"Time {conflicts[0]:g} is listed twice with different predictions. Keep one column.")
    return grid, values[first]


class _Scoring:
    """Checked inputs and their censoring weights."""

    def __init__(
        self,
        y: Any,
        survival: ArrayLike,
        times: ArrayLike,
        rules: BrierConvention,
        sources: _Sources,
        r_defects: bool,
    ) -> None:
        self.rules, self.r_defects = rules, r_defects
        outcome = read_outcome(y)
        self.times, self.survival, complete = read_predictions(survival, times, outcome)
        sources.check(rules)
        train, covariates = sources.train, sources.covariates
        fitted_on = outcome if train is None else read_outcome(train, "train")
        if r_defects and train is not None and rules.event_weight == "G(grid)":
            outcome = _training_outcomes_in_place_of(outcome, fitted_on)
        self.outcome = outcome
        self.cox = self.by_forest = None
        if rules.censoring == "forest":
            X_train = covariates if train is None else sources.train_covariates
            require_rows("covariates", len(covariates), outcome)
            self.by_forest = censoring_by_forest(fitted_on, X_train, covariates, self.times, sources.random_state)
            self.used = usable_rows(outcome, complete & ~np.isnan(self.by_forest).any(axis=1))
        elif covariates is None:
            self.used = usable_rows(outcome, complete)
            estimate = {
                "kaplan-meier": censoring_kaplan_meier,
                "plain-kaplan-meier": censoring_plain_kaplan_meier,
                "nelson-aalen": censoring_nelson_aalen,
            }[rules.censoring]
            self.g = estimate(risk_table(fitted_on.rows(usable_rows(fitted_on))))
        else:
            predictors, values = Predictors.learn(covariates, "the Cox model")
            require_rows("covariates", values.shape[1], outcome)
            self.used = usable_rows(outcome, complete & ~np.isnan(values).any(axis=0))
            self.cox = fit_censoring(outcome.rows(self.used), design_matrix(predictors, values[:, self.used]))

    def curve(self) -> BrierScore:
        scored = self.outcome.rows(self.used)
        if self.by_forest is None:
            weights = self._weights(self.times)
            values, after_event = self._mean_losses(self.survival, self.times, weights), weights.by_row
            n_lost = np.searchsorted(np.sort(scored.time[scored.event & (after_event == 0)]), self.times, "right")
            for k in np.flatnonzero((weights.by_time == 0) & (self.cox is None)):
                n_lost[k] += np.count_nonzero(scored.time > self.times[k])
        else:
            survival, g = self.survival[self.used], self.by_forest[self.used]
            values, after_event, is_lost = losses_by_row(scored, survival, self.times, g, self.r_defects)
            n_lost = is_lost.sum(axis=0)
        if self.rules.within_follow_up:
            values[self.times > self.outcome.time[self.used].max()] = np.nan
        by_row = np.full(len(self.used), np.nan)
        by_row[self.used] = after_event
        return BrierScore(self.times, values, int((~self.used).sum()), by_row, self.rules, n_lost)

    def at_time_zero(self) -> float:
        """With everyone predicted to survive, which is wrong only for events at time 0."""
        if not np.any(self.outcome.time == 0):
            return 0.0
        if self.by_forest is not None:
            raise ValueError(
                "Censoring weights from a forest cannot start at 0 if a row ends there. Set from_zero=False."
            )
        zero = np.zeros(1)
        return float(self._mean_losses(read_only(np.ones((len(self.used), 1))), zero, self._weights(zero))[0])

    def _weights(self, times: Floats) -> _Weights:
        scored = self.outcome.rows(self.used)
        event, (distinct, *_, slot) = scored.event, risk_table(scored)
        curve = self.g if self.cox is None else self.cox.baseline
        if self.r_defects and self.cox is not None and distinct[0] == 0:
            # pec looks for a left limit half the smallest gap after 0 earlier, and here that gap is 0.
            # rms then averages the baseline curve's two values at time 0, up to the next censoring or the last time.
            hazard = curve(distinct)
            is_averaged = (hazard == hazard[0]) & ((distinct < distinct[-1]) | (distinct == 0))
            at_event = np.where(is_averaged, -np.log((1 + np.exp(-hazard[0])) / 2), hazard)[slot]
        elif self.r_defects and self.cox is not None:  # half a gap of mere rounding may not move a time at all
            at_event = curve(distinct - np.diff(distinct, prepend=0).min() / 2)[slot]
        elif self.rules.event_weight == "G(grid)":
            grid = np.unique(times)
            at_event = StepFunction(grid, curve(grid), curve.start)(distinct)[slot]
        elif self.rules.event_weight == "G(T)":
            if self.rules.snap_times:
                distinct, times = snapped(distinct, curve), snapped(times, curve)
            at_event = curve(distinct)[slot]
        else:
            at_event = curve.before(distinct)[slot]
        if self.cox is None:
            return _Weights(inverse(at_event) * event, inverse(curve(times)), np.empty(0))
        times = times + 1e-6 * self.r_defects  # rms reads its curve that much later
        return _Weights(inverse(np.exp(-at_event * self.cox.rate)) * event, curve(times), self.cox.rate)

    def _mean_losses(self, survival: Floats, times: Floats, weights: _Weights) -> Floats:
        totals = np.zeros(len(times))
        rows = np.flatnonzero(self.used)
        _add_losses(survival, times, rows, self.outcome.time[rows], weights, totals)
        return totals / len(rows)


@kernel
def _add_losses(survival: Floats, times: Floats, rows: Ints, time: Floats, weights: _Weights, totals: Floats) -> None:
    for i in range(len(rows)):
        predicted, ended, weight = survival[rows[i]], time[i], weights.by_row[i]
        if len(weights.rate):
            for k in range(len(times)):
                if ended > times[k]:
                    totals[k] += (1 - predicted[k]) ** 2 * np.exp(weights.by_time[k] * weights.rate[i])
                else:
                    totals[k] += predicted[k] ** 2 * weight
        else:
            for k in range(len(times)):
                observed = (1 - predicted[k]) ** 2 * weights.by_time[k]
                totals[k] += observed if ended > times[k] else predicted[k] ** 2 * weight


@kernel
def _screen_rows(survival: Floats, complete: Bools) -> int:
    """Note which rows have no NaN. Returns the first row with a value that is no probability, or -1."""
    for row in range(len(survival)):
        n_missing = n_outside = 0
        for k in range(survival.shape[1]):
            n_missing += np.isnan(survival[row, k])
            n_outside += abs(survival[row, k] - 0.5) > 0.5 + _ROUNDING_SLACK
        if n_outside:
            return row
        complete[row] = n_missing == 0
    return -1


def read_predictions(survival: ArrayLike, times: ArrayLike, outcome: Outcome) -> tuple[Floats, Floats, Bools]:
    grid, matrix = np.array(as_numbers(times, "times"), ndmin=1), as_numbers(survival, "survival")
    if grid.ndim != 1 or not len(grid) or not np.all(np.isfinite(grid) & (grid >= 0)):
        raise ValueError("times must be one or more finite times of 0 or more.")
    if matrix.ndim == 1 and len(grid) == 1:
        matrix = matrix[:, np.newaxis]
    if matrix.shape != (len(outcome.time), len(grid)):
        raise ValueError(
            f"survival has shape {matrix.shape}, but needs one row for each of the {len(outcome.time)} "
            f"rows of y and one column for each of the {len(grid)} times."
        )
    matrix = read_only(matrix)
    complete = np.empty(len(matrix), np.bool_)
    if (row := _screen_rows(matrix, complete)) >= 0:
        raise ValueError(f"survival is outside 0 to 1 in the row at position {row}. Pass probabilities.")
    return grid, matrix, complete


def _training_outcomes_in_place_of(outcome: Outcome, train: Outcome) -> Outcome:
    """get.brier.survival scores test row k against training outcome k."""
    n = len(outcome.time)
    shortfall = (0, max(0, n - len(train.time)))
    return Outcome(np.pad(train.time[:n], shortfall, constant_values=np.nan), np.pad(train.event[:n], shortfall))
