"""Adds leaf values to rows. R adds the trees from the last to the first, and its last bits show it."""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints
from pyimpl.forest.layout import Training, Trees
from pyimpl.forest.leaves import fill_curve
from pyimpl.forest.logrank import EventTimes, list_event_times
from pyimpl.forest.route import SKIPPED, Routes
from pyimpl.forest.sampling import is_in_bag
from pyimpl.jit import kernel, step
from pyimpl.jit.lanes import LANES, load, splat, store

# The columns of a row's totals. Any curves follow one another from CURVES on.
N_TREES, MORTALITY, CURVES = range(3)

# Totals take LANES columns of this many trees at a time, whose leaves then fit the fastest cache.
GROUP = 8


class LeafTable(NamedTuple):
    """What the leaves reached in some groups of trees add to the totals."""

    is_survival: Bools  # for each curve wanted
    one_leaf: Floats  # its columns, padded
    values: Floats  # tiles x (leaves x LANES). Leaf 0 is zeros, for a tree that adds nothing
    starts: Indices  # groups x rows x GROUP: where in a tile each row's leaf starts
    left_out: Floats  # the same shape: 1 if the tree left the row out of its bag
    start_of_node: Indices
    times: EventTimes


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
    """`totals` is tiles x rows x (sets x LANES). A second set takes only the trees that left the row out."""
    n_trees, n_rows = routes.reached.shape
    used = 1
    for k in range(len(table.starts) * GROUP):
        starts, left_out = table.starts[k // GROUP, :, k % GROUP], table.left_out[k // GROUP, :, k % GROUP]
        if k >= n_trees:
            for row in range(n_rows):
                starts[row] = 0
            continue
        tree, leaf_of = routes.last_tree - k, routes.reached[k]
        used = _table_leaves(training, trees, tree, leaf_of, table, used)
        for row in range(n_rows):
            starts[row] = table.start_of_node[np.uint32(leaf_of[row] + 1)]
        if totals.shape[2] > LANES:
            in_bag = trees.in_bag[tree]
            for row in range(n_rows):
                left_out[row] = not is_in_bag(in_bag, routes.first_row + row)
    for tile in range(len(totals)):
        for group in range((n_trees + GROUP - 1) // GROUP):
            _add_group(table.values[tile], table.starts[group], table.left_out[group], totals[tile])


@step
def _table_leaves(training: Training, trees: Trees, tree: int, leaf_of: Array, table: LeafTable, used: int) -> int:
    nodes, start_of = trees.nodes[trees.roots[tree] : trees.roots[tree + 1]], table.start_of_node
    for index in range(len(nodes) + 1):  # shifted by one, so that SKIPPED has an entry
        start_of[index] = 0
    for row in range(len(leaf_of)):
        start_of[np.uint32(leaf_of[row] + 1)] = 1
    start_of[0] = 0
    for index in range(len(nodes)):
        if start_of[index + 1]:
            leaf, values = nodes[index], table.one_leaf
            values[N_TREES], values[MORTALITY] = 1.0, leaf["mortality"]
            members = trees.members[tree][leaf["start"] : leaf["end"]]
            n_times = list_event_times(training.outcome, members, table.times)
            for curve in range(len(table.is_survival)):
                start = CURVES + curve * training.n_times
                fill_curve(training, members, table.times, n_times, table.is_survival[curve], values[start:])
            for tile in range(len(table.values)):
                store(table.values[tile], used * LANES, load(values, tile * LANES))
            start_of[index + 1] = used * LANES
            used += 1
    return used


@step
def _add_group(values: Floats, starts: Indices, left_out: Floats, totals: Floats) -> None:
    for row in range(len(totals)):
        own = totals[row]
        total = load(own, 0)
        if len(own) == LANES:
            for k in range(GROUP):
                total = total + load(values, starts[row, k])
        else:
            out_of_bag = load(own, LANES)
            for k in range(GROUP):
                leaf = load(values, starts[row, k])
                total, out_of_bag = total + leaf, out_of_bag + leaf * splat(left_out[row, k])
            store(own, LANES, out_of_bag)
        store(own, 0, total)


@kernel
def fill_leaf_curves(
    training: Training, trees: Trees, survival: bool, tree_of: Ints, leaves: Ints, times: EventTimes, curves: Floats
) -> None:
    """One padded row of `curves` for each of the `leaves`."""
    for i in range(len(leaves)):
        leaf = trees.nodes[leaves[i]]
        members = trees.members[tree_of[i]][leaf["start"] : leaf["end"]]
        fill_curve(training, members, times, list_event_times(training.outcome, members, times), survival, curves[i])
