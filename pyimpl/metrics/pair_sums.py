"""Sums the weights of each row's partners in O(n log n), for strata, case weights and standard errors.

Rules: docs/internals/survival.md, "Concordance".
"""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Bools, Floats, Indices, Ints
from pyimpl.jit import kernel, step
from pyimpl.metrics.pairs import LATER, TIED_CENSORING, TIED_EVENT


class Pairing(NamedTuple):
    """Which rows are compared. `order` is that of `latest_first`, and `slot` ranks the times, stratum after stratum."""

    order: Ints
    stratum: Ints
    slot: Ints
    event: Bools
    in_row_order: bool

    def partners(self, ranks: Indices, weight: Floats, is_case: Bools, kinds: Bools) -> Floats:
        """For each event in `order`, the weight of the rows that it is set against if it `is_case`: kinds x results."""
        return self._sums(self.order, ranks, weight, is_case, kinds).compress(self.event[self.order], axis=0)

    def cases(self, ranks: Indices, weight: Floats, kinds: Bools) -> Floats:
        """For each row, the weight of the events that are set against it. The results are those of the events."""
        order, places = self.order[::-1], np.empty_like(self.order)
        places[order] = np.arange(len(order))
        found = self._sums(order, ranks, weight * self.event, np.ones(len(weight), np.bool_), kinds)
        return found.take(places, axis=0)[:, :, ::-1]

    def _sums(self, order: Ints, ranks: Indices, weight: Floats, is_asked: Bools, kinds: Bools) -> Floats:
        """For the rows in that `order`."""
        slot, event, weight, is_asked = self.slot[order], self.event[order], weight[order], is_asked[order]
        ranks = ranks.take(order, axis=0)
        block, found = 2 * slot + event, np.zeros((len(order), 3, 3))
        found[:, LATER] = weigh_earlier(self.stratum[order], slot, ranks, weight, is_asked)
        if kinds[TIED_CENSORING]:
            found[:, TIED_CENSORING] = weigh_earlier(slot, block, ranks, weight, is_asked)
        if kinds[TIED_EVENT]:
            events = np.flatnonzero(event & (np.bincount(slot, event) > 1)[slot])
            for at in (events,) if self.in_row_order else (events, events[::-1].copy()):
                found[at, TIED_EVENT] += weigh_earlier(slot[at], at, ranks.take(at, axis=0), weight[at], is_asked[at])
        return found


def weigh_earlier(group: Ints, stage: Ints, ranks: Indices, weight: Floats, is_asked: Bools) -> Floats:
    """For each row that `is_asked`, the weight of its group's earlier stages that has a lower, equal and higher risk.

    The rows of a group lie together, and so do those of a stage. `ranks` is as `rank_risks` gives it.
    """
    found = np.zeros((len(group), 3))
    _weigh(group, stage, ranks, weight, is_asked, np.zeros(int(ranks[:, 2].max(initial=0)) + 1), found)
    return found


@kernel
def _weigh(
    group: Ints, stage: Ints, ranks: Indices, weight: Floats, is_asked: Bools, tree: Floats, found: Floats
) -> None:
    """`tree` is a Fenwick tree of the weight entered, by rank."""
    first = entered = 0
    total = 0.0
    for i in range(len(group)):
        if group[i] != group[first]:
            for j in range(first, entered):  # cleared, since subtracting would leave rounding behind
                node = np.int64(ranks[j, 0]) + 1
                while node < len(tree) and tree[node]:
                    tree[node] = 0
                    node += node & -node
            first, entered, total = i, i, 0.0
        if not is_asked[i]:
            continue
        while stage[entered] != stage[i]:
            node = np.int64(ranks[entered, 0]) + 1
            while weight[entered] and node < len(tree):
                tree[np.uint64(node)] += weight[entered]
                node += node & -node
            total += weight[entered]
            entered += 1
        if total:
            below, not_above = _weight_below(tree, ranks[i, 1]), _weight_below(tree, ranks[i, 2])
            found[i, 0], found[i, 1], found[i, 2] = below, not_above - below, total - not_above


@step
def _weight_below(tree: Floats, rank: np.uint32) -> float:
    node, total = np.int64(rank), 0.0
    while node:
        total += tree[np.uint64(node)]
        node &= node - 1
    return total
