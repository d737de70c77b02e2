"""A grown tree, and all that is read from it. See "Predicting" and "Cross-validation" in docs/internals/tree.md."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
import pandas as pd

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints, read_only
from pyimpl.cart.cuts import cut_between
from pyimpl.cart.grow import LEAF, Controls, Grown, Training, find_neighbours
from pyimpl.cart.pruning import Losses, Steps, collapse, prune_steps
from pyimpl.coding import Coding
from pyimpl.jit import kernel
from pyimpl.predictors import Predictors
from pyimpl.random import RRandom

MOST_LEVELS = 32
_LEVELS_R_MATCHES = 26  # R names the later ones 0 to 5, and then looks for letters


class PruningSequence(NamedTuple):
    """The nested subtrees of a tree, from the whole tree down to its root, as R's `prune.tree` lists them.

    Attributes
    ----------
    size : ndarray of int
        The number of leaves of each subtree.
    dev : ndarray of float
        Each subtree's loss: its deviance, or its number of misclassified rows.
    k : ndarray of float
        The cost of a leaf from which each subtree is the best. It is minus infinity for the whole tree.
    """

    size: Ints
    dev: Floats
    k: Floats


class Criterion(Protocol):
    """A training outcome, with all that depends on its kind."""

    @property
    def y(self) -> Array: ...

    @property
    def is_ordered(self) -> bool: ...

    def grow(self, training: Training, rows: Indices, controls: Controls) -> Grown: ...

    def by_deviance(self) -> Self:
        """The same outcome, split by deviance."""

    def losses(self, grown: Grown, node_of_row: Ints, y: Array, method: str) -> Losses:
        """The losses of rows with the outcomes `y` that came to rest in these nodes."""

    def estimates(self, nodes: Array) -> dict[str, Any]:
        """The last column of the table of nodes, by its name."""


@dataclass(frozen=True)
class Tree:
    predictors: Predictors
    values: Floats
    criterion: Criterion
    training: Training
    rows: Indices
    grown: Grown
    r_defects: bool

    @classmethod
    def grow(
        cls, predictors: Predictors, values: Floats, criterion: Criterion, controls: Controls, r_defects: bool
    ) -> Self:
        columns = predictors.columns
        infinite: Any = np.isinf(values).any(axis=1)
        for predictor, is_infinite in zip(columns, infinite.tolist(), strict=True):
            if is_infinite:
                raise ValueError(f"Column {predictor.name!r} holds an infinite value. Replace it, or drop the row.")
            if predictor.levels is not None and len(predictor.levels) > MOST_LEVELS:
                raise ValueError(
                    f"Column {predictor.name!r} has {len(predictor.levels)} levels, and R's tree takes at most "
                    f"{MOST_LEVELS}. Merge levels, remove unused ones, or drop the column."
                )
        (coding, codes), has_neighbours = Coding.learn(columns, values), np.empty(len(columns), np.bool_)
        find_neighbours(coding.distinct, coding.starts, has_neighbours)
        training = Training(
            codes=codes,
            n_codes=coding.n_codes,
            distinct=coding.distinct,
            distinct_starts=coding.starts,
            is_factor=np.array([predictor.levels is not None for predictor in columns]),
            # R asks whether the column before is ordered, starting from the outcome.
            in_order=np.array([criterion.is_ordered, *(predictor.ordered for predictor in columns[:-1])]),
            has_neighbours=has_neighbours,
        )
        rows = np.arange(values.shape[1], dtype=np.uint32)
        grown = criterion.grow(training, rows, controls)
        return cls(predictors, values.copy(), criterion, training, rows, grown, r_defects)

    @cached_property
    def cuts(self) -> Floats:
        nodes, distinct = self.grown.nodes, self.training.distinct
        variable, cuts = nodes["variable"], np.full(len(nodes), np.nan)
        numeric = np.flatnonzero((variable != LEAF) & ~self.training.is_factor[variable])
        starts = self.training.distinct_starts[variable[numeric]]
        lows, highs = (distinct[starts + nodes[side][numeric]].tolist() for side in ("left", "right"))
        cuts[numeric] = [cut_between(low, high, self.r_defects) for low, high in zip(lows, highs, strict=True)]
        return cuts

    def nodes_reached(self, values: Floats) -> Ints:
        reached = np.empty(values.shape[1], np.int64)
        n_levels = _LEVELS_R_MATCHES if self.r_defects else MOST_LEVELS
        _descend(self.grown.nodes, self.cuts, self.training.is_factor, n_levels, read_only(values), reached)
        return reached

    def steps(self, method: str, values: Floats | None = None, y: Array | None = None) -> Steps:
        """The pruning steps, with the loss of the training rows or of these."""
        scored = own = self.criterion.losses(self.grown, self.grown.node_of_row, self.criterion.y[self.rows], method)
        if values is not None and y is not None:
            scored = self.criterion.losses(self.grown, self.nodes_reached(values), y, method)
        return prune_steps(self.grown.nodes, own, scored)

    def pruned(self, steps: Steps, last_step: int) -> "Tree":
        return replace(self, grown=collapse(self.grown, steps.node[1 : last_step + 1]))

    def cross_validate(self, method: str, n_folds: int, stream: RRandom) -> PruningSequence:
        sequence = sequence_of(self.steps(method))
        folds = stream.sample(n_folds, len(self.rows), replace=True)
        total, criterion = np.zeros(len(sequence.k)), self.criterion.by_deviance()
        for fold in pd.unique(folds):
            kept, held_out = self.rows[folds != fold], self.rows[folds == fold]
            if not len(kept):
                raise ValueError(f"Every row fell into one fold (n_samples={len(folds)}). Cross-validate on more rows.")
            # cv.tree grows these by deviance with the default controls, whatever the tree itself was grown with.
            tree = replace(self, rows=kept, grown=criterion.grow(self.training, kept, Controls()))
            steps = tree.steps(method, self.values[:, held_out], criterion.y[held_out])
            total += steps.loss[steps.reached_at(sequence.k)]
        return sequence._replace(dev=total)

    def node_table(self) -> pd.DataFrame:
        nodes = self.grown.nodes
        numbers: list[int] = []
        for index, parent in enumerate(nodes["parent"].tolist()):
            numbers.append(2 * numbers[parent] + (index != parent + 1) if index else 1)
        splits = [self._split(*node[:3]) for node in nodes.tolist()]
        variable, left, right = (pd.Series(list(column), dtype=object) for column in zip(*splits, strict=True))
        columns = {
            "node": numbers,
            "depth": nodes["depth"],
            "variable": variable,
            "cut": self.cuts,
            "levels": left,
            "right_levels": right,
            "size": nodes["size"],
            "deviance": nodes["deviance"] + 0.0,
        }
        return pd.DataFrame(columns | self.criterion.estimates(nodes))

    def _split(self, variable: int, *masks: int) -> tuple[Any, ...]:
        if variable == LEAF:
            return None, None, None
        predictor = self.predictors.columns[variable]
        if predictor.levels is None:
            return predictor.name, None, None
        return predictor.name, *(
            tuple(level for at, level in enumerate(predictor.levels) if mask >> at & 1) for mask in masks
        )


def sequence_of(steps: Steps) -> PruningSequence:
    reached = steps.reached_at(pd.unique(steps.k))
    return PruningSequence(steps.size[reached], steps.loss[reached], steps.k[reached])


@kernel
def _descend(nodes: Array, cuts: Floats, is_factor: Bools, n_levels: int, values: Floats, reached: Ints) -> None:
    """A missing value, or a level on neither side, stops the row at that node."""
    for row in range(len(reached)):
        index = 0
        while nodes[index]["variable"] != LEAF:
            node = nodes[index]
            value = values[node["variable"], row]
            left, right = value < cuts[index], value >= cuts[index]
            if is_factor[node["variable"]] and value < n_levels:
                left, right = node["left"] >> int(value) & 1 == 1, node["right"] >> int(value) & 1 == 1
            if not (left or right):
                break
            index = index + 1 if left else node["right_child"]
        reached[row] = index
