"""One predictor's best split, with every addition in rpart's order."""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.boost.layout import LEFT, NOWHERE, RIGHT, Controls, Data, Weights
from pyimpl.jit import routine, step

# A row or level brings a mass and two amounts: its weight in each class, or in regression its weighted residual and 0.
Amounts = tuple[float, float, float]


class Items(NamedTuple):
    """What crosses from the high side to the low side in turn: rows, or the levels of a factor."""

    amounts: Floats  # items x 3
    size: Ints
    value: Floats  # of the rows, as rpart holds them. Past their end lie those of an earlier, longer list
    level: Ints
    by_level: Floats  # levels x (3 amounts, size)

    @classmethod
    def allocate(cls, size: int, n_levels: int) -> "Items":
        return cls(
            np.empty((size, 3)),
            np.empty(size, np.int64),
            np.empty(size + 1),
            np.empty(n_levels, np.int64),
            np.empty((n_levels, 4)),
        )


@routine
def best_split(
    data: Data,
    controls: Controls,
    weights: Weights,
    rows: Indices,
    risk: float,
    items: Items,
    split: np.void,
    sides: Array,
) -> None:
    """Fill in `split`, whose variable is set, from a node's `rows` in that variable's order."""
    variable = split["variable"]
    n, total = _list_rows(data.values[variable], data.y, controls.is_regression, weights, rows, items)
    n_levels = data.n_levels[variable]
    count = _merge_into_levels(n, n_levels, items) if n_levels else n * (items.value[0] != items.value[n - 1])
    gain, n_low, low_is_left = _scan(controls, weights.mass, items, count, n, total, n_levels > 0)
    split["improve"] = gain / risk if controls.is_regression else gain
    split["low_side"] = LEFT if low_is_left else RIGHT
    if n_levels:
        for level in range(n_levels):
            sides[level] = NOWHERE
        for i in range(count):
            sides[items.level[i]] = split["low_side"] if i < n_low else -split["low_side"]
    elif n_low:
        split["cut"] = cut_between(items.value[n_low - 1], items.value[n_low], data.is_ordered[variable])


@step
def cut_between(low: float, high: float, is_ordered: bool) -> float:
    """A level that falls on the midpoint counts as low."""
    return float(np.floor((low + high) / 2) + 0.5) if is_ordered else (low + high) / 2


@step
def _list_rows(
    column: Floats, y: Floats, is_regression: bool, weights: Weights, rows: Indices, items: Items
) -> tuple[int, Amounts]:
    n, mass, first, second = 0, 0.0, 0.0, 0.0
    for i in range(len(rows)):
        row, own = rows[i], items.amounts[np.uint64(n)]
        weight, is_second = weights.of_row[row], y[row] > 0
        if np.isfinite(column[row]) and weight > 0:
            if is_regression:
                own[0], own[1], own[2] = weight, y[row], 0.0
                first += y[row] * weight
            else:
                own[0], own[1], own[2] = (
                    weights.mass[int(is_second)] * weight,
                    weight * (not is_second),
                    weight * is_second,
                )
                first, second = first + own[1], second + own[2]
            mass += own[0]
            items.value[n], items.size[n] = column[row], 1
            n += 1
    if is_regression:
        for i in range(n):
            items.amounts[i, 1] = (items.amounts[i, 1] - first / mass) * items.amounts[i, 0]
        first = 0.0
    return n, (mass, first, second)


@step
def _merge_into_levels(n: int, n_levels: int, items: Items) -> int:
    """Replace the rows by the levels present, ranked by first amount over mass with ties in level order."""
    totals = items.by_level
    for level in range(n_levels):
        for k in range(4):
            totals[level, k] = 0.0
    for i in range(n):
        own = totals[np.uint64(items.value[i])]
        items.value[i] += 1
        for k in range(3):
            own[k] += items.amounts[i, k]
        own[3] += 1
    count = 0
    for level in range(n_levels):
        if totals[level, 3]:
            at, rate = count, totals[level, 1] / totals[level, 0]
            while at and totals[items.level[at - 1], 1] / totals[items.level[at - 1], 0] > rate:
                items.level[at] = items.level[at - 1]
                at -= 1
            items.level[at] = level
            count += 1
    for i in range(count):
        own = totals[items.level[i]]
        for k in range(3):
            items.amounts[i, k] = own[k]
        items.size[i] = int(own[3])
    return count


@step
def _scan(
    controls: Controls, scale: Floats, items: Items, count: int, n: int, total: Amounts, by_level: bool
) -> tuple[float, int, bool]:
    """The gain of the best cut, the number of items below it, and whether they go left."""
    low, high, n_low = (0.0, 0.0, 0.0), total, 0
    unsplit = 0.0 if controls.is_regression else _gini(high[0], scale[0] * high[1]) + _gini(high[0], scale[1] * high[2])
    least, winner, low_is_left = unsplit, 0, False
    # With minbucket 0, rpart also scores the last crossing, which leaves only rounding on the high side.
    # In regression that can divide by 0, and the infinite gain then shuts out every later split of the tree.
    for i in range(count if by_level or controls.is_regression else count - 1):
        own = items.amounts[i]
        low = low[0] + own[0], low[1] + own[1], low[2] + own[2]
        high = high[0] - own[0], high[1] - own[1], high[2] - own[2]
        n_low += items.size[i]
        if controls.minbucket <= n_low <= n - controls.minbucket and (by_level or items.value[i] != items.value[i + 1]):
            if controls.is_regression:
                impurity = -(low[1] * low[1] / low[0] + high[1] * high[1] / high[0])
            else:
                impurity = _gini(low[0], scale[0] * low[1]) + _gini(high[0], scale[0] * high[1])
                impurity = impurity + _gini(low[0], scale[1] * low[2]) + _gini(high[0], scale[1] * high[2])
            if impurity < least:
                least, winner = impurity, i + 1
                if not controls.is_regression:
                    low_is_left = scale[1] * low[2] / low[0] < scale[1] * high[2] / high[0]
                else:
                    low_is_left = not low[1] / low[0] > high[1] / high[0] if by_level else low[1] < high[1]
    return unsplit - least, winner, low_is_left


@step
def _gini(mass: float, of_class: float) -> float:
    share = of_class / mass
    return mass * (share * (1 - share))
