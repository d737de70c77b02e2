"""The single survival tree."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import Any, Self

import numpy as np

from pyimpl.arrays import Floats, Ints
from pyimpl.checks import require_room, whole_number
from pyimpl.forest.batches import Plan
from pyimpl.forest.passes import grow_forest
from pyimpl.forest.releases import CURRENT, not_given
from pyimpl.forest.sampling import Sampling
from pyimpl.forest.stream import Streams
from pyimpl.forest.survival.base import SurvivalEstimator
from pyimpl.forest.survival.outcome import read_cohort
from pyimpl.random import RRandom
from pyimpl.rules import Node, as_rules, level_set, number

_MOST_NODESIZES = 10_000
_NTIME = not_given("ntime")


class SurvivalTree(SurvivalEstimator):
    """One log-rank tree, grown on all rows by trying every predictor and cut.

    It is R's `rfsrc(ntree=1, bootstrap="none", mtry=p, nsplit=0, nodesize=1)`, so by default it grows until no
    node can be split. The seed matters, because a tie between predictors goes to the one drawn first.

    Parameters
    ----------
    nodesize : int, default=1
        A node needs twice this many rows to be split. It sets no least size for a leaf.
    nodedepth : int, optional
        The greatest depth of a node, where the root has depth 0. By default there is no limit.
    min_events : int, default=0
        Rules out any split that leaves a daughter with fewer events than this. R has no such argument.
    ntime : int or array-like, default=150
        The size of the time grid, 0 or None for all event times, or a list of ascending times. The scale of
        mortality depends on it.
    version : str, default="3.6.0"
        The release of randomForestSRC to follow, from "2.8.0" on. An argument that is not given takes that release's
        default. Those shown here are today's.
    openmp : bool, default=True
        Whether that release was compiled with OpenMP. It matters only up to 2.14.0.
    r_defects : bool, default=False
        Whether predictions are reported as R reports them, with its defects. The tree is the same either way.
    seed : int, optional
        The `seed` argument of `rfsrc`. It takes precedence over `random_state`.
    random_state : int or RRandom, optional
        A number k stands for `set.seed(k)` just before the call. An `RRandom` carries one stream through
        several calls.

    Attributes
    ----------
    n_leaves_ : int
        The number of leaves.
    unique_times_ : ndarray of shape (n_times,)
        The time grid on which curves are given. It is R's `time.interest`.
    nodes_ : DataFrame
        One row for each node, in preorder.
    leaf_counts_ : ndarray of shape (1,)
        The number of leaves, in the form that a forest gives it.
    leaf_survival_ : ndarray of shape (n_leaves, n_times)
        The Kaplan-Meier curve of each leaf, in the order of `nodes_`.
    leaf_cumulative_hazard_ : ndarray of shape (n_leaves, n_times)
        The Nelson-Aalen curve of each leaf, in the order of `nodes_`.
    seed_ : int
        The seed that was in effect. Passing it as `seed`, here or in R, repeats the fit.
    n_dropped_ : int
        The number of training rows that were dropped for missing values.
    n_features_in_ : int
        The number of columns in the training data.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of those columns. It is set only if they are all strings.
    """

    def __init__(
        self,
        nodesize: int = 1,
        *,
        nodedepth: int | None = None,
        min_events: int = 0,
        ntime: Any = _NTIME,
        version: str = CURRENT,
        openmp: bool = True,
        r_defects: bool = False,
        seed: int | None = None,
        random_state: int | RRandom | None = None,
    ) -> None:
        self.nodesize = nodesize
        self.nodedepth = nodedepth
        self.min_events = min_events
        self.ntime = ntime
        self.version = version
        self.openmp = openmp
        self.r_defects = r_defects
        self.seed = seed
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Grow the tree. Rows with missing values are dropped, with a warning.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The predictors. Categorical columns are factors. The order of columns and of levels changes the result,
            as it does in R.
        y : structured array of shape (n_rows,)
            The event and time of each row, as `survival_outcome` makes them.

        Returns
        -------
        SurvivalTree
            This tree, fitted.
        """
        cohort, outcome = read_cohort(X, y, type(self).__name__, impute=False)
        p, n = cohort.values.shape
        limits = self._limits(mtry=p, nsplit=0)
        return self._grow(cohort, Plan(self._family_of(outcome, "logrank"), limits, Sampling.everyone(1, n)))

    def predict_by_nodesize(self, X: Any, nodesizes: Iterable[int]) -> Floats:
        """Predict the mortality that the tree would give if it were grown from the same seed with other node sizes.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        nodesizes : iterable of int
            The values of `nodesize` to try. There may be at most 10,000.

        Returns
        -------
        ndarray of shape (n_sizes, n_rows)
            The mortality of each row under each node size.
        """
        forest = self._forest
        p, n = forest.training.codes.shape
        ensemble, limits = forest.on_new_rows(X, None, 1, self.r_defects), self._limits(mtry=p, nsplit=0)
        family = replace(self._family, min_events=self._min_events())
        sizes = list(islice(nodesizes, _MOST_NODESIZES + 1))
        if len(sizes) > _MOST_NODESIZES:
            raise ValueError(
                f"A tree is grown for each of nodesizes, and the limit is {_MOST_NODESIZES:,}. Give fewer."
            )
        require_room(len(sizes), ensemble.n_outputs, "Ask for fewer node sizes, or for some rows at a time.")

        def mortality(size: int) -> Floats:
            own = limits._replace(nodesize=whole_number("nodesize", size, 1, 2**31))
            plan = Plan(family, own, Sampling.everyone(1, n)).by_rules(forest.rules, has_missing=False)
            trees = grow_forest(forest.training, None, plan, Streams.of(self.seed_, 1, False), 1).trees
            return replace(ensemble, trees=trees).mean()[:, 0]

        return np.array([mortality(size) for size in sizes])

    def apply(self, X: Any) -> Ints:
        """Find the leaf in which each row ends.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.

        Returns
        -------
        ndarray of shape (n_rows,)
            The `leaf` numbers of `nodes_`, or 0 for an incomplete row.
        """
        return self._leaves(self._ensemble(X))[:, 0]

    @property
    def n_leaves_(self) -> int:
        """The number of leaves."""
        return int(self.leaf_counts_[0])

    def rules(self) -> str:
        """Write the tree as indented rules. Printing a fitted tree shows the same text.

        Returns
        -------
        str
            One line for each node.
        """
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
