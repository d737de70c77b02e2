"""Regression by least squares. See docs/internals/rpart.md, "The anova method"."""

import numpy as np

from pyimpl.arrays import Array, Floats, Indices
from pyimpl.jit import step
from pyimpl.jit.prefetching import prefetch_later_row
from pyimpl.rpart.layout import ANOVA, Response
from pyimpl.rpart.scan import Amounts, Items, best_cut, count_items, write_split


def make_response(y: Floats, weight: Floats) -> Response:
    return Response(ANOVA, 0, y, np.empty(0), weight, np.empty(len(y)), np.empty((0, 0)), 0)


@step
def evaluate(response: Response, members: Indices, node: np.void) -> float:
    weight = total = risk = 0.0
    for i in range(len(members)):
        prefetch_later_row((response.y, response.weight), members, i)
        row = members[i]
        weight, total = weight + response.weight[row], total + response.y[row] * response.weight[row]
    mean = total / weight
    for i in range(len(members)):
        row = members[i]
        risk += np.square(response.y[row] - mean) * response.weight[row]
    node["weight"], node["value"], node["risk"] = weight, mean, risk
    return total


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
    """An item's amounts are its weight, its weighted residual and 0."""
    n, weight, total = 0, 0.0, 0.0
    for i in range(len(rows)):
        prefetch_later_row((column, response.y, response.weight), rows, i)
        row, own = rows[i], items.amounts[np.uint64(n)]
        if np.isfinite(column[row]) and response.weight[row] > 0:
            own[0], own[1], own[2] = response.weight[row], response.y[row], 0.0
            weight, total = weight + own[0], total + own[1] * own[0]
            items.value[n], items.size[n] = column[row], 1
            n += 1
    for i in range(n):
        items.amounts[i, 1] = (items.amounts[i, 1] - total / weight) * items.amounts[i, 0]
    count, by_level = count_items(items, n, len(sides)), len(sides) > 0
    # With minbucket 0, rpart also scores the last crossing, which leaves only rounding on the high side.
    # That can divide by 0, and the infinite gain then shuts out every later split of the tree.
    gain, n_low, low, high = best_cut(items, count, n, minbucket, by_level, (weight, 0.0, 0.0), 0.0, _impurity, 0.0)
    low_is_left = not low[1] / low[0] > high[1] / high[0] if by_level else low[1] < high[1]
    write_split(items, count, n_low, low_is_left, is_ordered, split, sides)
    split["improve"] = gain / risk


@step
def _impurity(low: Amounts, high: Amounts, _: float) -> float:
    """The sum of squares, less that of the whole node."""
    return -(low[1] * low[1] / low[0] + high[1] * high[1] / high[0])
