"""Adds leaf curves to rows. In a row's totals, the curves follow one another from FIRST_CURVE on.

Rules: docs/internals/randomForestSRC.md, "Ensembles".
"""

from typing import NamedTuple, Protocol

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.checks import require_room
from pyimpl.forest.layout import LEAF, Trees
from pyimpl.forest.route import Routes
from pyimpl.forest.sampling import is_in_bag
from pyimpl.forest.survival.logrank import EventTimes, list_event_times
from pyimpl.forest.survival.outcome import SortedOutcome
from pyimpl.forest.totals import N_TREES, VALUE
from pyimpl.jit import kernel, method, step
from pyimpl.jit.lanes import LANES, load, padded, splat, store

# Totals take LANES columns of this many trees at a time, whose leaves then fit the fastest cache.
GROUP = 8
FIRST_CURVE = VALUE + 1  # a leaf's first value goes with its curves


class LeafCurves(Protocol):
    """A family's curves: a named tuple with a compiled method. The family numbers its own kinds of curve."""

    @property
    def outcome(self) -> SortedOutcome: ...

    @method
    def fill_curve(self, members: Indices, times: EventTimes, n_times: int, kind: int, curve: Floats) -> None:
        """Write it on the grid, from a leaf's `n_times` event times. Up to 2 * LANES more items are overwritten."""


class LeafTable(NamedTuple):
    """What the leaves reached in some groups of trees add to the totals."""

    kinds: Ints  # of the curves wanted
    one_leaf: Floats  # its columns, padded
    values: Floats  # tiles x (leaves x LANES). Leaf 0 is zeros, for a tree that adds nothing
    starts: Indices  # groups x rows x GROUP: where in a tile each row's leaf starts
    left_out: Floats  # the same shape: 1 if the tree left the row out of its bag
    start_of_node: Indices
    times: EventTimes


@kernel
def add_curves(curves: LeafCurves, trees: Trees, routes: Routes, table: LeafTable, totals: Floats) -> None:
    """`totals` is tiles x rows x (sets x LANES). A second set takes only the trees that left the row out."""
    n_trees, n_rows = routes.reached.shape
    used = 1
    for k in range(len(table.starts) * GROUP):
        starts, left_out = table.starts[k // GROUP, :, k % GROUP], table.left_out[k // GROUP, :, k % GROUP]
        if k >= n_trees:
            for row in range(n_rows):
                starts[row] = 0
            continue
        tree, leaf_of = routes.tree + k * routes.step, routes.reached[k]
        used = _table_leaves(curves, trees, tree, leaf_of, table, used)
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
def _table_leaves(curves: LeafCurves, trees: Trees, tree: int, leaf_of: Array, table: LeafTable, used: int) -> int:
    nodes, start_of = trees.nodes[trees.roots[tree] : trees.roots[tree + 1]], table.start_of_node
    for index in range(len(nodes) + 1):  # shifted by one, so that SKIPPED has an entry
        start_of[index] = 0
    for row in range(len(leaf_of)):
        start_of[np.uint32(leaf_of[row] + 1)] = 1
    start_of[0] = 0
    for index in range(len(nodes)):
        if start_of[index + 1]:
            leaf, values = nodes[index], table.one_leaf
            values[N_TREES], values[VALUE] = 1.0, trees.values[trees.roots[tree] + index, 0]
            members = trees.members[tree][leaf["start"] : leaf["end"]]
            n_times = list_event_times(curves.outcome.key, members, table.times)
            for curve in range(len(table.kinds)):
                start = FIRST_CURVE + curve * curves.outcome.n_times
                curves.fill_curve(members, table.times, n_times, table.kinds[curve], values[start:])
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


def leaf_curves(curves: LeafCurves, trees: Trees, kind: int) -> Floats:
    """Leaves x grid, for all the leaves of all the trees."""
    leaves, n_times = np.flatnonzero(trees.nodes["variable"] == LEAF), curves.outcome.n_times
    require_room(len(leaves), n_times, "Fit fewer trees, or with a smaller ntime.")
    values, times = np.empty((len(leaves), padded(n_times))), EventTimes.allocate(trees.members.shape[1])
    _fill_leaf_curves(curves, trees, kind, np.searchsorted(trees.roots, leaves, "right") - 1, leaves, times, values)
    return values[:, :n_times].copy()


@kernel
def _fill_leaf_curves(
    curves: LeafCurves, trees: Trees, kind: int, tree_of: Ints, leaves: Ints, times: EventTimes, values: Floats
) -> None:
    """One padded row of `values` for each of the `leaves`."""
    for i in range(len(leaves)):
        leaf = trees.nodes[leaves[i]]
        members = trees.members[tree_of[i]][leaf["start"] : leaf["end"]]
        curves.fill_curve(members, times, list_event_times(curves.outcome.key, members, times), kind, values[i])
