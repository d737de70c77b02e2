"""What the grower and the pruning need to know of classes. See "Classes" in docs/internals/tree.md."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.cart.classes.narrowing import narrow
from pyimpl.cart.classes.splits import Counts, add_row, best_cut, best_level_set, cell, gini_of, size_of, sum_classes
from pyimpl.cart.grow import DEPTH_LIMIT_OF_R, Controls, Grown, Training, grow, grow_nodes
from pyimpl.cart.pruning import Losses, add_losses
from pyimpl.cart.tables import Buffers, buffers_for, is_worth_binning, mask_of, miscounted, tabulate
from pyimpl.checks import require_memory
from pyimpl.jit import kernel, step

_SMALLEST_SHARE = 0.001  # stands in for 0 in the deviance of new rows


class _State(NamedTuple):
    y: Indices
    rows: Indices  # all that the tree is grown on, in their own order
    log_share: Floats  # by class, in the node
    counts: Counts
    buffers: Buffers


@dataclass(frozen=True)
class ClassCriterion:
    y: Indices
    levels: "pd.Index[Any]"
    is_ordered: bool
    is_gini: bool
    n_log_n: Floats

    @classmethod
    def of(cls, labels: pd.Categorical, is_gini: bool) -> Self:
        n, n_classes = len(labels), len(labels.categories)
        require_memory(16 * n * n_classes, n, f"A tree of {n_classes:,} classes", "Merge classes, or drop unused ones.")
        n_log_n = np.empty(n + 1)
        _fill_n_log_n(n_log_n)
        return cls(labels.codes.astype(np.uint32), labels.categories, bool(labels.ordered), is_gini, n_log_n)

    def by_deviance(self) -> Self:
        return replace(self, is_gini=False)

    def grow(self, training: Training, rows: Indices, controls: Controls) -> Grown:
        n_classes, n_codes = len(self.levels), int(training.n_codes.max()) + 1
        table, (left, total) = np.zeros(n_codes * n_classes, np.int32), np.zeros((2, n_classes), np.int64)
        counts = Counts(table, np.empty_like(rows), left, total, self.n_log_n, controls.mincut, n_classes, self.is_gini)
        state = _State(self.y, rows, np.empty(n_classes), counts, buffers_for(len(rows), n_codes))
        controls = controls._replace(mindev=0.0) if self.is_gini else controls  # as in R
        return grow(_grow, state, n_classes, training, rows, controls)

    def losses(self, grown: Grown, node_of_row: Ints, y: Array, method: str) -> Losses:
        result, cost = Losses.zeros(grown), np.empty(grown.class_counts.shape)
        _add_losses(grown, node_of_row, y.astype(np.int64), method == "misclass", cost, result)
        return result

    def estimates(self, nodes: Array) -> dict[str, Any]:
        return {"label": self.levels[nodes["estimate"].astype(np.int64)]}


@kernel
def _fill_n_log_n(table: Floats) -> None:
    """With the C library's log, which numpy's does not always equal."""
    for n in range(len(table)):
        table[n] = n * math.log(max(n, 1))


@kernel
def _grow(state: _State, training: Training, rows: Indices, spare: Indices, controls: Controls, grown: Grown) -> int:
    return grow_nodes(_describe, _find_split, state, training, rows, spare, controls, grown)


@step
def _describe(state: _State, rows: Indices, grown: Grown, index: int) -> float:
    node, counts, y = grown.nodes[index], grown.class_counts[index], state.counts.y
    for i in range(len(rows)):
        own = y[i] = state.y[rows[i]]
        counts[own] += 1
    # R breaks a tie for the label by the class of the training row numbered like the node's parent.
    favoured = state.y[state.rows[node["parent"]]] if 0 <= node["parent"] < len(state.rows) else 0
    label = 0
    for k in range(len(counts)):
        state.log_share[k] = math.log(max(counts[k], 1) / len(rows))
        if counts[k] > counts[label] or (counts[k] == counts[label] and k == favoured):
            label = k
    total = 0.0
    for i in range(len(rows)):
        total += state.log_share[y[i]]
    node["estimate"], node["deviance"] = label, -2 * total
    return gini_of(counts, len(rows)) if state.counts.is_gini else -2 * total


@step
def _find_split(state: _State, training: Training, rows: Indices, node: np.void, target: float) -> None:
    counts = state.counts
    for variable in range(len(training.codes)):
        if counts.n_classes == 2 and not counts.is_gini:  # as constants, so that the loops over classes compile away
            two = Counts(counts.table, counts.y, counts.left, counts.total, counts.n_log_n, counts.mincut, 2, False)
            target = _try_predictor(training, variable, rows, target, node, two, state.log_share, state.buffers)
        else:
            target = _try_predictor(training, variable, rows, target, node, counts, state.log_share, state.buffers)


@step
def _try_predictor(
    training: Training,
    variable: int,
    rows: Indices,
    target: float,
    node: np.void,
    counts: Counts,
    log_share: Floats,
    buffers: Buffers,
) -> float:
    """Make this the node's split if it beats `target`. Returns the score to beat from now on."""
    column, missing = training.codes[variable], training.n_codes[variable]
    low, high = 0, missing - 1
    if is_worth_binning(training, variable, len(rows)) and not counts.is_gini:
        low, high = narrow(column, missing, rows, target, log_share, counts, buffers.bounds)
        if low > high:
            return target
    n_present, n_codes = tabulate(add_row, size_of, counts, column, missing, low, high, rows, buffers)
    present, codes = buffers.present[:n_present], buffers.present[:n_codes]
    n = sum_classes(counts, codes)
    if len(codes) > 1:
        if training.is_factor[variable]:
            score, left = best_level_set(counts, codes, n, training.in_order[variable])
            right = mask_of(codes) & ~left
        else:
            lost = miscounted(size_of, counts, counts.mincut, codes, training, variable)
            score, n_left = best_cut(counts, codes, n, lost, node["depth"] < DEPTH_LIMIT_OF_R)
            left, right = np.int64(codes[max(n_left - 1, 0)]), np.int64(codes[n_left])  # type: ignore[assignment]
        stuck = 0.0
        for i in range(len(rows) if n < len(rows) and score < target else 0):
            stuck -= 2 * log_share[counts.y[i]] * (column[rows[i]] == missing)
        if score + stuck < target:
            node["variable"], node["left"], node["right"], target = variable, left, right, score + stuck
    for i in range(len(present)):
        for k in range(counts.n_classes):
            counts.table[cell(counts, present[i], k)] = 0
    return target


@kernel
def _add_losses(grown: Grown, node_of_row: Ints, y: Ints, misclass: bool, cost: Floats, result: Losses) -> None:
    for index in range(len(cost)):
        node, counts = grown.nodes[index], grown.class_counts[index]
        for k in range(len(counts)):
            share = counts[k] / node["size"] if counts[k] else _SMALLEST_SHARE
            cost[index, k] = 1.0 * (k != node["estimate"]) if misclass else -2 * math.log(share)
    add_losses(_cost_of_class, cost, grown.nodes, node_of_row, y, result)


@step
def _cost_of_class(cost: Floats, node: int, y: int) -> float:
    return float(cost[node, y])
