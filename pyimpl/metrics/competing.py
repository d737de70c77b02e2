"""The Brier score and the C-index for one cause among several, as pec gives them.

Rules: docs/internals/riskRegression.md, "The Brier score and the C-index for a cause".
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyimpl.arrays import Floats, Ints
from pyimpl.checks import real_number
from pyimpl.metrics.brier import BrierScore, IntegratedBrierScore, brier_score, integrated_brier_score
from pyimpl.metrics.censoring import censoring_kaplan_meier, inverse
from pyimpl.metrics.follow_up import (
    FollowUp,
    chosen_cause,
    complete_rows,
    read_any_outcome,
    read_risks,
    read_times,
    require_probabilities,
)
from pyimpl.metrics.weighted import weigh_pairs
from pyimpl.outcome import Outcome


def competing_brier_score(y: Any, incidence: ArrayLike, times: ArrayLike, cause: int | None = None) -> BrierScore:
    """Compute the mean squared error of a cause's predicted incidence at some times, weighted for censoring.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `competing_outcome` makes them.
    incidence : array-like of shape (n_rows, n_times)
        Each row's predicted probability of an event of this cause by each of `times`. Rows with a missing value are
        left out.
    times : array-like of shape (n_times,)
        The times of the predictions, which need not be sorted.
    cause : int, optional
        The cause. The default is the lowest in `y`.

    Returns
    -------
    BrierScore
        The score at each of `times`, in the order given. It is NaN after the last observed time.
    """
    return brier_score(*_as_survival(y, incidence, times, cause, from_zero=False))


def integrated_competing_brier_score(
    y: Any,
    incidence: ArrayLike,
    times: ArrayLike,
    cause: int | None = None,
    *,
    start: float | None = None,
    end: float | None = None,
    r_defects: bool = False,
) -> IntegratedBrierScore:
    """Compute the average of a cause's Brier score over time, as pec's `crps` does.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `competing_outcome` makes them.
    incidence : array-like of shape (n_rows, n_times)
        Each row's predicted probability of an event of this cause by each of `times`.
    times : array-like of shape (n_times,)
        The times of the predictions. If 0 is not among them, it is put first, with an incidence of 0.
    cause : int, optional
        The cause. The default is the lowest in `y`.
    start : float, optional
        The time at which to start. The default is 0.
    end : float, optional
        The time at which to end. The default, and the latest, is the last of `times` that has a score.
    r_defects : bool, default False
        Whether to give R's figure where R is wrong.

    Returns
    -------
    IntegratedBrierScore
        The average, with the curve and the area behind it.
    """
    scored = _as_survival(y, incidence, times, cause, from_zero=True)
    return integrated_brier_score(*scored, start=start, end=end, r_defects=r_defects)


def _as_survival(
    y: Any, incidence: ArrayLike, times: ArrayLike, cause: int | None, from_zero: bool
) -> tuple[Outcome, Floats, Floats]:
    """Curves with the errors of `incidence`: the error after an event is S, and after another cause must be F."""
    outcome, grid = read_any_outcome(y), read_times(times)
    predicted = read_risks(incidence, len(outcome.time), len(grid), "incidence", is_by_time=True)
    require_probabilities(predicted, "incidence")
    if from_zero and 0 not in grid:
        grid, predicted = np.append(0.0, grid), np.pad(predicted, ((0, 0), (1, 0)))
    rival_time = np.where(outcome.status == chosen_cause(outcome, cause), np.inf, outcome.time)
    survival = 1 - predicted
    np.copyto(survival, predicted, where=rival_time[:, np.newaxis] <= grid)
    return outcome.of_any_cause, survival, grid


@dataclass(frozen=True)
class CompetingConcordance:
    """A concordance index for one cause. `float` of this record is its `value`.

    Attributes
    ----------
    value : float
        `numerator / denominator`, or NaN if no pair is comparable.
    numerator : float
        The weighted credit that the pairs earn.
    denominator : float
        The total weight of the pairs.
    rows_dropped : int
        The number of rows left out for a missing value.
    """

    value: float
    numerator: float
    denominator: float
    rows_dropped: int

    def __float__(self) -> float:
        return self.value


def competing_concordance(
    y: Any,
    risk: ArrayLike,
    cause: int | None = None,
    *,
    tau: float | None = None,
    tied_predictions_in: bool = True,
    r_defects: bool = False,
) -> CompetingConcordance:
    """Compute how often a row with an event of this cause has a higher risk than one that has it later or never.

    This is `pec::cindex` with its marginal censoring weights.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `competing_outcome` makes them.
    risk : array-like of shape (n_rows,)
        A risk of this cause for each row, such as its predicted incidence at `tau`. Rows with a missing value are left
        out.
    cause : int, optional
        The cause. The default is the lowest in `y`.
    tau : float, optional
        Only this cause's events up to this time are used. By default all are.
    tied_predictions_in : bool, default True
        Whether pairs with equal risks count, with a credit of 1/2.
    r_defects : bool, default False
        Whether to give R's figure where R is wrong.

    Returns
    -------
    CompetingConcordance
        The index, with the sums behind it.
    """
    outcome = read_any_outcome(y)
    risks, cause = read_risks(risk, len(outcome.time), 1), chosen_cause(outcome, cause)
    last = np.inf if tau is None or tau == np.inf else real_number("tau", tau, 0)
    follow_up = FollowUp(outcome, complete_rows(risks))
    table, status, ranked = follow_up.table, follow_up.status, risks[follow_up.rows, 0]
    is_case, slot = (status == cause) & (follow_up.time <= last), table.slot
    as_case, as_rival = follow_up.weights * is_case, follow_up.weights * (status != cause)
    g_at_event = censoring_kaplan_meier(table).y[slot]
    # A case is set against the rows that outlive it, latest first, and against earlier rivals, earliest first.
    kinds = (
        ((status > 0) - 2 * slot, ranked, as_case * inverse(g_at_event), np.ones(len(slot))),
        (is_case + 2 * slot, ranked, as_case, as_rival),
    )
    if tied_predictions_in:
        credit, total = np.sum([weigh_pairs(*kind) for kind in kinds], axis=0).tolist()
    else:
        credit, discordant, every_pair = np.sum([_without_ties(*kind) for kind in kinds], axis=0).tolist()
        total = every_pair if r_defects else credit + discordant
    if r_defects and (is_last_case := is_case & (g_at_event == 0)).any():  # pec gives their pairs infinite weight
        highest, lowest = ranked[is_last_case].max(), ranked[(status == 0) & (g_at_event == 0)].min()
        earns_credit = highest > lowest or (tied_predictions_in and highest == lowest)
        credit, total = np.inf if earns_credit else credit, np.inf
    return CompetingConcordance(credit / total if total else np.nan, credit, total, follow_up.rows_dropped)


def _without_ties(stage: Ints, risk: Floats, as_case: Floats, as_control: Floats) -> tuple[float, float, float]:
    """The weight of the concordant pairs, the discordant ones and all. A control is ranked above the cases it ties."""
    level, none = np.unique(risk, return_inverse=True)[1], np.zeros(len(risk))
    stages, roles = np.tile(stage, 2), (np.append(as_case, none), np.append(none, as_control))
    concordant, total = weigh_pairs(stages, np.append(level, level + 0.5), *roles)
    return concordant, weigh_pairs(stages, np.append(-level, 0.5 - level), *roles)[0], total
