"""Counts all comparable pairs in O(n log n).

Rows are entered from the latest time back into a set of risk ranks, so that on reaching an event
the set holds exactly the rows that outlived it.

Rules: docs/internals/survival.md, "Concordance".
"""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints
from pyimpl.jit import kernel, routine, step
from pyimpl.jit.bits import count_bits

# Kinds of pair, by what became of the row that an event is compared with.
LATER, TIED_CENSORING, TIED_EVENT = range(3)
# The event's risk against that row's.
HIGHER, EQUAL, LOWER = range(3)
# What `rank_risks` gives for a row.
RANK, FIRST_TIED, AFTER_TIED = range(3)


class Ties(NamedTuple):
    tolerance: float  # risks tie within this of each other
    grouped: bool  # or rather, of the least in their group
    in_row_order: bool  # two tied events are counted by the earlier row alone, not by both


class _RankSet(NamedTuple):
    """A bit for each rank, and a Fenwick tree over the words of bits."""

    bits: Array
    tree: Ints


def rank_risks(risk: Floats, ties: Ties) -> Indices:
    """For each row: its rank, the first rank tied with it, and the first beyond those."""
    ranks = np.empty((len(risk), 3), np.uint32)
    by_risk = risk.argsort()
    _rank_risks(risk[by_risk], by_risk, ties.tolerance, ties.grouped, ranks)
    return ranks


class _Walk(NamedTuple):
    """The rows from the latest time back, censored before events, and room to count their pairs."""

    order: Ints
    ends: Ints  # of each time's censored rows, and then of its events
    event_rows: Ints
    in_row_order: bool
    entered: _RankSet
    pairs: Array

    @classmethod
    def through(cls, order: Ints, ends: Ints, event_rows: Ints, in_row_order: bool) -> Self:
        n_words = len(order) // 64 + 1
        entered = _RankSet(np.zeros(n_words, np.uint64), np.zeros(n_words + 1, np.int64))
        return cls(order, ends, event_rows, in_row_order, entered, np.zeros((len(event_rows), 3, 3), np.int32))


def latest_first(slot: Ints, event: Bools) -> tuple[Ints, Ints]:
    """The `order` and the `ends` of a walk. `slot` ranks the times."""
    key = 2 * slot + ~event
    ends, order = np.bincount(key, minlength=2 * slot.max() + 2)[::-1].cumsum(), np.empty(len(slot), np.int64)
    _order_by_key(key, ends[::-1].copy(), order)
    return order, ends


def count_pairs(order: Ints, ends: Ints, event_rows: Ints, ranks: Indices, ties: Ties) -> Array:
    """For each of the rows with an event, its pairs as a table of kinds x (HIGHER, EQUAL, LOWER)."""
    walk = _Walk.through(order, ends, event_rows, ties.in_row_order)
    _count(ranks.take(order, axis=0), walk)
    return walk.pairs


def score_each(
    slot: Ints, event: Bools, weight: Floats, risks: Floats, ties: Ties, share: Floats, credit: Floats
) -> Floats:
    """The numerator and the denominator for each row of `risks`, with the times put in order only once."""
    order, ends = latest_first(slot, event)
    walk = _Walk.through(order, ends, order[event[order]], ties.in_row_order)
    risks, values = risks.take(walk.order, axis=1), np.empty((2, len(risks)))
    scoring = walk.pairs.reshape(-1, 9), weight[walk.event_rows], share.ravel(), (share * credit).ravel()
    room = np.empty(len(slot)), np.empty((len(slot), 3), np.uint32)
    _score_each(risks, np.argsort(risks), ties, walk, *scoring, *room, values)
    return values


def score_pairs(pairs: Array, weight: Floats, share: Floats, credit: Floats) -> tuple[float, float, Floats]:
    """The weighted credit, the weighted number of pairs, and a table of the pairs that had weight."""
    # Events of one weight are summed first. That is exact, so no bit of the result depends on row order.
    is_plain = (weight == 1).all()
    which, weights = (np.zeros(len(weight), np.int64), np.ones(1)) if is_plain else pd.factorize(weight, sort=True)
    by_weight, counts = np.zeros((2, len(weights))), np.zeros(9, np.int64)
    _score(pairs.reshape(-1, 9), which, weight > 0, share.ravel(), (share * credit).ravel(), by_weight, counts)
    numerator, denominator = (by_weight * weights).sum(axis=1).tolist()
    return numerator, denominator, counts.reshape(3, 3) * share


@step
def _add_up(pairs: Array, worth: Floats) -> float:
    total = 0.0
    for cell in range(9):
        total += pairs[cell] * worth[cell]
    return total


@kernel
def _score(
    pairs: Array, which: Ints, has_weight: Bools, share: Floats, credit: Floats, by_weight: Floats, counts: Ints
) -> None:
    for event in range(len(pairs)):
        for cell in range(9):
            counts[cell] += pairs[event, cell] * has_weight[event]
        by_weight[0, which[event]] += _add_up(pairs[event], credit)
        by_weight[1, which[event]] += _add_up(pairs[event], share)


@kernel
def _score_each(
    risks: Floats,
    by_risk: Ints,
    ties: Ties,
    walk: _Walk,
    pairs: Array,
    weight: Floats,
    share: Floats,
    credit: Floats,
    ascending: Floats,
    ranks: Indices,
    values: Floats,
) -> None:
    """`pairs` is a flat view of the walk's."""
    for k in range(len(risks)):
        for i in range(len(ascending)):
            ascending[i] = risks[k, np.uint64(by_risk[k, i])]
        _write_ranks(ascending, by_risk[k], ties.tolerance, ties.grouped, ranks)
        _walk_back(ranks, walk)
        earned = possible = 0.0
        for event in range(len(pairs)):
            earned += weight[event] * _add_up(pairs[event], credit)
            possible += weight[event] * _add_up(pairs[event], share)
            for cell in range(9):
                pairs[event, cell] = 0
        for word in range(len(walk.entered.bits)):
            walk.entered.bits[word] = walk.entered.tree[word + 1] = 0
        values[0, k], values[1, k] = earned, possible


@kernel
def _rank_risks(ascending: Floats, rows: Ints, tolerance: float, grouped: bool, ranks: Indices) -> None:
    _write_ranks(ascending, rows, tolerance, grouped, ranks)


@routine
def _write_ranks(ascending: Floats, rows: Ints, tolerance: float, grouped: bool, ranks: Indices) -> None:
    first = after = 0
    for rank in range(len(rows)):
        if not grouped or rank == after:
            first = rank if grouped else first
            while ascending[rank] - ascending[first] > tolerance:
                first += 1
            while after < len(rows) and not ascending[after] - ascending[rank] > tolerance:
                after += 1
        own = ranks[rows[rank]]
        own[RANK], own[FIRST_TIED], own[AFTER_TIED] = rank, first, after


@kernel
def _order_by_key(key: Ints, end_of_key: Ints, order: Ints) -> None:
    """A counting sort, which puts later rows first among equals."""
    for row in range(len(key)):
        end_of_key[key[row]] -= 1
        order[end_of_key[key[row]]] = row


@kernel
def _count(ranks: Indices, walk: _Walk) -> None:
    _walk_back(ranks, walk)


@routine
def _walk_back(ranks: Indices, walk: _Walk) -> None:
    _, ends, _, in_row_order, entered, pairs = walk
    start = n_events = 0
    for time in range(len(ends) // 2):
        middle, end = ends[2 * time], ends[2 * time + 1]
        events, own_pairs = ranks[middle:end], pairs[n_events:]
        for i in range(len(events)):
            _note_new_pairs(entered, start, events[i], own_pairs[i], LATER)
        for i in range(start, middle):
            _enter(entered, ranks[i, RANK])
        for i in range(len(events) if middle > start else 0):
            _note_new_pairs(entered, middle, events[i], own_pairs[i], TIED_CENSORING)
        for i in range(len(events)):
            if in_row_order and i > 0:
                _note_new_pairs(entered, middle + i, events[i], own_pairs[i], TIED_EVENT)
            _enter(entered, events[i, RANK])
        for i in range(len(events) if len(events) > 1 and not in_row_order else 0):
            _note_new_pairs(entered, end, events[i], own_pairs[i], TIED_EVENT)
            own_pairs[i, TIED_EVENT, EQUAL] -= 1  # itself
        start = end
        n_events += len(events)


@step
def _note_new_pairs(entered: _RankSet, n_entered: int, own: Indices, pairs: Array, kind: int) -> None:
    """Count as this `kind` the rows entered since the event's previous look."""
    below, not_above = _count_below(entered, own[FIRST_TIED]), _count_below(entered, own[AFTER_TIED])
    for result, count in enumerate((below, not_above - below, n_entered - not_above)):
        pairs[kind, result] = count - pairs[LATER, result] - pairs[TIED_CENSORING, result]


@step
def _enter(entered: _RankSet, rank: np.uint32) -> None:
    node = np.int64(rank >> 6)
    entered.bits[node] |= np.uint64(1) << np.uint64(rank & 63)
    node += 1
    while node < len(entered.tree):
        entered.tree[np.uint64(node)] += 1
        node += node & -node


@step
def _count_below(entered: _RankSet, rank: np.uint32) -> int:
    node = np.int64(rank >> 6)
    count: int = count_bits(entered.bits[node] & ((np.uint64(1) << np.uint64(rank & 63)) - np.uint64(1)))
    while node:
        count += entered.tree[np.uint64(node)]
        node &= node - 1
    return count
