"""The best split of one node.

No draw depends on a statistic, so all of a node's candidates are drawn first. The criterion can then score many at
once, whichever predictors they belong to.

Rules: docs/internals/randomForestSRC.md, "Candidate splits" and "Choosing a split".
"""

import numpy as np

from pyimpl.arrays import Floats, Indices
from pyimpl.forest.buffers import NEVER, Search, SearchOptions
from pyimpl.forest.candidates import draw_cuts, every_cut, propose_level_sets
from pyimpl.forest.family import Criterion
from pyimpl.forest.layout import EPSILON, INADMISSIBLE, Limits, Training
from pyimpl.forest.missing import list_observed
from pyimpl.forest.rules import is_quicker_by_row, level_set_words
from pyimpl.forest.stream import take
from pyimpl.forest.weighted_sampling import draw_item, reset_sampler
from pyimpl.jit import step
from pyimpl.jit.bits import count_bits, lowest_bit
from pyimpl.jit.distinct import count_distinct, gather_packed, list_distinct
from pyimpl.jit.lanes import LANES, choose, first_lanes, largest, load, splat

NO_SPLIT = -1
_FEWEST_SHORTLISTED = 64  # with no more values than this, scoring every cut is quicker


@step
def find_split(
    training: Training,
    limits: Limits,
    members: Indices,
    drawn: Indices,
    node: np.void,
    search: Search,
    criterion: Criterion,
    options: SearchOptions | None,
) -> int:
    """The winning candidate, or NO_SPLIT. `members` and `drawn` leave out the rows that lack an outcome."""
    count = _draw_candidates(training, limits, members, node, search, criterion, options)
    if options is not None and options.random_splits:
        return 0 if count else NO_SPLIT
    first = 0
    while first < count:
        observed, end = members, count
        if options is not None and len(options.observed):
            observed, end = _next_group(members, search.turn, first, count, options)
        criterion.score_splits(training, observed, drawn, search, first, end)
        first = end
    return _winning_candidate(search.score, search.turn, count)


@step
def _next_group(members: Indices, turn: Indices, first: int, count: int, options: SearchOptions) -> tuple[Indices, int]:
    """The members that have a value for candidate `first`, and the end of the candidates that share them."""
    own, end = turn[first], first + 1
    n_observed = options.n_observed[own]
    while end < count and (turn[end] == own or n_observed == options.n_observed[turn[end]] == len(members)):
        end += 1
    return options.observed[own][:n_observed], end


@step
def _draw_candidates(
    training: Training,
    limits: Limits,
    members: Indices,
    node: np.void,
    search: Search,
    criterion: Criterion,
    options: SearchOptions | None,
) -> int:
    """Draw up to `mtry` predictors, each followed by its candidates, and return the number of candidates."""
    depth, size = int(np.int64(node["depth"])), int(np.int64(node["end"] - node["start"]))
    n_eligible, is_random, none_shortlisted = _list_eligible(depth, search), False, True
    if options is not None:
        is_random = options.random_splits
        if len(options.variables.item):
            n_eligible = reset_sampler(options.variables, search.constant_from, depth)
    turn = count = words_used = 0
    varying = gather_packed(training.packed, members, search.packed) if len(training.packed) else np.uint32(0)
    for n_drawn in range(min(limits.mtry, n_eligible)):
        if options is not None and len(options.variables.item):
            variable = draw_item(options.variables, n_eligible, search.stream, False)
        elif limits.tries_columns_in_order and n_eligible <= limits.mtry:
            variable = search.eligible[n_drawn]
        else:
            variable = take(search.stream, search.eligible, n_eligible - n_drawn)
        column = (training.by_row.T if is_quicker_by_row(members, training.by_row) else training.codes)[variable]
        n_codes, bit = training.n_codes[variable], training.packed_bit[variable]
        observed, gathered = members, search.gathered[turn]
        if options is not None and len(options.observed):
            options.n_observed[turn] = list_observed(column, n_codes, members, options.observed[turn])
            observed = options.observed[turn][: options.n_observed[turn]]
        n_values = 0 if bit else count_distinct(column, n_codes, observed, gathered, search.distinct)
        if n_values < 2 and not varying & bit:
            search.constant_from[variable] = depth
            continue
        # A random split has one candidate, which is drawn even where there is no choice.
        rules, added = search.rule[count:], 1 if is_random else limits.nsplit
        if bit:
            rules[0], added = 0, 1
        elif not training.by_levels[variable] and (is_random or 0 < added < n_values - 1 + limits.draws_every_cut):
            draw_cuts(search, n_values, added, rules)
        else:
            list_distinct(search.distinct)
            values = search.distinct.listed[:n_values]
            if training.by_levels[variable]:
                words, sets = level_set_words(n_codes), search.level_sets[words_used:]
                most, nsplit = (1, 0) if is_random else (size, limits.nsplit)
                added = propose_level_sets(search.stream, values, most, nsplit, words, sets, search.spare)
                for i in range(added):
                    rules[i] = words_used
                    words_used += words
            elif limits.nsplit == 0 and n_values > _FEWEST_SHORTLISTED:
                added = criterion.shortlist(observed, gathered[: len(observed)], values, none_shortlisted, rules)
                none_shortlisted = False
            else:
                added = every_cut(values, rules)
        for i in range(added):
            search.turn[np.uint64(count + i)] = turn
        search.variable[turn] = variable
        count += added
        turn += 1
    return count


@step
def _list_eligible(depth: int, search: Search) -> int:
    count = 0
    for variable in range(len(search.eligible)):
        free = search.constant_from[variable] >= depth  # a finding at this depth or below was a cousin's
        search.constant_from[variable] = NEVER if free else search.constant_from[variable]
        search.eligible[np.uint64(count)] = variable
        count += free
    return count


@step
def _winning_candidate(score: Floats, turn: Indices, count: int) -> int:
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
