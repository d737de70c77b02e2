"""Finds the leaf that each row reaches in each tree."""

import numpy as np

from pyimpl.arrays import Array, Bools, Indices
from pyimpl.forest.layout import LEAF, Trees
from pyimpl.forest.rules import partition
from pyimpl.forest.sampling import is_in_bag
from pyimpl.jit import kernel, step

SKIPPED = -1


@kernel
def route(
    trees: Trees,
    by_levels: Bools,
    codes: Indices,
    first_row: int,
    out_of_bag: bool,
    last_tree: int,
    scratch: Indices,
    reached: Array,
) -> None:
    """Fill `reached` with nodes, counted from their roots: trees from `last_tree` down, by rows.

    With `out_of_bag`, the rows are the training rows, and a tree's own rows are SKIPPED.
    """
    rows = scratch[0]
    for k in range(len(reached)):
        tree, leaf_of = last_tree - k, reached[k]
        in_bag = trees.in_bag[tree]
        count = np.uint64(0)
        for row in range(len(leaf_of)):
            leaf_of[row] = SKIPPED
            rows[count] = row
            count += np.uint64(not (out_of_bag and is_in_bag(in_bag, np.uint32(first_row + row))))  # type: ignore[arg-type]
        nodes = trees.nodes[trees.roots[tree] :]
        _descend(nodes, trees.level_sets, by_levels, codes, first_row, rows[:count], scratch, leaf_of)


@step
def _descend(
    nodes: Array,
    level_sets: Indices,
    by_levels: Bools,
    codes: Indices,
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
        node = nodes[np.uint64(index)]
        if node["variable"] != LEAF:
            variable = np.uint32(node["variable"])
            column = codes[variable][first_row:]
            middle = start + partition(
                rows[start:end], column, by_levels[variable], node["rule"], level_sets, spare
            )
            if middle == start:
                index = node["right"]
                continue
            if middle < end:
                waiting[n_waiting], waiting_end[n_waiting] = node["right"], end
                n_waiting += 1
            index, end = index + 1, middle
            continue
        for row in rows[start:end]:
            leaf_of[row] = index
        if n_waiting == 0:
            return
        n_waiting -= 1
        index, start, end = waiting[n_waiting], end, waiting_end[n_waiting]
