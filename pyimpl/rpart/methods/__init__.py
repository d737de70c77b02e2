"""What the grower asks of a method. Each step passes the question on to the module of the response's method.

See docs/internals/rpart.md, "Methods".
"""

import numpy as np

from pyimpl.arrays import Array, Floats, Indices
from pyimpl.jit import step
from pyimpl.rpart.layout import ANOVA, Entries, Response
from pyimpl.rpart.methods import anova, classification
from pyimpl.rpart.scan import Items


@step
def prepare(response: Response, sample: Indices, minbucket: int, scratch: Floats) -> bool:
    """Get ready for a tree on the rows in `sample`. Returns whether the screen finds this method's splits."""
    if response.method == ANOVA:
        return anova.prepare(response, sample, minbucket)
    return classification.prepare(response, sample, scratch)


@step
def evaluate(response: Response, members: Entries, node: np.void, statistics: Floats) -> float:
    """Set the node's weight, value, risk and statistics. Returns the sum of `response.signed`, for the screen."""
    if response.method == ANOVA:
        return anova.evaluate(response, members, node)
    return classification.evaluate(response, members, node, statistics)


@step
def best_split(
    response: Response,
    column: Floats,
    is_ordered: bool,
    minbucket: int,
    rows: Indices,
    risk: float,
    items: Items,
    split: np.void,
    sides: Array,
) -> None:
    """Fill in `split` from a node's `rows` in the order of `column`. An unordered factor has `sides`, one per level."""
    if response.method == ANOVA:
        anova.best_split(response, column, is_ordered, minbucket, rows, risk, items, split, sides)
    else:
        classification.best_split(response, column, is_ordered, minbucket, rows, items, split, sides)


@step
def gain_per_improvement(response: Response, risk: float) -> float:
    """What turns a split's `improve` into the screen's gain, at a node of this `risk`."""
    return risk if response.method == ANOVA else 2.0
