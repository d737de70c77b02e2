"""The forest's error rate for many sets of mortality at once.

It is 1 - `concordance(..., "randomForestSRC")`, without the counts of pairs and with the times ranked only once,
because importance needs it for every predictor in every block of trees.
"""

from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Floats, Indices, Ints
from pyimpl.forest.layout import EPSILON
from pyimpl.jit import kernel, step
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import Outcome


class Scoring(NamedTuple):
    """By row. The events at one time share a `place`, and all who outlived them have a smaller one."""

    place: Indices
    weight: Floats  # 0 if censored
    n_places: int

    @classmethod
    def of(cls, outcome: Outcome, weight: Floats) -> Self:
        table = risk_table(outcome, "randomForestSRC")
        later_event_times: Ints = np.cumsum(table.events[::-1] > 0)[::-1] - (table.events > 0)
        place = 2 * later_event_times[table.slot] + outcome.event
        return cls(place.astype(np.uint32), weight * outcome.event, int(place.max()) + 1)

    def errors(self, mortality: Floats) -> Floats:
        """One for each row of `mortality`, all of which are NaN in the same columns."""
        known = ~np.isnan(mortality[0])
        mortality, place, weight = mortality.compress(known, axis=1), self.place[known], self.weight[known]
        counts = np.bincount(place, minlength=self.n_places)
        outlived, tied = (np.cumsum(counts) - counts)[place], counts[place] - 1
        credit = np.empty(len(mortality))
        entered = np.empty((2, self.n_places + 1), np.uint32)
        _add_credit(mortality, np.argsort(mortality), place, weight, entered, credit)
        if not (possible := np.sum(weight * (2 * outlived + tied))):
            return np.full(len(mortality), np.nan)
        return np.asarray(1 - (credit + np.sum(weight * tied) / 2) / possible)


@kernel
def _add_credit(risks: Floats, orders: Ints, place: Indices, weight: Floats, entered: Indices, credit: Floats) -> None:
    """Rows enter by rising risk, a group of equals at a time, and an event looks both before and after its own."""
    tree, group_at = entered[0], entered[1]
    for k in range(len(risks)):
        risk, order = risks[k], orders[k]
        for node in range(len(tree)):
            tree[node] = group_at[node] = 0
        total, start = 0.0, 0
        while start < len(order):
            end = start + 1
            while end < len(order) and risk[order[end]] - risk[order[start]] <= EPSILON:
                end += 1
            alone = end == start + 1
            for i in range(start, end):
                if weight[order[i]]:
                    total += weight[order[i]] * (_count_below(tree, place[order[i]]) << alone)
            for i in range(start, end):
                _enter(tree, place[order[i]])
            if not alone:
                for i in range(start, end):
                    group_at[place[order[i]]] += 1
                for i in range(start, end):
                    own = place[order[i]]
                    total += weight[order[i]] * (_count_below(tree, own) + (group_at[own] - 1) / 2)
                for i in range(start, end):
                    group_at[place[order[i]]] = 0
            start = end
        credit[k] = total


@step
def _enter(tree: Indices, place: np.uint32) -> None:
    node = np.int64(place) + 1
    while node < len(tree):
        tree[np.uint64(node)] += 1
        node += node & -node


@step
def _count_below(tree: Indices, place: np.uint32) -> int:
    node, count = np.int64(place), 0
    while node:
        count += tree[np.uint64(node)]
        node &= node - 1
    return count
