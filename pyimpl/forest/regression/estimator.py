"""The regression forest."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin

from pyimpl.arrays import Floats
from pyimpl.checks import DataWarning
from pyimpl.forest.estimator import BaseForest
from pyimpl.forest.family import Scored
from pyimpl.forest.layout import EPSILON
from pyimpl.forest.preparing import Cohort, cohort_of
from pyimpl.forest.regression.family import RegressionFamily, SquaredError
from pyimpl.predictors import Predictors
from pyimpl.regressor import read_numbers

_LEAST_VARIANCE = 1000 * EPSILON


@dataclass(eq=False, repr=False, kw_only=True)
class RegressionForest(RegressorMixin, BaseForest[RegressionFamily]):  # type: ignore[misc]
    """The forest that `rfsrc(y ~ ., data)` of randomForestSRC 3.6.0 grows for a numeric or logical `y`.

    Parameters
    ----------
    mtry : int, optional
        The number of predictors tried at each node. The default is a third of the predictors, rounded up.
    nodesize : int, default=5
        A node needs twice this many rows to be split. It sets no least size for a leaf.
    splitrule : {"mse", "random"}, default="mse"
        The statistic that chooses a split. "random" draws one predictor and one cut.
    ntree, nodedepth, nsplit, bootstrap, samptype, sampsize, samp, case_wt, xvar_wt
        As for `RandomSurvivalForest`.
    importance, block_size, na_action, nimpute, r_defects, seed, random_state, n_jobs
        As for `RandomSurvivalForest`.

    Attributes
    ----------
    oob_prediction_ : ndarray of shape (n_rows,)
        The out-of-bag prediction of each training row. It is NaN for a row that was dropped or was never out of bag.
    oob_error_ : float
        The mean squared error of `oob_prediction_`. It is the last entry of R's `err.rate`.
    feature_importances_ : ndarray of shape (n_features_in_,)
        The rise in that error for each column. It is set only if `importance` was given.
    nodes_ : DataFrame
        One row for each node, with each tree in preorder.
    inbag_, membership_, imputed_data_, imputed_outcome_
        As for `RandomSurvivalForest`.
    leaf_counts_, seed_, n_dropped_, n_features_in_, feature_names_in_
        As for `RandomSurvivalForest`.
    """

    nodesize: int = 5
    splitrule: str = "mse"

    _SPLIT_RULES = ("mse", "random")

    def _read(self, X: Any, y: Any) -> tuple[Cohort, RegressionFamily]:
        cohort = cohort_of(*Predictors.learn(X, type(self).__name__), self._read_outcome(y), self._imputes())
        outcome = cohort.outcome[~np.isnan(cohort.outcome)]
        if outcome.min() < outcome.max() and outcome.var() < _LEAST_VARIANCE:
            warnings.warn(
                f"The variance of y is only {outcome.var():g}. As in R, no node is split once its variance is "
                f"{EPSILON:g} or less, so the trees will be too small. Multiply y by a constant first.",
                DataWarning,
                stacklevel=4,
            )
        is_factor = np.array([each.n_unordered_levels > 0 for each in cohort.predictors.columns])
        return cohort, RegressionFamily(cohort.outcome[0], is_factor[cohort.kept_columns], cohort.has_missing)

    def _default_mtry(self, p: int) -> int:
        return math.ceil(p / 3)

    def _read_outcome(self, y: Any) -> Floats:
        return read_numbers(y)[np.newaxis]

    def _as_outcome(self, outcome: Floats) -> Floats:
        return np.asarray(outcome[0])

    def _error_rate_of(self, scored: Scored) -> SquaredError:
        return SquaredError(scored.outcome[0, scored.order])

    def predict(self, X: Any, *, seed: int | None = None) -> Floats:
        """Predict the mean, over the trees, of the mean outcome in each row's leaf.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        seed : int, optional
            The `seed` of R's `predict`. It matters only where missing values are imputed.

        Returns
        -------
        ndarray of shape (n_rows,)
            R's `predicted`. It is NaN for an incomplete row that is not imputed.
        """
        return self._ensemble(X, seed).mean()[:, 0]

    def predict_training(self) -> tuple[Floats, Floats]:
        """Give the predictions that R's fit holds for the training rows.

        Returns
        -------
        from_every_tree : ndarray of shape (n_rows,)
            The mean over all trees. It is R's `predicted`.
        out_of_bag : ndarray of shape (n_rows,)
            The mean over the trees that left each row out. It is R's `predicted.oob`.
        """
        return self._on_training_rows(False).mean()[:, 0], self.oob_prediction_.copy()

    @property
    def nodes_(self) -> pd.DataFrame:
        """Every node of every tree, as for `RandomSurvivalForest`. A leaf has its prediction in `mean`."""
        return self._forest.node_table(["mean"])
