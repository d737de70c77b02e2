"""Sends a tree's out-of-bag rows down again with one predictor disturbed.

Only a row that meets the predictor on its path can end elsewhere, and it starts from the node where it does.
"""

from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints
from pyimpl.forest.layout import LEAF, Training, Trees
from pyimpl.forest.route import SKIPPED, Routes
from pyimpl.forest.rules import goes_left
from pyimpl.forest.stream import STREAM_SIZE, pick, restart, skip, uniform
from pyimpl.jit import kernel, step

KINDS = ("anti", "permute", "random")
_ANTI, _PERMUTE, _RANDOM = range(3)
_UNMET = -1
_BLOCK = 128


class Disturbance(NamedTuple):
    kind: int  # a position in KINDS
    seeds: Ints  # per tree
    variables: Ints  # in the order that they take their draws
    change: Floats  # variables x rows: what the disturbance has added to the rows' total mortality
    changed: Bools  # per variable
    stream: Ints
    last_used_in: Ints  # per predictor: the tree that last split on it
    first_meeting: Ints  # per node: its highest ancestor that splits on the variable
    rows: Indices
    meeting: Indices
    donor: Indices
    waiting: Indices
    vacant: Indices

    @classmethod
    def allocate(cls, kind: str, seeds: Ints, variables: Ints, training: Training, trees: Trees) -> Self:
        p, n = training.codes.shape
        rows, meeting, donor, vacant = np.zeros((4, 2 * n), np.uint32)
        return cls(
            kind=KINDS.index(kind),
            seeds=seeds,
            variables=variables,
            change=np.zeros((len(variables), n)),
            changed=np.zeros(len(variables), np.bool_),
            stream=np.empty(STREAM_SIZE, np.int64),
            last_used_in=np.full(p, -1),
            first_meeting=np.empty(np.diff(trees.roots).max(), np.int64),
            rows=rows,
            meeting=meeting,
            donor=donor,
            vacant=vacant,
            waiting=np.zeros(len(rows) + _BLOCK, np.uint32),
        )


@kernel
def disturb(
    trees: Trees, by_levels: Bools, codes: Indices, position: Indices, routes: Routes, own: Disturbance
) -> None:
    """Add to `own.change` for the trees of `routes`."""
    for k in range(len(routes.reached)):
        tree, leaf_of = routes.last_tree - k, routes.reached[k]
        nodes = trees.nodes[trees.roots[tree] : trees.roots[tree + 1]]
        for index in range(len(nodes)):
            if nodes[index]["variable"] != LEAF:
                own.last_used_in[nodes[index]["variable"]] = tree
        n_rows = 0
        for i in range(len(position)):  # R draws for the rows in their input order
            own.rows[np.uint64(n_rows)] = position[i]
            n_rows += leaf_of[position[i]] != SKIPPED
        restart(own.stream, own.seeds[tree])
        draws_owed = 0
        for turn in range(len(own.variables)):
            variable, change = own.variables[turn], own.change[turn]
            if own.last_used_in[variable] != tree:
                draws_owed += n_rows  # R permutes even a predictor that the tree does not use
                continue
            if own.kind == _PERMUTE:
                skip(own.stream, draws_owed)
                draws_owed = 0
                _permute(n_rows, own)
            own.changed[turn] = True
            for i in range(_list_meeting(nodes, variable, leaf_of, n_rows, own)):
                row = own.rows[own.meeting[i]]
                donor = own.donor[own.meeting[i]]
                leaf = _descend(nodes, trees.level_sets, by_levels, codes, variable, row, donor, leaf_of[row], own)
                change[row] += nodes[leaf]["mortality"] - nodes[leaf_of[row]]["mortality"]


@step
def _permute(n_rows: int, own: Disturbance) -> None:
    """The last row first gives its value to one of those still without.

    These wait in order, in blocks, and a Fenwick tree counts what each block has left.
    """
    vacant, waiting, size = own.vacant, own.waiting, 1
    while size * _BLOCK < n_rows:
        size *= 2
    for node in range(size):
        vacant[node] = (node & -node) * _BLOCK
    for i in range(n_rows):
        waiting[i] = i
    for remaining in range(n_rows, 0, -1):
        rank, found, stride = np.int64(pick(own.stream, remaining)), np.int64(0), size >> 1
        while stride:
            middle = np.uint64(found + stride)
            before = np.int64(vacant[middle])
            passed = -np.int64(before <= rank)  # a mask, as the branch could not be predicted
            vacant[middle] = before - 1 - passed
            rank -= before & passed
            found += stride & passed
            stride >>= 1
        rest = waiting[found * _BLOCK + rank : (found + 1) * _BLOCK]
        own.donor[rest[0]] = own.rows[np.uint64(remaining - 1)]
        for i in range(len(rest) - 1):
            rest[i] = rest[i + 1]


@step
def _list_meeting(nodes: Array, variable: int, leaf_of: Array, n_rows: int, own: Disturbance) -> int:
    first = own.first_meeting
    first[0] = _UNMET
    for index in range(len(nodes)):
        if nodes[index]["variable"] != LEAF:
            is_first = first[index] == _UNMET and nodes[index]["variable"] == variable
            first[index + 1] = first[nodes[index]["right"]] = index if is_first else first[index]
    count = 0
    for i in range(n_rows):
        own.meeting[np.uint64(count)] = i
        count += first[np.uint32(leaf_of[own.rows[i]])] != _UNMET
    return count


@step
def _descend(
    nodes: Array,
    level_sets: Indices,
    by_levels: Bools,
    codes: Indices,
    variable: int,
    row: np.uint32,
    donor: np.uint32,
    leaf: int,
    own: Disturbance,
) -> np.uint32:
    index = np.uint32(own.first_meeting[leaf])
    while nodes[index]["variable"] != LEAF:
        node, here = nodes[index], np.uint32(nodes[index]["variable"])
        is_disturbed = here == variable
        if own.kind == _RANDOM and is_disturbed:
            left = uniform(own.stream) <= (nodes[index + 1]["end"] - node["start"]) / (node["end"] - node["start"])
        else:
            code = codes[here, donor if is_disturbed & (own.kind == _PERMUTE) else row]
            left = goes_left(code, by_levels[here], node["rule"], level_sets) ^ (is_disturbed & (own.kind == _ANTI))
        index = np.uint32(index + 1) if left else node["right"]
    return index
