"""rpart's tree for classes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pyimpl.arrays import Array, Floats
from pyimpl.checks import one_of, require_memory
from pyimpl.classifier import Classifier, as_factor, levels_in_use, refuse_measurement, require_two_classes
from pyimpl.outcome import as_numbers
from pyimpl.predictors import Predictors
from pyimpl.rpart.estimator import Rpart
from pyimpl.rpart.methods.classification import IN_PROBABILITY, SPLITS, TOTAL, make_response, weigh_classes
from pyimpl.rpart.methods.many_classes import MOST_LEVELS
from pyimpl.rpart.training import Training


@dataclass(eq=False, repr=False, kw_only=True)
class RpartClassifier(Classifier, Rpart):
    """The tree that R's `rpart(y ~ ., data)` grows for a factor `y`.

    A node predicts the class of least expected loss, and that loss is its risk.

    Parameters
    ----------
    cp, minsplit, minbucket, maxdepth, xval, maxcompete, maxsurrogate, usesurrogate, surrogatestyle
        As for `RpartRegressor`.
    cost, weights, r_defects, random_state
        As for `RpartRegressor`.
    prior : array-like of shape (n_levels,), optional
        The probability of each class, in the order of `levels_`. The default is their shares of the weight.
    loss : array-like of shape (n_levels, n_levels), optional
        The loss of each prediction, with a row for each true class and a column for each predicted one, in the order
        of `levels_`. By default every error costs 1.
    split : {"gini", "information"}, default="gini"
        The impurity by which splits are chosen.

    Attributes
    ----------
    classes_ : ndarray
        The labels that occur, sorted.
    levels_ : ndarray
        The labels in R's order, which is that of a categorical's categories.
    n_dropped_, n_features_in_, feature_names_in_
        As for `RpartRegressor`.
    """

    prior: ArrayLike | None = None
    loss: ArrayLike | None = None
    split: str = "gini"

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the tree, and cross-validate its subtrees.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            Numbers and categorical columns, which may have missing values. With more than two classes, an unordered
            factor may have at most 24 levels in use.
        y : array-like of shape (n_rows,)
            Labels of two classes or more.
        sample_weight : array-like of shape (n_rows,), optional
            The same as `weights`. Give it here so that scikit-learn's tools can split it with the rows.

        Returns
        -------
        RpartClassifier
            This estimator.
        """
        one_of("split", self.split, SPLITS)
        (predictors, values), labels = Predictors.learn(X, type(self).__name__), as_factor(y)
        refuse_measurement(labels, y)
        training = Training.of(predictors, values, labels.codes >= 0, self._weights(sample_weight))
        require_two_classes(used := labels[training.kept_rows])
        n, n_classes = len(used), int(used.codes.max()) + 1  # rpart forgets the levels after the last that occurs
        require_memory(48 * n * n_classes + 16 * n_classes**2, n, f"{n_classes:,} classes", "Merge some classes.")
        if n_classes > 2:
            _refuse_many_levels(training)
        response = make_response(
            used.codes,
            training.weight,
            n_classes,
            self._prior(n_classes),
            self._loss(n_classes),
            SPLITS.index(self.split),
        )
        weigh_classes(response, np.arange(n, dtype=np.uint32), np.empty(n))
        if not self.r_defects:  # R divides by a class's weight only if that is above 1
            totals = response.parameters[TOTAL]
            response.parameters[IN_PROBABILITY] /= np.where(totals > 0, np.minimum(totals, 1), 1)
        self._grow(training, response)
        self._note_classes(labels.categories, levels_in_use(labels))
        return self

    def _prior(self, n_classes: int) -> Floats | None:
        if self.prior is None:
            return None
        prior = as_numbers(self.prior, "prior")
        if prior.shape != (n_classes,) or not (prior >= 0).all() or abs(prior.sum() - 1) > 1e-9:
            raise ValueError(
                f"prior must be {n_classes} probabilities that sum to 1, one for each level of y in order."
            )
        return prior

    def _loss(self, n_classes: int) -> Floats | None:
        if self.loss is None:
            return None
        loss = as_numbers(self.loss, "loss")
        is_matrix = loss.shape == (n_classes, n_classes) and ((loss >= 0) & (loss < 1e100)).all()
        if not is_matrix or loss.diagonal().any() or not loss.any(axis=1).all():
            raise ValueError(
                f"loss must be a {n_classes} x {n_classes} matrix with 0 on its diagonal, nothing negative or "
                "infinite, and a positive number in each row. Its rows are the true classes."
            )
        return loss

    def predict(self, X: Any) -> Array:
        """Give the class of the node that each row reaches. With `loss`, that need not be its likeliest.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            New rows, with the columns of the training data. A missing value or an unseen level follows the surrogates.

        Returns
        -------
        ndarray of shape (n_rows,)
            The labels.
        """
        return self._estimates(self._tree.nodes["value"][self.apply(X)])

    def predict_proba(self, X: Any) -> Floats:
        """Give the probabilities of the classes in the node that each row reaches. They take `prior` into account.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            New rows, as for `predict`.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            The probabilities, with the columns in the order of `classes_`.
        """
        return self.node_proba_[self.apply(X)]

    @property
    def node_proba_(self) -> Floats:
        """The probabilities in each node of `nodes_`, with the columns in the order of `classes_`."""
        return self._by_class(0)

    @property
    def node_counts_(self) -> Floats:
        """The weight of each class in each node of `nodes_`, with the columns in the order of `classes_`."""
        return self._by_class(1)

    def _by_class(self, half: int) -> Floats:
        own = np.hsplit(self._tree.statistics, 2)[half]
        return np.hstack([own, np.zeros((len(own), len(self.levels_) - own.shape[1]))])[:, self._level_of_class]

    def _estimates(self, values: Floats) -> Array:
        return np.asarray(self.levels_[values.astype(np.int64)])

    def _predictions_as_text(self) -> list[str]:
        nodes, statistics = self._tree.nodes, self._tree.statistics
        chances = statistics[np.arange(len(nodes)), nodes["value"].astype(np.int64)]
        return [
            f"{label} ({chance:.0%})" for label, chance in zip(self._estimates(nodes["value"]), chances, strict=True)
        ]


def _refuse_many_levels(training: Training) -> None:
    for predictor, column in zip(training.predictors.columns, training.values, strict=True):
        if predictor.n_unordered_levels > MOST_LEVELS and (count := len(np.unique(column[column >= 0]))) > MOST_LEVELS:
            raise ValueError(
                f"Column {predictor.name!r} has {count} levels in use. With more than two classes rpart tries every "
                f"subset of them, so the limit is {MOST_LEVELS}. Merge some levels, or make the factor ordered."
            )
