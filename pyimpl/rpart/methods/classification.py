"""Two classes, split by the Gini index. See docs/internals/rpart.md, "The class method"."""

import numpy as np

from pyimpl.arrays import Array, Floats, Indices
from pyimpl.jit import step
from pyimpl.jit.longsum import long_add, long_sum
from pyimpl.rpart.layout import CLASS, Entries, Response
from pyimpl.rpart.order import row_of
from pyimpl.rpart.scan import Amounts, Items, best_cut, count_items, write_split

# The rows of `Response.parameters`: what scales each class's weight in the Gini index, the risk and a probability.
# The first two are 1 but for rounding, which matters.
_IN_GINI, _IN_RISK, _IN_PROBABILITY = range(3)


def make_response(codes: Array, weight: Floats) -> Response:
    """The classes are coded 0 and 1. A node's statistics are their probabilities."""
    return Response(CLASS, codes.astype(np.float64), weight, np.empty(len(codes)), np.empty((3, 2)), 2)


@step
def long_pair(a: float, b: float) -> float:
    """R's `sum` of a figure for each of two classes."""
    high, low = long_add(a, 0.0, b)
    return high + low


@step
def prepare(response: Response, sample: Indices, scratch: Floats) -> bool:
    y, weight, factors, everyone = response.y, response.weight, response.parameters, 0.0
    for i in range(len(sample)):
        row = sample[i]
        response.signed[row] = weight[row] * (2 * y[row] - 1)
        everyone += weight[row]
    for k in range(2):
        count, plain = 0, 0.0
        for i in range(len(sample)):
            scratch[np.uint64(count)] = weight[sample[i]]
            count += (y[sample[i]] > 0) == k
        for i in range(count):
            plain += scratch[i]
        factors[0, k], factors[1, k] = long_sum(scratch[:count]), plain / everyone
    totals, shares = (factors[0, 0], factors[0, 1]), (factors[1, 0], factors[1, 1])
    both = long_pair(totals[0], totals[1])
    for k in range(2):
        prior = totals[k] / both
        factors[_IN_GINI, k] = prior / ((totals[0] / both + totals[1] / both) * shares[k]) if shares[k] else 0.0
        factors[_IN_RISK, k] = prior / shares[k] if shares[k] else 0.0
        factors[_IN_PROBABILITY, k] = prior / max(1.0, totals[k])  # so a total below 1 meets the prior twice
    return True


@step
def evaluate(response: Response, members: Entries, node: np.void, probabilities: Floats) -> float:
    factors = response.parameters
    weight = first = second = signed = 0.0
    for i in range(len(members)):
        own = response.signed[row_of(members[i])]
        weight, signed = weight + abs(own), signed + own
        first, second = first + (abs(own) - own) / 2, second + (abs(own) + own) / 2
    losses = first * factors[_IN_RISK, 0], second * factors[_IN_RISK, 1]
    node["weight"], node["value"], node["risk"] = weight, losses[0] < losses[1], min(losses[0], losses[1])
    first, second = first * factors[_IN_PROBABILITY, 0], second * factors[_IN_PROBABILITY, 1]
    both = long_pair(first, second)
    probabilities[0], probabilities[1] = first / both, second / both
    return signed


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
    """An item's amounts are its mass, which is its scaled weight, and its weight in each class."""
    factors = response.parameters[_IN_GINI]
    n, mass, first, second = 0, 0.0, 0.0, 0.0
    for i in range(len(rows)):
        row, own = rows[i], items.amounts[np.uint64(n)]
        weight, is_second = response.weight[row], response.y[row] > 0
        if np.isfinite(column[row]) and weight > 0:
            own[0], own[1], own[2] = factors[int(is_second)] * weight, weight * (not is_second), weight * is_second
            mass, first, second = mass + own[0], first + own[1], second + own[2]
            items.value[n], items.size[n] = column[row], 1
            n += 1
    count, by_level, scale = count_items(items, n, len(sides)), len(sides) > 0, (factors[0], factors[1])
    unsplit = _gini(mass, scale[0] * first) + _gini(mass, scale[1] * second)
    split["improve"], n_low, low, high = best_cut(
        items,
        count if by_level else count - 1,
        n,
        minbucket,
        by_level,
        (mass, first, second),
        unsplit,
        _impurity,
        scale,
    )
    low_is_left = scale[1] * low[2] / low[0] < scale[1] * high[2] / high[0]
    write_split(items, count, n_low, low_is_left, is_ordered, split, sides)


@step
def _impurity(low: Amounts, high: Amounts, scale: tuple[float, float]) -> float:
    of_first = _gini(low[0], scale[0] * low[1]) + _gini(high[0], scale[0] * high[1])
    return of_first + _gini(low[0], scale[1] * low[2]) + _gini(high[0], scale[1] * high[2])


@step
def _gini(mass: float, of_class: float) -> float:
    share = of_class / mass
    return mass * (share * (1 - share))
