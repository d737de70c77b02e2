"""What all the models share as scikit-learn estimators."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from pyimpl.arrays import Bools
from pyimpl.predictors import Predictors


class Estimator(BaseEstimator):  # type: ignore[misc]
    def _note_inputs(self, predictors: Predictors, kept_rows: Bools) -> None:
        """The last step of a fit."""
        self.n_dropped_ = int((~kept_rows).sum())
        self.n_features_in_ = len(predictors.columns)
        self.__dict__.pop("feature_names_in_", None)
        if predictors.named and all(isinstance(name, str) for name in predictors.names):
            self.feature_names_in_ = np.array(predictors.names, object)

    def _require_fit(self) -> None:
        if "n_features_in_" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} has not been fitted. Call fit(X, y) first.")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        return tags
