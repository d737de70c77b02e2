"""Grows one tree, pruning by complexity on the way back up. See docs/internals/rpart.md, "Stopping and complexity"."""

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices
from pyimpl.jit import routine, step
from pyimpl.jit.lanes import LANES
from pyimpl.jit.moves import append_copies, gather, load_within
from pyimpl.rpart.children import partition_node, prepare_children
from pyimpl.rpart.choose import choose_split
from pyimpl.rpart.controls import Controls
from pyimpl.rpart.layout import BY_FIRST, BY_INPUT, BY_ROW, Data
from pyimpl.rpart.methods import AnyOutcome, Signs
from pyimpl.rpart.order import list_node
from pyimpl.rpart.trees import CLASSES, DECISIONS, LEAF, NOWHERE, Trees
from pyimpl.rpart.workspace import Workspace


@routine
def start_tree(
    controls: Controls,
    response: Signs | AnyOutcome,
    sample: Indices,
    is_new_sample: bool,
    members: Indices,
    work: Workspace,
) -> None:
    """Get ready to grow a tree on `members`, which are all of `sample` or, in cross-validation, a part of it.

    Both list rows in input order, with any repeats. The row orders are those of the whole sample, and
    the last tree's are used again unless `is_new_sample`.
    """
    response.prepare_tree(members, work.scratch)
    for variable in range(len(work.candidates) * is_new_sample):
        work.orders.is_sorted[variable] = False
    _list_members(members, work)
    search = work.search[0]
    work.screen.begin_screen(response, controls.minbucket, work.lists[BY_ROW, : len(members)], search)
    if len(members) == len(sample):  # in rpart, a fold takes up where the last tree left off
        search["largest"] = 0.0
        for i in range(0 if search["margin"] < np.inf else len(work.items.value)):
            work.items.value[i] = np.nan


@step
def _list_members(members: Indices, work: Workspace) -> None:
    """Fill the root's lists, each from the same list of all the rows."""
    drawn, sorted_rows = work.orders.in_node, work.screen.sorted_rows
    for i in range(len(members)):
        work.lists[BY_INPUT, i] = members[i]
        drawn[members[i]] += 1
    for k in range(len(sorted_rows)):
        listed, count = work.lists[BY_ROW + k], 0
        for first in range(0, len(drawn), LANES):
            rows = load_within(sorted_rows[k], first)
            count = append_copies(listed, count, rows, gather(drawn, rows), len(drawn) - first)
    for row in members:
        drawn[row] = 0


@routine
def grow_tree(
    data: Data,
    controls: Controls,
    response: Signs | AnyOutcome,
    sample: Indices,
    n_members: int,
    threshold: float,
    work: Workspace,
    trees: Trees,
    tree: int,
    detail: int,
    kept: Bools,
) -> None:
    """Grow what `start_tree` began, as number `tree` in the tree buffers. Tree 0 starts them afresh.

    Splits of complexity `threshold` or less are pruned. If it is NaN, it is `cp` times the root's risk.
    Most splits are pruned again, so `detail` is worked out only for the nodes marked in `kept`: those that an earlier
    fit of the same tree has shown to stay split.
    """
    if tree == 0:
        work.used[0] = work.used[1] = 0
    root, path, search = trees.roots[tree], work.path, work.search[0]
    nodes = trees.nodes[root:]
    index = depth = start = branch = 0
    size, bound = n_members, np.inf
    while True:
        node, state = nodes[index], path[depth]
        _evaluate(data, response, sample, depth, start, size, node, trees.statistics[root + index], work)
        _make_leaf(node)
        if depth == 0:
            bound, threshold = node["risk"], controls.cp * node["risk"] if np.isnan(threshold) else threshold
            # Below such a threshold nothing is pruned, so the last bits of a node's sums can decide only its class.
            work.orders.is_first_listed[0] = detail != CLASSES or not threshold < -10 * search["margin"]
            if work.orders.is_first_listed[0]:
                _list_by_first(data, sample, 0, size, work)
        node["size"], node["depth"], node["complexity"] = size, depth, threshold
        state["index"], state["sides_used"], state["bound"] = index, work.used[1], bound
        state["is_kept"] = (depth == 0 or path[depth - 1]["is_kept"] != 0) and index < len(kept) and kept[index]
        search["detail"] = detail if state["is_kept"] else DECISIONS
        # Only splits that leave a child empty, as a cut that rounds onto a value can, could fill the buffers.
        may_deepen = depth < controls.maxdepth and index < 2 * (len(sample) + controls.maxdepth)
        if size >= controls.minsplit and may_deepen and min(node["risk"], bound) > threshold:
            if depth:
                prepare_children(response, nodes, path[depth - 1], work)
            choose_split(data, controls, response, sample, start, branch, node, work, trees)
        index += 1
        if node["split"] != LEAF:
            size, state["right_size"] = partition_node(data, controls, response, sample, start, node, work, trees)
            state["right_start"], state["branch"], state["is_divided"] = start + size, branch, False
            depth, branch, bound = depth + 1, 0, min(node["risk"], bound) - threshold
            continue
        risk, n_splits = node["risk"], 0
        while depth and nodes[path[depth - 1]["index"]]["right"]:
            depth -= 1
            risk, n_splits = _set_complexity(nodes, path[depth], risk, n_splits, threshold)
            if n_splits == 0:
                index, pruned = path[depth]["index"] + 1, nodes[path[depth]["index"]]
                work.used[0], work.used[1] = pruned["split"], path[depth]["sides_used"]
                _make_leaf(pruned)
        if depth == 0:
            trees.roots[tree + 1] = root + index
            return
        state = path[depth - 1]
        parent, left = nodes[state["index"]], nodes[state["index"] + 1]
        parent["right"], state["left_risk"], state["left_splits"] = index, risk, n_splits
        saving = max((parent["risk"] - risk) / (n_splits + 1), parent["risk"] - left["risk"])
        start, size, branch, bound = (
            state["right_start"],
            state["right_size"],
            1,
            min(saving, state["bound"]) - threshold,
        )


@routine
def _list_by_first(data: Data, sample: Indices, start: int, size: int, work: Workspace) -> None:
    list_node(data.ranks, 0, data.n_levels[0] > 0, sample, work.lists[BY_ROW, start : start + size], work.orders)
    listed = work.lists[BY_FIRST, start:]
    for i in range(size):
        listed[i] = work.orders.rows[i]


@step
def _evaluate(
    data: Data,
    response: Signs | AnyOutcome,
    sample: Indices,
    depth: int,
    start: int,
    size: int,
    node: np.void,
    statistics: Floats,
    work: Workspace,
) -> None:
    """rpart adds up the root in input order, and any other node in the first predictor's order."""
    search, orders = work.search[0], work.orders
    order = BY_INPUT if depth == 0 else BY_FIRST if orders.is_first_listed[0] else BY_ROW
    while True:
        search["signed"] = response.evaluate_node(
            work.lists[order, start : start + size], node, statistics, work.scratch
        )
        if order != BY_ROW or abs(search["signed"]) > search["margin"]:
            return
        order = BY_FIRST  # since its two classes all but tie
        _list_by_first(data, sample, start, size, work)


@step
def _make_leaf(node: np.void) -> None:
    node["split"], node["n_competitors"], node["n_surrogates"], node["right"] = LEAF, 0, 0, 0
    node["heavier"] = NOWHERE


@step
def _set_complexity(
    nodes: Array, state: np.void, right_risk: float, right_splits: int, threshold: float
) -> tuple[float, int]:
    """Set a node's complexity from its finished subtrees. Returns its risk and splits: none if it is pruned."""
    node = nodes[state["index"]]
    left, right = nodes[state["index"] + 1], nodes[node["right"]]
    left_risk, left_splits = state["left_risk"], state["left_splits"]
    # A child that would be pruned before its parent is counted as a leaf, the weaker one first.
    left_first = right["complexity"] > left["complexity"]
    for turn in range(3):
        node["complexity"] = (node["risk"] - (left_risk + right_risk)) / (left_splits + right_splits + 1)
        is_left = left_first == (turn == 0)
        if turn == 2 or not node["complexity"] > (left if is_left else right)["complexity"]:
            break
        if is_left:
            left_risk, left_splits = left["risk"], 0
        else:
            right_risk, right_splits = right["risk"], 0
    if node["complexity"] <= threshold:
        return node["risk"], 0
    return left_risk + right_risk, left_splits + right_splits + 1
