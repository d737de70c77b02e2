"""The log-rank statistic of many splits of one node.

U is the left side's events less, at each event time, hazard * left at risk. V is the sum of weight * left at risk *
right at risk. A split is a bit for each member, so those at risk on its left are a count of bits, and only event times
cost anything. No term of V is negative, so V is exactly 0 when it should be.

Rules: docs/internals/randomForestSRC.md, "Survival: the log-rank statistic".
"""

from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Floats, Indices
from pyimpl.forest.buffers import Search
from pyimpl.forest.layout import INADMISSIBLE, Training
from pyimpl.forest.masks import MEMBERS_PER_WORD, count_words, mark_left
from pyimpl.jit import step
from pyimpl.jit.bits import count_bits
from pyimpl.jit.lanes import (
    LANES,
    aligned_zeros,
    as_floats,
    bit_counts,
    choose,
    counting_from,
    first_lanes,
    load,
    padded,
    preceding,
    splat,
    square_roots,
    store,
)
from pyimpl.jit.moves import append, gather, load_within
from pyimpl.jit.prefetching import prefetch_ahead


class EventTimes(NamedTuple):
    """Those of one node, the latest first."""

    at_risk: Indices
    survivors: Indices
    key: Indices  # by member

    @classmethod
    def allocate(cls, size: int) -> Self:
        return cls(*aligned_zeros((3, padded(size)), np.uint32))


class NodeTerms(NamedTuple):
    times: EventTimes
    sizes: Indices  # the numbers of members, of event times and of events
    at_risk: Floats  # by event time, as are the next four
    hazard: Floats
    weight: Floats
    last_word: Indices  # where the last member at risk is, in `left` and `left_before`
    last_bits: Indices  # the bits of that word that are at risk
    events: Indices  # a bit for each member
    left: Indices  # words x LANES, flat: a bit for each member that the lane's split sends left
    left_before: Indices  # the same shape: how many the earlier words send left

    @classmethod
    def allocate(cls, size: int) -> Self:
        at_risk, hazard, weight = aligned_zeros((3, padded(size)))
        last_word, last_bits, events, left, left_before = aligned_zeros((5, padded(size)), np.uint32)
        times, sizes = EventTimes.allocate(size), np.zeros(3, np.uint32)
        return cls(times, sizes, at_risk, hazard, weight, last_word, last_bits, events, left, left_before)


@step
def list_event_times(key: Indices, members: Indices, times: EventTimes) -> int:
    """Returns their number."""
    count = n_begun = 0
    none = own = splat(np.uint32(0))
    for first in range(0, len(members) + 1, LANES):  # one past the last, which may end a time's events
        prefetch_ahead(key, members, first)
        last, own = own, choose(first_lanes(len(members) - first), gather(key, load_within(members, first)), none)
        store(times.key, first, own)
        before, places = preceding(last, own), counting_from(first)
        n_begun = append(times.survivors, n_begun, places, (own != before) & (own & 1 != 0))
        count = append(times.at_risk, count, places, (own != before) & (before & 1 != 0))
    return count


@step
def deaths_at(times: EventTimes, k: int) -> np.uint32:
    return np.uint32(times.at_risk[np.uint64(k)] - times.survivors[np.uint64(k)])


@step
def prepare_terms(key: Indices, members: Indices, terms: NodeTerms) -> int:
    """Fill `terms` for a node, and return its number of events."""
    times = terms.times
    n_times, n_events = list_event_times(key, members, times), 0
    for k in range(0, n_times, LANES):
        n, survivors = load(times.at_risk, k), load(times.survivors, k)
        at_risk = as_floats(n)
        hazard = as_floats(n - survivors) / at_risk
        weight = hazard * as_floats(survivors) / (at_risk * (at_risk - 1))
        store(terms.at_risk, k, at_risk)
        store(terms.hazard, k, hazard)
        store(terms.weight, k, choose(n > 1, weight, splat(0.0)))
        store(terms.last_word, k, (n - 1 >> 5) * LANES)
        store(terms.last_bits, k, (splat(np.uint32(2)) << (n - 1 & 31)) - 1)
    for word in range(count_words(len(members))):
        first = word * MEMBERS_PER_WORD
        low, high = load(times.key, first) & 1 != 0, load(times.key, first + LANES) & 1 != 0
        events = (low | high << LANES) & ((1 << min(len(members) - first, MEMBERS_PER_WORD)) - 1)
        terms.events[word], n_events = events, n_events + count_bits(events)
    terms.sizes[0], terms.sizes[1], terms.sizes[2] = len(members), n_times, n_events
    return n_events


@step
def score_by_logrank(
    training: Training, search: Search, terms: NodeTerms, min_events: int, first: int, end: int
) -> None:
    """Score the candidates sixteen at a time. Up to LANES scores past the `end` are overwritten too."""
    for start in range(first, end, LANES):
        for lane in range(min(LANES, end - start)):
            mark_left(training, np.uint64(start + lane), count_words(terms.sizes[0]), search, terms.left[lane:])
        _score_lanes(terms, min_events, search.score, start)


@step
def _score_lanes(terms: NodeTerms, min_events: int, scores: Floats, first: int) -> None:
    """Write the statistics of the sixteen splits in `terms.left`, from `scores[first]` on."""
    n_left = left_events = splat(np.uint32(0))
    for word in range(count_words(terms.sizes[0])):
        bits = load(terms.left, word * LANES)
        store(terms.left_before, word * LANES, n_left)
        n_left, left_events = n_left + bit_counts(bits), left_events + bit_counts(bits & terms.events[word])
    u, v = as_floats(left_events), splat(0.0)
    for k in range(terms.sizes[1]):
        at = terms.last_word[k]
        left = as_floats(load(terms.left_before, at) + bit_counts(load(terms.left, at) & terms.last_bits[k]))
        u = u - left * terms.hazard[k]
        v = v + left * terms.weight[k] * (splat(terms.at_risk[k]) - left)
    statistic = choose(v > 0, square_roots(u * u / v), splat(0.0))
    right_events = splat(terms.sizes[2]) - left_events
    is_admissible = (left_events >= min_events) & (right_events >= min_events)
    store(scores, first, choose(is_admissible, statistic, splat(INADMISSIBLE)))
