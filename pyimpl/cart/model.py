"""A grown classification tree, and everything that can be read from it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints, read_only
from pyimpl.cart.cuts import cut_between
from pyimpl.cart.grow import LEAF, Controls, Grown, Training, fill_n_log_n, find_neighbours, grow
from pyimpl.cart.pruning import Steps, collapse, losses, prune_steps
from pyimpl.checks import require_memory
from pyimpl.classifier import Sample
from pyimpl.coding import Coding
from pyimpl.jit import kernel
from pyimpl.random import RRandom

MOST_LEVELS = 32
_LEVELS_R_MATCHES = 26  # R names the later ones 0 to 5, and then looks for letters


class PruningSequence(NamedTuple):
    """From the whole tree down to its root: the leaves, the loss, and the cost of a leaf from which it is best."""

    size: Ints
    dev: Floats
    k: Floats


@dataclass(frozen=True)
class Tree:
    sample: Sample
    coding: Coding
    training: Training
    rows: Indices
    grown: Grown
    r_defects: bool

    @classmethod
    def grow(cls, sample: Sample, controls: Controls, r_defects: bool) -> Self:
        predictors, labels = sample.predictors.columns, sample.labels
        n, n_classes = len(labels), len(labels.categories)
        require_memory(16 * n * n_classes, n, f"A tree of {n_classes:,} classes", "Merge classes, or drop unused ones.")
        infinite: Any = np.isinf(sample.values).any(axis=1)
        for predictor, is_infinite in zip(predictors, infinite.tolist(), strict=True):
            if is_infinite:
                raise ValueError(f"Column {predictor.name!r} holds an infinite value. Replace it, or drop the row.")
            if predictor.levels is not None and len(predictor.levels) > MOST_LEVELS:
                raise ValueError(
                    f"Column {predictor.name!r} has {len(predictor.levels)} levels, and R's tree takes at most "
                    f"{MOST_LEVELS}. Merge levels, remove unused ones, or drop the column."
                )
        coding, n_log_n = Coding.learn(predictors, sample.values), np.empty(len(labels) + 1)
        fill_n_log_n(n_log_n)
        has_neighbours = np.empty(len(predictors), np.bool_)
        find_neighbours(coding.distinct, coding.starts, has_neighbours)
        training = Training(
            codes=coding.encode(sample.values),
            n_codes=coding.n_codes,
            distinct=coding.distinct,
            distinct_starts=coding.starts,
            is_factor=np.array([predictor.levels is not None for predictor in predictors]),
            # R asks whether the column before is ordered, starting from the outcome.
            in_order=np.array([bool(labels.ordered), *(predictor.ordered for predictor in predictors[:-1])]),
            has_neighbours=has_neighbours,
            y=labels.codes.astype(np.uint32),
            n_classes=n_classes,
            n_log_n=n_log_n,
        )
        rows = np.arange(len(labels), dtype=np.uint32)
        return cls(sample, coding, training, rows, grow(training, rows, controls), r_defects)

    @cached_property
    def cuts(self) -> Floats:
        cuts = np.full(len(self.grown.nodes), np.nan)
        for index, (variable, low, high, *_) in enumerate(self.grown.nodes.tolist()):
            if variable != LEAF and not self.training.is_factor[variable]:
                values = self.coding.values_of(variable)
                cuts[index] = cut_between(float(values[low]), float(values[high]), self.r_defects)
        return cuts

    def nodes_reached(self, values: Floats) -> Ints:
        reached = np.empty(values.shape[1], np.int64)
        n_levels = _LEVELS_R_MATCHES if self.r_defects else MOST_LEVELS
        _descend(self.grown.nodes, self.cuts, self.training.is_factor, n_levels, read_only(values), reached)
        return reached

    def steps(self, misclass: bool, values: Floats | None = None, y: Ints | None = None) -> Steps:
        """The pruning steps, with the loss of the training rows or of these."""
        own = losses(self.grown, self.grown.node_of_row, self.training.y[self.rows].astype(np.int64), misclass)
        scored = own if values is None or y is None else losses(self.grown, self.nodes_reached(values), y, misclass)
        return prune_steps(self.grown.nodes, own, scored)

    def pruned(self, steps: Steps, last_step: int) -> "Tree":
        return replace(self, grown=collapse(self.grown, steps.node[1 : last_step + 1]))

    def cross_validate(self, misclass: bool, n_folds: int, stream: RRandom) -> PruningSequence:
        sequence = sequence_of(self.steps(misclass))
        folds = stream.sample(n_folds, len(self.rows), replace=True)
        total = np.zeros(len(sequence.k))
        for fold in pd.unique(folds):
            kept, held_out = self.rows[folds != fold], self.rows[folds == fold]
            if not len(kept):
                raise ValueError("Every row fell into one fold. Cross-validation needs more rows.")
            # cv.tree grows these with the default controls, whatever the tree itself was grown with.
            tree = replace(self, rows=kept, grown=grow(self.training, kept, Controls()))
            steps = tree.steps(misclass, self.sample.values[:, held_out], self.training.y[held_out].astype(np.int64))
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
            "size": self.grown.class_counts.sum(axis=1),
            "deviance": nodes["deviance"] + 0.0,
            "label": self.sample.labels.categories[nodes["label"]],
        }
        return pd.DataFrame(columns)

    def _split(self, variable: int, *masks: int) -> tuple[Any, ...]:
        if variable == LEAF:
            return None, None, None
        predictor = self.coding.predictors[variable]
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
