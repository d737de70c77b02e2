"""What the grower asks of a response. Each question is passed on to the module of the response's method.

There are two kinds of response, so that a kernel holds only the methods that it can meet.
See docs/internals/rpart.md, "Methods".
"""

import numpy as np

from pyimpl.arrays import Array, Floats, Indices
from pyimpl.jit import method
from pyimpl.rpart.layout import ANOVA, POISSON, Response
from pyimpl.rpart.methods import anova, classification, many_classes, poisson
from pyimpl.rpart.scan import Items


class Signs(Response):
    """Two classes split by Gini's index, or the numbers -1 and 1. The weights may change from tree to tree."""

    @method
    def prepare_tree(self, members: Indices, scratch: Floats) -> None:
        for i in range(len(members)):
            row = members[i]
            self.signed[row] = self.weight[row] * (self.y[row] if self.method == ANOVA else 2 * self.y[row] - 1)
        if self.method != ANOVA:
            classification.set_factors(self, members, scratch)

    @method
    def evaluate_node(self, members: Indices, node: np.void, statistics: Floats, scratch: Floats) -> float:
        """Set the node's weight, value, risk and statistics. Returns the sum of `signed`, for the screen of signs."""
        if self.method == ANOVA:
            return anova.evaluate(self, members, node)
        signed = classification.add_up_signs(self, members, node, statistics)
        classification.evaluate(self, node, statistics)
        return signed

    @method
    def scan_predictor(
        self,
        column: Floats,
        is_ordered: bool,
        minbucket: int,
        rows: Indices,
        risk: float,
        items: Items,
        split: np.void,
        sides: Array,
    ) -> None:
        """Fill in `split` from a node's `rows` in the order of `column`. An unordered factor has `sides`."""
        if self.method == ANOVA:
            anova.best_split(self, column, is_ordered, minbucket, rows, risk, items, split, sides)
        else:
            classification.best_split(self, False, column, is_ordered, minbucket, rows, items, split, sides)


class AnyOutcome(Response):
    """As in rpart's cross-validation, a fold's tree keeps the factors of the classes from all the rows."""

    def prepare_tree(self, members: Indices, scratch: Floats) -> None:
        if self.method == POISSON:
            poisson.set_prior(self, members)

    def evaluate_node(self, members: Indices, node: np.void, statistics: Floats, scratch: Floats) -> float:
        if self.method == ANOVA:
            anova.evaluate(self, members, node)
        elif self.method == POISSON:
            poisson.evaluate(self, members, node, statistics, scratch)
        else:
            many_classes.add_up(self, members, node, statistics)
            classification.evaluate(self, node, statistics)
        return 0.0

    def scan_predictor(
        self,
        column: Floats,
        is_ordered: bool,
        minbucket: int,
        rows: Indices,
        risk: float,
        items: Items,
        split: np.void,
        sides: Array,
    ) -> None:
        if self.method == ANOVA:
            anova.best_split(self, column, is_ordered, minbucket, rows, risk, items, split, sides)
        elif self.method == POISSON:
            poisson.best_split(self, column, is_ordered, minbucket, rows, items, split, sides)
        elif self.parameters.shape[1] > 2:
            many_classes.best_split(self, column, is_ordered, minbucket, rows, items, split, sides)
        else:
            by_information = self.variant == classification.INFORMATION
            classification.best_split(self, by_information, column, is_ordered, minbucket, rows, items, split, sides)
