"""The single survival tree."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import Any, Self

import numpy as np

from pyimpl.arrays import Floats, Ints
from pyimpl.checks import require_room, whole_number
from pyimpl.forest.batches import Plan, grow_forest
from pyimpl.forest.missing import Missing
from pyimpl.forest.sampling import Sampling
from pyimpl.forest.survival.base import SurvivalEstimator
from pyimpl.forest.survival.outcome import read_cohort
from pyimpl.random import RRandom
from pyimpl.rules import Node, as_rules, level_set, number

_MOST_NODESIZES = 10_000


class SurvivalTree(SurvivalEstimator):
    """One log-rank tree on all rows, trying every predictor and cut. By default it is saturated.

    It is R's `rfsrc(ntree=1, bootstrap="none", mtry=p, nsplit=0, nodesize=1)`. Ties between predictors
    go to the one drawn first, so the seed matters. `min_events`, which R lacks, rules out any split that
    leaves a daughter with fewer events.
    """

    def __init__(
        self,
        nodesize: int = 1,
        *,
        nodedepth: int | None = None,
        min_events: int = 0,
        ntime: Any = 150,
        seed: int | None = None,
        random_state: int | RRandom | None = None,
    ) -> None:
        self.nodesize = nodesize
        self.nodedepth = nodedepth
        self.min_events = min_events
        self.ntime = ntime
        self.seed = seed
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to a data frame or array `X`, and a structured array `y` of event and time."""
        cohort, outcome = read_cohort(X, y, type(self).__name__, impute=False)
        p, n = cohort.values.shape
        limits = self._limits(mtry=p, nsplit=0)
        return self._grow(cohort, Plan(self._family_of(outcome, "logrank"), limits, Sampling.everyone(1, n)))

    def predict_by_nodesize(self, X: Any, nodesizes: Iterable[int]) -> Floats:
        """Sizes x rows: the mortality that this tree would predict if grown from its seed with each node size."""
        forest = self._forest
        p, n = forest.training.codes.shape
        ensemble, limits = forest.on_new_rows(X, None, 1), self._limits(mtry=p, nsplit=0)
        family = replace(self._family, min_events=self._min_events())
        sizes = list(islice(nodesizes, _MOST_NODESIZES + 1))
        if len(sizes) > _MOST_NODESIZES:
            raise ValueError(
                f"A tree is grown for each of nodesizes, and the limit is {_MOST_NODESIZES:,}. Give fewer."
            )
        require_room(len(sizes), ensemble.n_outputs, "Ask for fewer node sizes, or for some rows at a time.")

        def mortality(size: int) -> Floats:
            own = limits._replace(nodesize=whole_number("nodesize", size, 1, 2**31))
            plan = Plan(family, own, Sampling.everyone(1, n))
            trees = grow_forest(forest.training, forest.coding, Missing.none(), plan, self.seed_, 1).trees
            return replace(ensemble, trees=trees).mean()

        return np.array([mortality(size) for size in sizes])

    def apply(self, X: Any) -> Ints:
        """The `leaf` of `nodes_` that each row ends in, or 0 for an incomplete row."""
        return self._leaves(self._ensemble(X))[:, 0]

    @property
    def n_leaves_(self) -> int:
        return int(self.leaf_counts_[0])

    def rules(self) -> str:
        """The tree as indented rules, one line for each node."""
        return as_rules(self.nodes_, _conditions, _summary)

    def __str__(self) -> str:
        return self.rules() if hasattr(self, "seed_") else repr(self)


def _conditions(node: Node) -> tuple[str, str]:
    name = node["variable"]
    if node["levels"] is None:
        return f"{name} <= {number(node['cut'])}", f"{name} > {number(node['cut'])}"
    return f"{name} in {level_set(node['levels'])}", f"{name} not in {level_set(node['levels'])}"


def _summary(node: Node) -> str:
    as_leaf = f", mortality = {node['mortality']:.4g} (leaf {node['leaf']})" if node["leaf"] else ""
    return f"n = {node['size']}, events = {node['events']}{as_leaf}"
