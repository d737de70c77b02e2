"""What the grower and the pruning need to know of a numeric outcome. See "Numbers" in docs/internals/tree.md."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.cart.grow import DEPTH_LIMIT_OF_R, Controls, Grown, Training, grow, grow_nodes
from pyimpl.cart.numbers.screening import estimate_cut, margin_of_error, narrow
from pyimpl.cart.numbers.splits import best_cut, best_level_set
from pyimpl.cart.numbers.sums import CANDIDATE, Sums, add_row, clear, size_of, total_of
from pyimpl.cart.pruning import Losses, add_losses
from pyimpl.cart.tables import N_BINS, Buffers, buffers_for, is_worth_binning, miscounted, tabulate
from pyimpl.jit import kernel, routine, step

_MOMENTS = np.dtype([(name, np.float64) for name in ("total", "squares", "residual_total", "lowest", "highest")])


class _State(NamedTuple):
    y: Floats
    moments: Array  # one record, of the node's outcomes
    outcomes: Sums
    residuals: Sums  # from the node's mean, totalled in the same table
    bins: Sums
    candidates: Array  # by predictor
    sorted_rows: Array
    buffers: Buffers


@dataclass(frozen=True)
class NumberCriterion:
    y: Floats
    is_ordered = False

    def by_deviance(self) -> Self:
        return self

    def grow(self, training: Training, rows: Indices, controls: Controls) -> Grown:
        n, n_codes = len(rows), int(training.n_codes.max()) + 1
        table, (outcomes, residuals) = np.zeros(2 * n_codes), np.empty((2, n))
        state = _State(
            y=self.y,
            moments=np.empty(1, _MOMENTS),
            outcomes=Sums(table, outcomes, controls.mincut),
            residuals=Sums(table, residuals, controls.mincut),
            bins=Sums(np.zeros(3 * (N_BINS + 1)), residuals, controls.mincut),
            candidates=np.empty(len(training.codes), CANDIDATE),
            sorted_rows=np.empty(n, np.uint64),
            buffers=buffers_for(n, n_codes),
        )
        return grow(_grow, state, 0, training, rows, controls)

    def losses(self, grown: Grown, node_of_row: Ints, y: Array, method: str) -> Losses:
        result = Losses.zeros(grown)
        _add_losses(grown.nodes, node_of_row, y, result)
        return result

    def estimates(self, nodes: Array) -> dict[str, Any]:
        return {"estimate": nodes["estimate"]}


@kernel
def _grow(state: _State, training: Training, rows: Indices, spare: Indices, controls: Controls, grown: Grown) -> int:
    return grow_nodes(_describe, _find_split, state, training, rows, spare, controls, grown)


@step
def _describe(state: _State, rows: Indices, grown: Grown, index: int) -> float:
    node, moments = grown.nodes[index], state.moments[0]
    total, squares, lowest, highest = 0.0, 0.0, np.inf, -np.inf
    for i in range(len(rows)):
        y = state.outcomes.y[i] = state.y[rows[i]]
        total, squares, lowest, highest = total + y, squares + y * y, min(lowest, y), max(highest, y)
    mean, residual_total, deviance = total / len(rows), 0.0, 0.0
    for i in range(len(rows)):
        residual = state.residuals.y[i] = state.outcomes.y[i] - mean
        residual_total, deviance = residual_total + residual, deviance + residual * residual
    moments["total"], moments["squares"], moments["residual_total"] = total, squares, residual_total
    moments["lowest"], moments["highest"] = lowest, highest
    node["estimate"], node["deviance"] = mean, deviance
    return deviance


@step
def _find_split(state: _State, training: Training, rows: Indices, node: np.void, target: float) -> None:
    """Estimates settle most nodes. R's own arithmetic is repeated only for predictors that they cannot tell apart."""
    moments, candidates, is_within_r = state.moments[0], state.candidates, node["depth"] < DEPTH_LIMIT_OF_R
    if moments["lowest"] == moments["highest"] and not is_within_r:
        return
    largest = max(-moments["lowest"], moments["highest"])
    margin = 2 * margin_of_error(len(rows), largest, moments["squares"], node["deviance"])  # between two estimates
    least, next_least, is_miscounted = target, np.inf, False
    for variable in range(len(candidates)):
        candidate = candidates[variable]
        candidate["deviance"] = candidate["runner_up"] = np.inf
        if training.is_factor[variable]:
            _score_as_r_does(state, training, variable, rows)
        else:
            is_miscounted |= _estimate(state, training, variable, rows, node["deviance"], least, 2 * margin)
        next_least = min(next_least, candidate["runner_up"], max(least, candidate["deviance"]))
        least = min(least, candidate["deviance"])
    is_in_doubt = is_within_r and (is_miscounted or next_least <= least + margin)
    to_beat = target
    for variable in range(len(candidates)):
        candidate, is_undefined = candidates[variable], False
        is_contender = is_miscounted or candidate["deviance"] <= least + margin
        if is_in_doubt and is_contender and not training.is_factor[variable]:
            is_undefined = _score_as_r_does(state, training, variable, rows)
        if candidate["deviance"] < to_beat:
            node["variable"], node["left"], node["right"] = variable, candidate["left"], candidate["right"]
            to_beat = candidate["deviance"]
        if is_undefined:  # R takes 0 / 0 for its best so far, and any later split that meets the target replaces that
            to_beat = target


@step
def _estimate(
    state: _State, training: Training, variable: int, rows: Indices, deviance: float, target: float, slack: float
) -> bool:
    """Returns whether R miscounts this numeric predictor's rows, so that the estimate says nothing of its figure."""
    column, missing, residuals = training.codes[variable], training.n_codes[variable], state.residuals
    low, high = 0, missing - 1
    if is_worth_binning(training, variable, len(rows)):
        low, high = narrow(column, missing, rows, deviance, target, slack, state.bins, state.buffers.bounds)
        if low > high:
            return False
    n_present, n_codes = tabulate(add_row, size_of, residuals, column, missing, low, high, rows, state.buffers)
    present, codes, lost = state.buffers.present[:n_present], state.buffers.present[:n_codes], -1
    if len(codes) > 1:
        n = len(rows) - size_of(residuals, np.uint32(missing))
        total = state.moments[0]["residual_total"] - total_of(residuals, np.uint32(missing))
        estimate_cut(residuals, codes, n, total, deviance, state.candidates[variable])
        if training.has_neighbours[variable]:
            lost = miscounted(size_of, residuals, residuals.mincut, codes, training, variable)
    clear(residuals, present)
    return lost >= 0


@routine
def _score_as_r_does(state: _State, training: Training, variable: int, rows: Indices) -> bool:
    """Returns whether R's figure for this predictor is 0 / 0."""
    column, missing, sums = training.codes[variable], training.n_codes[variable], state.outcomes
    candidate, is_undefined = state.candidates[variable], False
    n_present, n_codes = tabulate(add_row, size_of, sums, column, missing, 0, missing - 1, rows, state.buffers)
    present, codes = state.buffers.present[:n_present], state.buffers.present[:n_codes]
    squares, total, stuck = state.moments[0]["squares"], state.moments[0]["total"], 0.0
    if len(codes) < len(present):
        squares = total = 0.0
        for i in range(len(rows)):
            is_missing = column[rows[i]] == missing
            y, residual = sums.y[i] * (not is_missing), state.residuals.y[i] * is_missing
            squares, total, stuck = squares + y * y, total + y, stuck + residual * residual
    if training.is_factor[variable]:
        best_level_set(sums, codes, squares, total, training.in_order[variable], state.buffers.bounds, candidate)
    else:
        lost = miscounted(size_of, sums, sums.mincut, codes, training, variable)
        is_undefined = best_cut(sums, column, missing, rows, codes, lost, state.sorted_rows, candidate)
    candidate["deviance"] += stuck
    clear(sums, present)
    return is_undefined


@kernel
def _add_losses(nodes: Array, node_of_row: Ints, y: Floats, result: Losses) -> None:
    add_losses(_squared_error, nodes, nodes, node_of_row, y, result)


@step
def _squared_error(nodes: Array, node: int, y: float) -> float:
    error: float = y - nodes[node]["estimate"]
    return error * error
