"""Chooses a node's primary split and its competitors. See docs/internals/rpart.md, "Choosing among predictors"."""

import numpy as np

from pyimpl.arrays import Floats, Indices
from pyimpl.jit import routine, step
from pyimpl.rpart import methods
from pyimpl.rpart.candidates import NEGLIGIBLE, list_rows, store_best
from pyimpl.rpart.controls import Controls
from pyimpl.rpart.layout import Data, Response
from pyimpl.rpart.order import row_of
from pyimpl.rpart.scan import cut_between
from pyimpl.rpart.screen import BIN, note_gain, screen_bins, screen_rows
from pyimpl.rpart.trees import DECISIONS, EVERYTHING, LEFT, RIGHT, Trees
from pyimpl.rpart.workspace import PRESORTED, Workspace


@routine
def choose_split(
    data: Data,
    controls: Controls,
    response: Response,
    sample: Indices,
    start: int,
    histogram: Floats,
    node: np.void,
    work: Workspace,
    trees: Trees,
) -> None:
    """Give the node its split and competitors, if any predictor has a split worth making."""
    search, top_gain = work.search[0], work.top_gain
    to_gain = methods.gain_per_improvement(response, node["risk"])
    is_screened = search["margin"] < np.inf and search["detail"] != EVERYTHING  # the screen finds no competitors
    if is_screened and node["risk"] == 0 and _rounding(node) < NEGLIGIBLE * work.largest_improvement[0]:
        return  # a pure node can improve only by rounding
    search["best"], search["second"], search["variable"] = 0.0, 0.0, -1
    for variable in range(len(top_gain)):
        top_gain[variable] = -np.inf
    if is_screened:
        _screen_node(data, response.signed, controls.minbucket, start, node, histogram, work)
    for variable in range(len(top_gain)):
        if data.n_levels[variable] > 2 or not is_screened:
            _score_exactly(data, response, controls.minbucket, sample, variable, start, node, work)
            note_gain(search, top_gain, variable, work.candidates[variable]["improve"] * to_gain)
    needed = search["best"] - search["margin"] if is_screened and search["best"] > 10 * search["margin"] else -np.inf
    is_clear = search["detail"] == DECISIONS and search["second"] < needed and not data.n_levels[search["variable"]]
    for variable in range(len(top_gain)):
        is_clear &= top_gain[variable] < np.inf
    for variable in range(len(top_gain)):
        candidate = work.candidates[variable]
        if is_clear and variable == search["variable"]:
            _take_from_screen(data, search, to_gain, candidate)
        elif top_gain[variable] < needed:
            candidate["improve"] = 0.0
        elif is_screened and data.n_levels[variable] <= 2:
            _score_exactly(data, response, controls.minbucket, sample, variable, start, node, work)
        if candidate["improve"] > work.largest_improvement[0]:
            work.largest_improvement[0] = candidate["improve"]
        if not candidate["improve"] > NEGLIGIBLE * work.largest_improvement[0]:
            candidate["improve"] = 0.0
    first, most = work.used[0], 1 + controls.maxcompete * (search["detail"] == EVERYTHING)
    count = store_best(work.candidates, work.candidate_sides, data.n_levels, most, trees, work.used)
    if count:
        node["split"], node["n_competitors"] = first, count - 1


@step
def _rounding(node: np.void) -> float:
    return float(2.2e-16 * node["size"] * node["weight"])


@step
def _screen_node(
    data: Data, row_signed: Floats, minbucket: int, start: int, node: np.void, histogram: Floats, work: Workspace
) -> None:
    search, top_gain = work.search[0], work.top_gain
    for k in range(len(data.binned)):
        bins = histogram[BIN * data.bin_starts[k] : BIN * data.bin_starts[k + 1]]
        screen_bins(bins, data.binned[k], minbucket, search, top_gain)
    for k in range(len(data.presorted)):
        variable, entries = data.presorted[k], work.lists[PRESORTED + k, start:]
        n, weight, signed = node["size"], node["weight"], search["signed"]
        while n and not np.isfinite(data.values[variable, row_of(entries[n - 1])]):
            n -= 1
            weight, signed = weight - abs(row_signed[row_of(entries[n])]), signed - row_signed[row_of(entries[n])]
        screen_rows(entries[:n], weight, signed, row_signed, variable, minbucket, search, top_gain)


@step
def _take_from_screen(data: Data, search: np.void, to_gain: float, split: np.void) -> None:
    values = data.distinct[data.distinct_starts[search["variable"]] :]
    split["cut"] = cut_between(values[search["below"]], values[search["above"]], data.is_ordered[search["variable"]])
    split["improve"] = search["best"] / to_gain
    split["low_side"] = LEFT if search["low_is_left"] else RIGHT


@routine
def _score_exactly(
    data: Data,
    response: Response,
    minbucket: int,
    sample: Indices,
    variable: int,
    start: int,
    node: np.void,
    work: Workspace,
) -> None:
    n_levels, rows = data.n_levels[variable], work.orders.rows[: node["size"]]
    list_rows(data.ranks, variable, n_levels, sample, work.lists, start, node["size"], work.orders)
    column, is_ordered = data.values[variable], data.is_ordered[variable]
    split, sides = work.candidates[variable], work.candidate_sides[variable, :n_levels]
    methods.best_split(response, column, is_ordered, minbucket, rows, node["risk"], work.items, split, sides)
