"""The log-rank test, as `survival::survdiff` gives it.

Rules: docs/internals/survival.md, "The log-rank test".
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import chdtrc

from pyimpl.arrays import Floats
from pyimpl.checks import one_of
from pyimpl.labels import factor
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.metrics.strata import read_strata, stratified
from pyimpl.outcome import as_numbers, read_outcome, require_rows, usable_rows

MOST_GROUPS = 100


@dataclass(frozen=True, eq=False)
class LogRank:
    """The result of a log-rank test. `float` of this record is its `statistic`.

    Attributes
    ----------
    statistic : float
        The chi-square statistic. A survival tree maximises its square root.
    df : int
        The degrees of freedom: one less than the number of groups in which any event is expected.
    p_value : float
        The chance of a statistic at least this large if survival is the same in all groups.
    groups : list
        The groups' labels, in the order of the arrays below.
    observed : ndarray of shape (n_groups,)
        The number of events in each group, over all strata. They are weighted if `rho` is not 0.
    expected : ndarray of shape (n_groups,)
        The number expected in each group if survival is the same in all.
    variance : ndarray of shape (n_groups, n_groups)
        The covariance matrix of `observed - expected`.
    rows_dropped : int
        The number of rows left out for a missing value.
    """

    statistic: float
    df: int
    p_value: float
    groups: list[Any]
    observed: Floats
    expected: Floats
    variance: Floats
    rows_dropped: int

    def __float__(self) -> float:
        return self.statistic


def logrank(y: Any, groups: Any, *, strata: Any = None, rho: float = 0, time_ties: str = "survival") -> LogRank:
    """Test whether survival differs between groups, as `survival::survdiff` does.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `survival_outcome` makes them.
    groups : array-like of shape (n_rows,)
        Each row's group, of which there may be 2 to 100. Rows with a missing value are left out.
    strata : array-like of shape (n_rows,), optional
        Each row's stratum. The groups are compared within each stratum, and the results are added.
    rho : float, default 0
        Each time is weighted by the pooled survival just before it, to this power. 1 gives the Peto-Peto test.
    time_ties : {"survival", "exact"}, default "survival"
        Whether times that differ only by rounding are merged. "exact" is R's `timefix = FALSE`.

    Returns
    -------
    LogRank
        The statistic and its p-value, with the observed and expected events.
    """
    return logrank_of(y, groups, strata, rho, time_ties, corrects_for_ties=True)


def logrank_of(y: Any, groups: Any, strata: Any, rho: float, time_ties: str, corrects_for_ties: bool) -> LogRank:
    """Without the correction, the variance of tied events is binomial, as in the score test of Breslow's Cox model."""
    one_of("time_ties", time_ties, ("survival", "exact"))
    if not np.isfinite(as_numbers(rho, "rho")):
        raise ValueError(f"rho must be a finite number, not {rho!r}.")
    outcome, labels = read_outcome(y), factor(groups)
    require_rows("groups", len(labels), outcome)
    strata = None if strata is None else read_strata(strata, outcome)
    used = usable_rows(outcome, (labels.codes >= 0) & (strata is None or strata >= 0))
    outcome = outcome.rows(used)
    present = np.bincount(labels.codes[used], minlength=len(labels.categories)) > 0
    group, names = (np.cumsum(present) - 1)[labels.codes[used]], list(labels.categories[present])
    n_groups = len(names)
    if not 2 <= n_groups <= MOST_GROUPS:
        raise ValueError(f"The log-rank test takes 2 to {MOST_GROUPS} groups, not {n_groups}. Regroup the rows.")
    sets = stratified(risk_table(outcome, time_ties), outcome.event, None if strata is None else strata[used])
    table = sets.table
    leaving = np.bincount(table.slot * n_groups + group, minlength=(len(table.times) + 1) * n_groups)
    at_risk = np.cumsum(leaving.reshape(-1, n_groups)[::-1], axis=0)[::-1]
    at_risk = (
        at_risk[:-1] if strata is None else at_risk[:-1] - at_risk[np.cumsum(np.bincount(sets.stratum))[sets.stratum]]
    )
    weight = sets.products(1 - table.events / table.at_risk)[0] ** rho if rho else np.ones(len(table.times))
    share, spread = at_risk / table.at_risk[:, np.newaxis], weight**2 * table.events
    if corrects_for_ties:
        spread = spread * (table.at_risk - table.events) / np.maximum(table.at_risk - 1, 1)
    variance = -(share.T * spread) @ share
    np.fill_diagonal(variance, spread @ (share * (1 - share)))
    observed = np.bincount(group, outcome.event * weight[table.slot], n_groups).astype(np.float64)
    # Added in R's order, latest first: for a statistic near 0, observed - expected is all last bits.
    expected = np.cumsum((weight * table.events * at_risk.T / table.at_risk).T[::-1], axis=0)[-1]
    tested = np.flatnonzero(expected > 0)[1:]  # the differences sum to 0, so one group says nothing new
    difference = (observed - expected)[tested]
    statistic = float(difference @ np.linalg.lstsq(variance[np.ix_(tested, tested)], difference)[0])
    p_value = float(chdtrc(len(tested), statistic)) if len(tested) else 1.0
    return LogRank(statistic, len(tested), p_value, names, observed, expected, variance, int((~used).sum()))
