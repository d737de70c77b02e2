"""Grows trees depth first, the left daughter before the right, as their random streams require."""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.forest.layout import EPSILON, LEAF, Limits, Training
from pyimpl.forest.leaves import fill_mortality
from pyimpl.forest.logrank import NodeTerms, prepare_terms
from pyimpl.forest.rules import level_set_words, split_rows
from pyimpl.forest.sampling import list_members
from pyimpl.forest.search import NEVER, NO_SPLIT, Search, find_split
from pyimpl.forest.stream import restart
from pyimpl.jit import kernel, step


class Nursery(NamedTuple):
    """Where a batch of trees grows, with room for the largest trees possible."""

    nodes: Array
    level_sets: Indices
    waiting: Indices  # split nodes whose right daughter is yet to grow
    steps: Floats


@kernel
def grow_trees(
    training: Training,
    limits: Limits,
    seeds: Ints,
    drawn: Indices,
    counts: Indices,
    members: Indices,
    roots: Ints,
    nursery: Nursery,
    terms: NodeTerms,
    search: Search,
) -> int:
    """Grow a tree for each seed and row of `drawn`. Returns the number of level set words written."""
    words_used = 0
    for tree in range(len(seeds)):
        list_members(drawn[tree], counts[tree], members[tree])
        restart(search.stream, seeds[tree])
        for variable in range(len(search.constant_from)):
            search.constant_from[variable] = NEVER
        nodes = nursery.nodes[roots[tree] :]
        count, words_used = _grow_tree(
            training, limits, drawn[tree], members[tree], nodes, words_used, nursery, terms, search
        )
        roots[tree + 1] = roots[tree] + count
    return words_used


@step
def _grow_tree(
    training: Training,
    limits: Limits,
    drawn: Indices,
    in_bag: Indices,
    nodes: Array,
    words_used: int,
    nursery: Nursery,
    terms: NodeTerms,
    search: Search,
) -> tuple[int, int]:
    count = n_waiting = start = depth = 0
    end = len(in_bag)
    while True:
        node, members = nodes[count], in_bag[start:end]
        node["start"], node["end"], node["depth"] = start, end, depth
        winner = NO_SPLIT
        # nodesize limits the parent, never its daughters.
        if len(members) >= 2 * limits.nodesize and depth < limits.nodedepth:
            n_events = prepare_terms(training.outcome, members, terms)
            if 0 < n_events < len(members) or (n_events and _times_vary(training.time, members, drawn, search.spare)):
                winner = find_split(training, limits, members, depth, terms, search)
        if winner != NO_SPLIT:
            words_used = record_split(training, search, winner, node, nursery.level_sets, words_used)
            column, by_levels = training.codes[node["variable"]], training.by_levels[node["variable"]]
            end = start + split_rows(members, column, by_levels, node["rule"], nursery.level_sets, search.spare)
            nursery.waiting[n_waiting] = count
            n_waiting += 1
            depth += 1
        else:
            node["variable"], node["rule"], node["right"] = LEAF, 0, 0
            if n_waiting == 0:
                fill_mortality(training, nodes[: count + 1], in_bag, terms.times, nursery.steps)
                return count + 1, words_used
            n_waiting -= 1
            parent = nodes[nursery.waiting[n_waiting]]
            parent["right"] = count + 1
            start, end, depth = end, parent["end"], parent["depth"] + 1
        count += 1


@step
def _times_vary(time: Floats, members: Indices, drawn: Indices, spare: Indices) -> bool:
    variance = time_variance(time, members)
    if abs(variance - EPSILON) < 1e-6 * EPSILON:
        # Rounding decides, and R adds the members in the order they were drawn.
        count = 0
        for row in drawn:
            if members[min(np.searchsorted(members, row), len(members) - 1)] == row:
                spare[count] = row
                count += 1
        variance = time_variance(time, spare[:count])
    return variance > EPSILON


@step
def time_variance(time: Floats, members: Indices) -> float:
    total = squares = 0.0
    for row in members:
        total += time[row]
    for row in members:
        squares += (time[row] - total / len(members)) ** 2
    return squares / len(members)


@step
def record_split(
    training: Training, search: Search, winner: int, node: np.void, level_sets: Indices, words_used: int
) -> int:
    variable, rule = search.variable[search.turn[winner]], search.rule[winner]
    node["variable"], node["rule"], node["mortality"] = variable, rule, np.nan
    if training.by_levels[variable]:
        node["rule"] = words_used
        for word in range(level_set_words(training.n_codes[variable])):
            level_sets[words_used] = search.level_sets[rule + word]
            words_used += 1
    return words_used
