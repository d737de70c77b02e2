"""The classification tree."""

from typing import Any, Self

import numpy as np

from pyimpl.arrays import Array, Floats
from pyimpl.cart.classes.criterion import ClassCriterion
from pyimpl.cart.estimator import BaseTree
from pyimpl.checks import one_of
from pyimpl.classifier import Classifier, Sample, draw_among
from pyimpl.random import RRandom


class ClassificationTree(Classifier, BaseTree):
    """The tree that `tree(y ~ ., data)` of R's tree package grows for a factor `y`.

    Parameters
    ----------
    mincut : int, default=5
        The fewest rows in a child.
    minsize : int, default=10
        The fewest rows in a node that is split. If `mincut` is more than half of it, the one of the two that was left
        at its default gives way.
    mindev : float, default=0.01
        The least reduction in deviance that a split must bring, as a share of the root's deviance.
    split : {"deviance", "gini"}, default="deviance"
        The impurity that a split lowers. As in R, "gini" ignores `mindev` and takes no missing values, and the nodes'
        deviance, pruning and cross-validation do not use it.
    prune : {"misclass", "deviance"}, optional
        Cut the tree back to the smallest size that has the least of this loss in `cv.tree`.
    folds : int, default=10
        The number of folds in cross-validation, which is `K` in `cv.tree`.
    na_action : {"omit", "pass"}, default="omit"
        "omit" drops rows with missing values, with a warning. With "pass", a row stays in the node whose split needs
        the value that it lacks. A row without a class is always dropped.
    r_defects : bool, default=False
        Predict as R does even where R is wrong: with cuts rounded to six digits, with levels matched by position,
        and with levels 27 to 32 never matched.
    random_state : int or RRandom, optional
        A number k means `set.seed(k)` just before the R call. The folds and ties between classes are random.

    Attributes
    ----------
    nodes_ : DataFrame
        R's `frame`, with one row for each node in preorder: `node` (R's number), `depth`, `variable` (None for a
        leaf), `cut`, `levels`, `right_levels`, `size`, `deviance` and `label`. Rows go left if they are below `cut` or
        among `levels`.
    node_proba_ : ndarray of shape (n_nodes, n_classes)
        The class probabilities at each node, in the order of `classes_`.
    n_leaves_ : int
        The number of leaves.
    cv_ : PruningSequence or None
        The cross-validation that chose the size, if `prune` was given.
    classes_ : ndarray
        The labels that occur in `y`, sorted.
    levels_ : ndarray
        R's `levels(y)`, in their own order and with unused ones.
    n_dropped_ : int
        The number of rows dropped for missing values.
    n_features_in_ : int
        The number of predictors.
    feature_names_in_ : ndarray of str
        The predictors' names, if `X` had names that are all text.
    """

    _METHODS = ("misclass", "deviance")

    def __init__(
        self,
        mincut: int = 5,
        minsize: int = 10,
        mindev: float = 0.01,
        *,
        split: str = "deviance",
        prune: str | None = None,
        folds: int = 10,
        na_action: str = "omit",
        r_defects: bool = False,
        random_state: int | RRandom | None = None,
    ) -> None:
        super().__init__(
            mincut,
            minsize,
            mindev,
            prune=prune,
            folds=folds,
            na_action=na_action,
            r_defects=r_defects,
            random_state=random_state,
        )
        self.split = split

    def fit(self, X: Any, y: Any) -> Self:
        """Grow the tree, and prune it if `prune` is given.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_features)
            Finite numbers, and categorical columns of at most 32 levels.
        y : array-like of shape (n_rows,)
            The class of each row.

        Returns
        -------
        ClassificationTree
            This estimator.
        """
        self._check_choices()
        one_of("split", self.split, ("deviance", "gini"))
        sample = Sample.read(X, y, type(self).__name__, self.na_action == "omit", keeps_empty_rows=True)
        is_gini = self.split == "gini"
        # R meets the missing values as soon as it looks for a split of the root.
        if is_gini and len(sample.labels) >= self._controls().minsize and np.isnan(sample.values).any():
            raise ValueError(
                "As in R, split='gini' cannot be used with missing values. Use na_action='omit' or split='deviance'."
            )
        self._grow_and_prune(sample.predictors, sample.values, ClassCriterion.of(sample.labels, is_gini))
        self._note_classes(sample.labels.categories, sample.occurring)
        self._note_inputs(sample.predictors, sample.kept_rows)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Give the share of each class in the node that each row reaches.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_features)
            New rows, with the columns of the training data.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            The probabilities, in the order of `classes_`.
        """
        return self.node_proba_[self.apply(X)]

    def predict(self, X: Any) -> Array:
        """Give the most likely class of each row. As in R, each row with a tie takes a random draw.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_features)
            New rows, with the columns of the training data.

        Returns
        -------
        ndarray of shape (n_rows,)
            The classes.
        """
        counts, reached = self._tree.grown.class_counts, self.apply(X)
        is_best = counts == counts.max(axis=1, keepdims=True)
        codes = is_best.argmax(axis=1)[reached]
        if len(tied := np.flatnonzero((is_best.sum(axis=1) > 1)[reached])):
            codes[tied] = draw_among(is_best[reached[tied]], self._stream())
        return np.asarray(self.levels_[codes])

    @property
    def node_proba_(self) -> Floats:
        """The class probabilities at each of `nodes_`, in the order of `classes_`."""
        counts = self._tree.grown.class_counts.take(self._level_of_class, axis=1)
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def _new_outcome(self, y: Any, n_rows: int) -> Array:
        return self._level_codes(y, n_rows)

    def _predictions_as_text(self) -> list[str]:
        pairs = zip(self.nodes_["label"], self.node_proba_.max(axis=1), strict=True)
        return [f"{label} ({share:.0%})" for label, share in pairs]
