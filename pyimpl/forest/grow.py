"""Grows trees depth first, the left daughter before the right, as their random streams require.

This one loop serves every family. A plain forest passes None for `options` and `imputation`, and numba then leaves
their branches out, so that it pays nothing for them, not even in compilation.

Rules: docs/internals/randomForestSRC.md, "Growing a tree".
"""

import numpy as np

from pyimpl.arrays import Array, Indices, Ints
from pyimpl.forest.bins import unpack_codes
from pyimpl.forest.buffers import NEVER, Search, SearchOptions, TreeBuffers
from pyimpl.forest.family import Criterion
from pyimpl.forest.layout import LEAF, Limits, Training
from pyimpl.forest.missing import (
    Donors,
    IncompleteRows,
    find_donorless,
    find_missing_in_all,
    has_bit,
    impute_node,
    list_observed,
)
from pyimpl.forest.rules import level_set_words, split_gathered, split_rows
from pyimpl.forest.sampling import list_members
from pyimpl.forest.search import NO_SPLIT, find_split
from pyimpl.forest.stream import Streams, copy_stream
from pyimpl.jit import kernel, step


@kernel
def grow_trees(
    training: Training,
    limits: Limits,
    streams: Streams,
    samples: Indices,
    all_members: Indices,
    in_bag: Array,
    roots: Ints,
    buffers: TreeBuffers,
    search: Search,
    criterion: Criterion,
    options: SearchOptions | None,
    imputation: tuple[Donors, IncompleteRows] | None,
    keeps_draw_order: bool,
) -> int:
    """Grow a tree for each row of `samples`. Returns the number of level set words written.

    With `options`, the samples are partitioned too, so that each node has its members in the order drawn.
    """
    words_used, codes, by_levels, level_sets = 0, training.codes, training.by_levels, buffers.level_sets
    if imputation is not None:
        donors, incomplete = imputation
        codes = donors.codes[donors.first_predictor :]
    for tree in range(len(samples)):
        sample, nodes = samples[tree], buffers.nodes[roots[tree] :]
        list_members(sample, search.counts, search.spare, in_bag[tree])
        listed, own_members = sample if keeps_draw_order else search.spare, all_members[tree]
        for i in range(len(sample)):
            own_members[i] = listed[i]
        copy_stream(streams.splits[tree], search.stream)
        for variable in range(len(search.constant_from)):
            search.constant_from[variable] = NEVER
        if imputation is not None:
            _exclude_unobserved(donors, sample, search.constant_from)
        index = n_waiting = start = depth = 0
        end = len(sample)
        while True:
            node, members = nodes[index], own_members[start:end]
            drawn = sample if options is None else sample[start:end]
            node["start"], node["end"], node["depth"] = start, end, depth
            node["variable"], node["rule"], node["right"] = LEAF, 0, 0
            known, known_drawn = members, drawn
            if options is not None and len(options.lacks_outcome):
                known, known_drawn = _with_outcome(members, drawn, options)
            # nodesize limits the parent, never its daughters.
            is_within_limits = len(members) >= 2 * limits.nodesize and depth < limits.nodedepth
            if is_within_limits and len(known) and criterion.can_split(known, known_drawn, search.spare):
                winner = find_split(training, limits, known, known_drawn, node, search, criterion, options)
                if winner != NO_SPLIT:
                    words_used = _record_split(training, search, winner, node, level_sets, words_used)
            if imputation is not None and len(incomplete.rows):
                find_donorless(donors, nodes, index, drawn, by_levels, level_sets)
                stream = search.stream if donors.is_filled else streams.samples[tree]
                impute_node(incomplete, tree, nodes, index, drawn, donors, by_levels, level_sets, stream)
            if node["variable"] != LEAF:
                for k in range(buffers.values.shape[1]):
                    buffers.values[roots[tree] + index, k] = np.nan
                is_by_levels = by_levels[node["variable"]]
                if options is not None:
                    column = codes[node["variable"]]
                    split_rows(drawn, column, is_by_levels, node["rule"], level_sets, search.spare)
                    end = start + split_rows(members, column, is_by_levels, node["rule"], level_sets, search.spare)
                else:
                    unpack_codes(training, search, search.turn[winner], len(members))
                    own = search.gathered[search.turn[winner]]
                    end = start + split_gathered(members, own, is_by_levels, node["rule"], level_sets, search.spare)
                buffers.waiting[n_waiting] = index
                n_waiting += 1
                depth += 1
            elif n_waiting:
                n_waiting -= 1
                parent = nodes[buffers.waiting[n_waiting]]
                parent["right"] = index + 1
                start, end, depth = end, parent["end"], parent["depth"] + 1
            else:
                break
            index += 1
        criterion.fill_leaves(nodes[: index + 1], own_members, buffers.values[roots[tree] :])
        roots[tree + 1] = roots[tree] + index + 1
        copy_stream(search.stream, streams.splits[tree])
    return words_used


@step
def _with_outcome(members: Indices, drawn: Indices, options: SearchOptions) -> tuple[Indices, Indices]:
    known, known_drawn = options.with_outcome[0], options.with_outcome[1]
    list_observed(options.lacks_outcome, 1, drawn, known_drawn)
    count = list_observed(options.lacks_outcome, 1, members, known)
    return known[:count], known_drawn[:count]


@step
def _exclude_unobserved(donors: Donors, sample: Indices, constant_from: Ints) -> None:
    """A predictor of which the sample has no value is never drawn."""
    find_missing_in_all(donors.missing_bits, sample, donors.not_in_tree)
    for variable in range(len(constant_from)):
        if has_bit(donors.not_in_tree, donors.first_predictor + variable):
            constant_from[variable] = -1


@step
def _record_split(
    training: Training, search: Search, winner: int, node: np.void, level_sets: Indices, words_used: int
) -> int:
    variable, rule = search.variable[search.turn[winner]], search.rule[winner]
    node["variable"], node["rule"] = variable, rule
    if training.by_levels[variable]:
        node["rule"] = words_used
        for word in range(level_set_words(training.n_codes[variable])):
            level_sets[words_used] = search.level_sets[rule + word]
            words_used += 1
    return words_used
