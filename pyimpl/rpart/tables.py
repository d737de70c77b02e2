"""rpart's `frame` and `splits`, as data frames."""

import math
from typing import Any

import numpy as np
import pandas as pd

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.predictors import Predictor
from pyimpl.rpart.trees import LEAF, LEFT, RIGHT, Trees, node_of_splits, tree_of_nodes

_RULE_COLUMNS = ["variable", "left", "cut", "levels", "right_levels"]


def split_table(trees: Trees, predictors: tuple[Predictor, ...]) -> pd.DataFrame:
    """Each stored split: its node, its role, and what goes left."""
    nodes, node = trees.nodes, node_of_splits(trees)
    place = np.arange(len(node)) - nodes["split"][node]
    role = np.where(place > nodes["n_competitors"][node], "surrogate", np.where(place > 0, "competitor", "split"))
    rules = [_rule(predictors[split[0]], trees.sides, *split[1:4]) for split in trees.splits.tolist()]
    table = pd.DataFrame(_positions(trees)).iloc[node].reset_index(drop=True).assign(role=role)
    table = table.join(pd.DataFrame(rules, None, _RULE_COLUMNS, object).astype({"cut": float}))
    return table.assign(improve=trees.splits["improve"])


def node_table(trees: Trees, predictors: tuple[Predictor, ...], estimate: Floats) -> pd.DataFrame:
    """Each node, with its `estimate` and its primary split."""
    nodes = trees.nodes
    figures = {name: nodes[name] for name in ("depth", "size", "weight", "risk")}
    table = pd.DataFrame(_positions(trees) | figures | {"estimate": estimate})
    splits = split_table(trees, predictors)[[*_RULE_COLUMNS, "improve"]].reindex(nodes["split"]).reset_index(drop=True)
    for name in ("variable", "left", "levels", "right_levels"):
        splits[name] = splits[name].where(nodes["split"] != LEAF, None)
    return table.join(splits)


def _rule(predictor: Predictor, all_sides: Array, low_side: int, first_side: int, cut: float) -> tuple[Any, ...]:
    levels = predictor.levels
    if levels is None:
        return predictor.name, "<" if low_side == LEFT else ">=", cut, None, None
    sides = all_sides[first_side : first_side + len(levels)]
    if predictor.ordered:
        sides = np.where(np.arange(len(levels)) + 1 < cut, low_side, -low_side)
    return predictor.name, "in", math.nan, tuple(levels[sides == LEFT]), tuple(levels[sides == RIGHT])


def _positions(trees: Trees) -> dict[str, Ints]:
    tree = tree_of_nodes(trees)
    return {"tree": tree + 1, "node": np.arange(len(tree)) - trees.roots[tree] + 1}
