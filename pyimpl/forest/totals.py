"""Adds leaf values to rows. R adds the trees from the last to the first, and its last bits show it.

Rules: docs/internals/randomForestSRC.md, "Ensembles".
"""

import numpy as np

from pyimpl.arrays import Array, Floats
from pyimpl.forest.layout import Trees
from pyimpl.forest.route import SKIPPED, Routes
from pyimpl.jit import kernel, step

# A row's totals: how many trees gave it a value, and then the sum of each of those values.
N_TREES, VALUE = range(2)


def new_totals(width: int, n_rows: int) -> Floats:
    return np.zeros((VALUE + width, n_rows))


@kernel
def add_values(trees: Trees, routes: Routes, totals: Floats) -> None:
    for k in range(len(routes.reached)):
        add_tree(trees.values[trees.roots[routes.tree + k * routes.step] :], routes.reached[k], totals)


@step
def add_tree(values: Floats, leaf_of: Array, totals: Floats) -> None:
    for column in range(values.shape[1]):
        total = totals[VALUE + column]
        for row in range(len(leaf_of)):
            value = values[np.uint32(max(leaf_of[row], 0)), np.uint64(column)]
            total[row] += 0.0 if leaf_of[row] == SKIPPED else value
    n_trees = totals[N_TREES]
    for row in range(len(leaf_of)):
        n_trees[row] += leaf_of[row] != SKIPPED


def mean_value(totals: Floats) -> Floats:
    """Width x rows."""
    return totals[VALUE:] / or_nan(totals[N_TREES])


def or_nan(n_trees: Floats) -> Floats:
    return np.where(n_trees > 0, n_trees, np.nan)
