"""Predicted against observed risk, in groups cut at the quantiles of the predictions.

Rules: docs/internals/riskRegression.md, "Calibration".
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyimpl.arrays import Bools, Floats, Ints
from pyimpl.checks import one_of, real_number, whole_number
from pyimpl.metrics.follow_up import (
    FollowUp,
    causes_in,
    chosen_cause,
    complete_rows,
    read_any_outcome,
    read_risks,
    require_probabilities,
)
from pyimpl.metrics.incidence import incidence_at, pseudo_values
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import Outcome, as_numbers

_MOST_GROUPS = 10_000


@dataclass(frozen=True, eq=False)
class Calibration:
    """Predicted and observed probabilities in groups of rows, from the lowest predictions to the highest.

    Attributes
    ----------
    time : float
        The time for which the predictions were made.
    scale : {"risk", "survival"}
        Whether the probabilities are those of the event or of survival.
    predicted : ndarray of shape (n_groups,)
        Each group's mean prediction.
    observed : ndarray of shape (n_groups,)
        Each group's estimated probability. It is NaN if the group's own curve ends with a censoring before `time`.
    sizes : ndarray of shape (n_groups,)
        The number of rows in each group. A group with no rows is not listed.
    rows_dropped : int
        The number of rows left out for a missing value.
    """

    time: float
    scale: str
    predicted: Floats
    observed: Floats
    sizes: Ints
    rows_dropped: int


def calibration(
    y: Any,
    predicted: ArrayLike,
    time: float,
    convention: str = "riskRegression",
    *,
    scale: str = "risk",
    q: int | ArrayLike = 10,
    pseudo: bool | None = None,
    cause: int | None = None,
    r_defects: bool = False,
) -> Calibration:
    """Set predicted against observed probabilities in groups, as R's calibration plots do with `method = "quantile"`.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `survival_outcome` or `competing_outcome` makes them.
    predicted : array-like of shape (n_rows,)
        Each row's predicted probability at `time`. Rows with a missing value are left out.
    time : float
        The time for which the predictions were made, which must lie within the follow-up.
    convention : {"riskRegression", "pec"}, default "riskRegression"
        Whether to follow `plotCalibration` or `calPlot`.
    scale : {"risk", "survival"}, default "risk"
        Whether `predicted` is the probability of the event, or of survival. `calPlot` takes survival unless there are
        competing risks. A prediction that equals a cut goes to the group below it on this scale.
    q : int or array-like, default 10
        The number of groups, or the cuts themselves, which must span the predictions. Repeated cuts count once.
        Under "riskRegression", if there are no more distinct predictions than cuts, each is a group.
    pseudo : bool, optional
        Whether a group's observed probability is the mean of its pseudo-values, and not its own Kaplan-Meier or
        Aalen-Johansen estimate. The default is True for "pec".
    cause : int, optional
        The cause whose events are predicted. The default is the lowest in `y`.
    r_defects : bool, default False
        Whether to give R's figure where R is wrong.

    Returns
    -------
    Calibration
        The predicted and the observed probability in each group.
    """
    one_of("convention", convention, ("riskRegression", "pec"))
    one_of("scale", scale, ("risk", "survival"))
    one_of("pseudo", pseudo, (None, True, False))
    outcome, is_pec = read_any_outcome(y), convention == "pec"
    values, cause = read_risks(predicted, len(outcome.time), 1, "predicted"), chosen_cause(outcome, cause)
    require_probabilities(values, "predicted")
    if scale == "survival" and len(causes_in(outcome)) > 1:
        raise ValueError("With competing risks, pass a cause's predicted incidence, with scale='risk'.")
    follow_up = FollowUp(outcome, complete_rows(values))
    time = real_number("time", time, 0, float(follow_up.time[-1]))
    values, is_case = values[follow_up.rows, 0], follow_up.status == cause
    group = _groups(follow_up, values, q, is_pec, r_defects)
    sizes = np.bincount(group)
    if is_pec if pseudo is None else pseudo:
        by_row = pseudo_values(follow_up.table, is_case, follow_up.status > 0, time)
        ends_with_lone_event = (
            time == follow_up.time[-1] and follow_up.table.at_risk[-1] == follow_up.table.events[-1] == 1
        )
        if r_defects and ends_with_lone_event:  # prodlim divides by the 0 rows left
            by_row[-1] = np.nan
        risks = np.bincount(group, by_row) / sizes
    else:
        by_group = np.split(np.argsort(group.astype(np.uint16), kind="stable"), np.cumsum(sizes)[:-1])
        risks = np.array([_own_risk(follow_up, rows, is_case, time, r_defects) for rows in by_group])
        if r_defects and is_pec:
            risks[np.isnan(risks)] = np.nanmax(risks)
    observed = np.clip(risks if scale == "risk" else 1 - risks, 0, 1)
    return Calibration(time, scale, np.bincount(group, values) / sizes, observed, sizes, follow_up.rows_dropped)


def _groups(follow_up: FollowUp, values: Floats, q: int | ArrayLike, is_pec: bool, r_defects: bool) -> Ints:
    """Each row's group, counting only those that have rows."""
    ascending = np.sort(values)
    cuts = np.unique(_given_cuts(q, ascending) if np.ndim(q) else _quantiles(ascending, q))
    distinct = ascending[np.append(True, np.diff(ascending) > 0)]
    is_by_value = not is_pec and len(distinct) <= len(cuts)
    group = np.searchsorted(distinct, values) if is_by_value else np.maximum(np.searchsorted(cuts, values), 1)
    if is_by_value and r_defects:  # the sorted predictions' labels go to the rows in order of time, events first
        group[np.lexsort((follow_up.status == 0, follow_up.time))] = np.sort(group)
    numbers: Ints = (np.cumsum(np.bincount(group) > 0) - 1)[group]
    return numbers


def _given_cuts(q: ArrayLike, ascending: Floats) -> Floats:
    cuts = as_numbers(q, "q")
    if (
        cuts.ndim != 1
        or not 1 < len(cuts) <= _MOST_GROUPS
        or not cuts.min() <= ascending[0] <= ascending[-1] <= cuts.max()
    ):
        raise ValueError(f"q must be a number of groups, or 2 to {_MOST_GROUPS:,} cuts that span the predictions.")
    return cuts


def _quantiles(ascending: Floats, q: Any) -> Floats:
    """With R's own arithmetic, since the last bit of a cut decides the group of a row that lies on it."""
    n_groups = whole_number("q", q, 1, _MOST_GROUPS)
    place = 1 + (len(ascending) - 1) * np.minimum(np.arange(n_groups + 1) * (1 / n_groups), 1)
    low, high = (ascending[each.astype(np.int64) - 1] for each in (np.floor(place), np.ceil(place)))
    share = place - np.floor(place)
    return np.asarray(np.where(low == high, low, (1 - share) * low + share * high))


def _own_risk(follow_up: FollowUp, rows: Ints, is_case: Bools, time: float, r_defects: bool) -> float:
    table = risk_table(Outcome(follow_up.time[rows], follow_up.status[rows] > 0))
    # prodlim gives nothing past a group's last time, even if all its rows have had their events.
    if time > table.times[-1] and (r_defects or table.censored[-1]):
        return np.nan
    return float(incidence_at(table, is_case[rows], time))
