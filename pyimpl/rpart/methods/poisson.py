"""Rates of events, for counts and for survival. See docs/internals/rpart.md, "The poisson and exp methods"."""

import math

import numpy as np

from pyimpl.arrays import Array, Floats, Indices
from pyimpl.checks import one_of, real_number
from pyimpl.jit import step
from pyimpl.jit.prefetching import prefetch_later_row
from pyimpl.rpart.layout import POISSON, Response
from pyimpl.rpart.scan import Amounts, Items, best_cut, count_items, write_split

ERRORS = ("deviance", "sqrt")
DEVIANCE, SQRT = range(2)

_PRIOR_EVENTS, _PRIOR_EXPOSURE = range(2)


def make_response(events: Floats, exposure: Floats, weight: Floats, shrink: float | None, error: str) -> Response:
    """A node's one statistic is its events."""
    one_of("error", error, ERRORS)
    shrink = float(error == "deviance") if shrink is None else real_number("shrink", shrink, 0, 1e100)
    if not (events * weight).any():
        raise ValueError("No row of positive weight has an event, so there is no rate to estimate. Check the outcome.")
    if not shrink * shrink and events[weight == 0].any():
        raise ValueError(
            "Without shrinkage, an event of weight 0 can leave a node with no deviance, and R's result is then wrong. "
            "Drop the rows of weight 0, or give shrink a positive value."
        )
    prior = np.array([[1 / (shrink * shrink) if shrink * shrink else 0.0, 0.0]])
    return Response(POISSON, ERRORS.index(error), events, exposure, weight, np.empty(0), prior, 1)


@step
def set_prior(response: Response, members: Indices) -> None:
    events, exposure, prior = 0.0, 0.0, response.parameters[0]
    for i in range(len(members)):
        row = members[i]
        events += response.y[row] * response.weight[row]
        exposure += response.exposure[row] * response.weight[row]
    prior[_PRIOR_EXPOSURE] = prior[_PRIOR_EVENTS] / (events / exposure) if prior[_PRIOR_EVENTS] else 0.0


@step
def evaluate(response: Response, members: Indices, node: np.void, statistics: Floats, scratch: Floats) -> None:
    """The logarithms are taken in a loop of their own, where no branch on the events holds them up."""
    weight = events = exposure = total = 0.0
    n_listed = n_taken = np.uint64(0)
    for i in range(len(members)):
        prefetch_later_row((response.y, response.weight, response.exposure), members, i)
        row = members[i]
        scratch[n_listed] = row
        own, n_listed = response.weight[row], n_listed + np.uint64(response.y[row] > 0)
        weight, events, exposure = weight + own, events + response.y[row] * own, exposure + response.exposure[row] * own
    prior = response.parameters[0]
    rate = (events + prior[_PRIOR_EVENTS]) / (exposure + prior[_PRIOR_EXPOSURE])
    for i in range(np.int64(n_listed)):
        row = np.uint32(scratch[i])
        count, expected = response.y[row], rate * response.exposure[row]
        scratch[i] = count * math.log(expected / count) * response.weight[row]
    for i in range(len(members)):
        row = members[i]
        total -= (rate * response.exposure[row] - response.y[row]) * response.weight[row]
        has_events = np.uint64(response.y[row] > 0)
        term = np.uint64(np.float64(scratch[n_taken]).view(np.uint64) * has_events).view(np.float64)  # or else 0
        total, n_taken = total + term, n_taken + has_events
    node["weight"], node["value"], node["risk"], statistics[0] = weight, rate, -2 * total, events


@step
def error(count: float, expected: float, kind: int) -> float:
    if kind == SQRT:
        return float(np.square(math.sqrt(count) - math.sqrt(expected)))
    return -2 * (count - expected + (count * math.log(expected / count) if count > 0 else 0.0))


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
    """An item's amounts are its exposure, its events and 0. The events are negated, so that high rates rank first."""
    n, exposure, events = 0, 0.0, 0.0
    for i in range(len(rows)):
        prefetch_later_row((column, response.y, response.weight, response.exposure), rows, i)
        row, own = rows[i], items.amounts[np.uint64(n)]
        weight = response.weight[row]
        if np.isfinite(column[row]) and weight > 0:
            own[0], own[1], own[2] = response.exposure[row] * weight, -response.y[row] * weight, 0.0
            exposure, events = exposure + own[0], events + own[1]
            items.value[n], items.size[n] = column[row], 1
            n += 1
    count, total = count_items(items, n, len(sides)), (exposure, events, 0.0)
    n_crossing = count - 1 if events else 0
    gain, n_low, low, high = best_cut(
        items, n_crossing, n, minbucket, len(sides) > 0, total, _part(total), _impurity, 0.0
    )
    write_split(items, count, n_low, low[1] / low[0] > high[1] / high[0], is_ordered, split, sides)
    split["improve"] = 2 * gain


@step
def _part(side: Amounts) -> float:
    rate = -side[1] / side[0]
    return side[1] * math.log(rate) if rate > 0 else 0.0


@step
def _impurity(low: Amounts, high: Amounts, _: float) -> float:
    return _part(low) + _part(high)
