"""What the forest and the single tree share as scikit-learn estimators."""

import sys
from abc import ABC, abstractmethod
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import RegressorTags

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.checks import one_of, whole_number
from pyimpl.estimator import Estimator
from pyimpl.forest.batches import Plan
from pyimpl.forest.ensemble import Ensemble
from pyimpl.forest.layout import Limits
from pyimpl.forest.model import Forest
from pyimpl.forest.preparing import Cohort
from pyimpl.forest.route import SKIPPED
from pyimpl.forest.survival.curves import leaf_curves
from pyimpl.forest.survival.ensemble import CurveEnsemble, Prediction
from pyimpl.forest.survival.family import SurvivalFamily
from pyimpl.forest.unsupported import refuse_unsupported
from pyimpl.metrics import concordance
from pyimpl.metrics.weighted import weighted_concordance
from pyimpl.outcome import Outcome, as_numbers
from pyimpl.random import RRandom, as_stream
from pyimpl.steps import StepFunction

_LARGEST_SEED = 2**31 - 1


def _seed_of_call(seed: int | None, stream: RRandom) -> int:
    if seed is not None and whole_number("seed", seed, -_LARGEST_SEED, _LARGEST_SEED) != 0:
        return -abs(int(seed))
    return -round(float(stream.runif(1, 1, 1e6)[0]))


class SurvivalEstimator(Estimator, ABC):
    nodesize: int
    nodedepth: int | None
    min_events: int
    ntime: Any
    r_defects: bool
    seed: int | None
    random_state: int | RRandom | None

    def __new__(cls, *args: Any, **arguments: Any) -> Self:
        refuse_unsupported(arguments)  # here, since scikit-learn wants no **keywords in __init__
        return cast(Self, super().__new__(cls))

    def set_params(self, **params: Any) -> Self:
        """Change arguments of the model. Those arguments of `rfsrc` that are not supported are refused by name.

        Parameters
        ----------
        **params
            The new values, by argument name.

        Returns
        -------
        self
            This model.
        """
        refuse_unsupported(params)
        super().set_params(**params)
        return self

    @abstractmethod
    def fit(self, X: Any, y: Any) -> Self: ...

    def _n_threads(self) -> int:
        return 1

    def _imputes(self) -> bool:
        return False

    def _limits(self, mtry: int, nsplit: int) -> Limits:
        return Limits(
            mtry=mtry,
            nodesize=whole_number("nodesize", self.nodesize, 1, 2**31),
            nodedepth=sys.maxsize if self.nodedepth is None else whole_number("nodedepth", self.nodedepth, 0, 2**31),
            nsplit=nsplit,
        )

    def _min_events(self) -> int:
        return whole_number("min_events", self.min_events, 0, 2**31)

    def _family_of(self, outcome: Outcome, splitrule: str) -> SurvivalFamily:
        return SurvivalFamily.of(outcome, self.ntime, splitrule, self._min_events())

    def _later_seed(self, seed: int | None) -> int:
        """For `predict` or `vimp`. With a number for `random_state`, each is the call that follows the fit."""
        stream = as_stream(self.random_state)
        if stream is not self.random_state:
            _seed_of_call(self.seed, stream)
        return _seed_of_call(seed, stream)

    def _grow(self, cohort: Cohort, plan: Plan[SurvivalFamily]) -> Self:
        one_of("r_defects", self.r_defects, (True, False))
        seed = _seed_of_call(self.seed, as_stream(self.random_state))
        self._grown = Forest.grow(cohort, plan, seed, self._n_threads())
        self._family, self.seed_ = plan.family, seed
        self.unique_times_ = plan.family.grid.copy()
        self._note_inputs(cohort.predictors, cohort.kept_rows)
        return self

    @property
    def _forest(self) -> Forest:
        self._require_fit()
        return self._grown

    def _ensemble(self, X: Any, seed: int | None = None) -> Ensemble:
        if self._imputes():
            return self._forest.on_new_rows(X, self._later_seed(seed), self._n_threads(), self.r_defects)
        ensemble = self._forest.on_new_rows(X, None, self._n_threads(), self.r_defects)
        if isinstance(self.random_state, RRandom) and not seed:
            self.random_state.runif()  # R's predict draws a seed, whether or not it has a use for one
        return ensemble

    def _curves(self, ensemble: Ensemble) -> CurveEnsemble:
        return CurveEnsemble(ensemble, self._family.sorted_outcome)

    def predict(self, X: Any, *, seed: int | None = None) -> Floats:
        """Predict mortality, which is the cumulative hazard summed over `unique_times_`.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        seed : int, optional
            The `seed` of R's `predict`. It matters only where missing values are imputed.

        Returns
        -------
        ndarray of shape (n_rows,)
            A high value means an early event. It is NaN for an incomplete row that is not imputed.
        """
        return self._ensemble(X, seed).mean()

    def predict_all(self, X: Any, *, seed: int | None = None) -> Prediction:
        """Predict mortality and both curves together, as one call of R's `predict` does.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        seed : int, optional
            The `seed` of R's `predict`. It matters only where missing values are imputed.

        Returns
        -------
        Prediction
            The mortality, cumulative hazard and survival of each row.
        """
        return self._curves(self._ensemble(X, seed)).predictions()[0]

    def predict_survival_function(
        self, X: Any, return_array: bool = False, times: ArrayLike | None = None, *, seed: int | None = None
    ) -> Array:
        """Predict the survival curve of each row.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        return_array : bool, default=False
            Whether to return the values at `unique_times_` instead of step functions.
        times : array-like, optional
            Return the values at these times, whatever `return_array` is. A curve is flat after the last grid time.
        seed : int, optional
            The `seed` of R's `predict`. It matters only where missing values are imputed.

        Returns
        -------
        ndarray
            One step function for each row, which can be called at any times. With `return_array` or `times`, it is
            an array of shape (n_rows, n_times).
        """
        return self._as_asked(self._ensemble(X, seed), True, return_array, times)

    def predict_cumulative_hazard_function(
        self, X: Any, return_array: bool = False, times: ArrayLike | None = None, *, seed: int | None = None
    ) -> Array:
        """Predict the cumulative hazard of each row.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        return_array : bool, default=False
            Whether to return the values at `unique_times_` instead of step functions.
        times : array-like, optional
            Return the values at these times, whatever `return_array` is. A curve is flat after the last grid time.
        seed : int, optional
            The `seed` of R's `predict`. It matters only where missing values are imputed.

        Returns
        -------
        ndarray
            One step function for each row, which can be called at any times. With `return_array` or `times`, it is
            an array of shape (n_rows, n_times).
        """
        return self._as_asked(self._ensemble(X, seed), False, return_array, times)

    def _as_asked(self, ensemble: Ensemble, survival: bool, return_array: bool, times: ArrayLike | None) -> Array:
        start, grid = float(survival), self.unique_times_
        if times is not None:
            # Only the points that those times fall on are kept, so a few times take little memory.
            points = np.unique(np.append(np.searchsorted(grid, as_numbers(times, "times"), "right") - 1, 0).clip(0))
            return np.asarray(StepFunction(grid[points], self._curves(ensemble).curves(survival, points), start)(times))
        curves = self._curves(ensemble).curves(survival)
        if return_array:
            return curves
        return np.fromiter((StepFunction(grid, curve, start) for curve in curves), object, len(curves))

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """Compute Harrell's concordance of the predicted mortality.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        y : structured array of shape (n_rows,)
            The event and time of each row, as `survival_outcome` makes them.
        sample_weight : array-like of shape (n_rows,), optional
            A pair of rows counts as the product of their weights.

        Returns
        -------
        float
            The concordance, where 1 is perfect and 0.5 is chance.
        """
        risk = self.predict(X)
        return float(concordance(y, risk)) if sample_weight is None else weighted_concordance(y, risk, sample_weight)

    def __sklearn_tags__(self) -> Any:
        """scikit-learn inspects only classifiers and regressors, and mortality is one number for each row."""
        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags

    def _leaves(self, ensemble: Ensemble) -> Ints:
        reached = ensemble.leaves()
        return np.where(reached == SKIPPED, 0, self._forest.leaf_numbers()[reached])

    def _leaf_curves(self, survival: bool) -> Floats:
        trees = self._forest.trees
        return leaf_curves(self._family.sorted_outcome, trees, survival)

    @property
    def nodes_(self) -> pd.DataFrame:
        """A data frame of every node of every tree, in preorder. Computed on each use.

        `tree` and `node` count from 1, and `depth` from 0. Rows go left if `variable` is at most `cut` or, for a
        factor, if their level is among `levels`. `size` and `events` count in-bag rows. A leaf has R's leaf number
        in `leaf` and its prediction in `mortality`, where a split has 0 and NaN.
        """
        table = self._forest.node_table("mortality")
        events = self._forest.node_totals(self._family.sorted_outcome.key & 1)
        table.insert(list(table).index("size") + 1, "events", events)
        return table

    @property
    def leaf_counts_(self) -> Ints:
        """R's `leaf.count`: the number of leaves in each tree."""
        return np.asarray((np.diff(self._forest.trees.roots) + 1) // 2)

    @property
    def leaf_survival_(self) -> Floats:
        """The Kaplan-Meier curve of each leaf of `nodes_`, at `unique_times_`."""
        return self._leaf_curves(survival=True)

    @property
    def leaf_cumulative_hazard_(self) -> Floats:
        """The Nelson-Aalen curve of each leaf of `nodes_`, at `unique_times_`."""
        return self._leaf_curves(survival=False)
