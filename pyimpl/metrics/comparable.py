"""The rows of a C-index: their comparable pairs, and the weights of their events.

Rules: "Concordance" in docs/internals/survival.md and in pec.md, and
"Survival: the error rate" in randomForestSRC.md.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints
from pyimpl.metrics.censoring import gated_weights, pair_weights
from pyimpl.metrics.conventions import ConcordanceConvention
from pyimpl.metrics.near_times import count_each_pair, ties_overlap
from pyimpl.metrics.pair_sums import Pairing
from pyimpl.metrics.pairs import Ties, count_pairs, latest_first, rank_risks
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.metrics.strata import Stratified, read_strata, stratified
from pyimpl.outcome import Outcome, as_numbers, read_outcome, require_rows, usable_rows

# Beyond either, randomForestSRC changes algorithm, and with it the meaning of a tie.
_LARGE_ROWS = 500
_LARGE_EVENTS = 250
MOST_STRATA_KEPT = 10  # survival lays more strata than this end to end in time
_EVERY_KIND = np.ones(3, np.bool_)


class Pairs(NamedTuple):
    """For each of the rows `events`, its partners as a table of kinds x results: their `counts`, and their `weights`.

    Each of `rankings` holds the ranks of the risks, and marks the events that are judged by them.
    """

    pairing: Pairing
    rankings: list[tuple[Indices, Bools]]
    case_weights: Floats | None
    events: Ints
    counts: Array
    weights: Array

    def totals(self, event_weights: Floats) -> Floats:
        """The weight of all the pairs of each kind and result, given that of each row as an event."""
        totals: Floats = np.einsum("i,ijk->jk", event_weights[self.events], self.weights)
        return totals


class ScoredRows:
    """Checked inputs. All but `used` and `outcome` cover only the rows used."""

    def __init__(
        self, y: Any, risk: ArrayLike, strata: Any = None, weights: Any = None, times: Any = None, train: Any = None
    ) -> None:
        self.outcome = outcome = read_outcome(y)
        risks, self.times = _read_risks(risk, times, outcome)
        complete = np.asarray(~np.isnan(risks).any(axis=0))
        if strata is not None:
            strata = read_strata(strata, outcome)
            complete &= strata >= 0
        if weights is not None:
            weights = _read_weights(weights, outcome)
            complete &= ~np.isnan(weights)
        self.used = used = usable_rows(outcome, complete)
        self.scored, self.risks = outcome.rows(used), risks if used.all() else risks[:, used]
        self.strata, self.weights = (None if each is None else each[used] for each in (strata, weights))
        self._train = train
        self._risk_sets: dict[str, Stratified] = {}

    def risk_sets(self, time_ties: str) -> Stratified:
        if time_ties not in self._risk_sets:
            table = risk_table(self.scored, time_ties)
            self._risk_sets[time_ties] = stratified(table, self.scored.event, self.strata, self.weights)
        return self._risk_sets[time_ties]

    def pairs(self, rules: ConcordanceConvention) -> Pairs:
        (table, stratum, _), event = self.risk_sets(rules.time_ties), self.scored.event
        large = is_large(len(self.used), event)
        ties, (order, ends) = ties_of(rules, large), latest_first(table.slot, event)
        pairing = Pairing(order, stratum[table.slot], table.slot, event, ties.in_row_order)
        events = order[event[order]]
        if self.times is None:
            rankings = [(rank_risks(self.risks[0], ties), event)]
        else:
            column = np.maximum(np.searchsorted(self.times, table.times, "right") - 1, 0)[table.slot]
            rankings = [(rank_risks(self.risks[k], ties), event & (column == k)) for k in np.unique(column[event])]

        def summed(weight: Floats) -> Floats:
            total = np.zeros((len(events), 3, 3))
            for ranks, is_case in rankings:
                total += pairing.partners(ranks, weight, is_case, _EVERY_KIND)
            return total

        is_counted = np.ones(len(event), np.bool_) if self.weights is None else self.weights > 0
        is_plain = self.strata is None and len(rankings) == 1 and is_counted.all()
        if is_plain and self.weights is None and needs_each_pair(rules, self.scored.time, large):
            counts = count_each_pair(self.scored, events, rankings[0][0], ties)
        elif is_plain:
            counts = count_pairs(order, ends, events, rankings[0][0], ties)
        else:
            counts = summed(is_counted.astype(np.float64)).astype(np.int32)
        # A difference of two sums leaves rounding behind where there is no pair.
        weights = counts if self.weights is None else summed(self.weights) * (counts > 0)
        return Pairs(pairing, rankings, self.weights, events, counts, weights)

    def event_weights(self, rules: ConcordanceConvention, tau: float | None, r_defects: bool) -> tuple[Floats, Bools]:
        """The weight of each row as the event of a pair, and the rows that lose theirs because G is 0."""
        if tau is not None and not as_numbers(tau, "tau") >= 0:
            raise ValueError(f"tau must be a time of 0 or more, not {tau!r}.")
        sets = self.risk_sets(rules.time_ties)
        own = np.ones(len(sets.table.slot)) if self.weights is None else self.weights
        if tau is not None:
            times = sets.table.times
            if r_defects and rules.defect_of == "survival" and rules.weight == "none" and self.has_many_strata:
                times = times + sets.stratum * (times.max() + 2)
            own = own * ((times <= tau) if rules.tau_included else (times < tau))[sets.table.slot]
        weights = own if rules.weight == "none" else own * self._by_censoring(sets, rules, r_defects)
        return weights, (weights == 0) & (own > 0)

    @property
    def has_many_strata(self) -> bool:
        return self.strata is not None and len(np.unique(self.strata)) > MOST_STRATA_KEPT

    def _by_censoring(self, sets: Stratified, rules: ConcordanceConvention, r_defects: bool) -> Floats:
        train = None if self._train is None else read_outcome(self._train, "train")
        train = train and train.rows(usable_rows(train))
        if rules.weight == "gated":
            # A forest hands out weights before it leaves out the rows that have no risk.
            known = self.outcome.rows(self.outcome.known)
            table = risk_table(known)
            fitted = risk_table(train) if train else table
            return gated_weights(table, fitted, (train or known).event, r_defects)[self.used[self.outcome.known]]
        estimate = "survAUC" if r_defects and rules.defect_of == "survAUC" else rules.censoring
        fitted_on = stratified(risk_table(train, rules.time_ties), train.event) if train else None
        weights = pair_weights(sets, fitted_on, rules.weight, estimate)
        if self.strata is not None and sets.stratum[0] != sets.stratum[-1] and not train:
            # survival does not weigh a stratum that has only one event.
            weights[np.bincount(self.strata, self.scored.event)[self.strata] == 1] = 1
        return weights


def is_large(n_rows: int, event: Bools) -> bool:
    """randomForestSRC counts the rows before it drops the incomplete ones, and the events after."""
    return bool(n_rows > _LARGE_ROWS or np.count_nonzero(event) > _LARGE_EVENTS)


def needs_each_pair(rules: ConcordanceConvention, time: Floats, large: bool) -> bool:
    return rules.time_ties == "randomForestSRC" and not large and ties_overlap(time)


def ties_of(rules: ConcordanceConvention, large: bool) -> Ties:
    is_grouped = bool(rules.group_risks_when_large and large)
    return Ties(float(rules.risk_tolerance), is_grouped, bool(rules.tied_events_in_row_order))


def _read_risks(risk: ArrayLike, times: Any, outcome: Outcome) -> tuple[Floats, Floats | None]:
    """A row of risks for each of the times in ascending order, or a single row."""
    risks = as_numbers(risk, "risk")
    if times is None:
        if risks.ndim != 1:
            raise ValueError(
                f"risk must hold one number per row, not an array of shape {risks.shape}. "
                "If it has a column for each of some times, give times too."
            )
        require_rows("risk", len(risks), outcome)
        return risks[np.newaxis], None
    grid = np.array(as_numbers(times, "times"), ndmin=1)
    if grid.ndim != 1 or not len(grid) or not np.isfinite(grid).all() or len(np.unique(grid)) < len(grid):
        raise ValueError("times must be one or more finite times, with none listed twice.")
    if risks.shape != (len(outcome.time), len(grid)):
        raise ValueError(
            f"risk has shape {risks.shape}, but needs one row for each of the {len(outcome.time)} "
            f"rows of y and one column for each of the {len(grid)} times."
        )
    order = np.argsort(grid)
    return risks.T[order], grid[order]


def _read_weights(weights: Any, outcome: Outcome) -> Floats:
    values = as_numbers(weights, "weights")
    if values.ndim != 1:
        raise ValueError(f"weights must hold one number per row, not an array of shape {values.shape}.")
    require_rows("weights", len(values), outcome)
    if len(odd := np.flatnonzero((values < 0) | np.isinf(values))):
        raise ValueError(f"The weight at position {odd[0]} is {values[odd[0]]:g}. Weights must be finite and >= 0.")
    return values
