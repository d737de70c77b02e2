"""What the trees of R's tree package share as estimators."""

import copy
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.cart.grow import LEAF, Controls
from pyimpl.cart.model import Criterion, PruningSequence, Tree, sequence_of
from pyimpl.cart.pruning import collapse
from pyimpl.checks import one_of, real_number, whole_number
from pyimpl.fitting import SeededEstimator
from pyimpl.frames import as_pandas, declared_factor
from pyimpl.predictors import Predictors
from pyimpl.random import RRandom, as_stream
from pyimpl.rules import Node, as_rules, is_among, leaf_summary, level_set, number


class BaseTree(SeededEstimator, ABC):
    """A subclass reads its kind of outcome, and predicts from the nodes."""

    _METHODS: ClassVar[tuple[str, ...]]  # of pruning, the default first

    def __init__(
        self,
        mincut: int = 5,
        minsize: int = 10,
        mindev: float = 0.01,
        *,
        prune: str | None = None,
        folds: int = 10,
        na_action: str = "omit",
        r_defects: bool = False,
        random_state: int | RRandom | None = None,
    ) -> None:
        self.mincut = mincut
        self.minsize = minsize
        self.mindev = mindev
        self.prune = prune
        self.folds = folds
        self.na_action = na_action
        self.r_defects = r_defects
        self.random_state = random_state

    @abstractmethod
    def _new_outcome(self, y: Any, n_rows: int) -> Array:
        """The outcome of new rows, as the criterion holds it."""

    @abstractmethod
    def _predictions_as_text(self) -> list[str]:
        """What `rules` says of each node."""

    def _controls(self) -> Controls:
        """As in R, when the two sizes conflict, the one left at its default gives way."""
        mincut, minsize = whole_number("mincut", self.mincut, 0, 2**30), whole_number("minsize", self.minsize, 0, 2**30)
        if mincut > minsize / 2:
            if mincut == Controls().mincut:
                mincut = minsize // 2
            elif minsize == Controls().minsize:
                minsize = 2 * mincut
            else:
                raise ValueError(f"mincut ({mincut}) cannot be more than half of minsize ({minsize}). Change either.")
        return Controls(max(1, mincut), max(2, minsize), max(0.0, real_number("mindev", self.mindev)))

    def _n_folds(self) -> int:
        return whole_number("folds", self.folds, 2, 2**31 - 1)

    def _method(self, method: str | None) -> str:
        method = self._METHODS[0] if method is None else method
        one_of("method", method, self._METHODS)
        return method

    def _check_choices(self) -> None:
        one_of("prune", self.prune, (None, *self._METHODS))
        one_of("na_action", self.na_action, ("omit", "pass"))
        one_of("r_defects", self.r_defects, (True, False))

    def _grow_and_prune(self, predictors: Predictors, values: Floats, criterion: Criterion) -> None:
        tree = Tree.grow(predictors, values, criterion, self._controls(), bool(self.r_defects))
        stream, cv = as_stream(self.random_state), None
        if self.prune:
            cv = tree.cross_validate(self.prune, self._n_folds(), stream)
            tree = _pruned(tree, self.prune, int(cv.size[cv.dev == cv.dev.min()].min()), None)
        self._grown, self._stream_after_fit, self.cv_ = tree, stream, cv

    @property
    def _tree(self) -> Tree:
        self._require_fit()
        return self._grown

    def _read(self, X: Any) -> Floats:
        predictors, X = self._tree.predictors, as_pandas(X)
        if not (self._tree.r_defects and isinstance(X, pd.DataFrame) and predictors.named):
            return predictors.read(X)
        # R matches a factor's levels by position, whatever their labels.
        by_position = X.copy(deep=False)
        for column in predictors.columns:
            if column.levels is not None and (labels := declared_factor(X.get(column.name))) is not None:
                codes = labels.codes
                known = np.where(codes < len(column.levels), codes, -1)
                by_position[column.name] = pd.Categorical.from_codes(known, column.levels)
        return predictors.read(by_position)

    def apply(self, X: Any) -> Ints:
        """Find the node at which each row comes to rest.

        That is a leaf, unless the row lacks the value that a split needs or has a level that is on neither side.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_features)
            New rows, with the columns of the training data.

        Returns
        -------
        ndarray of shape (n_rows,)
            Positions in `nodes_`. This is R's `predict(type = "where")`, counted from 0.
        """
        return self._tree.nodes_reached(self._read(X))

    def prune_sequence(self, method: str | None = None, X: Any = None, y: Any = None) -> PruningSequence:
        """List the nested subtrees and their losses, as R's `prune.tree` does.

        Parameters
        ----------
        method : {"misclass", "deviance"}, optional
            The loss. A classification tree defaults to "misclass", and a regression tree has only "deviance".
        X : data frame or array of shape (n_rows, n_features), optional
            New rows on which to measure the loss. By default it is measured on the training rows.
        y : array-like of shape (n_rows,), optional
            The outcomes of the rows in `X`.

        Returns
        -------
        PruningSequence
            The `size`, `dev` and `k` of each subtree.
        """
        method = self._method(method)
        if X is None:
            return sequence_of(self._tree.steps(method))
        values = self._read(X)
        return sequence_of(self._tree.steps(method, values, self._new_outcome(y, values.shape[1])))

    def cross_validate(self, method: str | None = None) -> PruningSequence:
        """Measure the loss of each nested subtree over `folds` random folds, as R's `cv.tree` does.

        As in R, the folds' trees are split by deviance with the default controls, whatever this tree was grown with.

        Parameters
        ----------
        method : {"misclass", "deviance"}, optional
            The loss, as in `prune_sequence`.

        Returns
        -------
        PruningSequence
            The subtrees of `prune_sequence`, with the total loss of the held-out rows in `dev`.
        """
        return self._tree.cross_validate(self._method(method), self._n_folds(), self._stream())

    def pruned(self, best: int | None = None, *, k: float | None = None, method: str | None = None) -> Self:
        """Cut a copy of the tree back to one of its nested subtrees. Give either `best` or `k`.

        Parameters
        ----------
        best : int, optional
            Take the smallest subtree that has at least this many leaves.
        k : float, optional
            Take the subtree that is best when each leaf costs this much.
        method : {"misclass", "deviance"}, optional
            The loss, as in `prune_sequence`.

        Returns
        -------
        estimator
            A fitted estimator of the same class. This one is left as it is.
        """
        method = self._method(method)
        if (best is None) == (k is None):
            raise ValueError("Give either best, a number of leaves, or k, a cost for each leaf.")
        smaller = copy.copy(self)
        smaller._grown = _pruned(self._tree, method, best, k)
        return smaller

    def snipped(self, nodes: Any) -> Self:
        """Make leaves of some nodes in a copy of the tree, as R's `snip.tree` does.

        Parameters
        ----------
        nodes : int or array-like of int
            The nodes' numbers, as in the `node` column of `nodes_`.

        Returns
        -------
        estimator
            A fitted estimator of the same class. This one is left as it is.
        """
        smaller, chosen = copy.copy(self), np.flatnonzero(is_among(self.nodes_["node"], nodes))
        smaller._grown = replace(self._tree, grown=collapse(self._tree.grown, chosen))
        return smaller

    @property
    def nodes_(self) -> pd.DataFrame:
        """R's `frame`: every node, in preorder."""
        return self._tree.node_table()

    @property
    def n_leaves_(self) -> int:
        """The number of leaves."""
        return int(np.count_nonzero(self._tree.grown.nodes["variable"] == LEAF))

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


def _pruned(tree: Tree, method: str, best: int | None, k: float | None) -> Tree:
    steps = tree.steps(method)
    if k is None:
        sequence = sequence_of(steps)
        k = sequence.k[max(int((sequence.size >= whole_number("best", best, 1)).sum()) - 1, 0)]
    elif k != -np.inf:
        k = real_number("k", k)
    return tree.pruned(steps, int(steps.reached_at(np.array([k]))[0]))


def _conditions(node: Node) -> tuple[str, str]:
    name = node["variable"]
    if node["levels"] is None:
        return f"{name} < {number(node['cut'])}", f"{name} >= {number(node['cut'])}"
    return f"{name} in {level_set(node['levels'])}", f"{name} in {level_set(node['right_levels'])}"
