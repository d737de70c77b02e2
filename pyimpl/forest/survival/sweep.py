"""Shortlists a predictor's cuts in O(n log n), where scoring them all would be quadratic.

V is also a sum over pairs of one left and one right member, each pair giving the `tail` of the member
that leaves first. So V can be updated as members cross to the left in the predictor's order. That
subtracts, and rounding builds up, so the result only rules cuts out. The rest are scored as usual.

Rules: docs/internals/randomForestSRC.md, "Survival: the log-rank statistic".
"""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Floats, Indices
from pyimpl.forest.candidates import every_cut
from pyimpl.forest.survival.logrank import NodeTerms, prepare_terms
from pyimpl.jit import step

_MARGIN = 1e-6  # a thousand times the lead that decides between two cuts
_NONE = np.uint32(2**32 - 1)


class Sweep(NamedTuple):
    event: Indices  # by position
    group: Indices  # by position: how many event times come later. Members of a group share their tail
    residual: Floats  # by position: the event less the node's cumulative hazard, which sum to U
    tail: Floats  # by position: the sum of the weights from there on
    all_pairs: Floats  # by position: what the member's pairs with all others give
    first_with: Indices  # by code: the head of a list of positions
    next_with: Indices
    crossed: Floats  # a binary tree over the groups
    ceiling: Floats  # by cut: what its statistic cannot exceed

    @classmethod
    def allocate(cls, size: int, n_codes: int) -> "Sweep":
        event, group, next_with = np.empty((3, size), np.uint32)
        residual, tail, all_pairs, ceiling = np.empty((4, size))
        first_with = np.empty(n_codes, np.uint32)
        return cls(event, group, residual, tail, all_pairs, first_with, next_with, np.empty(6 * size), ceiling)


@step
def _prepare_sweep(terms: NodeTerms, sweep: Sweep) -> None:
    n_members, n_times = terms.sizes[0], np.int64(terms.sizes[1])
    hazard = tail = later_tails = 0.0
    for i in range(n_members - 1, -1, -1):
        if n_times and terms.times.at_risk[n_times - 1] > i:
            n_times -= 1
            hazard, tail = hazard + terms.hazard[n_times], tail + terms.weight[n_times]
        sweep.event[i], sweep.group[i], sweep.tail[i] = terms.times.key[i] & 1, n_times, tail
        sweep.residual[i], sweep.all_pairs[i] = sweep.event[i] - hazard, i * tail + later_tails
        later_tails += tail


@step
def shortlist_cuts(
    sweep: Sweep | None,
    key: Indices,
    members: Indices,
    is_new_node: bool,
    terms: NodeTerms,
    values: Indices,
    codes: Indices,
    min_events: int,
    cuts: Indices,
) -> int:
    """Write those of `values` that might be the best cut of the members' `codes`, and return how many."""
    if sweep is None:
        return every_cut(values, cuts)
    if is_new_node:
        prepare_terms(key, members, terms)
        _prepare_sweep(terms, sweep)
    n_members = len(codes)
    _link_by_code(values, codes, sweep)
    n_leaves = 1
    while n_leaves <= sweep.group[n_members - 1]:
        n_leaves *= 2
    for node in range(3 * n_leaves):
        sweep.crossed[node] = 0.0
    n_events = left_events = 0
    for i in range(n_members):
        n_events += sweep.event[i]
    rounding = 1e-15 * n_members * n_members
    least_variance = 0.5 / n_members  # of those that are not 0
    u = v = best = 0.0
    for cut in range(len(values) - 1):
        i = sweep.first_with[values[cut]]
        while i != _NONE:
            u += sweep.residual[i]
            v += sweep.all_pairs[i] - 2 * _cross(sweep.crossed, n_leaves, sweep.group[i], sweep.tail[i])
            left_events += sweep.event[i]
            i = sweep.next_with[i]
        sweep.ceiling[cut] = -1.0
        if min(left_events, n_events - left_events) >= min_events:
            sweep.ceiling[cut] = u * u / max(v - rounding, least_variance)
            best = max(best, u * u / max(v + rounding, least_variance))
    needed = np.square(max(np.sqrt(best) - _MARGIN, 0.0))
    count = 0
    for cut in range(len(values) - 1):
        cuts[np.uint64(count)] = values[cut]
        count += sweep.ceiling[cut] >= needed
    return count


@step
def _link_by_code(values: Indices, codes: Indices, sweep: Sweep) -> None:
    for k in range(len(values)):
        sweep.first_with[values[k]] = _NONE
    for i in range(len(codes)):
        sweep.next_with[i] = sweep.first_with[codes[i]]
        sweep.first_with[codes[i]] = i


@step
def _cross(crossed: Floats, n_leaves: int, group: np.uint32, tail: float) -> float:
    """Enter a member, and return what its pairs with those entered before give.

    A left child counts its members and a right child sums their tails, so a pair is met once,
    where the paths of its two groups part. After the tree comes a count for each group.
    """
    own = np.uint64(2 * n_leaves + group)
    total = crossed[own] * tail
    crossed[own] += 1.0
    node = np.uint64(n_leaves + group)
    one = np.uint64(1)
    while node > one:
        is_right = np.float64(node & one)
        share = is_right * tail + (1 - is_right)
        total += crossed[node ^ one] * share
        crossed[node] += share
        node >>= one
    return float(total)
