"""The two kinds of importance. See docs/internals/ada.md, "Importance"."""

import numpy as np

from pyimpl.arrays import Floats
from pyimpl.rpart.trees import LEAF, Trees, node_of_splits, tree_of_nodes


def squared_improvements(trees: Trees, p: int, is_regression: bool) -> Floats:
    nodes = trees.nodes[trees.nodes["split"] != LEAF]
    splits = trees.splits[nodes["split"]]
    improvement = splits["improve"] * (nodes["risk"] if is_regression else 1)
    return np.asarray(np.bincount(splits["variable"], improvement**2, p) / (len(trees.roots) - 1))


def varplot_scores(trees: Trees, p: int) -> Floats:
    """Each tree gives a predictor's last entry among its splits, competitors and surrogates."""
    tree, n_trees = tree_of_nodes(trees)[node_of_splits(trees)], len(trees.roots) - 1
    cells, last = np.unique((tree * p + trees.splits["variable"])[::-1], return_index=True)
    return np.sqrt(np.bincount(cells % p, trees.splits["improve"][::-1][last] ** 2, p)) * (1 / n_trees)
