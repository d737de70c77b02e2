"""Plugs classes into the grower.

Rules: docs/internals/randomForestSRC.md, "Classification".
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.forest.buffers import Search
from pyimpl.forest.candidates import every_cut
from pyimpl.forest.classification.gini import Counts, score_by_gini
from pyimpl.forest.layout import LEAF, Training
from pyimpl.forest.table import LABEL
from pyimpl.forest.totals import or_nan


class ClassCriterion(NamedTuple):
    """The rows are in order of class, and so are the members of any node."""

    classes: Indices
    counts: Counts

    def can_split(self, members: Indices, drawn: Indices, spare: Indices) -> bool:
        return bool(self.classes[members[0]] != self.classes[members[-1]])

    def shortlist(self, members: Indices, codes: Indices, values: Indices, is_first: bool, cuts: Indices) -> int:
        return every_cut(values, cuts)

    def score_splits(
        self, training: Training, members: Indices, drawn: Indices, search: Search, first: int, end: int
    ) -> None:
        score_by_gini(self.classes, training, members, search, first, end, self.counts)

    def fill_leaves(self, nodes: Array, members: Indices, values: Floats) -> None:
        for index in range(len(nodes)):
            if nodes[index]["variable"] == LEAF:
                own, shares = members[nodes[index]["start"] : nodes[index]["end"]], values[index]
                for label in range(len(shares)):
                    shares[label] = 0.0
                for i in range(len(own)):
                    shares[self.classes[own[i]]] += 1.0
                for label in range(len(shares)):
                    shares[label] /= len(own)


@dataclass(frozen=True)
class ClassFamily:
    classes: Indices  # of the rows used, as positions among the levels. A missing one, which is never read, is 0
    width: int  # the number of levels, in use or not
    overflows: bool

    keeps_draw_order = needs_draw_order = False
    outcome_kinds = (LABEL,)

    def with_outcome(self, outcome: Floats) -> Self:
        return replace(self, classes=class_codes(outcome, 0).astype(np.uint32))

    @cached_property
    def order(self) -> Ints:
        return np.argsort(self.classes, kind="stable")

    def criterion(self, training: Training, size: int, is_plain: bool, nsplit: int) -> ClassCriterion:
        return ClassCriterion(self.classes[self.order], Counts.allocate(training, size, self.width, self.overflows))


def class_codes(outcome: Floats, if_missing: int) -> Ints:
    return np.asarray(np.nan_to_num(outcome[0], nan=if_missing), np.int64)


class ClassError(NamedTuple):
    """The error over all rows, and then that of each level."""

    classes: Array  # negative where it is missing, and past the levels for a class that training lacked
    is_brier: bool
    r_defects: bool

    def errors(self, predictions: Floats) -> Floats:
        n_sets, n_levels, _ = predictions.shape
        known = ~np.isnan(predictions[0, 0]) & (self.classes >= 0)
        if not known.any():
            return np.full((n_sets, 1 + n_levels), np.nan)
        shares, classes = predictions[..., known], self.classes[known]
        is_of = classes == np.arange(n_levels)[:, np.newaxis]
        if self.is_brier:
            by_level = np.mean((is_of - shares) ** 2, axis=2) * n_levels / (n_levels - 1)
            return np.column_stack([by_level.sum(axis=1), by_level])
        # Here a tie goes to the last level, whereas a row's label is drawn among them.
        is_right = n_levels - 1 - shares[:, ::-1].argmax(axis=1) == classes
        n_right = is_right.astype(np.float64) @ is_of.T
        # R counts the rows that have no prediction as wrong.
        counted = self.classes[self.classes >= 0] if self.r_defects else classes
        sizes = np.bincount(counted, minlength=n_levels)[:n_levels].astype(np.float64)
        return np.column_stack([1 - n_right.sum(axis=1) / len(classes), 1 - n_right / or_nan(sizes)])
