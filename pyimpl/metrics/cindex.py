"""The concordance index.

Rules: "Concordance" in docs/internals/survival.md and in pec.md, and
"Survival: the error rate" in randomForestSRC.md.
"""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyimpl.arrays import Bools, Floats, Ints
from pyimpl.metrics.comparable import Pairs, ScoredRows, ties_of
from pyimpl.metrics.conventions import CONCORDANCE_CONVENTIONS, ConcordanceConvention, resolve
from pyimpl.metrics.pairs import EQUAL, HIGHER, LOWER, TIED_CENSORING, TIED_EVENT, score_each, score_pairs


class Scoring(NamedTuple):
    """For each kind and result of pair: how much of a pair it counts as, and its credit."""

    share: Floats
    credit: Floats


@dataclass(frozen=True, eq=False)
class Concordance:
    """A concordance index, and the pairs behind it. `float` of this record is its `value`.

    The counts are of the pairs used, and are not weighted. A pair of tied events is counted only in `tied_events`.

    Attributes
    ----------
    value : float
        `numerator / denominator`, or NaN if no pair is comparable.
    standard_error : float
        The infinitesimal jackknife's, as `survival::concordance` gives it. It takes the censoring weights as fixed.
    concordant : int
        The pairs in which the row with the earlier event has the higher risk.
    discordant : int
        The pairs in which the row with the earlier event has the lower risk.
    tied_risk : int
        The pairs whose risks are equal.
    tied_events : int
        The pairs of two events at the same time.
    comparable : int
        The sum of those four counts.
    numerator : float
        The weighted credit that the pairs earn.
    denominator : float
        The total weight of the pairs.
    rows_dropped : int
        The number of rows left out for a missing value.
    pairs_without_weight : int
        The number of pairs left out because the curve of censoring is 0 at their event.
    weights : ndarray of shape (n_rows,)
        The weight of the pairs in which each row has the event, or NaN for a row left out. It includes the row's own
        case weight, but not its partner's.
    convention : ConcordanceConvention
        The switches that were used.
    """

    value: float
    concordant: int
    discordant: int
    tied_risk: int
    tied_events: int
    numerator: float
    denominator: float
    rows_dropped: int
    pairs_without_weight: int
    weights: Floats = field(repr=False)
    convention: ConcordanceConvention = field(repr=False)
    _pairs: Pairs = field(repr=False)
    _scoring: Scoring = field(repr=False)

    @cached_property
    def standard_error(self) -> float:
        """The standard error of `value`, which is worked out when it is first asked for."""
        if not self.denominator:
            return np.nan
        (share, credit), pairs, weights = self._scoring, self._pairs, self.weights[~np.isnan(self.weights)]
        pull, by_row = share * (credit - self.value) / self.denominator, np.zeros(len(weights))
        for ranks, is_case in pairs.rankings:
            cases = pairs.pairing.cases(ranks, weights * is_case, share.sum(axis=1) > 0)
            by_row += np.einsum("ijk,jk->i", cases, pull)
        by_row *= 1 if pairs.case_weights is None else pairs.case_weights
        by_row[pairs.events] += np.einsum("ijk,jk->i", pairs.weights, pull) * weights[pairs.events]
        return float(np.sqrt(np.square(by_row).sum()))

    @property
    def comparable(self) -> int:
        """The number of pairs used."""
        return self.concordant + self.discordant + self.tied_risk + self.tied_events

    def __float__(self) -> float:
        return self.value


def concordance(
    y: Any,
    risk: ArrayLike,
    convention: str | ConcordanceConvention = "harrell",
    *,
    strata: Any = None,
    weights: ArrayLike | None = None,
    times: ArrayLike | None = None,
    train: Any = None,
    tau: float | None = None,
    r_defects: bool = False,
    **switches: Any,
) -> Concordance:
    """Compute how often the row with the higher risk has the earlier event.

    The result is always C, never 1 - C, whatever the package behind the convention reports.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `survival_outcome` makes them.
    risk : array-like of shape (n_rows,) or (n_rows, n_times)
        A risk for each row, where a high one means an early event. Rows with a missing value are left out.
    convention : str or ConcordanceConvention, default "harrell"
        Whose way of treating ties and censoring to follow. `CONCORDANCE_CONVENTIONS` has the names.
    strata : array-like of shape (n_rows,), optional
        Each row's stratum. Only rows of the same stratum are compared, and the pairs of all strata are pooled.
    weights : array-like of shape (n_rows,), optional
        Case weights of 0 or more. A pair weighs the product of its two rows' weights.
    times : array-like of shape (n_times,), optional
        The time of each column of `risk`, for risks that change with time, such as 1 - survival. A pair is compared
        at the last of these that is not after its event, or else at the first. This is Antolini's index.
    train : structured array, optional
        The outcomes on which the censoring weights are fitted. The default is `y`, by stratum and with case weights.
    tau : float, optional
        Only events up to this time are used. By default all are.
    r_defects : bool, default False
        Whether to give R's figure where R is wrong.
    **switches
        Changes to the convention, named as the fields of `ConcordanceConvention` are.

    Returns
    -------
    Concordance
        The index, with its standard error and the counts of pairs.
    """
    rules = resolve(convention, CONCORDANCE_CONVENTIONS, switches)
    rows = ScoredRows(y, risk, strata, weights, times, train)
    (by_row, is_lost), pairs = rows.event_weights(rules, tau, r_defects), rows.pairs(rules)
    by_event, (share, credit) = by_row[pairs.events], (scoring := scoring_of(rules, r_defects))
    numerator, denominator, counts = score_pairs(pairs.counts, by_event, share, credit)
    if pairs.case_weights is not None:
        cells = pairs.totals(by_row) * share
        numerator, denominator = float((cells * credit).sum()), float(cells.sum())
    concordant, tied_risk, discordant = counts[:TIED_EVENT].sum(axis=0)
    of_all_rows = np.full(len(rows.used), np.nan)
    of_all_rows[rows.used] = by_row
    return Concordance(
        value=numerator / denominator if denominator else np.nan,
        concordant=int(concordant),
        discordant=int(discordant),
        tied_risk=int(tied_risk),
        tied_events=int(counts[TIED_EVENT].sum()),
        numerator=numerator,
        denominator=denominator,
        rows_dropped=len(rows.used) - len(by_row),
        pairs_without_weight=int((pairs.counts[is_lost[pairs.events]] * share).sum()) if is_lost.any() else 0,
        weights=of_all_rows,
        convention=rules,
        _pairs=pairs,
        _scoring=scoring,
    )


def many_concordances(
    slot: Ints, event: Bools, weight: Floats, risks: Floats, rules: ConcordanceConvention, large: bool = False
) -> Floats:
    """The numerators and denominators of the rows of `risks`, given the rows' weights and the ranks of their times."""
    return score_each(slot, event, weight, risks, ties_of(rules, large), *scoring_of(rules))


@lru_cache
def scoring_of(rules: ConcordanceConvention, r_defects: bool = False) -> Scoring:
    credit, share = np.array([[1, rules.tied_risk_credit, 0]] * 3, np.float64), np.ones((3, 3))
    credit[TIED_CENSORING, LOWER] = rules.tied_censoring_credit
    if r_defects and rules.defect_of == "ranger":
        credit[TIED_CENSORING, HIGHER] = 0
    share[:, EQUAL] = rules.tied_predictions_in
    share[TIED_CENSORING] *= rules.tied_censoring_in
    share[TIED_EVENT] *= rules.tied_outcome_in
    if rules.tied_match_in:
        share[TIED_EVENT, EQUAL] = credit[TIED_EVENT, EQUAL] = 1
    if not rules.tied_events_in_row_order:
        share[TIED_EVENT] /= 2  # both rows count the pair, each with its own weight
        credit[TIED_EVENT, [HIGHER, LOWER]] = 0.5
    share[TIED_CENSORING:] *= 1 + rules.tied_times_twice
    return Scoring(share, credit)
