"""The classification forest."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.checks import one_of, require_memory
from pyimpl.classifier import Classifier, as_factor, levels_in_use, refuse_measurement, require_two_classes
from pyimpl.forest.base import seed_of_call
from pyimpl.forest.classification.family import ClassError, ClassFamily, class_codes
from pyimpl.forest.estimator import BaseForest
from pyimpl.forest.family import Scored
from pyimpl.forest.preparing import Cohort, cohort_of
from pyimpl.labels import match_labels
from pyimpl.metrics.probabilities import likeliest
from pyimpl.predictors import Predictors
from pyimpl.random import RRandom


class ClassPrediction(NamedTuple):
    """What a classification forest predicts for some rows.

    Attributes
    ----------
    probability : ndarray of shape (n_rows, n_classes)
        R's `predicted`, in the order of `classes_`. It is NaN for a row that has no prediction.
    label : ndarray of shape (n_rows,)
        R's `class`. It is None for a row that has no prediction.
    """

    probability: Floats
    label: Array


@dataclass(eq=False, repr=False, kw_only=True)
class ClassificationForest(Classifier, BaseForest[ClassFamily]):
    """The forest that `rfsrc(y ~ ., data)` of randomForestSRC 3.6.0 grows for a factor `y`.

    Parameters
    ----------
    mtry : int, optional
        The number of predictors tried at each node. The default is the square root of the number of predictors,
        rounded up.
    nodesize : int, default=1
        A node needs twice this many rows to be split. It sets no least size for a leaf.
    splitrule : {"gini", "random"}, default="gini"
        The statistic that chooses a split. "random" draws one predictor and one cut.
    perf_type : {"misclass", "brier"}, default="misclass"
        The error, which importance uses too: the share of rows misclassified, or the normalized Brier score.
    ntree, nodedepth, nsplit, bootstrap, samptype, sampsize, samp, case_wt, xvar_wt
        As for `RandomSurvivalForest`.
    importance, block_size, na_action, nimpute, r_defects, seed, random_state, n_jobs
        As for `RandomSurvivalForest`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels that occur, sorted. Probabilities are in this order.
    levels_ : ndarray of shape (n_levels,)
        R's levels of the outcome, in R's order.
    oob_prediction_ : ndarray of shape (n_rows, n_classes)
        The out-of-bag probabilities of each training row. They are NaN for a row that was dropped or was never out of
        bag.
    oob_error_ : float
        The error of `oob_prediction_` over all rows. It is the column `all` in the last row of R's `err.rate`.
    oob_class_errors_ : Series
        The same for each level.
    oob_class_ : ndarray of shape (n_rows,)
        R's `class.oob`.
    feature_importances_ : ndarray of shape (n_features_in_,)
        The rise in `oob_error_` for each column. It is set only if `importance` was given.
    class_importances_ : DataFrame
        The same for each level's error.
    nodes_ : DataFrame
        One row for each node, with each tree in preorder.
    inbag_, membership_, imputed_data_, imputed_outcome_
        As for `RandomSurvivalForest`.
    leaf_counts_, seed_, n_dropped_, n_features_in_, feature_names_in_
        As for `RandomSurvivalForest`.
    """

    nodesize: int = 1
    splitrule: str = "gini"
    perf_type: str = "misclass"

    _SPLIT_RULES = ("gini", "random")

    def _read(self, X: Any, y: Any) -> tuple[Cohort, ClassFamily]:
        one_of("perf_type", self.perf_type, ("misclass", "brier"))
        learnt, labels = Predictors.learn(X, type(self).__name__), as_factor(y)
        refuse_measurement(labels, y)
        outcome = np.where(labels.codes >= 0, labels.codes.astype(np.float64), np.nan)[np.newaxis]
        cohort, n_levels = cohort_of(*learnt, outcome, self._imputes()), len(labels.categories)
        require_two_classes(labels[cohort.kept_rows & (labels.codes >= 0)])
        require_memory(40 * cohort.n_rows * n_levels, cohort.n_rows, f"{n_levels:,} classes", "Merge the rare ones.")
        self._note_classes(labels.categories, levels_in_use(labels))
        return cohort, ClassFamily(class_codes(cohort.outcome, 0).astype(np.uint32), n_levels, bool(self.r_defects))

    def _fit(self, X: Any, y: Any, sample_weight: ArrayLike | None, stream: RRandom) -> Self:
        super()._fit(X, y, sample_weight, stream)
        # R's fit goes on to draw among tied classes. Unless the user holds the stream, that can wait.
        self._stream_after_seed = stream.copy()
        self._once_labelled: list[tuple[Ints, RRandom]] = []  # scikit-learn lets no prediction add an attribute
        if stream is self.random_state:
            stream.random_seed = self._labelled[1].random_seed
        return self

    @property
    def _labelled(self) -> tuple[Ints, RRandom]:
        """The fit's labels, and the stream after them."""
        self._require_fit()
        if not self._once_labelled:
            stream = self._stream_after_seed.copy()
            self._once_labelled.append((self._training_labels(stream), stream))
        return self._once_labelled[0]

    def _training_labels(self, stream: RRandom) -> Ints:
        """By every tree, and then out of bag."""
        forest = self._forest
        labels = np.full((2, forest.n_input_rows), -1)
        labels[0] = likeliest(self._on_training_rows(False).mean(), stream)
        labels[1, np.sort(forest.input_row)] = likeliest(forest.oob_prediction, stream)
        return labels

    def _draw_training_labels(self) -> None:
        if isinstance(self.random_state, RRandom):
            self._training_labels(self.random_state)

    def _later_stream(self) -> RRandom:
        return self.random_state if isinstance(self.random_state, RRandom) else self._labelled[1].copy()

    def _predicted(self, X: Any, seed: int | None) -> Floats:
        shares = super()._predicted(X, seed)
        if isinstance(self.random_state, RRandom):
            likeliest(shares, self.random_state)  # R's predict always labels the rows too
        return shares

    def _read_outcome(self, y: Any) -> Floats:
        labels = as_factor(y)
        codes = np.append(match_labels(labels.categories, pd.Index(self.levels_)), np.nan)[labels.codes]
        if (codes < 0).any() and not (codes >= 0).any():
            raise ValueError(f"y holds none of the classes {self.classes_.tolist()}. Label it as in training.")
        # As in R, a row of a class that training lacked is always wrong.
        return np.where(codes < 0, len(self.levels_), codes)[np.newaxis]

    def _as_outcome(self, outcome: Floats) -> Array:
        return self._as_labels(class_codes(np.where(outcome < len(self.levels_), outcome, np.nan), -1))

    def _error_rate_of(self, scored: Scored) -> ClassError:
        return ClassError(class_codes(scored.outcome, -1)[scored.order], self.perf_type == "brier", self.r_defects)

    def _error_names(self) -> list[Any]:
        return ["all", *self.levels_.tolist()]

    def _as_prediction(self, values: Floats) -> Floats:
        return values[:, self._level_of_class]

    def _as_labels(self, codes: Ints) -> Array:
        labels: Array = self.levels_[codes]
        return labels if (codes >= 0).all() else np.where(codes >= 0, labels.astype(object), np.array(None))

    def predict_proba(self, X: Any, *, seed: int | None = None) -> Floats:
        """Predict the mean, over the trees, of each class's share in each row's leaf.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        seed : int, optional
            The `seed` of R's `predict`. It matters only where missing values are imputed.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            R's `predicted`, in the order of `classes_`. It is NaN for an incomplete row that is not imputed.
        """
        return self._as_prediction(self._predicted(X, seed))

    def predict(self, X: Any, *, seed: int | None = None) -> Array:
        """Predict the likeliest class of each row. As in R, each row with a tie takes a random draw.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        seed : int, optional
            The `seed` of R's `predict`. It matters only where missing values are imputed.

        Returns
        -------
        ndarray of shape (n_rows,)
            R's `class`. It is None for an incomplete row that is not imputed.
        """
        return self.predict_all(X, seed=seed).label

    def predict_all(self, X: Any, *, seed: int | None = None) -> ClassPrediction:
        """Predict the probabilities and the class together, with the draws of one call of R's `predict`.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        seed : int, optional
            The `seed` of R's `predict`. It matters only where missing values are imputed.

        Returns
        -------
        ClassPrediction
            The probabilities and the label of each row.
        """
        shares = self._ensemble(X, seed).mean()
        stream = self.random_state if isinstance(self.random_state, RRandom) else None
        if stream is None and _is_best(shares).sum(axis=1).max(initial=0) > 1:
            seed_of_call(seed, stream := self._later_stream())
        return self._prediction(shares, likeliest(shares, stream))

    def predict_training(self) -> tuple[ClassPrediction, ClassPrediction]:
        """Give the probabilities and classes that R's fit holds for the training rows.

        Returns
        -------
        from_every_tree : ClassPrediction
            From all trees. They are R's `predicted` and `class`.
        out_of_bag : ClassPrediction
            From the trees that left each row out. They are R's `predicted.oob` and `class.oob`.
        """
        from_every_tree = self._prediction(self._on_training_rows(False).mean(), self._labelled[0][0])
        return from_every_tree, ClassPrediction(self.oob_prediction_.copy(), self.oob_class_)

    def _prediction(self, shares: Floats, codes: Ints) -> ClassPrediction:
        return ClassPrediction(self._as_prediction(shares), self._as_labels(codes))

    @property
    def oob_class_(self) -> Array:
        """R's `class.oob`: each training row's likeliest class out of bag, with ties drawn, or None."""
        return self._as_labels(self._labelled[0][1])

    @property
    def oob_class_errors_(self) -> "pd.Series[float]":
        """The out-of-bag error of each level."""
        self._require_fit()
        return pd.Series(self._oob_errors[1:], self.levels_, name="error")

    @property
    def class_importances_(self) -> pd.DataFrame:
        """The rise in each level's error for each column, if `importance` was given."""
        if "feature_importances_" not in vars(self):
            raise AttributeError("class_importances_ needs a fit with importance=True. vimp() computes it afterwards.")
        return self._importances.iloc[:, 1:]

    @property
    def nodes_(self) -> pd.DataFrame:
        """Every node of every tree, as for `RandomSurvivalForest`. A leaf has a `share_` column for each level."""
        return self._forest.node_table([f"share_{level}" for level in self.levels_])


def _is_best(shares: Floats) -> Any:
    return shares == shares.max(axis=1, keepdims=True)
