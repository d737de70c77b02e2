"""The scan of one predictor's cuts, with every addition in rpart's order. The method supplies the impurity.

See docs/internals/rpart.md, "Scanning a predictor".
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.jit import routine, step
from pyimpl.rpart.trees import LEFT, NOWHERE, RIGHT

# What a row, a level or a side brings to the impurity. The method says what the three numbers are.
Amounts = tuple[float, float, float]


class Items(NamedTuple):
    """What crosses from the high side to the low side in turn: rows, or the levels of a factor."""

    amounts: Floats  # items x 3
    size: Ints
    value: Floats  # of the rows, as rpart holds them. Past their end lie those of an earlier, longer list
    level: Ints
    by_level: Floats  # levels x (3 amounts, size)
    by_class: Floats  # for more than two classes

    @classmethod
    def allocate(cls, size: int, n_levels: int, n_classes: int) -> "Items":
        return cls(
            np.empty((size, 3)),
            np.empty(size, np.int64),
            np.empty(size + 1),
            np.empty(n_levels, np.int64),
            np.empty((n_levels, 4)),
            np.empty((n_levels + 2, n_classes + 2)),
        )


@step
def count_items(items: Items, n: int, n_levels: int) -> int:
    """How many items the `n` rows listed give. Those of an unordered factor are first merged into its levels."""
    return _merge_into_levels(n, n_levels, items) if n_levels else int(n * (items.value[0] != items.value[n - 1]))


@routine
def _merge_into_levels(n: int, n_levels: int, items: Items) -> int:
    """Replace the rows by the levels present, ranked by their second amount over their first, ties in level order."""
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
def best_cut(
    items: Items,
    n_crossing: int,
    n: int,
    minbucket: int,
    by_level: bool,
    total: Amounts,
    unsplit: float,
    impurity: Callable[[Amounts, Amounts, Any], float],
    parameters: Any,
) -> tuple[float, int, Amounts, Amounts]:
    """The largest fall from the `unsplit` impurity, the number of items below that cut, and its low and high sides."""
    low, high, n_low = (0.0, 0.0, 0.0), total, 0
    least, best, best_low, best_high = unsplit, 0, low, high
    for i in range(n_crossing):
        own = items.amounts[i]
        low = low[0] + own[0], low[1] + own[1], low[2] + own[2]
        high = high[0] - own[0], high[1] - own[1], high[2] - own[2]
        n_low += items.size[i]
        if minbucket <= n_low <= n - minbucket and (by_level or items.value[i] != items.value[i + 1]):
            score = impurity(low, high, parameters)
            if score < least:
                least, best, best_low, best_high = score, i + 1, low, high
    return unsplit - least, best, best_low, best_high


@routine
def write_split(
    items: Items, count: int, n_low: int, low_is_left: bool, is_ordered: bool, split: np.void, sides: Array
) -> None:
    """Record the cut above the first `n_low` of `count` items. `sides` is empty unless the items are levels."""
    split["low_side"] = LEFT if low_is_left else RIGHT
    if len(sides):
        for level in range(len(sides)):
            sides[level] = NOWHERE
        for i in range(count):
            sides[items.level[i]] = split["low_side"] if i < n_low else -split["low_side"]
    elif n_low:
        set_cut(split, items.value[n_low - 1], items.value[n_low], is_ordered)


@step
def set_cut(split: np.void, low: float, high: float, is_ordered: bool) -> None:
    """A level that falls on the midpoint counts as high in fitting, but as low in prediction."""
    split["midpoint"] = (low + high) / 2
    split["cut"] = np.floor(split["midpoint"]) + 0.5 if is_ordered else split["midpoint"]
