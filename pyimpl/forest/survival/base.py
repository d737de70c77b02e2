"""What the forest and the single tree share as scikit-learn estimators."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import RegressorTags

from pyimpl.arrays import Array, Floats
from pyimpl.checks import one_of, whole_number
from pyimpl.forest.base import ForestEstimator
from pyimpl.forest.ensemble import Ensemble
from pyimpl.forest.releases import Release, Rules, release_named, settled
from pyimpl.forest.survival.curves import leaf_curves
from pyimpl.forest.survival.ensemble import CurveEnsemble, Prediction
from pyimpl.forest.survival.family import SurvivalFamily
from pyimpl.forest.survival.leaves import HAZARD, SURVIVAL, SurvivalCurves
from pyimpl.metrics import concordance
from pyimpl.metrics.weighted import weighted_concordance
from pyimpl.outcome import Outcome
from pyimpl.steps import StepFunction


class SurvivalEstimator(ForestEstimator[SurvivalFamily]):
    min_events: int
    ntime: Any
    version: str
    openmp: bool

    def _release(self) -> Release:
        return release_named(self.version)

    def _rules(self) -> Rules:
        one_of("openmp", self.openmp, (True, False))
        return self._release().rules(self.openmp)

    def _min_events(self) -> int:
        return whole_number("min_events", self.min_events, 0, 2**31)

    def _family_of(self, outcome: Outcome, splitrule: str) -> SurvivalFamily:
        return SurvivalFamily.of(outcome, settled(self.ntime, self._release()), splitrule, self._min_events())

    def _curves(self, ensemble: Ensemble) -> CurveEnsemble:
        return CurveEnsemble(ensemble, SurvivalCurves(self._leaf_family.sorted_outcome))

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
        return self._ensemble(X, seed).mean()[:, 0]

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
        return self._as_asked(self._ensemble(X, seed), SURVIVAL, return_array, times)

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
        return self._as_asked(self._ensemble(X, seed), HAZARD, return_array, times)

    def _as_asked(self, ensemble: Ensemble, kind: int, return_array: bool, times: ArrayLike | None) -> Array:
        start, grid = float(kind == SURVIVAL), self.unique_times_
        if times is not None:
            return np.asarray(self._curves(ensemble).at_times([kind], grid, times, start)[0])
        curves: Floats = self._curves(ensemble).curves([kind])[0]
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

    def _leaf_curves(self, kind: int) -> Floats:
        trees = self._forest.trees
        return leaf_curves(SurvivalCurves(self._leaf_family.sorted_outcome), trees, kind)

    @property
    def unique_times_(self) -> Floats:
        """The time grid on which curves are given. It is R's `time.interest`."""
        self._require_fit()
        return self._family.grid.copy()

    @property
    def nodes_(self) -> pd.DataFrame:
        """A data frame of every node of every tree, in preorder. Computed on each use.

        `tree` and `node` count from 1, and `depth` from 0. Rows go left if `variable` is at most `cut` or, for a
        factor, if their level is among `levels`. `size` and `events` count in-bag rows. A leaf has R's leaf number
        in `leaf` and its prediction in `mortality`, where a split has 0 and NaN.
        """
        table = self._forest.node_table(["mortality"])
        events = self._forest.node_totals(self._leaf_family.sorted_outcome.key & 1)
        table.insert(list(table).index("size") + 1, "events", events)
        return table

    @property
    def leaf_survival_(self) -> Floats:
        """The Kaplan-Meier curve of each leaf of `nodes_`, at `unique_times_`."""
        return self._leaf_curves(SURVIVAL)

    @property
    def leaf_cumulative_hazard_(self) -> Floats:
        """The Nelson-Aalen curve of each leaf of `nodes_`, at `unique_times_`."""
        return self._leaf_curves(HAZARD)
