"""Adds leaf values to rows. R adds the trees from the last to the first, and its last bits show it."""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.forest.layout import Training, Trees
from pyimpl.forest.leaves import fill_curve
from pyimpl.forest.route import SKIPPED
from pyimpl.jit import kernel, step
from pyimpl.jit.lanes import LANES, load, store

TILE = 2 * LANES


class CurveTable(NamedTuple):
    """The curves of the leaves reached in a few trees: few enough to stay in the processor's cache."""

    curves: Floats  # end to end, each as wide as the totals
    place_of_node: Ints
    picked: Ints
    deaths: Indices


@kernel
def add_mortality(trees: Trees, last_tree: int, reached: Array, totals: Floats) -> None:
    for k in range(len(reached)):
        nodes, leaf_of = trees.nodes[trees.roots[last_tree - k] :], reached[k]
        for row in range(len(leaf_of)):
            mortality = nodes[np.uint32(max(leaf_of[row], 0))]["mortality"]
            totals[row] += 0.0 if leaf_of[row] == SKIPPED else mortality


@kernel
def add_curves(
    training: Training,
    trees: Trees,
    survival: bool,
    last_tree: int,
    reached: Array,
    table: CurveTable,
    totals: Floats,
) -> None:
    """`reached` is used up: its nodes are replaced by the places of their curves in the table."""
    n_rows, width = totals.shape
    first = used = 0
    for k in range(len(reached)):
        tree = last_tree - k
        n_leaves = (trees.roots[tree + 1] - trees.roots[tree] + 1) // 2
        if (used + min(n_leaves, n_rows)) * width + TILE > len(table.curves):
            _add_tabled(reached[first:k], table, totals)
            first, used = k, 0
        used = _table_leaves(training, trees, survival, tree, reached[k], table, width, used)
    _add_tabled(reached[first:], table, totals)


@step
def _table_leaves(
    training: Training,
    trees: Trees,
    survival: bool,
    tree: int,
    leaf_of: Array,
    table: CurveTable,
    width: int,
    used: int,
) -> int:
    nodes, place = trees.nodes[trees.roots[tree] : trees.roots[tree + 1]], table.place_of_node
    for index in range(len(nodes) + 1):  # shifted by one, so that SKIPPED has an entry
        place[index] = SKIPPED
    for index in leaf_of:
        place[np.uint32(index + 1)] = 0
    place[0] = SKIPPED
    for index in range(len(nodes)):
        if place[index + 1] != SKIPPED:
            members = trees.members[tree][nodes[index]["start"] : nodes[index]["end"]]
            fill_curve(training, members, survival, table.deaths, table.curves[used * width :])
            place[index + 1] = used
            used += 1
    for row in range(len(leaf_of)):
        leaf_of[row] = place[np.uint32(leaf_of[row] + 1)]
    return used


@step
def _add_tabled(places: Array, table: CurveTable, totals: Floats) -> None:
    n_rows, width = totals.shape
    for row in range(n_rows):
        count = 0
        for k in range(len(places)):
            table.picked[np.uint64(count)] = places[k, row] * width
            count += places[k, row] != SKIPPED
        total = totals[row]
        for tile in range(0, width, TILE):
            low, high = load(total, tile), load(total, tile + LANES)
            for k in range(count):
                low = low + load(table.curves, table.picked[k] + tile)
                high = high + load(table.curves, table.picked[k] + tile + LANES)
            store(total, tile, low)
            store(total, tile + LANES, high)


@kernel
def fill_leaf_curves(
    training: Training,
    trees: Trees,
    survival: bool,
    tree_of: Ints,
    leaves: Ints,
    deaths: Indices,
    curves: Floats,
) -> None:
    """One padded row of `curves` for each of the `leaves`."""
    for i in range(len(leaves)):
        leaf = trees.nodes[leaves[i]]
        fill_curve(
            training, trees.members[tree_of[i]][leaf["start"] : leaf["end"]], survival, deaths, curves[i]
        )
