"""Sends rows down a tree. See docs/internals/rpart.md, "Missing values"."""

from typing import Any, NamedTuple, Self

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.jit import kernel, routine, step
from pyimpl.jit.bits import lowest_bit
from pyimpl.jit.lanes import first_lanes
from pyimpl.jit.moves import gather
from pyimpl.jit.partition import partition, spare_length
from pyimpl.rpart.trees import LEAF, LEFT, NOWHERE, Trees


class Rule(NamedTuple):
    """A split, read once for many rows."""

    is_fitting: bool
    is_by_levels: bool
    low_side: int
    cut: float
    sides: Array  # of its levels


@step
def rule_of(split: np.void, n_levels: Ints, sides: Array, is_fitting: bool) -> Rule:
    cut, is_by_levels = split["midpoint"] if is_fitting else split["cut"], n_levels[split["variable"]] > 0
    return Rule(is_fitting, is_by_levels, split["low_side"], cut, sides[split["levels"] :])


@step
def side_of(value: float, rule: Rule) -> int:
    if np.isnan(value) or (rule.is_fitting and np.isinf(value)):
        return NOWHERE
    if rule.is_by_levels:
        return int(rule.sides[np.uint64(value)])
    return rule.low_side * (2 * (value < rule.cut) - 1)


@step
def surrogate_side(trees: Trees, node: np.void, n_levels: Ints, values: Floats, row: int, is_fitting: bool) -> int:
    first = node["split"] + 1 + node["n_competitors"]
    for index in range(first, first + node["n_surrogates"]):
        value = values[trees.splits[index]["variable"], row]
        side = side_of(value, rule_of(trees.splits[index], n_levels, trees.sides, is_fitting))
        if side != NOWHERE:
            return side
    return NOWHERE


class _AtSplit(NamedTuple):
    """A split, and all that a row may need to get past it."""

    trees: Trees
    root: int
    node: int
    rows: Indices
    rule: Rule
    column: Floats
    n_levels: Ints
    usesurrogate: int
    values: Floats
    reached: Indices
    was_unplaced: Indices


class Routing(NamedTuple):
    reached: Indices  # for each row. The rest are scratch
    rows: Indices
    spare: Indices
    was_unplaced: Indices  # one entry
    stack: Indices  # the node, start and end of each right child that waits

    @classmethod
    def allocate(cls, n_rows: int) -> Self:
        shapes = n_rows, n_rows, spare_length(n_rows), 1, (3, n_rows)
        return cls(*(np.empty(shape, np.uint32) for shape in shapes))


@routine
def descend(trees: Trees, tree: int, n_levels: Ints, usesurrogate: int, values: Floats, routing: Routing) -> bool:
    """Write in `routing.reached` the node at which each row stops. Returns whether any had to look for a surrogate.

    The rows go down together, which leaves no branch per row.
    """
    reached, rows, spare, was_unplaced, stack = routing
    if not len(rows):
        return False
    was_unplaced[0] = False
    for row in range(len(rows)):
        rows[row] = row
    root = index = trees.roots[tree]
    start, end, n_stacked = 0, len(rows), 0
    while True:
        node, here, n_left, n_right = trees.nodes[index], rows[start:end], 0, 0
        if node["split"] == LEAF:
            for i in range(len(here)):
                reached[here[i]] = index
        else:
            split = trees.splits[node["split"]]
            column, rule = values[split["variable"]], rule_of(split, n_levels, trees.sides, False)
            at = _AtSplit(trees, root, index, here, rule, column, n_levels, usesurrogate, values, reached, was_unplaced)
            n_left, n_right = partition(here, spare, _sides, at)
        if n_right:
            stack[0, n_stacked], stack[1, n_stacked] = root + node["right"], start + n_left
            stack[2, n_stacked] = start + n_left + n_right
            n_stacked += 1
        if n_left:
            index, end = index + 1, start + n_left
        elif n_stacked:
            n_stacked -= 1
            index, start, end = stack[0, n_stacked], stack[1, n_stacked], stack[2, n_stacked]
        else:
            return bool(was_unplaced[0])


@step
def _sides(rows: Any, first: int, at: _AtSplit) -> tuple[int, int]:
    """Numbers go all at once, and levels and missing values one by one."""
    left = right = 0
    if not at.rule.is_by_levels:
        values = gather(at.column, rows)
        low, high = values < at.rule.cut, values >= at.rule.cut
        left, right = (low, high) if at.rule.low_side == LEFT else (high, low)
    waiting = first_lanes(len(at.rows) - first) & ~(left | right)
    while waiting:
        lane, waiting = lowest_bit(np.uint64(waiting)), waiting & waiting - 1
        side = _side_of_row(at.rows[first + lane], at)
        left, right = left | (side < NOWHERE) << lane, right | (side > NOWHERE) << lane
    return left, right


@step
def _side_of_row(row: np.uint32, at: _AtSplit) -> int:
    side = side_of(at.column[row], at.rule)
    if side != NOWHERE:
        return side
    at.was_unplaced[0], at.reached[row] = True, at.node
    return _fall_back(int(np.int64(row)), at)


@step
def _fall_back(row: int, at: _AtSplit) -> int:
    nodes = at.trees.nodes
    side = surrogate_side(at.trees, nodes[at.node], at.n_levels, at.values, row, False) if at.usesurrogate else NOWHERE
    if side != NOWHERE or at.usesurrogate < 2:
        return side
    # In fitting the heavier side decides, but here the one with more rows.
    return int(np.sign(nodes[at.root + nodes[at.node]["right"]]["size"] - nodes[at.node + 1]["size"]))


@kernel
def find_nodes(trees: Trees, tree: int, n_levels: Ints, usesurrogate: int, values: Floats, routing: Routing) -> bool:
    return descend(trees, tree, n_levels, usesurrogate, values, routing)
