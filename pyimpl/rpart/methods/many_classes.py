"""Splits for three classes or more, whose levels cannot be ranked. See docs/internals/rpart.md, "The class method"."""

import numpy as np

from pyimpl.arrays import Array, Floats, Indices
from pyimpl.jit import routine, step
from pyimpl.jit.bits import lowest_bit
from pyimpl.jit.prefetching import prefetch_later_row
from pyimpl.rpart.layout import Response
from pyimpl.rpart.methods.classification import IN_SPLIT, INFORMATION, contribution
from pyimpl.rpart.scan import Items, write_split
from pyimpl.rpart.trees import LEFT, NOWHERE, RIGHT

MOST_LEVELS = 24  # every subset of a factor's levels is tried

# The rows of `Items.by_class`, after which come the levels. Each has a weight for every class, a mass and a size.
_LOW, _HIGH, _LEVELS = range(3)
_MASS, _SIZE = -2, -1


@step
def add_up(response: Response, members: Indices, node: np.void, statistics: Floats) -> None:
    weights, total = statistics[len(statistics) // 2 :], 0.0
    for k in range(len(weights)):
        weights[k] = 0.0
    for i in range(len(members)):
        prefetch_later_row((response.y, response.weight), members, i)
        row = members[i]
        weights[np.uint64(response.y[row])] += response.weight[row]
        total += response.weight[row]
    node["weight"] = total


@step
def best_split(
    response: Response,
    column: Floats,
    is_ordered: bool,
    minbucket: int,
    rows: Indices,
    items: Items,
    split: np.void,
    sides: Array,
) -> None:
    totals, factors, by_information = items.by_class, response.parameters[IN_SPLIT], response.variant == INFORMATION
    low, high, n = totals[_LOW], totals[_HIGH], 0
    for at in range(_LEVELS + len(sides)):
        for k in range(totals.shape[1]):
            totals[at, k] = 0.0
    for i in range(len(rows)):
        prefetch_later_row((column, response.y, response.weight), rows, i)
        row = rows[i]
        if np.isfinite(column[row]) and response.weight[row] > 0:
            _add(high, response, row, 1.0)
            if len(sides):
                _add(totals[_LEVELS + int(column[row])], response, row, 1.0)
            items.value[n], items.size[n] = column[row], row
            n += 1
    unsplit = 0.0
    for k in range(len(factors)):
        unsplit += contribution(high[_MASS], factors[k] * high[k], by_information)
    n_movable = 0
    for level in range(len(sides) - 1):
        items.level[n_movable] = level
        n_movable += totals[_LEVELS + level, _SIZE] > 0
    least, best, low_is_left = unsplit, 0, True
    for turn in range(1, 1 << n_movable if len(sides) else n):
        if len(sides):  # in the order of a Gray code, which moves one level at a time
            moved = lowest_bit(np.uint64(turn))
            own, sign = totals[_LEVELS + items.level[moved]], 1.0 if (turn ^ turn >> 1) >> moved & 1 else -1.0
            for k in range(len(own)):
                low[k], high[k] = low[k] + sign * own[k], high[k] - sign * own[k]
        else:
            _add(low, response, items.size[turn - 1], 1.0)
            _add(high, response, items.size[turn - 1], -1.0)
        if min(low[_SIZE], high[_SIZE]) >= minbucket and (len(sides) or items.value[turn - 1] != items.value[turn]):
            impurity, is_lower = _impurity(low, high, factors, by_information)
            if impurity < least:
                least, best, low_is_left = impurity, turn, is_lower
    split["improve"] = unsplit - least
    write_split(items, 0, best, low_is_left, is_ordered, split, sides)
    low_side = LEFT if low_is_left else RIGHT
    for level in range(len(sides)):
        sides[level] = -low_side if totals[_LEVELS + level, _SIZE] else NOWHERE
    for at in range(n_movable):
        if (best ^ best >> 1) >> at & 1:
            sides[items.level[at]] = low_side


@step
def _add(totals: Floats, response: Response, row: int, sign: float) -> None:
    k, weight = np.uint64(response.y[row]), sign * response.weight[row]
    totals[k] += weight
    totals[_MASS] += response.parameters[IN_SPLIT, k] * weight
    totals[_SIZE] += sign


@routine
def _impurity(low: Floats, high: Floats, factors: Floats, by_information: bool) -> tuple[float, bool]:
    """And whether the low side's mean class is the smaller."""
    impurity = low_mean = high_mean = 0.0
    for k in range(len(factors)):
        impurity += contribution(low[_MASS], factors[k] * low[k], by_information)
        impurity += contribution(high[_MASS], factors[k] * high[k], by_information)
        low_mean += factors[k] * low[k] / low[_MASS] * k
        high_mean += factors[k] * high[k] / high[_MASS] * k
    return impurity, low_mean < high_mean
