"""Minimal depth, as R's `max.subtree` gives it: how near the root each predictor first splits.

Rules: docs/internals/randomForestSRC.md, "Minimal depth".
"""

import math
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
    depths = forest.by_predictor(totals / np.count_nonzero(height), "depth")

    profiles, reaching = _profiles(forest), np.cumsum(np.bincount(height)[::-1])[::-1]
    mean_profile = (profiles.sum(axis=0) / reaching)[np.newaxis, : max(1, int(height.mean()))]
    strict, liberal = (_mean(_moment(_chances(forest, each, r_defects), 1)) for each in (mean_profile, profiles))
    return MinimalDepth(depths, strict if conservative else liberal - 0.5 if liberal - 0.5 > strict else liberal)


def threshold_error(forest: Forest, r_defects: bool) -> float:
    """What R's `threshold.1se` adds: how much a random predictor's depth varies in a tree, over the root of n."""
    chances = _chances(forest, _profiles(forest), r_defects)
    variances = _moment(chances, 2) - _moment(chances, 1) ** 2
    return _mean(np.sqrt(np.maximum(variances, 0))) / math.sqrt(len(forest.input_row))


def _profiles(forest: Forest) -> Floats:
    """Trees x depths: the number of splits."""
    nodes = forest.trees.nodes
    is_split, profiles = nodes["variable"] != LEAF, np.zeros((len(forest.trees.members), nodes["depth"].max() + 1))
    np.add.at(profiles, (forest.tree_of_nodes()[is_split], nodes["depth"][is_split]), 1)
    profiles[:, 0] = 1  # even for a tree that has no split
    return profiles


def _chances(forest: Forest, profiles: Floats, r_defects: bool) -> Floats:
    """Profiles x depths: the chance that this is the minimal depth of a predictor, if splits choose at random.

    A mean depth can equal the threshold, so that rounding decides what is selected. Every step here rounds as R's does.
    """
    p = len(forest.training.codes)
    log_of_miss = math.log(1 - 1 / p) if p > 1 else 0.0  # R lets a lone predictor be missed every time
    here, above = np.pad(profiles, ((0, 0), (0, 1))), np.pad(profiles, ((0, 0), (1, 0)))
    if not (r_defects and forest.rules.threshold_counts_one_level):
        above = above.cumsum(axis=1)
    chances = _exp(above * log_of_miss) * (1 - _exp(here * log_of_miss))
    rest = 1 - _sum(chances)
    chances[np.arange(len(chances)), np.count_nonzero(profiles, axis=1)] = np.maximum(rest, 0)
    return np.asarray(chances / np.where(rest < 0, _sum(chances), 1)[:, np.newaxis])


def _moment(chances: Floats, power: int) -> Floats:
    return _sum(np.arange(chances.shape[1]) ** power * chances)


def _exp(powers: Floats) -> Floats:
    """numpy's own can differ from R's in the last bit."""
    return np.asarray(np.vectorize(math.exp)(powers))


def _sum(terms: Floats) -> Floats:
    """Of each row, in order and in long double."""
    return np.asarray(terms.cumsum(axis=1, dtype=np.longdouble)[:, -1], np.float64)


def _mean(terms: Floats) -> float:
    """R corrects a first mean by that of the residuals."""
    first = terms.cumsum(dtype=np.longdouble)[-1] / len(terms)
    return float(first + (terms - first).cumsum()[-1] / len(terms))
