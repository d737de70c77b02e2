"""Finds the leaf that each row reaches in each tree.

Rules: docs/internals/randomForestSRC.md, "Prediction".
"""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Bools, Indices, Ints
from pyimpl.forest.layout import LEAF, Trees
from pyimpl.forest.rules import is_quicker_by_row, split_rows
from pyimpl.forest.sampling import lanes_in_bag
from pyimpl.jit import kernel, step
from pyimpl.jit.lanes import LANES, counting_from, first_lanes
from pyimpl.jit.moves import append
from pyimpl.jit.partition import spare_length

SKIPPED = -1


class Routes(NamedTuple):
    """`reached[k, i]` is the node, counted from its root, where row `first_row + i` ends in tree `tree + k * step`."""

    tree: int
    step: int
    first_row: int
    reached: Array

    def trees(self) -> Ints:
        return self.tree + self.step * np.arange(len(self.reached))


class Imputed(NamedTuple):
    """Where incomplete rows end, which depends on draws and so cannot be found row by row."""

    rows: Indices  # ascending
    leaves: Array  # trees x rows

    @classmethod
    def allocate(cls, rows: Indices, ntree: int, sample_size: int) -> "Imputed":
        return cls(rows, np.empty((ntree, len(rows)), np.min_scalar_type(-2 * sample_size)))

    def overrule(self, routes: Routes, first_tree: int = 0) -> None:
        """`routes` count their trees from `first_tree`."""
        n_rows = routes.reached.shape[1]
        own = slice(*np.searchsorted(self.rows, [routes.first_row, routes.first_row + n_rows]))
        rows, leaves = self.rows[own] - routes.first_row, self.leaves[first_tree + routes.trees(), own]
        routes.reached[:, rows] = np.where(routes.reached[:, rows] == SKIPPED, SKIPPED, leaves)


def routing_scratch(n_rows: int) -> Indices:
    return np.empty((4, spare_length(n_rows)), np.uint32)


@kernel
def route(
    trees: Trees, by_levels: Bools, codes: Indices, by_row: Indices, out_of_bag: bool, scratch: Indices, routes: Routes
) -> None:
    """Fill in `routes`. With `out_of_bag`, the rows are the training rows, and a tree's own are SKIPPED.

    `by_row` holds the same codes, or is empty.
    """
    rows = scratch[0]
    for k in range(len(routes.reached)):
        tree, leaf_of = routes.tree + k * routes.step, routes.reached[k]
        for row in range(len(leaf_of)):
            leaf_of[row] = SKIPPED
        count = 0
        for first in range(0, len(leaf_of), LANES):
            skipped = lanes_in_bag(trees.in_bag[tree], routes.first_row + first) if out_of_bag else 0
            count = append(rows, count, counting_from(first), first_lanes(len(leaf_of) - first) & ~skipped)
        nodes = trees.nodes[trees.roots[tree] :]
        _descend(nodes, trees.level_sets, by_levels, codes, by_row, routes.first_row, rows[:count], scratch, leaf_of)


@step
def _descend(
    nodes: Array,
    level_sets: Indices,
    by_levels: Bools,
    codes: Indices,
    by_row: Indices,
    first_row: int,
    rows: Indices,
    scratch: Indices,
    leaf_of: Array,
) -> None:
    """The rows go down together, split at each node as in growing, which leaves no branch per row."""
    spare, waiting, waiting_end = scratch[1], scratch[2], scratch[3]
    index = start = n_waiting = 0
    end = len(rows)
    while True:
        node, here = nodes[np.uint64(index)], rows[start:end]
        if node["variable"] != LEAF:
            variable = np.uint32(node["variable"])
            column = (by_row.T if is_quicker_by_row(here, by_row) else codes)[variable][first_row:]
            middle = start + split_rows(here, column, by_levels[variable], node["rule"], level_sets, spare)
            if middle == start:
                index = node["right"]
                continue
            if middle < end:
                waiting[n_waiting], waiting_end[n_waiting] = node["right"], end
                n_waiting += 1
            index, end = index + 1, middle
            continue
        for i in range(len(here)):
            leaf_of[here[i]] = index
        if n_waiting == 0:
            return
        n_waiting -= 1
        index, start, end = waiting[n_waiting], end, waiting_end[n_waiting]
