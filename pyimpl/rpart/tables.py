"""rpart's `frame` and `splits`, as data frames."""

import math
from typing import Any

import numpy as np
import pandas as pd

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.predictors import Predictor
from pyimpl.rpart.trees import LEAF, LEFT, RIGHT, Trees, node_of_splits, tree_of_nodes

_RULE_TYPES = {"variable": object, "left": object, "cut": float, "levels": object, "right_levels": object}
_NO_RULE = None, None, math.nan, None, None


def split_table(trees: Trees, predictors: tuple[Predictor, ...], names: dict[str, Ints]) -> pd.DataFrame:
    """Each stored split: its node, its role, and what goes left. `names` has the columns that identify each node."""
    nodes, node = trees.nodes, node_of_splits(trees)
    place = np.arange(len(node)) - nodes["split"][node]
    role = np.where(place > nodes["n_competitors"][node], "surrogate", np.where(place > 0, "competitor", "split"))
    of_nodes = {name: column[node] for name, column in names.items()}
    return pd.DataFrame(of_nodes | {"role": role} | _split_columns(trees, predictors, np.arange(len(node))))


def node_table(
    trees: Trees, predictors: tuple[Predictor, ...], names: dict[str, Ints], estimate: Array, **more: Floats
) -> pd.DataFrame:
    """Each node, with its `estimate` and its primary split."""
    figures = {name: trees.nodes[name] for name in ("depth", "size", "weight", "risk")}
    splits = _split_columns(trees, predictors, trees.nodes["split"])
    return pd.DataFrame(names | figures | {"estimate": estimate} | splits | more)


def positions(trees: Trees) -> dict[str, Ints]:
    """Each node's tree and its place there, counted from 1."""
    tree = tree_of_nodes(trees)
    return {"tree": tree + 1, "node": np.arange(len(tree)) - trees.roots[tree] + 1}


def _split_columns(trees: Trees, predictors: tuple[Predictor, ...], chosen: Ints) -> dict[str, Any]:
    """Of the `chosen` splits, where LEAF stands for none. Joining data frames would take longer than growing a tree."""
    stored = trees.splits[["variable", "low_side", "levels", "cut"]].tolist()
    rules = [
        _NO_RULE if at == LEAF else _rule(predictors[stored[at][0]], trees.sides, *stored[at][1:])
        for at in chosen.tolist()
    ]
    columns = {
        name: pd.Series([rule[k] for rule in rules], dtype=dtype) for k, (name, dtype) in enumerate(_RULE_TYPES.items())
    }
    return columns | {"improve": np.append(trees.splits["improve"], np.nan)[chosen]}


def _rule(predictor: Predictor, all_sides: Array, low_side: int, first_side: int, cut: float) -> tuple[Any, ...]:
    levels = predictor.levels
    if levels is None:
        return predictor.name, "<" if low_side == LEFT else ">=", cut, None, None
    sides = all_sides[first_side : first_side + len(levels)]
    if predictor.ordered:
        sides = np.where(np.arange(len(levels)) + 1 < cut, low_side, -low_side)
    return predictor.name, "in", math.nan, tuple(levels[sides == LEFT]), tuple(levels[sides == RIGHT])
