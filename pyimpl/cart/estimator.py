"""The classification tree."""

import copy
from typing import Any, Self

import numpy as np
import pandas as pd

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.cart.grow import LEAF, Controls
from pyimpl.cart.model import PruningSequence, Tree, sequence_of
from pyimpl.checks import one_of, real_number, whole_number
from pyimpl.classifier import Classifier, Sample
from pyimpl.frames import as_pandas, declared_factor
from pyimpl.random import RRandom, as_stream
from pyimpl.rules import Node, as_rules, level_set, number

_METHODS = ("misclass", "deviance")


class ClassificationTree(Classifier):
    """The tree that `tree(y ~ ., data)` of R's tree package grows; docs/classification-trees.md has the details.

    With `prune`, it is then cut back to the smallest size with the least loss in `cv.tree`.
    """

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

    def fit(self, X: Any, y: Any) -> Self:
        one_of("prune", self.prune, (None, *_METHODS))
        one_of("na_action", self.na_action, ("omit", "pass"))
        one_of("r_defects", self.r_defects, (True, False))
        sample = Sample.read(X, y, type(self).__name__, needs_every_value=self.na_action == "omit")
        tree, stream = Tree.grow(sample, self._controls(), bool(self.r_defects)), as_stream(self.random_state)
        self.cv_ = None
        if self.prune:
            self.cv_ = tree.cross_validate(self.prune == "misclass", self._n_folds(), stream)
            smallest_best = self.cv_.size[self.cv_.dev == self.cv_.dev.min()].min()
            tree = _pruned(tree, self.prune, int(smallest_best), None)
        self._grown, self._stream_after_fit = tree, stream
        self._note_classes(sample.labels.categories, sample.occurring)
        self._note_inputs(sample.predictors, sample.kept_rows)
        return self

    @property
    def _tree(self) -> Tree:
        self._require_fit()
        return self._grown

    def _read(self, X: Any) -> Floats:
        predictors, X = self._tree.sample.predictors, as_pandas(X)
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
        """The position in `nodes_` at which each row comes to rest."""
        return self._tree.nodes_reached(self._read(X))

    def predict_proba(self, X: Any) -> Floats:
        return self.node_proba_[self.apply(X)]

    def predict(self, X: Any) -> Array:
        """The most likely class. As in R, each row with a tie takes a random draw."""
        counts, reached = self._tree.grown.class_counts, self.apply(X)
        is_best = counts == counts.max(axis=1, keepdims=True)
        codes = is_best.argmax(axis=1)[reached]
        if len(tied := np.flatnonzero((is_best.sum(axis=1) > 1)[reached])):
            stream, choices = self._stream(), is_best[reached[tied]]
            sizes = choices.sum(axis=1)
            runs = np.split(sizes, np.flatnonzero(np.diff(sizes)) + 1)
            picks = np.concatenate([stream.sample(run[0], len(run), replace=True) for run in runs])
            codes[tied] = (choices.cumsum(axis=1) == picks[:, np.newaxis]).argmax(axis=1)
        return np.asarray(self.levels_[codes])

    def prune_sequence(self, method: str = "misclass", X: Any = None, y: Any = None) -> PruningSequence:
        """R's `prune.tree`: the nested subtrees, with their loss on the training rows or on new ones."""
        one_of("method", method, _METHODS)
        if X is None:
            return sequence_of(self._tree.steps(method == "misclass"))
        values = self._read(X)
        return sequence_of(self._tree.steps(method == "misclass", values, self._level_codes(y, values.shape[1])))

    def cross_validate(self, method: str = "misclass") -> PruningSequence:
        """R's `cv.tree`: the same sequence, with its loss over `folds` random folds."""
        one_of("method", method, _METHODS)
        return self._tree.cross_validate(method == "misclass", self._n_folds(), self._stream())

    def pruned(self, best: int | None = None, *, k: float | None = None, method: str = "misclass") -> Self:
        """A copy cut back to the smallest subtree with at least `best` leaves, or the best at a cost of `k`."""
        one_of("method", method, _METHODS)
        if (best is None) == (k is None):
            raise ValueError("Give either best, a number of leaves, or k, a cost for each leaf.")
        smaller = copy.copy(self)
        smaller._grown = _pruned(self._tree, method, best, k)
        return smaller

    @property
    def nodes_(self) -> pd.DataFrame:
        """R's `frame`: every node, in preorder."""
        return self._tree.node_table()

    @property
    def node_proba_(self) -> Floats:
        """The class probabilities at each of `nodes_`, in the order of `classes_`."""
        counts = self._tree.grown.class_counts.take(self._level_of_class, axis=1)
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    @property
    def n_leaves_(self) -> int:
        return int(np.count_nonzero(self._tree.grown.nodes["variable"] == LEAF))

    def rules(self) -> str:
        """The tree as indented rules, one line for each node."""
        return as_rules(self.nodes_.assign(share=self.node_proba_.max(axis=1)), _conditions, _summary)

    def __str__(self) -> str:
        return self.rules() if hasattr(self, "classes_") else repr(self)


def _pruned(tree: Tree, method: str, best: int | None, k: float | None) -> Tree:
    steps = tree.steps(method == "misclass")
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


def _summary(node: Node) -> str:
    return f"n = {node['size']}, {node['label']} ({node['share']:.0%}){' (leaf)' if node['variable'] is None else ''}"
