"""The best split of one node.

No draw depends on a statistic, so all of a node's candidates are drawn first and then scored
sixteen at a time, whichever predictors they belong to.
"""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.forest.candidates import propose_cuts, propose_level_sets
from pyimpl.forest.layout import EPSILON, Limits, Training
from pyimpl.forest.logrank import NodeTerms, statistic, sum_lanes
from pyimpl.forest.rules import goes_left, holds, level_set_words, word_of
from pyimpl.forest.stream import STREAM_SIZE, take
from pyimpl.forest.sweep import FEWEST_CUTS, Sweep, prepare_sweep, shortlist_cuts
from pyimpl.jit import step
from pyimpl.jit.distinct import gather_few, gather_many, gather_packed
from pyimpl.jit.lanes import FLAGS_PER_WORD, LANES, padded

NO_SPLIT = -1
NEVER = 2**62
_INADMISSIBLE = -1.0


class Search(NamedTuple):
    """Scratch space. A node's drawn predictors, other than constant ones, take `turns` 0, 1, ..."""

    stream: Ints
    constant_from: Ints  # per predictor: the depth of the ancestor that found it constant, or NEVER
    eligible: Indices
    flags: Array
    distinct: Indices
    spare: Indices
    sides: Array
    packed: Indices  # the members' two-valued predictors
    variable: Indices  # per turn
    gathered: Indices  # per turn: the members' codes
    turn: Indices  # per candidate, as are the rest
    rule: Indices
    level_sets: Indices
    u: Floats
    v: Floats
    score: Floats
    sweep: Sweep

    @classmethod
    def allocate(cls, training: Training, limits: Limits, size: int, words: int) -> "Search":
        def indices(*shape: int) -> Indices:
            return np.zeros(shape, np.uint32)

        p, n_codes = len(training.codes), int(training.n_codes.max())
        per_turn = min(limits.nsplit or size, size)
        candidates = padded(limits.mtry * per_turn)
        return cls(
            stream=np.empty(STREAM_SIZE, np.int64),
            constant_from=np.empty(p, np.int64),
            eligible=indices(p),
            flags=np.zeros((2, padded(n_codes)), np.uint8),
            distinct=indices(padded(size)),
            spare=indices(size),
            sides=np.zeros(padded(size), np.uint16),
            packed=indices(padded(size)),
            variable=indices(limits.mtry),
            gathered=indices(limits.mtry, padded(size)),
            turn=indices(candidates),
            rule=indices(candidates),
            level_sets=indices(min(limits.mtry, int(training.by_levels.sum())) * per_turn * words),
            u=np.empty(LANES),
            v=np.empty(LANES),
            score=np.empty(candidates),
            sweep=Sweep.allocate(size, n_codes),
        )


@step
def find_split(
    training: Training, limits: Limits, members: Indices, depth: int, terms: NodeTerms, search: Search
) -> int:
    """The winning candidate, or NO_SPLIT."""
    count = _draw_candidates(training, limits, members, depth, terms, search)
    score_candidates(training, limits, members, 0, count, terms, search)
    return winning_candidate(search.score, search.turn, count)


@step
def score_candidates(
    training: Training, limits: Limits, members: Indices, start: int, end: int, terms: NodeTerms, search: Search
) -> None:
    for first in range(start, end, LANES):
        used = min(LANES, end - first)
        _mark_sides(training, len(members), first, used, search)
        sum_lanes(search.sides, len(members), terms, search.u, search.v)
        for lane in range(used):
            search.score[first + lane] = statistic(search.u[lane], search.v[lane])
            if limits.min_events and _fewer_events(training, members, search.sides, lane) < limits.min_events:
                search.score[first + lane] = _INADMISSIBLE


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
        bit = training.packed_bit[variable]
        n_values = 0 if bit else _gather(training, variable, members, search.gathered[turn], search)
        values = search.distinct[:n_values]
        if n_values < 2 and not varying & bit:
            search.constant_from[variable] = depth
            continue
        if bit:
            search.rule[count], added = 0, 1
        elif training.by_levels[variable]:
            words = level_set_words(training.n_codes[variable])
            sets = search.level_sets[words_used:]
            added = propose_level_sets(search.stream, values, len(members), limits.nsplit, words, sets, search.spare)
            for i in range(added):
                search.rule[count + i] = words_used
                words_used += words
        elif limits.nsplit == 0 and len(values) > FEWEST_CUTS:
            if not ready_to_sweep:
                prepare_sweep(training.outcome, members, terms, search.sweep)
                ready_to_sweep = True
            codes = search.gathered[turn][: len(members)]
            added = shortlist_cuts(values, codes, terms, limits.min_events, search.sweep, search.rule[count:])
        else:
            added = propose_cuts(search.stream, values, limits.nsplit, search.rule[count:], search.spare)
        for i in range(added):
            search.turn[np.uint64(count + i)] = turn
        search.variable[turn] = variable
        count += added
        turn += 1
    return count


@step
def _gather(training: Training, variable: np.uint32, members: Indices, gathered: Indices, search: Search) -> int:
    column, n_codes = training.codes[variable], training.n_codes[variable]
    if n_codes <= FLAGS_PER_WORD:
        return gather_few(column, members, gathered, search.distinct)
    return gather_many(column, n_codes, members, gathered, search.distinct, search.flags)


@step
def _mark_sides(training: Training, n_members: int, first: int, used: int, search: Search) -> None:
    sides = search.sides
    whole_vectors = (n_members + 63) // 64 * 64  # spares the vectorised loops a slow remainder
    for i in range(whole_vectors):
        sides[i] = 0
    for lane in range(used):
        turn, rule, bit = search.turn[first + lane], search.rule[first + lane], np.uint16(1 << lane)
        codes = search.gathered[turn]
        packed_bit = training.packed_bit[search.variable[turn]]
        if packed_bit:
            for i in range(whole_vectors):
                sides[i] |= bit * np.uint16(np.uint32(search.packed[i] & packed_bit) == 0)
        elif training.by_levels[search.variable[turn]]:
            for word in range(level_set_words(training.n_codes[search.variable[turn]])):
                levels, own = search.level_sets[rule + word], np.uint32(word)
                for i in range(whole_vectors):
                    sides[i] |= bit * np.uint16((word_of(codes[i]) == own) & holds(levels, codes[i]))
        else:
            for i in range(whole_vectors):
                sides[i] |= bit * np.uint16(goes_left(codes[i], False, rule, search.level_sets))


@step
def _fewer_events(training: Training, members: Indices, sides: Array, lane: int) -> int:
    """The events in whichever daughter has fewer."""
    total = left = 0
    for i in range(len(members)):
        event = training.outcome[members[i]] & 1
        total += event
        left += event & (sides[i] >> lane)
    return min(left, total - left)


@step
def winning_candidate(score: Floats, turn: Indices, count: int) -> int:
    """A later candidate must lead by more than EPSILON: first within its predictor, then across them."""
    winner, best = NO_SPLIT, _INADMISSIBLE
    leader = 0
    for candidate in range(count):
        if score[candidate] - score[leader] > EPSILON:
            leader = candidate
        if candidate + 1 == count or turn[candidate + 1] != turn[candidate]:
            if score[leader] - best > EPSILON:
                winner, best = leader, score[leader]
            leader = candidate + 1
    return winner
