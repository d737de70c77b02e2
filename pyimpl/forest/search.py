"""The best split of one node.

No draw depends on a statistic, so all of a node's candidates are drawn first and then scored
sixteen at a time, whichever predictors they belong to.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.forest.candidates import propose_cuts, propose_level_sets
from pyimpl.forest.layout import EPSILON, Limits, Training
from pyimpl.forest.logrank import INADMISSIBLE, MEMBERS_PER_WORD, NodeTerms, count_words, score_lanes
from pyimpl.forest.rules import lanes_in_set, level_set_words
from pyimpl.forest.stream import STREAM_SIZE, take
from pyimpl.forest.sweep import FEWEST_CUTS, Sweep, prepare_sweep, shortlist_cuts
from pyimpl.jit import step
from pyimpl.jit.bits import count_bits, lowest_bit
from pyimpl.jit.distinct import gather_few, gather_many, gather_packed
from pyimpl.jit.lanes import FLAGS_PER_WORD, LANES, aligned_zeros, choose, first_lanes, largest, load, padded, splat

NO_SPLIT = -1
NEVER = 2**62


class Search(NamedTuple):
    """Scratch space. A node's drawn predictors, other than constant ones, take `turns` 0, 1, ..."""

    stream: Ints
    constant_from: Ints  # per predictor: the depth of the ancestor that found it constant, or NEVER
    eligible: Indices
    flags: Array
    distinct: Indices
    spare: Indices
    packed: Indices  # the members' two-valued predictors
    variable: Indices  # per turn
    gathered: Indices  # per turn: the members' codes
    turn: Indices  # per candidate, as are the rest
    rule: Indices
    level_sets: Indices
    score: Floats
    sweep: Sweep

    @classmethod
    def allocate(cls, training: Training, limits: Limits, size: int, words: int) -> "Search":
        def indices(*shape: int) -> Indices:
            return aligned_zeros(shape, np.uint32)

        p, n_codes = len(training.codes), int(training.n_codes.max())
        per_turn = min(limits.nsplit or size, size)
        candidates = padded(limits.mtry * per_turn)
        return cls(
            stream=np.empty(STREAM_SIZE, np.int64),
            constant_from=np.empty(p, np.int64),
            eligible=indices(p),
            flags=aligned_zeros((2, padded(n_codes)), np.uint8),
            distinct=indices(padded(size)),
            spare=indices(padded(size)),
            packed=indices(padded(size)),
            variable=indices(limits.mtry),
            gathered=indices(limits.mtry, padded(size)),
            turn=indices(candidates),
            rule=indices(candidates),
            level_sets=indices(min(limits.mtry, int(training.by_levels.sum())) * per_turn * words),
            score=aligned_zeros((candidates,)),
            sweep=Sweep.allocate(size, n_codes),
        )


@step
def find_split(
    training: Training, limits: Limits, members: Indices, depth: int, terms: NodeTerms, search: Search
) -> int:
    """The winning candidate, or NO_SPLIT."""
    count = _draw_candidates(training, limits, members, depth, terms, search)
    score_candidates(training, limits, 0, count, terms, search)
    return winning_candidate(search.score, search.turn, count)


@step
def score_candidates(
    training: Training, limits: Limits, start: int, end: int, terms: NodeTerms, search: Search
) -> None:
    """Up to LANES scores past the `end` are overwritten too."""
    for first in range(start, end, LANES):
        for lane in range(min(LANES, end - first)):
            _mark_left(training, np.uint64(first + lane), count_words(terms.sizes[0]), search, terms.left[lane:])
        score_lanes(terms, limits.min_events, search.score, first)


@step
def list_eligible(depth: int, search: Search) -> int:
    count = 0
    for variable in range(len(search.eligible)):
        free = search.constant_from[variable] >= depth  # a finding at this depth or below was a cousin's
        search.constant_from[variable] = NEVER if free else search.constant_from[variable]
        search.eligible[np.uint64(count)] = variable
        count += free
    return count


@step
def _draw_candidates(
    training: Training, limits: Limits, members: Indices, depth: int, terms: NodeTerms, search: Search
) -> int:
    n_eligible = list_eligible(depth, search)
    turn = count = words_used = 0
    ready_to_sweep = False
    varying = gather_packed(training.packed, members, search.packed) if len(training.packed) else np.uint32(0)
    for drawn in range(min(limits.mtry, n_eligible)):
        variable = take(search.stream, search.eligible, n_eligible - drawn)
        bit, n_codes, gathered = training.packed_bit[variable], training.n_codes[variable], search.gathered[turn]
        n_values = 0 if bit else _gather(training.codes[variable], n_codes, members, gathered, search)
        values, rules = search.distinct[:n_values], search.rule[count:]
        if n_values < 2 and not varying & bit:
            search.constant_from[variable] = depth
            continue
        if bit:
            search.rule[count], added = 0, 1
        elif training.by_levels[variable]:
            words, sets = level_set_words(n_codes), search.level_sets[words_used:]
            added = propose_level_sets(search.stream, values, len(members), limits.nsplit, words, sets, search.spare)
            for i in range(added):
                search.rule[count + i] = words_used
                words_used += words
        elif limits.nsplit == 0 and len(values) > FEWEST_CUTS:
            if not ready_to_sweep:
                prepare_sweep(terms, search.sweep)
                ready_to_sweep = True
            added = shortlist_cuts(values, gathered[: len(members)], limits.min_events, search.sweep, rules)
        else:
            added = propose_cuts(search.stream, values, limits.nsplit, rules, search.spare)
        for i in range(added):
            search.turn[np.uint64(count + i)] = turn
        search.variable[turn] = variable
        count += added
        turn += 1
    return count


@step
def _gather(column: Indices, n_codes: int, members: Indices, gathered: Indices, search: Search) -> int:
    if n_codes <= FLAGS_PER_WORD:
        return gather_few(column, members, gathered, search.distinct)
    return gather_many(column, n_codes, members, gathered, search.distinct, search.flags)


@step
def _mark_left(training: Training, candidate: np.uint64, n_words: int, search: Search, left: Indices) -> None:
    """Write a bit for each member that goes left, in every sixteenth word of `left`. Bits past the last are junk."""
    turn, rule = search.turn[candidate], search.rule[candidate]
    variable = search.variable[turn]
    codes, packed_bit = search.gathered[turn], training.packed_bit[variable]
    if packed_bit:
        _mark_words(search.packed, n_words, _lacking, packed_bit, left)
    elif training.by_levels[variable]:
        levels = search.level_sets[rule : rule + level_set_words(training.n_codes[variable])]
        _mark_words(codes, n_words, lanes_in_set, levels, left)
    else:
        _mark_words(codes, n_words, _at_most, rule, left)


@step
def _lacking(packed: Any, bit: np.uint32) -> Any:
    return packed & bit == 0


@step
def _at_most(codes: Any, cut: np.uint32) -> Any:
    return codes <= cut


@step
def _mark_words(codes: Indices, n_words: int, go_left: Callable[[Any, Any], int], rule: Any, left: Indices) -> None:
    for word in range(n_words):
        low, high = load(codes, word * MEMBERS_PER_WORD), load(codes, word * MEMBERS_PER_WORD + LANES)
        left[np.uint64(word * LANES)] = go_left(low, rule) | go_left(high, rule) << LANES


@step
def winning_candidate(score: Floats, turn: Indices, count: int) -> int:
    """A later candidate must lead by more than EPSILON: first within its predictor, then across them."""
    winner = _clear_winner(score, count)
    best, leader = INADMISSIBLE, 0
    for candidate in range(count if winner == NO_SPLIT else 0):
        if score[candidate] - score[leader] > EPSILON:
            leader = candidate
        if candidate + 1 == count or turn[candidate + 1] != turn[candidate]:
            if score[leader] - best > EPSILON:
                winner, best = leader, score[leader]
            leader = candidate + 1
    return winner


@step
def _clear_winner(score: Floats, count: int) -> int:
    """The candidate that leads all others, if one does. Finding it takes no branch that could be mispredicted."""
    top = splat(0.0)
    for first in range(0, count, LANES):
        top = choose((load(score, first) > top) & first_lanes(count - first), load(score, first), top)
    needed, n_near, winner = largest(top) - 2 * EPSILON, 0, NO_SPLIT
    for first in range(0, count, LANES):
        near = (load(score, first) >= needed) & first_lanes(count - first)
        n_near, winner = n_near + count_bits(near), first + lowest_bit(near) if near else winner
    return winner if n_near == 1 else NO_SPLIT
