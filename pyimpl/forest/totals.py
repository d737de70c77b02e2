"""Adds leaf values to rows. R adds the trees from the last to the first, and its last bits show it.

Rules: docs/internals/randomForestSRC.md, "Ensembles".
"""

import numpy as np

from pyimpl.arrays import Floats
from pyimpl.forest.layout import Trees
from pyimpl.forest.route import SKIPPED, Routes
from pyimpl.jit import kernel

# A row's totals: how many trees gave it a value, and the sum of those values.
N_TREES, VALUE, N_TOTALS = range(3)


@kernel
def add_values(trees: Trees, routes: Routes, totals: Floats) -> None:
    n_trees, total = totals[N_TREES], totals[VALUE]
    for k in range(len(routes.reached)):
        nodes, leaf_of = trees.nodes[trees.roots[routes.last_tree - k] :], routes.reached[k]
        for row in range(len(leaf_of)):
            value = nodes[np.uint32(max(leaf_of[row], 0))]["value"]
            total[row] += 0.0 if leaf_of[row] == SKIPPED else value
        for row in range(len(leaf_of)):
            n_trees[row] += leaf_of[row] != SKIPPED


def mean_value(totals: Floats) -> Floats:
    return totals[VALUE] / or_nan(totals[N_TREES])  # type: ignore[no-any-return]


def or_nan(n_trees: Floats) -> Floats:
    return np.where(n_trees > 0, n_trees, np.nan)
