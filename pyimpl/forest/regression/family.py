"""Plugs numbers into the grower.

Rules: docs/internals/randomForestSRC.md, "Regression".
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints
from pyimpl.forest.buffers import Search
from pyimpl.forest.candidates import every_cut
from pyimpl.forest.layout import EPSILON, LEAF, Training
from pyimpl.forest.regression.squares import Sums, score_by_squares
from pyimpl.forest.table import NUMBER
from pyimpl.forest.variance import sum_of, variance_of


class RegressionCriterion(NamedTuple):
    y: Floats
    sums: Sums

    def can_split(self, members: Indices, drawn: Indices, spare: Indices) -> bool:
        # Two values that are this far apart settle it, whatever the rest are.
        is_wide = np.square(self.y[members[0]] - self.y[members[-1]]) > 4 * len(members) * EPSILON
        return bool(is_wide or variance_of(self.y, members) > EPSILON)

    def shortlist(self, members: Indices, codes: Indices, values: Indices, is_first: bool, cuts: Indices) -> int:
        return every_cut(values, cuts)

    def score_splits(
        self, training: Training, members: Indices, drawn: Indices, search: Search, first: int, end: int
    ) -> None:
        score_by_squares(self.y, training, members, search, first, end, self.sums)

    def fill_leaves(self, nodes: Array, members: Indices, values: Floats) -> None:
        for index in range(len(nodes)):
            if nodes[index]["variable"] == LEAF:
                own = members[nodes[index]["start"] : nodes[index]["end"]]
                values[index, 0] = sum_of(self.y, own) / len(own)


@dataclass(frozen=True)
class RegressionFamily:
    y: Floats  # of the rows used
    is_factor: Bools  # per predictor used
    has_missing: bool

    width = 1
    keeps_draw_order = True
    needs_draw_order = False
    outcome_kinds = (NUMBER,)

    def with_outcome(self, outcome: Floats) -> Self:
        return replace(self, y=outcome[0], has_missing=False)

    @property
    def order(self) -> Ints:
        return np.arange(len(self.y))

    def criterion(self, training: Training, size: int, is_plain: bool, nsplit: int) -> RegressionCriterion:
        return RegressionCriterion(self.y, Sums.allocate(training, size, self.is_factor, self.has_missing))


class SquaredError(NamedTuple):
    y: Floats

    def errors(self, predictions: Floats) -> Floats:
        known = ~np.isnan(predictions[0, 0] + self.y)
        if not known.any():
            return np.full((len(predictions), 1), np.nan)
        # A running sum adds in row order, as R does.
        return np.asarray(np.cumsum((self.y[known] - predictions[..., known]) ** 2, axis=2)[..., -1] / known.sum())
