"""The time-dependent area under the ROC curve.

Rules: docs/internals/riskRegression.md, "The AUC".
"""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from pyimpl.arrays import Floats, Ints
from pyimpl.metrics.conventions import _Switches, resolve
from pyimpl.metrics.follow_up import (
    FollowUp,
    Roles,
    causes_in,
    chosen_cause,
    columns_by_time,
    complete_rows,
    read_any_outcome,
    read_risks,
    read_times,
    standard_error,
)
from pyimpl.metrics.incidence import incidence_at
from pyimpl.outcome import Causes


@dataclass(frozen=True)
class AucConvention(_Switches):
    """The switches that define a time-dependent AUC. The defaults give that of riskRegression's `Score`.

    Each parameter is also an attribute. Below, T is a row's time, G is the curve of censoring, and G(T-) is its value
    just before T.

    Parameters
    ----------
    case_at_time : bool, default True
        Whether an event at exactly the scored time is a case. Otherwise that row is left out.
    event_weight : {"G(T-)", "G(T)", "none"}, default "G(T-)"
        A row that has had its event weighs 1 over this. With "none", all cases and controls weigh the same.
    risk_tolerance : float, default 0
        Risks count as equal if a chain of steps no larger than this joins them.
    other_causes : {"controls", "left out"}, default "controls"
        What becomes of a row once it has had an event of another cause.
    censoring_term : {"by time", "by row", "none"}, default "by time"
        How the standard error allows for G being estimated: with tied rows taken together, with tied rows taken one at
        a time, or not at all, which is `Score`'s `conservative = TRUE`. It has no effect on the AUC itself.
    """

    case_at_time: bool = True
    event_weight: Literal["G(T-)", "G(T)", "none"] = "G(T-)"
    risk_tolerance: float = 0.0
    other_causes: Literal["controls", "left out"] = "controls"
    censoring_term: Literal["by time", "by row", "none"] = "by time"


AUC_CONVENTIONS = {
    "riskRegression": AucConvention(),
    "timeROC": AucConvention(case_at_time=False, other_causes="left out", censoring_term="by row"),
    "timeROC-2": AucConvention(case_at_time=False),
    "scikit-survival": AucConvention(event_weight="G(T)", risk_tolerance=1e-8),
}
"""The `AucConvention` behind each name that `time_dependent_auc` takes.

The names are "riskRegression", "timeROC" (its `AUC` and `AUC_1`), "timeROC-2" (its `AUC_2`) and "scikit-survival".
The standard error of "timeROC-2" is worked out as `Score` works it out, and is not the one that timeROC prints.
"""


@dataclass(frozen=True, eq=False)
class TimeDependentAuc:
    """The AUC at each of some times. If there is only one time, `float` of this record is its AUC.

    Attributes
    ----------
    times : ndarray of shape (n_times,)
        The times, in the order given.
    values : ndarray of shape (n_times,)
        The AUC at each time, or NaN where there is no case or no control.
    standard_errors : ndarray of shape (n_times,)
        The standard error of each value.
    cases : ndarray of shape (n_times,)
        The number of cases that have weight at each time.
    controls : ndarray of shape (n_times,)
        The number of controls that have weight at each time.
    mean : float
        scikit-survival's mean AUC, in which each time weighs the rise in incidence since the time before.
    rows_dropped : int
        The number of rows left out for a missing value.
    weights : ndarray of shape (n_rows,)
        Each row's weight once its own time is past. It is 0 for a censored row and for an event at which the curve of
        censoring is 0, and NaN for a row left out.
    convention : AucConvention
        The switches that were used.
    """

    times: Floats
    values: Floats
    standard_errors: Floats
    cases: Ints
    controls: Ints
    mean: float
    rows_dropped: int
    weights: Floats = field(repr=False)
    convention: AucConvention = field(repr=False)

    def __float__(self) -> float:
        if len(self.values) != 1:
            raise TypeError("This AUC has several times. Use .values, or .mean.")
        return float(self.values[0])


def time_dependent_auc(
    y: Any,
    risk: ArrayLike,
    times: ArrayLike,
    convention: str | AucConvention = "riskRegression",
    *,
    cause: int | None = None,
    train: Any = None,
    r_defects: bool = False,
    **switches: Any,
) -> TimeDependentAuc:
    """Compute how often a row that has had the event by some time has a higher risk than a row that has not.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `survival_outcome` or `competing_outcome` makes them.
    risk : array-like of shape (n_rows,) or (n_rows, n_times)
        A risk for each row, or for each row and time, where a high one means an early event. Rows with a missing value
        are left out.
    times : array-like of shape (n_times,)
        The times at which to score, which need not be sorted.
    convention : str or AucConvention, default "riskRegression"
        Whose way of computing the AUC to follow: "riskRegression", "timeROC", "timeROC-2" or "scikit-survival".
    cause : int, optional
        The cause whose events are the cases. The default is the lowest in `y`.
    train : structured array, optional
        The outcomes on which the censoring weights are fitted. The default is `y`. The standard errors take weights
        from `train` as known.
    r_defects : bool, default False
        Whether to give R's figure where R is wrong.
    **switches
        Changes to the convention, named as the fields of `AucConvention` are.

    Returns
    -------
    TimeDependentAuc
        The AUC and its standard error at each of `times`, in the order given.
    """
    rules: AucConvention = cast(Any, resolve)(convention, AUC_CONVENTIONS, switches)
    outcome, grid = read_any_outcome(y), read_times(times)
    risks, cause = read_risks(risk, len(outcome.time), len(grid)), chosen_cause(outcome, cause)
    follow_up = FollowUp(outcome, complete_rows(risks), rules.event_weight, train)
    scorer = AucScorer(follow_up, risks, cause, rules, r_defects, has_own_weights=train is None)
    values, errors = np.empty((2, len(grid)))
    cases, controls = np.empty((2, len(grid)), np.int64)
    for k, column in enumerate(columns_by_time(grid, r_defects)):
        roles = scorer.roles(grid[k])
        values[k], influence = scorer.at(roles, column)
        errors[k] = standard_error(influence)
        cases[k], controls[k] = np.count_nonzero(roles.as_case > 0), np.count_nonzero(roles.as_control > 0)
    weights = np.full(len(outcome.time), np.nan)
    weights[follow_up.rows] = follow_up.weights
    mean = _mean(follow_up, cause, grid, values)
    return TimeDependentAuc(grid, values, errors, cases, controls, mean, follow_up.rows_dropped, weights, rules)


def _mean(follow_up: FollowUp, cause: int, times: Floats, values: Floats) -> float:
    grid, first = np.unique(times, return_index=True)
    if len(grid) == 1:
        return float(values[0])
    rise = np.diff(incidence_at(follow_up.table, follow_up.status == cause, grid), prepend=0.0)
    return float(np.average(values[first][rise > 0], weights=rise[rise > 0])) if rise.any() else np.nan


class _Levels(NamedTuple):
    """Each row's place among the distinct risks."""

    of_row: Ints
    n_levels: int


class AucScorer:
    """One model's AUC and the rows' influence on it, at one time after another."""

    def __init__(
        self,
        follow_up: FollowUp,
        risks: Floats,
        cause: int,
        rules: AucConvention,
        r_defects: bool,
        has_own_weights: bool = True,
    ) -> None:
        self._follow_up, self._risks, self._rules = follow_up, risks, rules
        status = follow_up.status
        self._is_case = status == cause
        self._is_rival = (status > 0) & ~self._is_case & (rules.other_causes == "controls")
        self._censoring_term = rules.censoring_term if has_own_weights and rules.event_weight != "none" else "none"
        self._common = self._levels(0) if risks.shape[1] == 1 else None
        has_defects = r_defects and replace(rules, censoring_term="by time") == AUC_CONVENTIONS["riskRegression"]
        # Whatever the cause, Score's standard error takes the first as the cases and only the second as their rivals.
        causes = causes_in(Causes(follow_up.time, status)) if has_defects else []
        self._misread = (status == causes[0], status == causes[1]) if len(causes) > 1 else None
        # It also scales the shares by n^2 in a 32-bit integer over the true n^2.
        square = len(status) ** 2
        self._overflow = ((square + 2**31) % 2**32 - 2**31) / square or np.nan if has_defects else 1.0

    def roles(self, time: float) -> Roles:
        return self._follow_up.roles(time, self._is_case, self._is_rival, self._rules.case_at_time)

    def at(self, roles: Roles, column: int) -> tuple[float, Floats]:
        levels = self._common or self._levels(column)
        value, share = _pairs(levels, roles)
        if self._misread:
            share = _pairs(levels, self._follow_up.roles(roles.time, *self._misread), around=value)[1]
        is_last = roles.time >= self._follow_up.time[-1]
        influence = self._follow_up.influence(share, 0.0, roles.time, "none" if is_last else self._censoring_term)
        return value, influence if self._overflow == 1 else influence + (self._overflow - 1) * share

    def _levels(self, column: int) -> _Levels:
        risk = self._risks[:, column][self._follow_up.rows]
        order, of_row = np.argsort(risk), np.zeros(len(risk), np.int64)
        with np.errstate(invalid="ignore", over="ignore"):  # infinite risks tie
            of_row[order[1:]] = np.cumsum(np.diff(risk[order]) > self._rules.risk_tolerance)
        return _Levels(of_row, int(of_row[order[-1]]) + 1)


def _pairs(levels: _Levels, roles: Roles, around: float | None = None) -> tuple[float, Floats]:
    """The AUC, and each row's share: n times its pairs' weighted excess of credit over the AUC, or over `around`."""
    cases, controls = (np.bincount(levels.of_row, each, levels.n_levels) for each in (roles.as_case, roles.as_control))
    cases_up_to, controls_up_to = np.cumsum(cases), np.cumsum(controls)
    all_cases, all_controls, n = cases_up_to[-1], controls_up_to[-1], len(levels.of_row)
    if not (all_cases and all_controls):
        return np.nan, np.full(n, np.nan)
    case_credit = (controls_up_to - controls / 2) / all_controls
    control_credit = 1 - (cases_up_to - cases / 2) / all_cases
    value = float((cases * case_credit).sum() / cases.sum())
    centre = value if around is None else around
    share = roles.as_case * ((case_credit - centre) * (n / all_cases))[levels.of_row]
    share += roles.as_control * ((control_credit - centre) * (n / all_controls))[levels.of_row]
    return value, share
