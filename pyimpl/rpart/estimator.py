"""What rpart's three kinds of tree share as estimators."""

import copy
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.checks import one_of, real_number, require_room
from pyimpl.fitting import SeededEstimator
from pyimpl.outcome import as_numbers
from pyimpl.random import RRandom, as_stream
from pyimpl.rpart.controls import Controls
from pyimpl.rpart.layout import ANOVA, Response
from pyimpl.rpart.methods import AnyOutcome
from pyimpl.rpart.model import Tree
from pyimpl.rpart.preparing import as_rpart_reads, lay_out
from pyimpl.rpart.single import Grower, Problem
from pyimpl.rpart.subtrees import COLUMNS
from pyimpl.rpart.tables import node_table, split_table
from pyimpl.rpart.training import Training
from pyimpl.rpart.validation import Folds, held_out_values
from pyimpl.rules import Node, as_rules, is_among, leaf_summary, level_set, number


@dataclass(eq=False, repr=False)
class Rpart(SeededEstimator, ABC):
    """A subclass reads its kind of outcome, and predicts from the nodes."""

    cp: float = 0.01
    minsplit: int | None = None
    minbucket: int | None = None
    maxdepth: int = 30
    xval: Any = field(default=10, kw_only=True)
    maxcompete: int = field(default=4, kw_only=True)
    maxsurrogate: int = field(default=5, kw_only=True)
    usesurrogate: int = field(default=2, kw_only=True)
    surrogatestyle: int = field(default=0, kw_only=True)
    cost: Any = field(default=None, kw_only=True)
    weights: ArrayLike | None = field(default=None, kw_only=True)
    r_defects: bool = field(default=False, kw_only=True)
    random_state: int | RRandom | None = field(default=None, kw_only=True)

    @abstractmethod
    def _predictions_as_text(self) -> list[str]:
        """What `rules` says of each node."""

    def _estimates(self, values: Floats) -> Array:
        """Nodes' values as `predict` gives them."""
        return values

    def _weights(self, sample_weight: ArrayLike | None) -> ArrayLike | None:
        if sample_weight is not None and self.weights is not None:
            raise ValueError("sample_weight is weights by scikit-learn's name. Give only one of them.")
        return self.weights if sample_weight is None else sample_weight

    def _grow(self, training: Training, response: Response) -> None:
        one_of("r_defects", self.r_defects, (True, False))
        controls, r_defects = Controls.of(self), bool(self.r_defects)
        if response.method == ANOVA and not r_defects:  # with 0, R divides by the weight of an empty side
            controls = controls._replace(minbucket=max(controls.minbucket, 1))
        data = lay_out(training.predictors.columns, training.values, training.costs(self.cost))
        stream = as_stream(self.random_state)
        folds = Folds.of(self.xval, training.kept_rows, stream, r_defects)
        self._fitted = Tree.grow(Problem(data, AnyOutcome(*response), controls), folds, r_defects)
        self._predictors, self._kept_rows, self._stream_after_fit = training.predictors, training.kept_rows, stream
        self._note_inputs(training.predictors, training.kept_rows)

    @property
    def _tree(self) -> Tree:
        self._require_fit()
        return self._fitted

    def _with_tree(self, tree: Tree) -> Self:
        other = copy.copy(self)
        other._fitted = tree
        return other

    def apply(self, X: Any) -> Ints:
        """Find the node at which each row comes to rest.

        That is a leaf, unless a split cannot place the row and `usesurrogate` gives it no other way down.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            New rows, with the columns of the training data.

        Returns
        -------
        ndarray of shape (n_rows,)
            Positions in `nodes_`, counted from 0.
        """
        return self._tree.nodes_reached(as_rpart_reads(self._predictors.columns, self._predictors.read(X)))

    def pruned(self, cp: float) -> Self:
        """Cut a copy of the tree back, as R's `prune` does.

        Parameters
        ----------
        cp : float
            Splits of this complexity or less are taken away. The `CP` of a row of `cptable_` gives that row's subtree.

        Returns
        -------
        estimator
            A fitted estimator of the same class. This one is left as it is.
        """
        return self._with_tree(self._tree.pruned(np.inf if np.all(cp == np.inf) else real_number("cp", cp)))

    def best_cp(self, n_standard_errors: float = 0.0) -> float:
        """Choose the `cp` at which to prune, from the cross-validated errors.

        Parameters
        ----------
        n_standard_errors : float, default=0
            Take the smallest subtree whose `xerror` is within so many `xstd` of the least. 1 is the one-SE rule.

        Returns
        -------
        float
            That subtree's `CP`.
        """
        table, allowed = self._tree.table, real_number("n_standard_errors", n_standard_errors, 0)
        if table.shape[1] < len(COLUMNS):
            raise ValueError("This tree was not cross-validated. Fit it with xval of 2 or more.")
        errors = np.where(np.isnan(table[:, 3]), np.inf, table[:, 3])
        limit = errors.min() + allowed * np.nan_to_num(table[errors.argmin(), 4])
        return float(np.nan_to_num(table[(errors <= limit).argmax(), 0]))

    def snipped(self, nodes: ArrayLike) -> Self:
        """Make leaves of some nodes in a copy of the tree, as R's `snip.rpart` does.

        Parameters
        ----------
        nodes : int or array-like of int
            The nodes' numbers, as in the `node` column of `nodes_`.

        Returns
        -------
        estimator
            A fitted estimator of the same class. Its `cptable_` is still that of this tree.
        """
        tree = self._tree
        smaller = tree.snipped(is_among(tree.numbers(), nodes))
        return self._with_tree(replace(smaller, is_credited=tree.is_credited) if self.r_defects else smaller)

    def cross_validated_predictions(self, xval: Any = 10, cp: ArrayLike | None = None) -> Array:
        """Predict each training row from trees grown without its fold, as R's `xpred.rpart` does.

        Parameters
        ----------
        xval : int or array-like of shape (n_rows,), default=10
            The number of folds, which are drawn afresh, or each row's fold.
        cp : array-like of shape (n_subtrees,), optional
            The complexities at which to prune, in descending order. The default is one for each row of `cptable_`.

        Returns
        -------
        ndarray of shape (n_rows_used, n_subtrees)
            What `predict` would give, for each row that the fit did not drop.
        """
        problem, risk, listed = self._tree.grown.problem, self._tree.nodes["risk"][0], self._tree.table[:, 0]
        folds = Folds.of(xval, self._kept_rows, self._stream(), r_defects=False)
        if folds.n_folds < 2:
            raise ValueError("xval must give two folds or more.")
        if self.r_defects:
            problem = problem._replace(data=problem.data._replace(cost=np.ones(self.n_features_in_)))
        with np.errstate(invalid="ignore"):
            tests = np.append((1 + listed[0]) / 2, np.sqrt(listed[1:] * listed[:-1]))
        tests = tests if cp is None else np.ravel(as_numbers(cp, "cp"))
        if not len(tests) or (cp is not None and not (np.diff(tests, prepend=np.inf) <= 0).all()):
            raise ValueError("cp must be finite numbers in descending order.")
        require_room(len(folds.labels), len(tests), "Give fewer values of cp.")
        return self._estimates(held_out_values(Grower(problem), folds, problem.controls.cp * risk, tests * risk))

    @property
    def cptable_(self) -> pd.DataFrame:
        """R's `cptable`: the nested subtrees, from the root alone to the whole tree.

        `CP` is the least `cp` that gives the subtree, and `nsplit` its number of splits. `rel_error` is its risk on
        the training rows, `xerror` that on held-out rows, and `xstd` the standard error of that, each as a share of the
        root's risk. The last two are left out if there was no cross-validation.
        """
        table = self._tree.table
        return pd.DataFrame(dict(zip(COLUMNS, table.T, strict=False)) | {"nsplit": table[:, 1].astype(np.int64)})

    @property
    def nodes_(self) -> pd.DataFrame:
        """R's `frame`: every node, in preorder.

        `node` is R's number, `size` the number of rows, `weight` their total weight, `risk` R's `dev`, and `estimate`
        the prediction. A split is pruned when `cp` reaches its `complexity`. The other columns describe the node's
        split as in `splits_`, and are missing for a leaf.
        """
        tree = self._tree
        names, estimate = {"node": tree.numbers()}, self._estimates(tree.nodes["value"])
        return node_table(tree.in_full(), self._predictors.columns, names, estimate, complexity=tree.complexities())

    @property
    def splits_(self) -> pd.DataFrame:
        """R's `splits`: each node's split, competitors and surrogates.

        `role` is "split", "competitor" or "surrogate". The rows that go left are those with `variable` `left` `cut`,
        such as `age >= 50`. For a factor, `left` is "in", and `levels` and `right_levels` hold the levels that go each
        way. `improve` is the improvement, or a surrogate's agreement.
        """
        return split_table(self._tree.in_full(), self._predictors.columns, {"node": self._tree.numbers()})

    @property
    def where_(self) -> Ints:
        """R's `where`: for each training row that was not dropped, the position in `nodes_` at which it stayed."""
        return self._tree.resting_nodes()

    @property
    def n_leaves_(self) -> int:
        """The number of leaves."""
        return int(self._tree.is_split.sum()) + 1

    @property
    def feature_importances_(self) -> Floats:
        """Each predictor's improvements as a split, and a share of those of the splits that it is a surrogate for.

        They are in column order, and are not scaled to sum to 1.
        """
        return self._tree.importance()

    @property
    def variable_importance_(self) -> "pd.Series[float]":
        """R's `variable.importance`: the `feature_importances_` that are not 0, by name and in descending order."""
        every = pd.Series(self.feature_importances_, self._predictors.names)
        return (
            every[every != 0].sort_index(key=lambda names: names.map(str)).sort_values(ascending=False, kind="stable")
        )

    def rules(self) -> str:
        """Write the tree as indented rules, which is also how it prints.

        Returns
        -------
        str
            One line for each node, with its condition, its number of rows and its prediction.
        """
        return as_rules(self.nodes_.assign(prediction=self._predictions_as_text()), _conditions, leaf_summary)

    def __str__(self) -> str:
        return self.rules() if hasattr(self, "n_features_in_") else repr(self)


def _conditions(node: Node) -> tuple[str, str]:
    name = node["variable"]
    if node["left"] == "in":
        return f"{name} in {level_set(node['levels'])}", f"{name} in {level_set(node['right_levels'])}"
    low, high = f"{name} < {number(node['cut'])}", f"{name} >= {number(node['cut'])}"
    return (low, high) if node["left"] == "<" else (high, low)
