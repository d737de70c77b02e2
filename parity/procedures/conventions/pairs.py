"""The pairs behind a change in the C-index, in O(n log n).

With w a pair's weight and c its credit, w (c - C) sums to 0 over the pairs. So when a switch takes these to w' and c',
the change in C is exactly the sum of (w' (c' - C) - w (c - C)) / sum(w'), to which an untouched pair adds nothing.
"""

import numpy as np

from parity.procedures.conventions.metric import N_NAMED, Blame, Culprit, largest
from parity.reading.names import counted
from pyimpl.arrays import Array, Floats, Ints
from pyimpl.metrics.comparable import Pairs
from pyimpl.metrics.pairs import EQUAL, LATER, TIED_CENSORING, TIED_EVENT

_N_SEARCHED = 10  # events whose pairs are listed one by one, at O(n) each
_TOUCHED = {
    "tied_predictions_in": "with equal risks",
    "tied_risk_credit": "with equal risks",
    "tied_censoring_in": "of an event and a row censored at its time",
    "tied_times_twice": "of rows with the same time",
    "tied_outcome_in": "of events at one time",
    "tied_match_in": "of events at one time with equal risks",
    "tied_events_in_row_order": "of events at one time with unequal risks",
    "tied_censoring_credit": "of an event and a higher risk censored at its time",
    "risk_tolerance": "with nearly equal risks",
    "group_risks_when_large": "with nearly equal risks",
    "time_ties": "with nearly equal times",
}


class ScoredPairs:
    """Rows are counted among those used, and `numbers` holds the user's for them. `weights` are the events'."""

    def __init__(self, pairs: Pairs, weights: Floats, share: Floats, credit: Floats, numbers: Array) -> None:
        self.pairs, self.weights, self.share, self.credit, self.numbers = pairs, weights, share, credit, numbers
        # How many rows list a pair of each kind.
        self.listings = np.ones((3, 1))
        self.listings[TIED_EVENT] = 1 if pairs.pairing.in_row_order else 2
        self.possible, self.earned = (self._by_row(pairs.weights, cells) * weights for cells in (share, share * credit))

    def _by_row(self, table: Array, cells: Array) -> Floats:
        totals = np.zeros(len(self.weights))
        totals[self.pairs.events] = table.reshape(-1, 9) @ cells.ravel()
        return totals

    def n_pairs_by_row(self, once: bool = False) -> Floats:
        """With `once`, a pair that both its rows list counts as half for each."""
        return self._by_row(self.pairs.counts, (self.share > 0) / (self.listings if once else 1))

    def n_pairs_by_cell(self) -> Floats:
        counts: Floats = self.pairs.counts[self.weights[self.pairs.events] > 0].sum(axis=0) / self.listings
        return counts

    def with_row(self, row: int) -> tuple[Floats, Floats]:
        """The weight, and the weighted credit, of this row's pair with each row."""
        one, others = np.full(len(self.weights), row), np.arange(len(self.weights))
        possible, earned = self._listed(one, others) + self._listed(others, one)
        return possible, earned

    def _listed(self, first: Ints, second: Ints) -> Floats:
        _, stratum, slot, event, in_row_order = self.pairs.pairing
        rank, first_tied, after_tied = self.pairs.rankings[0][0].T
        kind = np.where(slot[first] < slot[second], LATER, np.where(event[second], TIED_EVENT, TIED_CENSORING))
        result = (rank[second] >= first_tied[first]).astype(int) + (rank[second] >= after_tied[first])
        in_order = first < second if in_row_order else first != second
        is_listed = event[first] & (slot[first] <= slot[second]) & (in_order | (kind != TIED_EVENT))
        weight = (is_listed & (stratum[first] == stratum[second])) * self.weights[first] * self.share[kind, result]
        weight *= 1 if self.pairs.case_weights is None else self.pairs.case_weights[second]
        return np.array([weight, weight * self.credit[kind, result]])


def blame_switch(switch: str, old: ScoredPairs, new: ScoredPairs) -> Blame:
    is_on_pairs = switch in _TOUCHED or np.array_equal(old.weights, new.weights)
    return _blame_pairs(switch, old, new) if is_on_pairs else _blame_weights(old, new)


def _blame_weights(old: ScoredPairs, new: ScoredPairs) -> Blame:
    """A weight belongs to an event, so all the pairs of that event move together."""
    n_pairs, parts = new.n_pairs_by_row(), _parts_by_row(old, new)
    culprits = (
        Culprit(
            f"row {old.numbers[row]}, in {counted(int(n_pairs[row]), 'pair')}: "
            f"weight {old.weights[row]:.4g} -> {new.weights[row]:.4g}",
            float(parts[row]),
            (int(old.numbers[row]),),
        )
        for row in largest(parts, parts.sum(), N_NAMED)
    )
    n_events = int(np.sum((old.weights != new.weights) & (n_pairs > 0)))
    return Blame(n_events, f"the pairs of {counted(n_events, 'event')}", tuple(culprits))


def _blame_pairs(switch: str, old: ScoredPairs, new: ScoredPairs) -> Blame:
    by_row, found = _parts_by_row(old, new), {}
    for row in largest(by_row, by_row.sum(), _N_SEARCHED):
        before, after = old.with_row(row), new.with_row(row)
        parts = _parts(old, new, after[0] - before[0], after[1] - before[1])
        for other in largest(parts, by_row.sum(), N_NAMED):
            rows = tuple(sorted((int(old.numbers[row]), int(old.numbers[other]))))
            scores = " -> ".join(_score(possible[other], earned[other]) for possible, earned in (before, after))
            found[rows] = Culprit(f"rows {rows[0]} and {rows[1]}: {scores}", float(parts[other]), rows)
    culprits = sorted(found.values(), key=lambda culprit: (-abs(culprit.change), culprit.rows))
    n_pairs = _n_touched(switch, old, new)
    return Blame(
        n_pairs,
        f"{counted(n_pairs, 'pair')} {_TOUCHED.get(switch, 'that the defect scores wrongly')}",
        tuple(culprits[:N_NAMED]),
    )


def _n_touched(switch: str, old: ScoredPairs, new: ScoredPairs) -> int:
    before, after = old.n_pairs_by_cell(), new.n_pairs_by_cell()
    if switch == "time_ties":
        return int(abs((after - before)[TIED_CENSORING:].sum()))
    if switch in ("risk_tolerance", "group_risks_when_large"):
        return int(abs((after - before)[old.share.any(axis=1), EQUAL].sum()))
    old_share, new_share = old.share * old.listings, new.share * new.listings
    rescored = (old_share != new_share) | (old_share * old.credit != new_share * new.credit)
    return int(before[rescored].sum())


def _parts(old: ScoredPairs, new: ScoredPairs, more_possible: Floats, more_earned: Floats) -> Floats:
    parts: Floats = (more_earned - more_possible * old.earned.sum() / old.possible.sum()) / new.possible.sum()
    return parts


def _parts_by_row(old: ScoredPairs, new: ScoredPairs) -> Floats:
    return _parts(old, new, new.possible - old.possible, new.earned - old.earned)


def _score(possible: float, earned: float) -> str:
    return f"credit {earned / possible:.3g}" if possible else "left out"
