"""rpart's trees for numbers and for counts."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from pyimpl.arrays import Floats
from pyimpl.checks import one_of
from pyimpl.frames import as_pandas
from pyimpl.predictors import Predictors
from pyimpl.regressor import read_numbers
from pyimpl.rpart.estimator import Rpart
from pyimpl.rpart.layout import POISSON
from pyimpl.rpart.methods import anova, poisson
from pyimpl.rpart.training import Training


@dataclass(eq=False, repr=False, kw_only=True)
class RpartRegressor(RegressorMixin, Rpart):  # type: ignore[misc]
    """The tree that R's `rpart(y ~ ., data)` grows for numbers, or with `method = "poisson"` for counts.

    Parameters
    ----------
    cp : float, default=0.01
        A split is kept only if it lowers the risk by more than this share of the root's risk.
    minsplit : int, optional
        The fewest rows in a node that is split. It is 20, or three times `minbucket` if only that is given.
    minbucket : int, optional
        The fewest rows in a child. The default is a third of `minsplit`, rounded.
    maxdepth : int, default=30
        The greatest depth of a node. The root has depth 0.
    xval : int or array-like of shape (n_rows,), default=10
        The number of folds for the errors in `cptable_`, or each row's fold. 0 turns cross-validation off.
    maxcompete : int, default=4
        How many of a node's next best splits are listed in `splits_`.
    maxsurrogate : int, default=5
        How many surrogate splits a node keeps.
    usesurrogate : {0, 1, 2}, default=2
        What becomes of a row that lacks a split's value. With 0 it stays in the node, with 1 it follows the
        surrogates, and with 2 it follows the majority if they cannot place it either.
    surrogatestyle : {0, 1}, default=0
        With 1, a surrogate's agreement is a share of only those rows that have its value.
    cost : array-like of shape (n_predictors,) or dict, optional
        A positive number for each predictor, which divides the improvement of its splits.
    weights : array-like of shape (n_rows,), optional
        Case weights. They are not repeated rows, since `minsplit` and `minbucket` still count rows.
    r_defects : bool, default=False
        Report figures as R does even where R is wrong. "Where R is wrong" in the manual lists them.
    random_state : int or RRandom, optional
        A number k means `set.seed(k)` just before the R call. Only the folds are random.
    method : {"anova", "poisson"}, default="anova"
        "anova" predicts means, and its risk is the sum of squares. "poisson" predicts rates, and its risk is the
        deviance.
    offset : array-like of shape (n_rows,), optional
        R's `offset()` term. "anova" takes it from `y`, and "poisson" multiplies the exposure by its exponential. As in
        R, predictions leave it out.
    shrink : float, optional
        For "poisson", the coefficient of variation of a prior that draws the rates towards the overall one. 0 means no
        prior. The default is 1, or 0 if `error` is "sqrt".
    error : {"deviance", "sqrt"}, default="deviance"
        For "poisson", how cross-validation measures error. It is `method` in R's `parms`.

    Attributes
    ----------
    n_dropped_ : int
        The number of rows dropped for lacking the outcome or every predictor.
    n_features_in_ : int
        The number of predictors.
    feature_names_in_ : ndarray of str
        The predictors' names, if `X` had names that are all text.
    """

    method: str = "anova"
    offset: ArrayLike | None = None
    shrink: float | None = None
    error: str = "deviance"

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the tree, and cross-validate its subtrees.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            Numbers and categorical columns, which may have missing values.
        y : array-like of shape (n_rows,) or (n_rows, 2)
            Numbers. For "poisson" they are counts, or two columns with the exposure and then the count.
        sample_weight : array-like of shape (n_rows,), optional
            The same as `weights`. Give it here so that scikit-learn's tools can split it with the rows.

        Returns
        -------
        RpartRegressor
            This estimator.
        """
        one_of("method", self.method, ("anova", "poisson"))
        predictors, values = Predictors.learn(X, type(self).__name__)
        if self.method == "poisson" and (table := np.asarray(as_pandas(y))).shape[1:] == (2,):
            time, outcome = map(read_numbers, table.T)
        else:
            time = np.ones(len(outcome := read_numbers(y)))
        training = Training.of(predictors, values, ~np.isnan(outcome + time), self._weights(sample_weight), self.offset)
        time, outcome = time[training.kept_rows], outcome[training.kept_rows]
        if self.method == "anova":
            response = anova.make_response(
                outcome if training.offset is None else outcome - training.offset, training.weight
            )
        elif (time <= 0).any() or (outcome < 0).any():
            raise ValueError('With method="poisson", counts must be 0 or more, and exposures above 0. Check y.')
        else:
            response = poisson.make_response(outcome, training.exposure(time), training.weight, self.shrink, self.error)
        self._grow(training, response)
        return self

    def predict(self, X: Any) -> Floats:
        """Give the mean, or the rate, of the node that each row reaches.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            New rows, with the columns of the training data. A missing value or an unseen level follows the surrogates.

        Returns
        -------
        ndarray of shape (n_rows,)
            The predictions.
        """
        return np.asarray(self._tree.nodes["value"][self.apply(X)])

    @property
    def node_events_(self) -> Floats:
        """For "poisson", the weighted count in each node of `nodes_`."""
        if self._tree.grown.problem.response.method != POISSON:
            raise AttributeError('Only a tree fitted with method="poisson" has node_events_.')
        return self._tree.statistics[:, 0]

    def _predictions_as_text(self) -> list[str]:
        name = "rate" if self._tree.grown.problem.response.method == POISSON else "mean"
        return [f"{name} {value:g}" for value in self._tree.nodes["value"]]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.method == "poisson"
        return tags
