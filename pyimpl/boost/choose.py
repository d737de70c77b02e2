"""Chooses a node's split and its surrogates."""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.boost.exact import Items, best_split, cut_between
from pyimpl.boost.layout import DECISIONS, EVERYTHING, LEFT, RIGHT, Controls, Data, Entries, Trees, Weights
from pyimpl.boost.order import Orders, list_node, row_of
from pyimpl.boost.screen import BIN, Screen, note_gain, screen_bins, screen_rows
from pyimpl.boost.surrogates import best_surrogate
from pyimpl.jit import routine, step

_NEGLIGIBLE = 1e-10  # rpart's bound on a useful improvement, as a share of the largest in the tree

# A node's rows are the same stretch of every list: in the first predictor's order, in the bag's, by row number
# (which suits the cache), and then in that of each walked predictor.
BY_FIRST, BY_BAG, BY_ROW, WALKED = range(4)


class Work(NamedTuple):
    lists: Entries
    spare: Entries
    side: Array  # by row
    screen: Screen
    lead: Array
    orders: Orders
    items: Items
    trial: Array  # a split for each predictor
    trial_sides: Array  # predictors x levels
    largest_improvement: Floats  # so far in this tree
    used: Ints  # of the splits and of the sides


@routine
def choose_split(
    data: Data,
    controls: Controls,
    weights: Weights,
    bag: Indices,
    start: int,
    histogram: Floats,
    node: np.void,
    work: Work,
    trees: Trees,
) -> None:
    """Give the node its split and competitors, if any predictor has a split worth making."""
    lead, top_gain = work.lead[0], work.screen.top_gain
    to_gain = node["risk"] if controls.is_regression else 2.0
    is_screened = lead["margin"] < np.inf and lead["detail"] != EVERYTHING  # the screen finds no competitors
    if is_screened and node["risk"] == 0 and _rounding(node) < _NEGLIGIBLE * work.largest_improvement[0]:
        return  # a pure node can improve only by rounding
    lead["best"], lead["second"], lead["variable"] = 0.0, 0.0, -1
    for variable in range(len(top_gain)):
        top_gain[variable] = -np.inf
    if is_screened:
        _screen_node(data, controls.minbucket, start, node, histogram, work)
    for variable in range(len(top_gain)):
        if data.n_levels[variable] > 2 or not is_screened:
            _score_exactly(data, controls, weights, bag, variable, start, node, work)
            note_gain(lead, top_gain, variable, work.trial[variable]["improve"] * to_gain)
    needed = lead["best"] - lead["margin"] if is_screened and lead["best"] > 10 * lead["margin"] else -np.inf
    is_clear = lead["detail"] == DECISIONS and lead["second"] < needed and not data.n_levels[lead["variable"]]
    for variable in range(len(top_gain)):
        is_clear &= top_gain[variable] < np.inf
    for variable in range(len(top_gain)):
        trial = work.trial[variable]
        if is_clear and variable == lead["variable"]:
            _take_from_screen(data, lead, to_gain, trial)
        elif top_gain[variable] < needed:
            trial["improve"] = 0.0
        elif is_screened and data.n_levels[variable] <= 2:
            _score_exactly(data, controls, weights, bag, variable, start, node, work)
        if trial["improve"] > work.largest_improvement[0]:
            work.largest_improvement[0] = trial["improve"]
        if not trial["improve"] > _NEGLIGIBLE * work.largest_improvement[0]:
            trial["improve"] = 0.0
    first = work.used[0]
    count = _keep_best(data, 1 + controls.maxcompete * (lead["detail"] == EVERYTHING), work, trees)
    if count:
        node["split"], node["n_competitors"] = first, count - 1


@step
def _rounding(node: np.void) -> float:
    return float(2.2e-16 * node["size"] * node["weight"])


@step
def _screen_node(data: Data, minbucket: int, start: int, node: np.void, histogram: Floats, work: Work) -> None:
    lead, top_gain, of_row = work.lead[0], work.screen.top_gain, work.screen.signed
    for k in range(len(data.binned)):
        bins = histogram[BIN * data.bin_starts[k] : BIN * data.bin_starts[k + 1]]
        screen_bins(bins, data.binned[k], minbucket, lead, top_gain)
    for k in range(len(data.walked)):
        variable, entries = data.walked[k], work.lists[WALKED + k, start:]
        n, weight, signed = node["size"], node["weight"], node["signed"]
        while n and not np.isfinite(data.values[variable, row_of(entries[n - 1])]):
            n -= 1
            weight, signed = weight - abs(of_row[row_of(entries[n])]), signed - of_row[row_of(entries[n])]
        screen_rows(entries[:n], weight, signed, of_row, variable, minbucket, lead, top_gain)


@step
def _take_from_screen(data: Data, lead: np.void, to_gain: float, split: np.void) -> None:
    values = data.distinct[data.distinct_starts[lead["variable"]] :]
    split["cut"] = cut_between(values[lead["below"]], values[lead["above"]], data.is_ordered[lead["variable"]])
    split["improve"] = lead["best"] / to_gain
    split["low_side"] = LEFT if lead["low_is_left"] else RIGHT


@routine
def list_rows(data: Data, bag: Indices, variable: int, start: int, size: int, work: Work) -> None:
    """Write a node's rows to `work.orders.rows` in this predictor's order."""
    if variable == 0 or data.n_levels[variable]:
        entries = work.lists[BY_BAG if variable else BY_FIRST, start:]
        for i in range(size):
            work.orders.rows[i] = row_of(entries[i])
    else:
        list_node(data, variable, bag, work.lists[BY_FIRST, start : start + size], work.orders)


@routine
def _score_exactly(
    data: Data, controls: Controls, weights: Weights, bag: Indices, variable: int, start: int, node: np.void, work: Work
) -> None:
    list_rows(data, bag, variable, start, node["size"], work)
    rows = work.orders.rows[: node["size"]]
    best_split(
        data, controls, weights, rows, node["risk"], work.items, work.trial[variable], work.trial_sides[variable]
    )


@routine
def _keep_best(data: Data, most: int, work: Work, trees: Trees) -> int:
    """Store the trial splits with the largest positive `improve`, the earlier predictor first on a tie."""
    if most == 2:
        _forget_as_rpart_does(work.trial)
    for count in range(most):
        best = 0
        for variable in range(len(work.trial)):
            best = variable if work.trial[variable]["improve"] > work.trial[best]["improve"] else best
        if not work.trial[best]["improve"] > 0:
            return count
        trees.splits[work.used[0]] = work.trial[best]
        trees.splits[work.used[0]]["levels"] = work.used[1]
        for level in range(data.n_levels[best]):
            trees.sides[work.used[1] + level] = work.trial_sides[best, level]
        work.used[0], work.used[1], work.trial[best]["improve"] = (
            work.used[0] + 1,
            work.used[1] + data.n_levels[best],
            0.0,
        )
    return most


@step
def _forget_as_rpart_does(trial: Array) -> None:
    """With room for exactly two splits, a new leader that finds the list full pushes both out."""
    held, best = 0, 0.0
    for variable in range(len(trial)):
        if held >= 2 and trial[variable]["improve"] > best:
            held = 0
            for earlier in range(variable):
                trial[earlier]["improve"] = 0.0
        if trial[variable]["improve"] > 0:
            held, best = held + 1, max(best, trial[variable]["improve"])


@routine
def choose_surrogates(
    data: Data, controls: Controls, weights: Weights, bag: Indices, start: int, node: np.void, work: Work, trees: Trees
) -> int:
    """Give the node its surrogates for the sides in `work.side`. Returns the heavier side."""
    main, rows = trees.splits[node["split"]]["variable"], work.orders.rows[: node["size"]]
    list_rows(data, bag, main, start, node["size"], work)
    left = right = 0.0
    for row in rows:
        left, right = (
            left + weights.of_row[row] * (work.side[row] == LEFT),
            right + weights.of_row[row] * (work.side[row] == RIGHT),
        )
    for variable in range(len(work.trial)):
        trial = work.trial[variable]
        trial["improve"] = 0.0
        if variable != main:
            list_rows(data, bag, variable, start, node["size"], work)
            agreeing, own_left, own_right = best_surrogate(
                data, weights.of_row, work.side, rows, work.items.by_level, trial, work.trial_sides[variable]
            )
            a, b = (own_left, own_right) if controls.surrogatestyle else (left, right)
            agreement, baseline = agreeing / (a + b), max(a, b) / (a + b)
            # A side too light to register makes this 0 / 0, and rpart then keeps the surrogate.
            if agreeing and not (agreement - baseline) / (1 - baseline) <= _NEGLIGIBLE:
                trial["improve"] = agreement
    node["n_surrogates"] = _keep_best(data, controls.maxsurrogate, work, trees)
    return int(np.sign(right - left))
