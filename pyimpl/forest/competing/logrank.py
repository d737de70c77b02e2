"""The log-rank statistics of competing risks, for sixteen splits of a node at a time.

They are counted as in survival/logrank.py, one cause after another. Under "logrankCR", a member who had another cause
stays at risk for good. Those are counted once and left out of the running counts, so no step is quadratic.

Rules: docs/internals/randomForestSRC.md, "Competing risks".
"""

from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.forest.buffers import Search
from pyimpl.forest.layout import EPSILON, INADMISSIBLE, Training
from pyimpl.forest.masks import MEMBERS_PER_WORD, count_words, mark_left
from pyimpl.forest.survival.logrank import EventTimes, deaths_at, list_event_times
from pyimpl.jit import step
from pyimpl.jit.bits import count_bits
from pyimpl.jit.lanes import (
    LANES,
    aligned_zeros,
    as_floats,
    bit_counts,
    choose,
    load,
    padded,
    splat,
    square_roots,
    store,
)

_TERM = np.dtype(
    [
        ("at_risk", np.float64),
        ("hazard", np.float64),
        ("weight", np.float64),
        ("last_word", np.uint32),  # where the last member at risk is, in `left` and `left_before`
        ("last_bits", np.uint32),  # the bits of that word that are at risk, and do not stay
    ]
)


class CauseTerms(NamedTuple):
    cause_weights: Floats
    others_stay: bool
    times: EventTimes
    terms: Array  # one for each event time of the first cause, then of the second, and so on
    ends: Ints  # of each cause's terms
    events: Indices  # causes x words: a bit for each member
    staying: Indices  # the same shape
    left: Indices  # words x LANES, flat: a bit for each member that the lane's split sends left
    left_before: Indices  # the same shape: how many the earlier words send left, besides those who stay

    @classmethod
    def allocate(cls, size: int, cause_weights: Floats, others_stay: bool) -> Self:
        n_causes = len(cause_weights)
        bits = np.empty((2, n_causes, size // MEMBERS_PER_WORD + 1), np.uint32)
        left, left_before = aligned_zeros((2, padded(size)), np.uint32)
        terms, ends = np.empty(size, _TERM), np.empty(n_causes, np.int64)
        return cls(
            cause_weights, others_stay, EventTimes.allocate(size), terms, ends, bits[0], bits[1], left, left_before
        )


@step
def deaths_of(cause: int, causes: Indices, members: Indices, times: EventTimes, k: int) -> int:
    """At a node's event time k, whose events are the last of those at risk."""
    count, end = 0, times.at_risk[np.uint64(k)]
    for i in range(np.uint32(end - deaths_at(times, k)), end):
        count += causes[members[i]] == cause + 1
    return count


@step
def score_by_causes(
    key: Indices,
    causes: Indices,
    training: Training,
    members: Indices,
    search: Search,
    first: int,
    end: int,
    own: CauseTerms,
) -> None:
    """Up to LANES scores past the `end` are overwritten too."""
    n_words, n_times, n_terms = count_words(len(members)), list_event_times(key, members, own.times), 0
    if not n_times:  # all the node's events lack the predictor
        for candidate in range(first, end):
            search.score[candidate] = INADMISSIBLE
        return
    for cause in range(len(own.ends)):
        if own.cause_weights[cause]:
            n_staying = _mark_members(cause, causes, members, own)
            n_terms = _list_terms(cause, causes, members, n_times, n_staying, n_terms, own)
        own.ends[cause] = n_terms
    for start in range(first, end, LANES):
        for lane in range(min(LANES, end - start)):
            mark_left(training, np.uint64(start + lane), n_words, search, own.left[lane:])
        _score_lanes(n_words, own, search.score, start)


@step
def _mark_members(cause: int, causes: Indices, members: Indices, own: CauseTerms) -> int:
    """Returns how many stay at risk."""
    n_staying = 0
    for word in range(count_words(len(members))):
        events, staying, rows = 0, 0, members[word * MEMBERS_PER_WORD : (word + 1) * MEMBERS_PER_WORD]
        for i in range(len(rows)):
            stays = own.others_stay & (causes[rows[i]] != 0) & (causes[rows[i]] != cause + 1)
            events, staying = events | (causes[rows[i]] == cause + 1) << i, staying | stays << i
            n_staying += stays
        own.events[cause, word], own.staying[cause, word] = events, staying
    return n_staying


@step
def _list_terms(
    cause: int, causes: Indices, members: Indices, n_times: int, n_staying: int, n_terms: int, own: CauseTerms
) -> int:
    word = staying_before = 0
    staying = own.staying[cause]
    for k in range(n_times):
        deaths, followed = deaths_of(cause, causes, members, own.times, k), np.int64(own.times.at_risk[k])
        if not deaths:
            continue
        while word < followed - 1 >> 5:
            staying_before, word = staying_before + count_bits(np.int64(staying[word])), word + 1
        bits = (2 << (followed - 1 & 31)) - 1
        at_risk = followed + n_staying - staying_before - count_bits(bits & np.int64(staying[word]))
        term, hazard = own.terms[n_terms], deaths / at_risk
        term["at_risk"], term["hazard"] = at_risk, hazard
        # R asks whether two are still followed, and not whether two are at risk.
        term["weight"] = hazard * (at_risk - deaths) / (at_risk * (at_risk - 1)) if followed > 1 else 0.0
        term["last_word"], term["last_bits"] = word * LANES, bits & ~np.int64(staying[word])
        n_terms += 1
    return n_terms


@step
def _score_lanes(n_words: int, own: CauseTerms, scores: Floats, first: int) -> None:
    total_u, total_v, start = splat(0.0), splat(0.0), 0
    for cause in range(len(own.ends)):
        terms, start = own.terms[start : own.ends[cause]], own.ends[cause]
        if not len(terms):
            continue
        n_left = left_events = left_staying = splat(np.uint32(0))
        for word in range(n_words):
            bits = load(own.left, word * LANES)
            store(own.left_before, word * LANES, n_left)
            staying = bit_counts(bits & own.staying[cause, word])
            n_left, left_staying = n_left + bit_counts(bits) - staying, left_staying + staying
            left_events = left_events + bit_counts(bits & own.events[cause, word])
        u, v = as_floats(left_events), splat(0.0)
        for k in range(len(terms)):
            term = terms[k]
            at = term["last_word"]
            left = as_floats(
                left_staying + load(own.left_before, at) + bit_counts(load(own.left, at) & term["last_bits"])
            )
            u = u - left * term["hazard"]
            v = v + left * term["weight"] * (splat(term["at_risk"]) - left)
        weight = own.cause_weights[cause]
        total_u, total_v = total_u + u * weight, total_v + v * (weight * weight)
    squared = total_u * total_u
    is_nothing = (squared <= EPSILON * EPSILON) & (total_v <= EPSILON * EPSILON)
    store(scores, first, choose(is_nothing, splat(0.0), square_roots(squared / total_v)))
