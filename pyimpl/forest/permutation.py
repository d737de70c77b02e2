"""Sends a tree's out-of-bag rows down again with one predictor permuted.

The kinds "anti" and "random" stand in for a permutation: they change the branch taken, and not the value.
Only a row that meets the predictor on its path can end elsewhere, and it starts from the node where it does.

Rules: docs/internals/randomForestSRC.md, "Importance".
"""

from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints
from pyimpl.forest.layout import LEAF, Training, Trees
from pyimpl.forest.releases import Rules
from pyimpl.forest.route import SKIPPED, Routes
from pyimpl.forest.rules import goes_left
from pyimpl.forest.stream import pick, skip, uniform
from pyimpl.forest.totals import VALUE, add_tree, new_totals
from pyimpl.jit import kernel, step
from pyimpl.jit.bits import count_bits, lowest_bit
from pyimpl.jit.lanes import LANES, aligned_zeros, choose, load, padded, store

KINDS = ("anti", "permute", "random")
_PERMUTE, _RANDOM = KINDS.index("permute"), KINDS.index("random")
_UNMET = -1
BY_TREE, BY_PREDICTOR, SHARED = range(3)


class Draws(NamedTuple):
    """A stream for each tree. In earlier releases, one for each predictor or for all runs on through the trees."""

    streams: Ints
    owner: int


class Permutation(NamedTuple):
    kind: int  # a position in KINDS
    has_even_odds: bool  # for a random branch
    flips_root: bool  # instead of drawing its branch
    draws: Draws
    variables: Ints  # in the order that they take their draws
    # The rows' totals so far. A tie between classes turns on the last bit, so each is added up as R adds it.
    start: Floats  # with nothing permuted
    permuted: Floats  # variables x width x rows
    changed: Bools  # per variable: whether a tree has used it. Until then, its totals are those of `start`
    last_used_in: Ints  # per predictor: the tree that last split on it
    first_meeting: Ints  # per node: its highest ancestor that splits on the variable
    daughters: Indices  # per node: right and left. The compiler would turn any other choice of them into a branch
    rows: Indices
    meeting: Indices
    donor: Indices
    node: Indices
    before: Indices

    @classmethod
    def allocate(cls, kind: str, rules: Rules, draws: Draws, variables: Ints, training: Training, trees: Trees) -> Self:
        flips_root = kind == "anti" and rules.flips_only_the_root
        (p, n), most_nodes = training.codes.shape, np.diff(trees.roots).max()
        rows, meeting, donor, node = np.zeros((4, n), np.uint32)
        return cls(
            kind=_RANDOM if flips_root else KINDS.index(kind),
            has_even_odds=rules.branches_at_even_odds,
            flips_root=flips_root,
            draws=draws._replace(streams=draws.streams.copy()),
            variables=variables,
            start=new_totals(trees.values.shape[1], n),
            permuted=np.empty((len(variables), trees.values.shape[1], n)),
            changed=np.zeros(len(variables), np.bool_),
            last_used_in=np.full(p, -1),
            first_meeting=np.empty(most_nodes, np.int64),
            daughters=np.empty((most_nodes, 2), np.uint32),
            rows=rows,
            meeting=meeting,
            donor=donor,
            node=node,
            before=aligned_zeros((padded(2 * n),), np.uint32),
        )


@kernel
def add_permuted(
    trees: Trees, by_levels: Bools, codes: Indices, position: Indices, routes: Routes, own: Permutation
) -> None:
    """Add the trees of `routes` to the totals of `own`."""
    for k in range(len(routes.reached)):
        tree, leaf_of = routes.tree + k * routes.step, routes.reached[k]
        nodes = trees.nodes[trees.roots[tree] : trees.roots[tree + 1]]
        values = trees.values[trees.roots[tree] :]
        for index in range(len(nodes)):
            if nodes[index]["variable"] != LEAF:
                own.last_used_in[nodes[index]["variable"]] = tree
                own.daughters[index, 0], own.daughters[index, 1] = nodes[index]["right"], index + 1
        n_rows = 0
        for i in range(len(position)):  # R draws for the rows in their input order
            own.rows[np.uint64(n_rows)] = position[i]
            n_rows += leaf_of[position[i]] != SKIPPED
        draws_owed = 0
        for turn in range(len(own.variables)):
            variable, totals = own.variables[turn], own.permuted[turn]
            owner, is_used = own.draws.owner, own.last_used_in[variable] == tree
            stream = own.draws.streams[tree if owner == BY_TREE else variable if owner == BY_PREDICTOR else 0]
            draws_owed += 0 if is_used else n_rows  # R permutes even a predictor that the tree does not use
            if own.kind == _PERMUTE and (is_used or owner != BY_TREE):
                skip(stream, draws_owed)
                draws_owed = 0
            if not is_used:
                if own.changed[turn]:
                    for i in range(n_rows):
                        own.node[i] = leaf_of[own.rows[i]]
                    _add_leaves(values, n_rows, own, totals)
                continue
            if own.kind == _PERMUTE:
                _permute(n_rows, stream, own)
            for column in range(0 if own.changed[turn] else len(totals)):
                for row in range(len(leaf_of)):
                    totals[column, row] = own.start[VALUE + column, row]
            own.changed[turn] = True
            meeting = own.meeting[: _list_meeting(nodes, variable, leaf_of, n_rows, own)]
            at_once = 1 if own.kind == _RANDOM else max(len(meeting), 1)  # R makes all of one row's draws first
            for first in range(0, len(meeting), at_once):
                going = meeting[first : first + at_once]
                _descend(nodes, trees.level_sets, by_levels, codes, variable, going, stream, own)
            _add_leaves(values, n_rows, own, totals)
        add_tree(values, leaf_of, own.start)


@step
def _add_leaves(values: Floats, n_rows: int, own: Permutation, totals: Floats) -> None:
    for column in range(len(totals)):
        total = totals[column]
        for i in range(n_rows):
            total[own.rows[i]] += values[own.node[i], np.uint64(column)]


@step
def _permute(n_rows: int, stream: Ints, own: Permutation) -> None:
    """The last row first gives its value to one of those still without.

    They are found by rank in a tree, where each of a node's sixteen children knows how many are left before it.
    """
    before, widest = own.before, 1
    while widest * LANES < n_rows:
        widest *= LANES
    width, level = widest, 0
    while width:
        for child in range(_level_size(n_rows, width)):
            before[np.uint64(level + child)] = child % LANES * width
        width, level = width >> 4, level + _level_size(n_rows, width)
    for remaining in range(n_rows, 0, -1):
        rank, found, width, level = pick(stream, remaining), 0, widest, 0
        while width:
            counts = load(before, level + found * LANES)
            later = counts > rank
            child = found * LANES + LANES - 1 - count_bits(later)
            rank = np.uint32(rank - before[np.uint64(level + child)])
            store(before, level + found * LANES, choose(later, counts - 1, counts))
            found, width, level = child, width >> 4, level + _level_size(n_rows, width)
        own.donor[np.uint64(found)] = own.rows[np.uint64(remaining - 1)]


@step
def _level_size(n_rows: int, width: int) -> int:
    return int(n_rows >> lowest_bit(width) | LANES - 1) + 1


@step
def _list_meeting(nodes: Array, variable: int, leaf_of: Array, n_rows: int, own: Permutation) -> int:
    """List the rows that meet the variable, and put each row at that node, or else at its leaf."""
    first = own.first_meeting
    first[0] = _UNMET
    for index in range(len(nodes)):
        if nodes[index]["variable"] != LEAF:
            is_first = first[index] == _UNMET and nodes[index]["variable"] == variable
            first[index + 1] = first[nodes[index]["right"]] = index if is_first else first[index]
    count = 0
    for i in range(n_rows):
        leaf = np.uint32(leaf_of[own.rows[i]])
        own.meeting[np.uint64(count)], own.node[i] = i, min(np.uint32(first[leaf]), leaf)
        count += first[leaf] != _UNMET
    return count


@step
def _descend(
    nodes: Array,
    level_sets: Indices,
    by_levels: Bools,
    codes: Indices,
    variable: int,
    going: Indices,
    stream: Ints,
    own: Permutation,
) -> None:
    """The rows take one step each in turn, so that none waits for memory or guesses a branch."""
    n_going = len(going)
    while n_going:
        n_left_over = 0
        for k in range(n_going):
            i = going[np.uint64(n_left_over)] = going[k]
            index = own.node[i]
            node, here = nodes[index], np.uint32(nodes[index]["variable"])
            is_permuted = here == variable
            if own.kind == _RANDOM and is_permuted and not (own.flips_root and index == 0):
                share = (nodes[index + 1]["end"] - node["start"]) / (node["end"] - node["start"])
                left = uniform(stream) <= (0.5 if own.has_even_odds else share)
            else:
                row = own.rows[i] ^ (own.rows[i] ^ own.donor[i]) * np.uint32(is_permuted & (own.kind == _PERMUTE))
                left = goes_left(codes[here, row], by_levels[here], node["rule"], level_sets)
                left ^= is_permuted & (own.kind != _PERMUTE)
            index = own.node[i] = own.daughters[index, np.uint32(left)]
            n_left_over += nodes[index]["variable"] != LEAF
        n_going = n_left_over
