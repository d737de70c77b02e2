"""Chooses a node's primary split and its competitors. See docs/internals/rpart.md, "Choosing among predictors"."""

import numpy as np

from pyimpl.arrays import Indices
from pyimpl.jit import routine, step
from pyimpl.rpart.candidates import NEGLIGIBLE, list_rows, store_best
from pyimpl.rpart.controls import Controls
from pyimpl.rpart.layout import Data
from pyimpl.rpart.methods import AnyOutcome, Signs
from pyimpl.rpart.scan import set_cut
from pyimpl.rpart.screens import note_gain
from pyimpl.rpart.trees import DECISIONS, EVERYTHING, LEFT, RIGHT, Trees
from pyimpl.rpart.workspace import Workspace


@routine
def choose_split(
    data: Data,
    controls: Controls,
    response: Signs | AnyOutcome,
    sample: Indices,
    start: int,
    branch: int,
    node: np.void,
    work: Workspace,
    trees: Trees,
) -> None:
    """Give the node its split and competitors, if any predictor has a split worth making."""
    search, top_gain = work.search[0], work.top_gain
    is_screened = search["margin"] < np.inf and search["detail"] != EVERYTHING  # the screen finds no competitors
    search["best"], search["second"], search["variable"] = 0.0, 0.0, -1
    for variable in range(len(top_gain)):
        top_gain[variable] = -np.inf
    screen, minbucket = work.screen, controls.minbucket
    if is_screened and not screen.screen_node(
        data, response, minbucket, work.lists, start, branch, node, search, top_gain
    ):
        return
    for variable in range(len(top_gain)):
        if not is_screened or (
            data.n_levels[variable] > search["most_levels"] and not top_gain[variable] < _needed(search)
        ):
            _score_exactly(data, response, minbucket, sample, variable, start, node, work)
            top_gain[variable] = -np.inf
            note_gain(search, top_gain, variable, work.candidates[variable]["improve"] * search["to_gain"])
    needed = _needed(search) if is_screened else -np.inf
    is_clear = search["detail"] == DECISIONS and search["second"] < needed and not data.n_levels[search["variable"]]
    for variable in range(len(top_gain)):
        is_clear &= top_gain[variable] < np.inf
    for variable in range(len(top_gain)):
        candidate = work.candidates[variable]
        if is_clear and variable == search["variable"]:
            _take_from_screen(data, search, candidate)
        elif top_gain[variable] < needed:
            candidate["improve"] = 0.0
        elif is_screened and data.n_levels[variable] <= search["most_levels"]:
            _score_exactly(data, response, controls.minbucket, sample, variable, start, node, work)
        if candidate["improve"] > search["largest"]:
            search["largest"] = candidate["improve"]
        is_useful = candidate["improve"] > NEGLIGIBLE * search["largest"]
        candidate["improve"] = candidate["improve"] / data.cost[variable] if is_useful else 0.0
    first, most = work.used[0], 1 + controls.maxcompete * (search["detail"] == EVERYTHING)
    count = store_best(work.candidates, work.candidate_sides, data.n_levels, most, trees, work.used)
    if count:
        node["split"], node["n_competitors"] = first, count - 1


@step
def _needed(search: np.void) -> float:
    """The least gain that could be the best in rpart's own arithmetic."""
    return float(search["best"] - search["margin"]) if search["best"] > 10 * search["margin"] else -np.inf


@step
def _take_from_screen(data: Data, search: np.void, split: np.void) -> None:
    set_cut(split, search["low_value"], search["high_value"], data.is_ordered[search["variable"]])
    split["improve"] = search["best"] / search["to_gain"]
    split["low_side"] = LEFT if search["low_is_left"] else RIGHT


@routine
def _score_exactly(
    data: Data,
    response: Signs | AnyOutcome,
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
    response.scan_predictor(column, is_ordered, minbucket, rows, node["risk"], work.items, split, sides)
