"""The log-rank test, as `survival::survdiff` gives it.

Rules: docs/internals/survival.md, "The log-rank test".
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import chdtrc

from pyimpl.arrays import Floats
from pyimpl.labels import factor
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import read_outcome, require_rows, usable_rows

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
        The number of events in each group.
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


def logrank(y: Any, groups: Any) -> LogRank:
    """Test whether survival differs between groups, as `survival::survdiff` does.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `survival_outcome` makes them.
    groups : array-like of shape (n_rows,)
        Each row's group, of which there may be 2 to 100. Rows with a missing value are left out.

    Returns
    -------
    LogRank
        The statistic and its p-value, with the observed and expected events.
    """
    outcome, labels = read_outcome(y), factor(groups)
    require_rows("groups", len(labels), outcome)
    used = usable_rows(outcome, labels.codes >= 0)
    outcome, labels = outcome.rows(used), labels[used].remove_unused_categories()
    n_groups = len(labels.categories)
    if not 2 <= n_groups <= MOST_GROUPS:
        raise ValueError(f"The log-rank test takes 2 to {MOST_GROUPS} groups, not {n_groups}. Regroup the rows.")
    table = risk_table(outcome, ties="survival")
    leaving = np.bincount(table.slot * n_groups + labels.codes, minlength=len(table.times) * n_groups)
    at_risk = np.cumsum(leaving.reshape(-1, n_groups)[::-1], axis=0)[::-1]
    share = at_risk / table.at_risk[:, np.newaxis]
    spread = table.events * (table.at_risk - table.events) / np.maximum(table.at_risk - 1, 1)
    variance = -(share.T * spread) @ share
    np.fill_diagonal(variance, spread @ (share * (1 - share)))
    observed = np.bincount(labels.codes, outcome.event, n_groups).astype(np.float64)
    # Added in R's order, latest first: for a statistic near 0, observed - expected is all last bits.
    expected = np.cumsum((table.events * at_risk.T / table.at_risk).T[::-1], axis=0)[-1]
    tested = np.flatnonzero(expected > 0)[1:]  # the differences sum to 0, so one group says nothing new
    difference = (observed - expected)[tested]
    statistic = float(difference @ np.linalg.lstsq(variance[np.ix_(tested, tested)], difference)[0])
    p_value = float(chdtrc(len(tested), statistic)) if len(tested) else 1.0
    names = list(labels.categories)
    return LogRank(statistic, len(tested), p_value, names, observed, expected, variance, int((~used).sum()))
