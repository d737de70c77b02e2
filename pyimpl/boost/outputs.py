"""Probabilities and importance, in R's arithmetic."""

import math

import numpy as np

from pyimpl.arrays import Floats
from pyimpl.boost.grow import half_log_odds, long_pair
from pyimpl.boost.layout import LEAF, Trees
from pyimpl.boost.model import tree_of_nodes
from pyimpl.jit import kernel


@kernel
def fill_probabilities(score: Floats, probability: Floats) -> None:
    for row in range(len(score)):
        odds = math.exp(-2 * abs(score[row]))
        likelier = int(score[row] > 0)
        probability[row, likelier], probability[row, 1 - likelier] = (
            1 / long_pair(1.0, odds),
            odds / long_pair(1.0, odds),
        )


@kernel
def fill_unguarded(chance: Floats, output: Floats) -> None:
    """What real AdaBoost's nodes give in R when there is a single row to predict: infinity if they are pure."""
    for node in range(len(chance)):
        output[node] = 0.51 if np.isnan(chance[node]) else half_log_odds(chance[node])


def squared_improvements(trees: Trees, p: int, is_regression: bool) -> Floats:
    nodes = trees.nodes[trees.nodes["split"] != LEAF]
    splits = trees.splits[nodes["split"]]
    improvement = splits["improve"] * (nodes["risk"] if is_regression else 1)
    return np.asarray(np.bincount(splits["variable"], improvement**2, p) / (len(trees.roots) - 1))


def varplot_scores(trees: Trees, p: int) -> Floats:
    """Each tree gives a predictor's last entry among its splits, competitors and surrogates."""
    nodes, n_trees = trees.nodes, len(trees.roots) - 1
    tree = np.repeat(tree_of_nodes(trees), (nodes["split"] != LEAF) + nodes["n_competitors"] + nodes["n_surrogates"])
    cells, last = np.unique((tree * p + trees.splits["variable"])[::-1], return_index=True)
    return np.sqrt(np.bincount(cells % p, trees.splits["improve"][::-1][last] ** 2, p)) * (1 / n_trees)
