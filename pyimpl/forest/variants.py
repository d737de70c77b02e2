"""Grows the trees that `grow_trees` cannot: with missing values, weighted predictors or another split rule.

They have a kernel of their own, so that the usual forest pays nothing for them, not even in compilation.
"""

from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Floats, Indices, Ints
from pyimpl.forest.candidates import propose_cuts, propose_level_sets
from pyimpl.forest.gaps import Donors, Gaps, divide, find_lacked_by_all, has_bit, pass_through, survey
from pyimpl.forest.grow import Nursery, record_split, time_variance
from pyimpl.forest.layout import EPSILON, LEAF, Limits, Training
from pyimpl.forest.leaves import fill_mortality
from pyimpl.forest.logrank import NodeTerms, prepare_terms
from pyimpl.forest.ordering import PENDING_SIZE, package_order
from pyimpl.forest.rules import goes_left, level_set_words
from pyimpl.forest.search import NEVER, NO_SPLIT, Search, list_eligible, score_candidates, winning_candidate
from pyimpl.forest.stream import pick, restart, take
from pyimpl.forest.urn import Urn, Weights, draw, fill
from pyimpl.jit import kernel, routine, step
from pyimpl.jit.distinct import gather_many

SPLIT_RULES = ("logrank", "logrankscore", "random")
LOGRANK, LOGRANK_SCORE, RANDOM = range(3)


class Variant(NamedTuple):
    """The rest is scratch space for the members that have a value of the predictor in hand."""

    rule: int
    variables: Urn
    by_time: Indices
    as_drawn: Indices
    keys: Indices
    order: Indices
    pending: Ints
    rank: Indices  # per row: the members whose time is no later
    sums: Floats
    scores: Floats

    @classmethod
    def allocate(cls, rule: int, weights: Weights, size: int, n_rows: int) -> Self:
        by_time, as_drawn, keys, order = np.empty((4, size), np.uint32)
        pending, rank = np.empty(PENDING_SIZE, np.int64), np.empty(n_rows, np.uint32)
        sums, scores = np.zeros((2, size + 1))
        return cls(rule, Urn.allocate(weights), by_time, as_drawn, keys, order, pending, rank, sums, scores)


@kernel
def grow_variants(
    training: Training,
    limits: Limits,
    seeds: Ints,
    drawn: Indices,
    in_bag: Indices,
    roots: Ints,
    nursery: Nursery,
    terms: NodeTerms,
    search: Search,
    variant: Variant,
    donors: Donors,
    gaps: Gaps,
) -> int:
    """As `grow_trees`, given each sample both as `drawn` and in ascending order."""
    words_used, by_levels, level_sets = 0, training.by_levels, nursery.level_sets
    for tree in range(len(seeds)):
        restart(search.stream, seeds[tree])
        find_lacked_by_all(donors.lacking, drawn[tree], donors.not_in_tree)
        for variable in range(len(search.constant_from)):
            search.constant_from[variable] = -1 if has_bit(donors.not_in_tree, variable) else NEVER
        nodes = nursery.nodes[roots[tree] :]
        index = n_waiting = start = depth = 0
        end = in_bag.shape[1]
        while True:
            node, members, as_drawn = nodes[index], in_bag[tree][start:end], drawn[tree][start:end]
            node["start"], node["end"], node["depth"] = start, end, depth
            node["variable"], node["rule"], node["right"] = LEAF, 0, 0
            if len(members) >= 2 * limits.nodesize and depth < limits.nodedepth and _can_split(training, as_drawn):
                winner = _find_split(training, limits, members, as_drawn, depth, terms, search, variant)
                if winner != NO_SPLIT:
                    words_used = record_split(training, search, winner, node, level_sets, words_used)
            survey(donors, nodes, index, as_drawn, by_levels, level_sets)
            pass_through(gaps, tree, nodes, index, as_drawn, donors, by_levels, level_sets)
            if node["variable"] != LEAF:
                divide(as_drawn, donors.codes, nodes, index, by_levels, level_sets, donors.spare)
                end = start + divide(members, donors.codes, nodes, index, by_levels, level_sets, donors.spare)
                nursery.waiting[n_waiting] = index
                n_waiting += 1
                depth += 1
            elif n_waiting:
                n_waiting -= 1
                parent = nodes[nursery.waiting[n_waiting]]
                parent["right"] = index + 1
                start, end, depth = end, parent["end"], parent["depth"] + 1
            else:
                break
            index += 1
        fill_mortality(training, nodes[: index + 1], in_bag[tree], terms.times, nursery.steps)
        roots[tree + 1] = roots[tree] + index + 1
    return words_used


@step
def _count_events(outcome: Indices, members: Indices) -> int:
    count = 0
    for i in range(len(members)):
        count += outcome[members[i]] & 1
    return count


@step
def _can_split(training: Training, as_drawn: Indices) -> bool:
    n_events = _count_events(training.outcome, as_drawn)
    return n_events > 0 and (n_events < len(as_drawn) or time_variance(training.time, as_drawn) > EPSILON)


@routine
def _find_split(
    training: Training,
    limits: Limits,
    members: Indices,
    as_drawn: Indices,
    depth: int,
    terms: NodeTerms,
    search: Search,
    variant: Variant,
) -> int:
    """Log-rank candidates wait to be scored together for as long as all members have their predictor's value."""
    n_eligible, is_weighted = list_eligible(depth, search), len(variant.variables.item) > 0
    if is_weighted:
        n_eligible = fill(variant.variables, search.constant_from, depth)
    turn = count = n_scored = words_used = 0
    for drawn in range(min(limits.mtry, n_eligible)):
        if is_weighted:
            variable = draw(variant.variables, n_eligible, search.stream, False)
        else:
            variable = take(search.stream, search.eligible, n_eligible - drawn)
        column, n_codes = training.codes[variable], training.n_codes[variable]
        observed = variant.by_time[: _list_observed(column, n_codes, members, variant.by_time)]
        n_values = gather_many(column, n_codes, observed, search.gathered[turn], search.distinct, search.flags)
        if n_values < 2:
            search.constant_from[variable] = depth
            continue
        words = level_set_words(n_codes) * training.by_levels[variable]
        end = count + _propose(limits, len(members), n_values, words, words_used, count, search, variant.rule)
        is_partial = variant.rule == LOGRANK and len(observed) < len(members)
        if is_partial and not _count_events(training.outcome, observed):
            continue
        for candidate in range(count, end):
            search.turn[candidate], search.score[candidate] = turn, 0.0
        search.variable[turn] = variable
        if variant.rule == LOGRANK_SCORE:
            _list_observed(column, n_codes, as_drawn, variant.as_drawn)
            _fill_scores(training, column, observed, variant)
            _score_by_scores(len(observed), words > 0, count, end, search, variant)
        elif is_partial:
            _score_by_logrank(training, limits, members, n_scored, count, terms, search)
            _score_by_logrank(training, limits, observed, count, end, terms, search)
            n_scored = end
        turn, count, words_used = turn + 1, end, words_used + words * (end - count)
    if variant.rule == LOGRANK:
        _score_by_logrank(training, limits, members, n_scored, count, terms, search)
    return winning_candidate(search.score, search.turn, count)


@routine
def _list_observed(column: Indices, missing: int, members: Indices, observed: Indices) -> int:
    count = 0
    for i in range(len(members)):
        observed[np.uint64(count)] = members[i]
        count += column[members[i]] != missing
    return count


@step
def _propose(
    limits: Limits, n_members: int, n_values: int, words: int, words_used: int, first: int, search: Search, rule: int
) -> int:
    """The random rule has one candidate, which it draws even where there is no choice."""
    values = search.distinct[:n_values]
    if words:
        most, nsplit = (1, 0) if rule == RANDOM else (n_members, limits.nsplit)
        added = propose_level_sets(
            search.stream, values, most, nsplit, words, search.level_sets[words_used:], search.spare
        )
        for i in range(added):
            search.rule[first + i] = words_used + i * words
        return added
    if rule == RANDOM:
        search.rule[first] = values[pick(search.stream, n_values - 1)]
        return 1
    return propose_cuts(search.stream, values, limits.nsplit, search.rule[first:], search.spare)


@routine
def _score_by_logrank(
    training: Training, limits: Limits, members: Indices, first: int, end: int, terms: NodeTerms, search: Search
) -> None:
    if first < end:
        prepare_terms(training.outcome, members, terms)
        score_candidates(training, limits, first, end, terms, search)


@step
def _fill_scores(training: Training, column: Indices, by_time: Indices, variant: Variant) -> None:
    """R adds up the scores in the predictor's order where time is meant, and then deals them out by position."""
    n, as_drawn, order, later = len(by_time), variant.as_drawn, variant.order, 0
    for i in range(n):
        if training.time[by_time[i]] < training.time[by_time[later]]:
            later = i
        variant.rank[by_time[i]] = n - later
        variant.keys[i] = column[as_drawn[i]]
    package_order(variant.keys[:n], order, variant.pending)
    for k in range(n):
        row = as_drawn[order[k]]
        variant.sums[k + 1] = variant.sums[k] + (training.outcome[row] & 1) / (n - variant.rank[row] + 1)
    for k in range(n):
        row = as_drawn[order[k]]
        variant.scores[k] = (training.outcome[row] & 1) - variant.sums[variant.rank[row]]


@step
def _score_by_scores(n: int, by_levels: bool, first: int, end: int, search: Search, variant: Variant) -> None:
    total = squares = left_total = 0.0
    for k in range(n):
        total += variant.scores[k]
    for k in range(n):
        squares += (variant.scores[k] - total / n) ** 2
    passed = n_left = 0
    for candidate in range(first, end):
        if by_levels:  # whereas cuts ascend, so each adds to the last
            passed, n_left, left_total = 0, 0, 0.0
        while passed < n:
            member = variant.order[passed]
            left = goes_left(variant.keys[member], by_levels, search.rule[candidate], search.level_sets)
            if not (left or by_levels):
                break
            passed, n_left, left_total = passed + 1, n_left + left, left_total + left * variant.scores[member]
        u, spread = abs(left_total - n_left * (total / n)), np.sqrt(n_left * squares / (n - 1))
        search.score[candidate] = u / spread if max(u, spread) > EPSILON else 0.0
