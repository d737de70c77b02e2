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
from pyimpl.rpart.tables import node_table, split_table
from pyimpl.rpart.trees import EVERYTHING, IMPROVEMENTS, NODE, SPLIT

M1: dict[str, Any] = {"nu": 1, "bag_frac": 1, "cp": -1, "minsplit": 0, "xval": 0}

_BYTES_PER_NODE = NODE.itemsize + 16  # with its two class probabilities
_MOST_ITERATIONS = 100_000
_MINBUCKET_OF_ZERO = (
    "For gentle boosting, set minbucket to 1 or more. With 0, rpart stops trees at random, and this follows it "
    "except where R's answer rests on uninitialised memory."
)


class AdaBoost(Classifier):
    """The model that `ada(x, y, control = rpart.control(...))` fits; docs/adaboost.md has the details.

    ada's defaults shrink and subsample, so they are not AdaBoost.M1: for that, use `AdaBoost.m1`.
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
        """AdaBoost.M1: every row, no shrinkage, and trees of full depth. `alpha_` is half the textbook's."""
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
        """Positive for `classes_[1]`. It is R's F, negated if `levels_` are in the other order."""
        return self._for_classes(self._scores(X)[0])

    def predict(self, X: Any) -> Array:
        return self._labels(self._scores(X)[1])

    def predict_proba(self, X: Any) -> Floats:
        score = self.decision_function(X)
        probability = np.empty((len(score), 2))
        fill_probabilities(score, probability)
        return probability

    def staged_decision_function(self, X: Any) -> Iterator[Floats]:
        """`decision_function` after each iteration, as R's `predict(n.iter = )`."""
        return (self._for_classes(parts.sum(axis=0)) for parts in self._long_sums(X))

    def staged_predict(self, X: Any) -> Iterator[Array]:
        stream = self._stream()
        return (self._labels(_without_zeros(parts.sum(axis=0), stream)) for parts in self._long_sums(X))

    def _labels(self, score: Floats) -> Array:
        # R's predict sorts the labels afresh, and so swaps them if the levels were in the other order.
        classes = self.classes_ if self.r_defects else self.levels_
        return np.asarray(classes[(score > 0).astype(np.int64)])

    def error_curve(self, X: Any = None, y: Any = None) -> ErrorCurve:
        """The error rate and kappa after each iteration, on these rows or else on the training rows."""
        values, labels = self._ensemble.data.values, self._ensemble.y
        if X is not None:
            values = self._read(X)
            labels = 2.0 * self._level_codes(y, values.shape[1]) - 1
        return error_curve(self._ensemble.running_scores(values), labels, self.r_defects)

    @property
    def oob_error_(self) -> Floats:
        """After each iteration, among the rows that have been left out of a bag. NaN without bagging."""
        data, y, bags = self._ensemble.data, self._ensemble.y, self._ensemble.bags
        if bags is None:
            return np.full(len(self.alpha_), 0.0 if self.r_defects else np.nan)
        return out_of_bag_error(self._ensemble.running_scores(data.values), y, bags, self.r_defects)

    @property
    def feature_importances_(self) -> Floats:
        """The squared improvements of the splits on each predictor, summed within a tree and averaged over trees."""
        ensemble = self._ensemble
        return squared_improvements(
            ensemble.fit(IMPROVEMENTS).trees, self.n_features_in_, ensemble.settings.type == GENTLE
        )

    def varplot_scores(self) -> "pd.Series[float]":
        """What ada's `varplot` draws, for every predictor. Competitors and surrogates count, and swamp the splits."""
        return pd.Series(
            varplot_scores(self._ensemble.fit(EVERYTHING).trees, self.n_features_in_), self._predictors.names
        )

    @property
    def nodes_(self) -> pd.DataFrame:
        """Every node of every tree, in preorder."""
        return node_table(self._ensemble.fit(IMPROVEMENTS).trees, self._predictors.columns, self._ensemble.estimates())

    @property
    def splits_(self) -> pd.DataFrame:
        """rpart's `splits` for every tree: each node's split, competitors and surrogates."""
        return split_table(self._ensemble.fit(EVERYTHING).trees, self._predictors.columns)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _without_zeros(score: Floats, stream: RRandom) -> Floats:
    decided = score.copy()
    if n_zeros := np.count_nonzero(score == 0):
        decided[score == 0] = stream.sample([-1, 1], int(n_zeros), replace=True, prob=[0.5, 0.5])
    return decided
