"""Divides a node's rows between its children. See docs/internals/rpart.md, "Missing values"."""

from typing import Any

import numpy as np

from pyimpl.arrays import Array, Indices
from pyimpl.jit import routine, step
from pyimpl.jit.moves import gather
from pyimpl.jit.partition import partition
from pyimpl.jit.prefetching import prefetch_later_row
from pyimpl.rpart.controls import Controls
from pyimpl.rpart.layout import BY_FIRST, BY_INPUT, BY_ROW, Data, Response
from pyimpl.rpart.route import rule_of, side_of, surrogate_side
from pyimpl.rpart.surrogates import choose_surrogates
from pyimpl.rpart.trees import EVERYTHING, LEFT, NOWHERE, RIGHT, Trees
from pyimpl.rpart.workspace import Workspace


@routine
def partition_node(
    data: Data,
    controls: Controls,
    response: Response,
    sample: Indices,
    start: int,
    node: np.void,
    work: Workspace,
    trees: Trees,
) -> tuple[int, int]:
    """Divide the node's rows between its children, and return their sizes."""
    size, depth = node["size"], node["depth"] + 1
    _assign_sides(data, controls, response, sample, start, node, work, trees)
    n_left = n_right = 0
    for_sums = BY_FIRST if work.orders.is_first_listed[0] else BY_ROW
    for k in range(len(work.lists)):
        # Below the root, only factors use the input order.
        is_searched = depth < controls.maxdepth and (k >= BY_ROW or (k == BY_INPUT and work.candidate_sides.size > 0))
        if k == for_sums or is_searched:
            n_left, n_right = partition(work.lists[k, start : start + size], work.spare, _sides, work.side)
    return n_left, n_right


@routine
def prepare_children(response: Response, nodes: Array, state: np.void, work: Workspace) -> None:
    """Divide a node's screen between its children. That waits until one is searched, since often neither is."""
    if work.search[0]["margin"] < np.inf and not state["is_divided"]:
        node, rows, middle = nodes[state["index"]], work.lists[BY_ROW], state["right_start"]
        left, right = rows[middle - nodes[state["index"] + 1]["size"] : middle], rows[middle:][: state["right_size"]]
        has_all = len(left) + len(right) == node["size"]
        work.screen.divide_screen(response, left, right, has_all, node["depth"] + 1, state["branch"])
        state["is_divided"] = True


@step
def _assign_sides(
    data: Data,
    controls: Controls,
    response: Response,
    sample: Indices,
    start: int,
    node: np.void,
    work: Workspace,
    trees: Trees,
) -> None:
    split, members = trees.splits[node["split"]], work.lists[BY_ROW, start : start + node["size"]]
    column, may_be_unplaced = data.values[split["variable"]], data.has_missing[split["variable"]]
    rule = rule_of(split, data.n_levels, trees.sides, True)
    for i in range(len(members)):
        prefetch_later_row((column,), members, i)
        work.side[members[i]] = side_of(column[members[i]], rule)
    for level in range(data.n_levels[split["variable"]]):
        may_be_unplaced |= trees.sides[split["levels"] + level] == NOWHERE
    if not (controls.maxsurrogate and (may_be_unplaced or work.search[0]["detail"] == EVERYTHING)):
        return
    heavier = node["heavier"] = choose_surrogates(data, controls, response.weight, sample, start, node, work, trees)
    for i in range(len(members) if controls.usesurrogate else 0):
        row = members[i]
        if work.side[row] == NOWHERE and not np.isfinite(column[row]):  # one of weight 0 may have a level with no side
            side = surrogate_side(trees, node, data.n_levels, data.values, int(np.int64(row)), True)
            work.side[row] = heavier if side == NOWHERE and controls.usesurrogate == 2 else side


@step
def _sides(rows: Any, _: int, side: Array) -> tuple[int, int]:
    """Rows on neither side stay behind in the node."""
    sides = gather(side, rows)
    return sides == LEFT, sides == RIGHT
