"""Adds leaf values to rows. R adds the trees from the last to the first, and its last bits show it."""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints
from pyimpl.forest.layout import Training, Trees
from pyimpl.forest.leaves import fill_curve
from pyimpl.forest.route import SKIPPED, Routes
from pyimpl.forest.sampling import is_in_bag
from pyimpl.jit import kernel, step
from pyimpl.jit.lanes import LANES, load, store

TILE = 2 * LANES

# The columns of a row's totals. Any curves follow one another from CURVES on.
N_TREES, MORTALITY, CURVES = range(3)


class LeafTable(NamedTuple):
    """What the leaves reached in a few trees add to the totals: few enough to stay in the cache."""

    is_survival: Bools  # for each curve wanted
    values: Floats  # leaves x the columns of the totals, with a row to spare
    place_of_node: Ints
    picked: Ints
    deaths: Indices


@kernel
def add_mortality(trees: Trees, routes: Routes, totals: Floats) -> None:
    n_trees, mortality = totals[N_TREES], totals[MORTALITY]
    for k in range(len(routes.reached)):
        nodes, leaf_of = trees.nodes[trees.roots[routes.last_tree - k] :], routes.reached[k]
        for row in range(len(leaf_of)):
            value = nodes[np.uint32(max(leaf_of[row], 0))]["mortality"]
            mortality[row] += 0.0 if leaf_of[row] == SKIPPED else value
        for row in range(len(leaf_of)):
            n_trees[row] += leaf_of[row] != SKIPPED


def mean_mortality(totals: Floats) -> Floats:
    return totals[MORTALITY] / or_nan(totals[N_TREES])  # type: ignore[no-any-return]


def or_nan(n_trees: Floats) -> Floats:
    return np.where(n_trees > 0, n_trees, np.nan)


@kernel
def add_curves(training: Training, trees: Trees, routes: Routes, table: LeafTable, totals: Floats) -> None:
    """`totals` is sets x rows x columns. A second set takes only the trees that left the row out.

    The nodes in `routes` are replaced by their places in the table.
    """
    first = used = 0
    for k in range(len(routes.reached)):
        tree, leaf_of = routes.last_tree - k, routes.reached[k]
        n_leaves = (trees.roots[tree + 1] - trees.roots[tree] + 1) // 2
        if used + min(n_leaves, len(leaf_of)) >= len(table.values):
            _add_tabled(trees, routes, first, k, table, totals)
            first, used = k, 0
        used = _table_leaves(training, trees, tree, leaf_of, table, used)
    _add_tabled(trees, routes, first, len(routes.reached), table, totals)


@step
def _table_leaves(training: Training, trees: Trees, tree: int, leaf_of: Array, table: LeafTable, used: int) -> int:
    nodes, place = trees.nodes[trees.roots[tree] : trees.roots[tree + 1]], table.place_of_node
    for index in range(len(nodes) + 1):  # shifted by one, so that SKIPPED has an entry
        place[index] = SKIPPED
    for row in range(len(leaf_of)):
        place[np.uint32(leaf_of[row] + 1)] = 0
    place[0] = SKIPPED
    for index in range(len(nodes)):
        if place[index + 1] != SKIPPED:
            leaf, values = nodes[index], table.values[used]
            values[N_TREES], values[MORTALITY] = 1.0, leaf["mortality"]
            members = trees.members[tree][leaf["start"] : leaf["end"]]
            for curve in range(len(table.is_survival)):
                start = CURVES + curve * training.n_times
                fill_curve(training, members, table.is_survival[curve], table.deaths, values[start:])
            place[index + 1] = used
            used += 1
    for row in range(len(leaf_of)):
        leaf_of[row] = place[np.uint32(leaf_of[row] + 1)]
    return used


@step
def _add_tabled(trees: Trees, routes: Routes, first: int, end: int, table: LeafTable, totals: Floats) -> None:
    n_sets, n_rows, width = totals.shape
    for row in range(n_rows):
        for out_of_bag in range(n_sets):
            count = 0
            for k in range(first, end):
                place = routes.reached[np.uint64(k), row]
                table.picked[np.uint64(count)] = place * width
                left_out = out_of_bag and is_in_bag(trees.in_bag[routes.last_tree - k], routes.first_row + row)
                count += (place != SKIPPED) & (not left_out)
            _add_picked(table, count, totals[out_of_bag, row])


@step
def _add_picked(table: LeafTable, count: int, total: Floats) -> None:
    for tile in range(0, len(total), TILE):
        low, high = load(total, tile), load(total, tile + LANES)
        for k in range(count):
            low = low + load(table.values, table.picked[k] + tile)
            high = high + load(table.values, table.picked[k] + tile + LANES)
        store(total, tile, low)
        store(total, tile + LANES, high)


@kernel
def fill_leaf_curves(
    training: Training, trees: Trees, survival: bool, tree_of: Ints, leaves: Ints, deaths: Indices, curves: Floats
) -> None:
    """One padded row of `curves` for each of the `leaves`."""
    for i in range(len(leaves)):
        leaf = trees.nodes[leaves[i]]
        fill_curve(training, trees.members[tree_of[i]][leaf["start"] : leaf["end"]], survival, deaths, curves[i])
