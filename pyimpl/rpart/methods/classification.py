"""Classes: node values for any number, and splits for two. See docs/internals/rpart.md, "The class method"."""

import math

import numpy as np

from pyimpl.arrays import Array, Floats, Indices
from pyimpl.jit import kernel, routine, step
from pyimpl.jit.longsum import long_add, long_sum
from pyimpl.jit.prefetching import prefetch_later_row
from pyimpl.rpart.layout import CLASS, Response
from pyimpl.rpart.scan import Amounts, Items, best_cut, count_items, write_split

SPLITS = ("gini", "information")
GINI, INFORMATION = range(2)

# The rows of `Response.parameters`. The first three scale each class's weight in a split, a risk and a probability.
# Then come its total weight, its prior or NaN, and from LOSS on the loss of each prediction for each true class.
IN_SPLIT, IN_RISK, IN_PROBABILITY, TOTAL, PRIOR, LOSS = range(6)


def make_response(
    codes: Array,
    weight: Floats,
    n_classes: int = 2,
    prior: Floats | None = None,
    loss: Floats | None = None,
    impurity: int = GINI,
) -> Response:
    """The classes are coded from 0. A node's statistics are their probabilities, and then their weights."""
    parameters = np.full((LOSS + n_classes, n_classes), np.nan)
    parameters[PRIOR] = np.nan if prior is None else prior
    parameters[LOSS:] = 1 - np.eye(n_classes) if loss is None else loss
    y = codes.astype(np.float64)
    return Response(CLASS, impurity, y, np.empty(0), weight, np.empty(len(y)), parameters, 2 * n_classes)


@step
def long_pair(a: float, b: float) -> float:
    """R's `sum` of a figure for each of two classes."""
    high, low = long_add(a, 0.0, b)
    return high + low


@routine
def set_factors(response: Response, members: Indices, scratch: Floats) -> None:
    """With the default priors and losses the first two are 1 but for rounding, which matters."""
    y, weight, factors, everyone, all_losses = response.y, response.weight, response.parameters, 0.0, 0.0
    for i in range(len(members)):
        everyone += weight[members[i]]
    for k in range(factors.shape[1]):
        count, plain = 0, 0.0
        for i in range(len(members)):
            scratch[np.uint64(count)] = weight[members[i]]
            count += y[members[i]] == k
        for i in range(count):
            plain += scratch[i]
        factors[TOTAL, k], factors[IN_RISK, k] = long_sum(scratch[:count]), plain / everyone
    total = long_sum(factors[TOTAL])
    for k in range(factors.shape[1]):
        prior, own_losses = factors[TOTAL, k] / total if np.isnan(factors[PRIOR, k]) else factors[PRIOR, k], 0.0
        for loss in factors[LOSS + k]:
            own_losses, all_losses = own_losses + loss * prior, all_losses + loss * prior
        factors[IN_SPLIT, k], factors[IN_PROBABILITY, k] = own_losses, prior
    for k in range(factors.shape[1]):
        prior, share = factors[IN_PROBABILITY, k], factors[IN_RISK, k]
        factors[IN_SPLIT, k] /= all_losses * share if share else 1.0
        factors[IN_RISK, k] = prior / share if share else prior
        factors[IN_PROBABILITY, k] = prior / max(1.0, factors[TOTAL, k])  # so a total below 1 meets the prior twice


@kernel
def weigh_classes(response: Response, members: Indices, scratch: Floats) -> None:
    set_factors(response, members, scratch)


@step
def add_up_signs(response: Response, members: Indices, node: np.void, statistics: Floats) -> float:
    """Set the weights of a node and of its two classes. Returns their difference."""
    weight = first = second = signed = 0.0
    for i in range(len(members)):
        own = response.signed[members[i]]
        weight, signed = weight + abs(own), signed + own
        first, second = first + (abs(own) - own) / 2, second + (abs(own) + own) / 2
    node["weight"], statistics[2], statistics[3] = weight, first, second
    return signed


@step
def evaluate(response: Response, node: np.void, statistics: Floats) -> None:
    """From the weights of the classes, which are already among the statistics."""
    factors, n_classes = response.parameters, response.parameters.shape[1]
    for k in range(n_classes):
        risk = 0.0
        for truth in range(n_classes):
            risk += statistics[n_classes + truth] * factors[LOSS + truth, k] * factors[IN_RISK, truth]
        if k == 0 or risk < node["risk"]:
            node["value"], node["risk"] = k, risk
        statistics[k] = statistics[n_classes + k] * factors[IN_PROBABILITY, k]
    total = long_sum(statistics[:n_classes])
    for k in range(n_classes):
        statistics[k] /= total


@step
def best_split(
    response: Response,
    by_information: bool,
    column: Floats,
    is_ordered: bool,
    minbucket: int,
    rows: Indices,
    items: Items,
    split: np.void,
    sides: Array,
) -> None:
    """An item's amounts are its mass, which is its scaled weight, and its weight in each class."""
    factors = response.parameters[IN_SPLIT]
    n, mass, first, second = 0, 0.0, 0.0, 0.0
    for i in range(len(rows)):
        prefetch_later_row((column, response.y, response.weight), rows, i)
        row, own = rows[i], items.amounts[np.uint64(n)]
        weight, is_second = response.weight[row], response.y[row] > 0
        if np.isfinite(column[row]) and weight > 0:
            own[0], own[1], own[2] = factors[int(is_second)] * weight, weight * (not is_second), weight * is_second
            mass, first, second = mass + own[0], first + own[1], second + own[2]
            items.value[n], items.size[n] = column[row], 1
            n += 1
    count, by_level, scale = count_items(items, n, len(sides)), len(sides) > 0, (factors[0], factors[1], by_information)
    unsplit = contribution(mass, scale[0] * first, by_information) + contribution(
        mass, scale[1] * second, by_information
    )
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
def _impurity(low: Amounts, high: Amounts, scale: tuple[float, float, bool]) -> float:
    first, second, by_information = scale
    total = contribution(low[0], first * low[1], by_information) + contribution(
        high[0], first * high[1], by_information
    )
    total += contribution(low[0], second * low[2], by_information)
    return total + contribution(high[0], second * high[2], by_information)


@step
def contribution(mass: float, of_class: float, by_information: bool) -> float:
    """To the impurity. It is NaN if rounding has left the class below 0, and rpart then skips the cut."""
    share = of_class / mass
    if by_information:
        return mass * (-share * math.log(share) if share else 0.0)
    return mass * (share * (1 - share))
