"""AdaBoost."""

import math
import warnings
from collections import deque
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd

from pyimpl.arrays import Array, Floats, Indices
from pyimpl.boost.curves import ErrorCurve, error_curve, out_of_bag_error
from pyimpl.boost.importance import squared_improvements, varplot_scores
from pyimpl.boost.model import Ensemble
from pyimpl.boost.outputs import GENTLE, TYPES
from pyimpl.boost.scores import add_to_scores, fill_probabilities
from pyimpl.boost.stages import Settings
from pyimpl.checks import DataWarning, one_of, real_number, require_memory, whole_number
from pyimpl.classifier import Classifier, Sample
from pyimpl.random import RRandom, as_stream
from pyimpl.random.bags import draw_bags, skip_permutations
from pyimpl.rpart.controls import Controls
from pyimpl.rpart.preparing import as_rpart_reads, lay_out
from pyimpl.rpart.tables import node_table, positions, split_table
from pyimpl.rpart.trees import EVERYTHING, IMPROVEMENTS, NODE, SPLIT

M1: dict[str, Any] = {"nu": 1, "bag_frac": 1, "cp": -1, "minsplit": 0, "xval": 0}
"""The arguments that turn ada's defaults into AdaBoost.M1."""

_BYTES_PER_NODE = NODE.itemsize + 16  # with its two class probabilities
_MOST_ITERATIONS = 100_000
_MINBUCKET_OF_ZERO = (
    "For gentle boosting, set minbucket to 1 or more. With 0, rpart stops trees at random, and this follows it "
    "except where R's answer rests on uninitialised memory."
)


class AdaBoost(Classifier):
    """Boosted trees for two classes, equal to R's `ada(x, y, control = rpart.control(...))`.

    ada's defaults shrink, subsample and prune, so they are not AdaBoost.M1. For that, use `AdaBoost.m1`.

    Parameters
    ----------
    iter : int, default 50
        The number of trees, at most 100,000.
    nu : float, default 0.1
        The shrinkage, by which every stage weight is multiplied.
    bag_frac : float, default 0.5
        The share of rows left out of each tree. Both 0 and 1 use every row.
    type : {"discrete", "real", "gentle"}, default "discrete"
        What a tree adds to the score: its class as -1 or 1, half the log odds of its probability, or the mean of a
        regression tree.
    loss : {"exponential", "logistic"}, default "exponential"
        The loss that sets the stage weights and the case weights. Abbreviations are refused.
    maxdepth : int, default 30
        The greatest depth of a node, from 1 to 30. The root has depth 0.
    cp : float, default 0.01
        The complexity parameter. A subtree is pruned unless it lowers the risk, for each of its splits, by more than
        this share of the root's risk. -1 prunes nothing.
    minsplit : int, default 20
        The fewest rows that a node needs to be split. Unlike in R, it never follows `minbucket`.
    minbucket : int, optional
        The fewest rows on each side of a split. The default is `minsplit` / 3, rounded. Gentle boosting needs 1 or more
        to be sure of agreeing with R.
    xval : int, default 10
        rpart's number of folds. It changes no tree, but above 0 it advances the random stream, as in R.
    maxcompete : int, default 4
        How many competitors, the best splits on other predictors, are recorded for each split.
    maxsurrogate : int, default 5
        How many surrogate splits are kept for each split.
    usesurrogate : {0, 1, 2}, default 2
        What becomes of a row that lacks a split's value. With 0 it stays in the node. With 1 it follows the first
        surrogate that can place it, or else stays. With 2 it does the same, or else goes with the majority.
    surrogatestyle : {0, 1}, default 0
        Whether a surrogate's agreement is a share of all the rows that the split places (0), or only of those that have
        the surrogate's value too (1).
    r_defects : bool, default False
        Whether to report figures and labels as R does where R is wrong. The trees are the same either way.
    random_state : int or RRandom, optional
        An integer k means `set.seed(k)` just before the R call. An `RRandom` carries one stream through several calls.
        The default is a random seed.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The two classes, sorted. Scores are positive for `classes_[1]`.
    levels_ : ndarray of shape (2,)
        The two classes in R's order, in which the first is coded -1 and the second 1.
    alpha_ : ndarray of shape (iter,)
        The stage weight of each tree, shrinkage included: R's `fit$model$alpha`.
    train_score_ : ndarray of shape (n_rows,)
        The final score of each training row, or NaN if it was dropped. As in R, a score of exactly 0 is replaced by -1
        or 1 at random.
    weights_ : ndarray of shape (n_rows,)
        The case weights after the last iteration, or NaN for a row that was dropped: R's `fit$model$lw`.
    oob_error_ : ndarray of shape (iter,)
        The out-of-bag error after each iteration.
    feature_importances_ : ndarray of shape (n_features_in_,)
        The importance of each predictor, from the improvements of the splits on it.
    nodes_ : pandas.DataFrame
        Every node of every tree.
    splits_ : pandas.DataFrame
        Every split, competitor and surrogate of every tree.
    n_dropped_ : int
        The number of training rows dropped for having no label, or no predictor at all.
    n_features_in_ : int
        The number of predictors.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The predictors' names. It exists only if `X` had column names that are all strings.

    Notes
    -----

    A fit works out only what decides the trees, and keeps its training data. The first use of `feature_importances_` or
    `nodes_` boosts again to get R's improvements. `splits_`, `varplot_scores`, or a missing value in a column that had
    none in training, boosts once more to get the surrogates.
    """

    def __init__(
        self,
        iter: int = 50,
        *,
        nu: float = 0.1,
        bag_frac: float = 0.5,
        type: str = "discrete",
        loss: str = "exponential",
        maxdepth: int = 30,
        cp: float = 0.01,
        minsplit: int = 20,
        minbucket: int | None = None,
        xval: int = 10,
        maxcompete: int = 4,
        maxsurrogate: int = 5,
        usesurrogate: int = 2,
        surrogatestyle: int = 0,
        r_defects: bool = False,
        random_state: int | RRandom | None = None,
    ) -> None:
        self.iter = iter
        self.nu = nu
        self.bag_frac = bag_frac
        self.type = type
        self.loss = loss
        self.maxdepth = maxdepth
        self.cp = cp
        self.minsplit = minsplit
        self.minbucket = minbucket
        self.xval = xval
        self.maxcompete = maxcompete
        self.maxsurrogate = maxsurrogate
        self.usesurrogate = usesurrogate
        self.surrogatestyle = surrogatestyle
        self.r_defects = r_defects
        self.random_state = random_state

    @classmethod
    def m1(cls, maxdepth: int = 1, iter: int = 50, **arguments: Any) -> Self:
        """Make an AdaBoost.M1 model, which uses every row and neither shrinks nor prunes.

        It sets `nu=1, bag_frac=1, cp=-1, minsplit=0, xval=0`, and `minbucket=1` for gentle boosting. Its `alpha_` is
        half the textbook's stage weight.

        Parameters
        ----------
        maxdepth : int, default 1
            The depth of each tree. A depth of 1 gives stumps.
        iter : int, default 50
            The number of trees.
        **arguments
            Any other arguments of `AdaBoost`. They override the settings above.

        Returns
        -------
        AdaBoost
            A model that is not yet fitted.
        """
        plain: dict[str, Any] = M1 | ({"minbucket": 1} if arguments.get("type") == "gentle" else {})
        return cls(iter, maxdepth=maxdepth, **plain | arguments)

    def _bag_size(self, n: int) -> int:
        """0 if every tree has all the rows."""
        return n - math.floor(real_number("bag_frac", self.bag_frac, 0, 1) * n)

    def _require_memory(self, controls: Controls, n_iter: int, n: int) -> None:
        size = self._bag_size(n)
        by_cost = 1 + 1 / controls.cp if controls.cp > 0 else math.inf
        leaves = min(2**controls.maxdepth, (size or n) / max(controls.minbucket, controls.minsplit / 3, 1), by_cost)
        per_tree = 4 * size + leaves * (2 * _BYTES_PER_NODE + SPLIT.itemsize)
        require_memory(n_iter * per_tree, n, f"iter={n_iter:,} trees", "Lower iter or maxdepth.")

    def _draw_bags(self, y: Floats, n_iter: int, stream: RRandom) -> Indices | None:
        size = self._bag_size(len(y))
        if size == 0:
            return None
        if size == 1:
            raise ValueError(
                f"bag_frac is the share of rows left out, and {self.bag_frac} leaves one. Lower it, or use 1."
            )
        bags = np.empty((n_iter, size), np.uint32)
        positives, negatives = np.flatnonzero(y > 0), np.flatnonzero(y < 0)
        draw_bags(stream.generator, stream.is_rounding, positives, negatives, np.empty(len(y), np.int64), bags)
        return bags

    def fit(self, X: Any, y: Any) -> Self:
        """Boost the trees.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The predictors, which may have missing values. Categorical and text columns are factors. A row with no
            predictor at all is dropped, with a `DataWarning`.
        y : array-like of shape (n_rows,)
            Labels of two classes. A categorical keeps its order of levels, and other labels are sorted. A row with no
            label is dropped, with a `DataWarning`.

        Returns
        -------
        AdaBoost
            This model, fitted.
        """
        one_of("loss", self.loss, ("exponential", "logistic"))
        one_of("r_defects", self.r_defects, (True, False))
        one_of("type", self.type, TYPES)
        controls, n_iter = Controls.of(self), whole_number("iter", self.iter, 1, _MOST_ITERATIONS)
        if self.type == "gentle" and controls.minbucket == 0:
            warnings.warn(_MINBUCKET_OF_ZERO, DataWarning, stacklevel=2)
        nu = real_number("nu", self.nu, 0)
        n_shuffles = n_iter if whole_number("xval", self.xval, 0) else 0
        sample = Sample.read(X, y, "AdaBoost", needs_every_value=False)
        labels = sample.labels.remove_unused_categories()
        if len(labels.categories) > 2:
            raise ValueError(
                f"Only binary classification is supported. The outcome has {len(labels.categories)} classes: "
                "merge them into two, or use ClassificationTree."
            )
        self._require_memory(controls, n_iter, len(labels))
        signs, stream = 2.0 * labels.codes - 1, as_stream(self.random_state)
        data = lay_out(sample.predictors.columns, sample.values)
        bags = self._draw_bags(signs, n_iter, stream)
        skip_permutations(
            stream.generator, stream.is_rounding, len(labels) if bags is None else bags.shape[1], n_shuffles
        )
        settings = Settings(TYPES.index(self.type), nu, self.loss == "logistic", bags is not None)
        ensemble = Ensemble(data, signs, controls, settings, bags, n_iter)
        _, alpha, score, weight = ensemble.fit()
        self._boosted, self._predictors, self._stream_after_fit = ensemble, sample.predictors, stream
        self._note_classes(labels.categories, (0, 1))
        self.alpha_ = alpha.copy()
        self.train_score_, self.weights_ = np.full((2, len(sample.kept_rows)), np.nan)
        self.train_score_[sample.kept_rows] = self._for_classes(_without_zeros(score, stream))
        self.weights_[sample.kept_rows] = weight
        self._note_inputs(sample.predictors, sample.kept_rows)
        return self

    @property
    def _ensemble(self) -> Ensemble:
        self._require_fit()
        return self._boosted

    def _read(self, X: Any) -> Floats:
        self._require_fit()
        return as_rpart_reads(self._predictors.columns, self._predictors.read(X))

    def _long_sums(self, X: Any) -> Iterator[Floats]:
        values, (trees, alpha, _, _) = self._read(X), self._ensemble.fit()
        output = self._ensemble.outputs(is_guarded=not (self.r_defects and values.shape[1] == 1))
        with np.errstate(invalid="ignore"):
            terms = output * np.repeat(alpha, np.diff(trees.roots))
        parts = np.zeros((2, values.shape[1]))
        for reached in self._ensemble.nodes_reached(values):
            add_to_scores(terms, reached, *parts)
            yield parts

    def _scores(self, X: Any) -> tuple[Floats, Floats]:
        """The scores, and the same with a coin flipped for each 0, which R does whatever it is asked for."""
        score = deque(self._long_sums(X), maxlen=1)[0].sum(axis=0)
        return score, _without_zeros(score, self._stream()) if (score == 0).any() else score

    def _for_classes(self, score: Floats) -> Floats:
        """R's score is positive for the second level, and scikit-learn's for the second class."""
        return score if self._level_of_class[1] == 1 else 0.0 - score

    def decision_function(self, X: Any) -> Floats:
        """Compute each row's score, as R's `predict(fit, X, type = "F")` does.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict. Columns are matched by name, or by position if either they or the training data are an
            array. A missing value or an unseen level follows the surrogate splits.

        Returns
        -------
        ndarray of shape (n_rows,)
            The scores, which are positive for `classes_[1]`. They are R's negated if `levels_` is in the other order.
        """
        return self._for_classes(self._scores(X)[0])

    def predict(self, X: Any) -> Array:
        """Predict each row's class from the sign of its score.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict. Columns are matched by name, or by position if either they or the training data are an
            array. A missing value or an unseen level follows the surrogate splits.

        Returns
        -------
        ndarray of shape (n_rows,)
            The labels. As in R, a score of exactly 0 is given its class at random.
        """
        return self._labels(self._scores(X)[1])

    def predict_proba(self, X: Any) -> Floats:
        """Predict the probability of each class, as R's `predict(fit, X, type = "probs")` does.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict. Columns are matched by name, or by position if either they or the training data are an
            array. A missing value or an unseen level follows the surrogate splits.

        Returns
        -------
        ndarray of shape (n_rows, 2)
            The probabilities, with the columns in the order of `classes_`.
        """
        score = self.decision_function(X)
        probability = np.empty((len(score), 2))
        fill_probabilities(score, probability)
        return probability

    def staged_decision_function(self, X: Any) -> Iterator[Floats]:
        """Compute the scores after each iteration, as R's `predict` does for each `n.iter`.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict, as for `decision_function`.

        Returns
        -------
        iterator of ndarray of shape (n_rows,)
            The scores from the first tree, then from the first two, and so on.
        """
        return (self._for_classes(parts.sum(axis=0)) for parts in self._long_sums(X))

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """Predict the classes after each iteration, as R's `predict` does for each `n.iter`.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict, as for `predict`.

        Returns
        -------
        iterator of ndarray of shape (n_rows,)
            The labels from the first tree, then from the first two, and so on.
        """
        stream = self._stream()
        return (self._labels(_without_zeros(parts.sum(axis=0), stream)) for parts in self._long_sums(X))

    def _labels(self, score: Floats) -> Array:
        # R's predict sorts the labels afresh, and so swaps them if the levels were in the other order.
        classes = self.classes_ if self.r_defects else self.levels_
        return np.asarray(classes[(score > 0).astype(np.int64)])

    def error_curve(self, X: Any = None, y: Any = None) -> ErrorCurve:
        """Compute the error rate and kappa after each iteration: R's `fit$model$errs`.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors), optional
            The rows to score. The default is the training rows.
        y : array-like of shape (n_rows,), optional
            Their true classes, which are needed whenever `X` is given.

        Returns
        -------
        ErrorCurve
            The two curves.
        """
        values, labels = self._ensemble.data.values, self._ensemble.y
        if X is not None:
            values = self._read(X)
            labels = 2.0 * self._level_codes(y, values.shape[1]) - 1
        return error_curve(self._ensemble.running_scores(values), labels, self.r_defects)

    @property
    def oob_error_(self) -> Floats:
        """The out-of-bag error after each iteration, or NaN without bagging.

        At each iteration, every row outside the bag votes by the sign of its score so far. The error is the share of
        the rows with a vote whose majority is wrong. `r_defects=True` gives R's `oobm.err` instead.
        """
        data, y, bags = self._ensemble.data, self._ensemble.y, self._ensemble.bags
        if bags is None:
            return np.full(len(self.alpha_), 0.0 if self.r_defects else np.nan)
        return out_of_bag_error(self._ensemble.running_scores(data.values), y, bags, self.r_defects)

    @property
    def feature_importances_(self) -> Floats:
        """The squared improvements of the splits on each predictor, summed within a tree and averaged over trees.

        They are not scaled to sum to 1.
        """
        ensemble = self._ensemble
        return squared_improvements(
            ensemble.fit(IMPROVEMENTS).trees, self.n_features_in_, ensemble.settings.type == GENTLE
        )

    def varplot_scores(self) -> "pd.Series[float]":
        """Compute the scores that ada's `varplot` draws.

        Competitors and surrogates count towards them, so a predictor that is never split on can come first.
        `feature_importances_` counts only the splits.

        Returns
        -------
        pandas.Series
            A score for every predictor, by name and in column order.
        """
        return pd.Series(
            varplot_scores(self._ensemble.fit(EVERYTHING).trees, self.n_features_in_), self._predictors.names
        )

    @property
    def nodes_(self) -> pd.DataFrame:
        """Every node of every tree, in preorder: rpart's `frame`.

        `tree` and `node` count from 1. `depth`, `size`, `weight` and `risk` are the node's depth, number of rows, total
        case weight and rpart's `dev`. `estimate` is a class as -1 or 1 in discrete boosting, the probability of
        `levels_[1]` in real boosting, and a mean in gentle boosting. The other columns describe the node's split as in
        `splits_`, and are missing for a leaf.
        """
        trees = self._ensemble.fit(IMPROVEMENTS).trees
        return node_table(trees, self._predictors.columns, positions(trees), self._ensemble.estimates())

    @property
    def splits_(self) -> pd.DataFrame:
        """Every node's split, competitors and surrogates: rpart's `splits`.

        `tree` and `node` are as in `nodes_`, and `role` is "split", "competitor" or "surrogate". The rows that go left
        are those with `variable` `left` `cut`, such as `age >= 50`. For a factor, `left` is "in", and `levels` and
        `right_levels` hold the levels that go each way. `improve` is the improvement, or a surrogate's agreement.
        """
        trees = self._ensemble.fit(EVERYTHING).trees
        return split_table(trees, self._predictors.columns, positions(trees))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _without_zeros(score: Floats, stream: RRandom) -> Floats:
    decided = score.copy()
    if n_zeros := np.count_nonzero(score == 0):
        decided[score == 0] = stream.sample([-1, 1], int(n_zeros), replace=True, prob=[0.5, 0.5])
    return decided
