"""The concordance index.

Rules: "Concordance" in docs/internals/survival.md and in pec.md, and
"Survival: the error rate" in randomForestSRC.md.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints
from pyimpl.metrics.censoring import gated_weights, pair_weights
from pyimpl.metrics.conventions import CONCORDANCE_CONVENTIONS, ConcordanceConvention, resolve
from pyimpl.metrics.pairs import (
    EQUAL,
    HIGHER,
    LOWER,
    TIED_EVENT,
    Ties,
    count_pairs,
    rank_risks,
    score_each,
    score_pairs,
)
from pyimpl.metrics.risk_sets import RiskTable, risk_table
from pyimpl.outcome import Outcome, as_numbers, read_outcome, require_rows, usable_rows

# Beyond either, randomForestSRC changes algorithm, and with it the meaning of a tie in risk.
_LARGE_ROWS = 500
_LARGE_EVENTS = 250


@dataclass(frozen=True, eq=False)
class Concordance:
    """A concordance index, and the pairs behind it. `float` of this record is its `value`.

    The counts are of the pairs used, and are not weighted. A pair of tied events is counted only in `tied_events`.

    Attributes
    ----------
    value : float
        `numerator / denominator`, or NaN if no pair is comparable.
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
    weights : ndarray of shape (n_rows,)
        The weight of the pairs in which each row has the event, or NaN for a row left out.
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
    weights: Floats = field(repr=False)
    convention: ConcordanceConvention = field(repr=False)

    @property
    def comparable(self) -> int:
        """The number of pairs used."""
        return self.concordant + self.discordant + self.tied_risk + self.tied_events

    def __float__(self) -> float:
        return self.value


class PairTable(NamedTuple):
    """What a C-index is summed from. `weights` covers every row, and all after it only the rows `used`.

    `pairs` holds a table of kinds x results for each row in `events`. `share` and `credit` score its cells.
    """

    used: Bools
    weights: Floats
    slot: Ints
    event: Bools
    ranks: Indices
    events: Ints
    pairs: Array
    share: Floats
    credit: Floats


def concordance(
    y: Any,
    risk: ArrayLike,
    convention: str | ConcordanceConvention = "harrell",
    *,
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
    risk : array-like of shape (n_rows,)
        A risk for each row, where a high one means an early event. Rows with a missing value are left out.
    convention : str or ConcordanceConvention, default "harrell"
        Whose way of treating ties and censoring to follow. `CONCORDANCE_CONVENTIONS` has the names.
    train : structured array, optional
        The outcomes on which the censoring weights are fitted. The default is `y`.
    tau : float, optional
        Only events up to this time are used. By default all are.
    r_defects : bool, default False
        Whether to give R's figure where R is wrong.
    **switches
        Changes to the convention, named as the fields of `ConcordanceConvention` are.

    Returns
    -------
    Concordance
        The index, with the counts of pairs.
    """
    rules = resolve(convention, CONCORDANCE_CONVENTIONS, switches)
    table = pair_table(y, risk, rules, train, tau, r_defects)
    used, weights = table.used, table.weights
    numerator, denominator, counts = score_pairs(table.pairs, weights[used][table.events], table.share, table.credit)
    concordant, tied_risk, discordant = counts[:TIED_EVENT].sum(axis=0)
    return Concordance(
        value=numerator / denominator if denominator else np.nan,
        concordant=int(concordant),
        discordant=int(discordant),
        tied_risk=int(tied_risk),
        tied_events=int(counts[TIED_EVENT].sum()),
        numerator=numerator,
        denominator=denominator,
        rows_dropped=int((~used).sum()),
        weights=weights,
        convention=rules,
    )


def pair_table(
    y: Any, risk: ArrayLike, rules: ConcordanceConvention, train: Any, tau: float | None, r_defects: bool
) -> PairTable:
    outcome, risks = read_outcome(y), as_numbers(risk, "risk")
    if risks.ndim != 1:
        raise ValueError(f"risk must hold one number per row, not an array of shape {risks.shape}.")
    require_rows("risk", len(risks), outcome)
    if tau is not None and not as_numbers(tau, "tau") >= 0:
        raise ValueError(f"tau must be a time of 0 or more, not {tau!r}.")
    used = usable_rows(outcome, ~np.isnan(risks))
    scored = outcome.rows(used)
    table = risk_table(scored, rules.time_ties)
    weights = np.full(len(used), np.nan)
    weights[used] = _weights(outcome, used, table, train, rules, r_defects)
    if tau is not None:
        weights[used] *= ((table.times <= tau) if rules.tau_included else (table.times < tau))[table.slot]

    ties = _ties(rules, scored.event)
    ranks = rank_risks(risks[used], ties)
    events, pairs = count_pairs(table.slot, scored.event, ranks, ties)
    return PairTable(used, weights, table.slot, scored.event, ranks, events, pairs, *_scoring(rules))


def many_concordances(slot: Ints, event: Bools, weight: Floats, risks: Floats, rules: ConcordanceConvention) -> Floats:
    """The numerators and denominators of the rows of `risks`, given the rows' weights and the ranks of their times."""
    return score_each(slot, event, weight, risks, _ties(rules, event), *_scoring(rules))


def _ties(rules: ConcordanceConvention, event: Bools) -> Ties:
    is_large = len(event) > _LARGE_ROWS or np.count_nonzero(event) > _LARGE_EVENTS
    is_grouped = bool(rules.group_risks_when_large and is_large)
    return Ties(float(rules.risk_tolerance), is_grouped, bool(rules.tied_events_in_row_order))


def _weights(
    outcome: Outcome, used: Bools, table: RiskTable, train: Any, rules: ConcordanceConvention, r_defects: bool
) -> Floats | float:
    if rules.weight == "none":
        return 1.0
    fitted_on = outcome if train is None else read_outcome(train, "train")
    fitted_on = fitted_on.rows(usable_rows(fitted_on))
    if rules.weight != "gated":
        return pair_weights(table, table if train is None else risk_table(fitted_on, rules.time_ties), rules.weight)
    # A forest hands out weights before it leaves out the rows that have no risk.
    known = risk_table(outcome.rows(outcome.known))
    fitted = known if train is None else risk_table(fitted_on)
    return gated_weights(known, fitted, fitted_on.event, misplaced=r_defects)[used[outcome.known]]


def _scoring(rules: ConcordanceConvention) -> tuple[Floats, Floats]:
    """For each kind and result of pair: how much of a pair it counts as, and its credit."""
    credit = np.array([[1, 0.5, 0], [1, 0.5, rules.tied_censoring_credit], [1, 0.5, 0]], np.float64)
    share = np.ones((3, 3))
    share[:, EQUAL] = rules.tied_predictions_in
    share[TIED_EVENT] *= rules.tied_outcome_in
    if rules.tied_match_in:
        share[TIED_EVENT, EQUAL] = credit[TIED_EVENT, EQUAL] = 1
    if not rules.tied_events_in_row_order:
        share[TIED_EVENT] /= 2  # both rows count the pair, each with its own weight
        credit[TIED_EVENT, [HIGHER, LOWER]] = 0.5
    return share, credit
