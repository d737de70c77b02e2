"""Minimal depth, as R's `max.subtree` gives it: how near the root each predictor first splits.

Rules: docs/internals/randomForestSRC.md, "Minimal depth".
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyimpl.arrays import Floats
from pyimpl.forest.layout import LEAF
from pyimpl.forest.model import Forest


@dataclass(frozen=True, eq=False)
class MinimalDepth:
    """How near the root each predictor first splits. The figures are NaN if no tree has a split.

    Attributes
    ----------
    depths : Series
        Each predictor's minimal depth, averaged over the trees that have a split. A small depth means an
        important predictor.
    threshold : float
        About the depth that a predictor chosen at random would get.
    selected : list
        The predictors whose depth is at most the threshold, in column order.
    """

    depths: "pd.Series[float]"
    threshold: float

    @property
    def selected(self) -> list[Any]:
        """The predictors within the threshold, in column order: R's `topvars`."""
        return self.depths.index[self.depths <= self.threshold].tolist()


def minimal_depth(forest: Forest, conservative: bool, r_defects: bool = False) -> MinimalDepth:
    """Everything is NaN if no tree has a split."""
    nodes, roots, p = forest.trees.nodes, forest.trees.roots, len(forest.training.codes)
    is_split = nodes["variable"] != LEAF
    if not is_split.any():
        return MinimalDepth(forest.by_predictor(np.full(p, np.nan), "depth"), np.nan)
    height = np.maximum.reduceat(nodes["depth"], roots[:-1]).astype(np.int64)
    tree, variable, depth = forest.tree_of_nodes()[is_split], nodes["variable"][is_split], nodes["depth"][is_split]
    # A predictor counts as at the height of each tree, less what its first split there takes off.
    rise = pd.Series(height[tree] - depth).groupby(tree * p + variable).max()
    totals = height.sum() - np.bincount(rise.index.to_numpy() % p, rise.to_numpy(), p)
    profiles = _profiles(forest)
    depths = forest.by_predictor(totals / np.count_nonzero(height), "depth")

    reaching = np.cumsum(np.bincount(height)[::-1])[::-1]
    mean_profile = (profiles.sum(axis=0) / reaching)[: max(1, int(height.mean()))]
    chance = _chance(forest, r_defects)
    strict = float(chance(mean_profile, p).sum())
    liberal = float(np.sum(chance(profiles, p), where=profiles > 0) / len(profiles))
    return MinimalDepth(depths, strict if conservative else liberal - 0.5 if liberal - 0.5 > strict else liberal)


def threshold_error(forest: Forest, r_defects: bool) -> float:
    """What R's `threshold.1se` adds: how much a random predictor's depth varies in a tree, over the root of n."""
    profiles = _profiles(forest)
    deeper = _chance(forest, r_defects)(profiles, len(forest.training.codes)) * (profiles > 0)
    variances = deeper @ (2 * np.arange(profiles.shape[1]) + 1) - deeper.sum(axis=1) ** 2
    return float(np.sqrt(np.maximum(variances, 0)).mean() / np.sqrt(len(forest.input_row)))


def _profiles(forest: Forest) -> Floats:
    """Trees x depths: the number of splits."""
    nodes = forest.trees.nodes
    is_split, profiles = nodes["variable"] != LEAF, np.zeros((len(forest.trees.members), nodes["depth"].max() + 1))
    np.add.at(profiles, (forest.tree_of_nodes()[is_split], nodes["depth"][is_split]), 1)
    profiles[:, 0] = 1  # even for a tree that has no split
    return profiles


def _chance(forest: Forest, r_defects: bool) -> Callable[[Floats, int], Floats]:
    return _earlier_chance if r_defects and forest.rules.threshold_counts_one_level else _chance_of_going_deeper


def _chance_of_going_deeper(splits_by_depth: Floats, p: int) -> Floats:
    """That splits on random predictors all miss a given one down to each depth. The sum is its expected depth."""
    miss = 1 - 1 / p if p > 1 else 1.0  # R lets a lone predictor be missed every time
    return miss ** np.cumsum(splits_by_depth, axis=-1)


def _earlier_chance(splits_by_depth: Floats, p: int) -> Floats:
    """Up to version 3.4.5, R asks only that the level just above be missed. It scales chances that add to over 1."""
    missed = _chance_of_going_deeper(splits_by_depth[..., np.newaxis], p)[..., 0]
    stopped = np.cumsum(np.insert(missed[..., :-1], 0, 1.0, axis=-1) * (1 - missed), axis=-1)
    return np.asarray(1 - stopped / np.maximum(stopped[..., -1:], 1))
