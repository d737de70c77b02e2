"""The boosting loop."""

import math
from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices
from pyimpl.boost.choose import Work
from pyimpl.boost.grow import grow_tree, guard, start_tree
from pyimpl.boost.layout import Controls, Data, Trees, Weights
from pyimpl.boost.route import descend
from pyimpl.jit import kernel, step
from pyimpl.jit.longsum import long_sum

_NEWTON_STEPS = 20
_CONVERGED = 1e-10


class Loss(NamedTuple):
    nu: float
    is_logistic: bool
    is_closed_form: bool


class State(NamedTuple):
    score: Floats
    room: Indices
    output: Floats
    terms: Floats  # two rows
    path: Array


@kernel
def boost(
    data: Data,
    controls: Controls,
    loss: Loss,
    bags: Indices,
    is_bagged: bool,
    weights: Weights,
    work: Work,
    state: State,
    trees: Trees,
    kept: Bools,
    alpha: Floats,
) -> int:
    """Add a tree for each entry of `alpha`. Returns how many were added before the weights broke down, if they did."""
    work.used[0] = work.used[1] = 0
    for tree in range(len(alpha)):
        bag = bags[tree * is_bagged]
        for variable in range(len(work.trial) * is_bagged):
            work.orders.is_sorted[variable] = False
        start_tree(data, controls, weights, bag, state.terms[0], work)
        root = trees.roots[tree]
        trees.roots[tree + 1] = root + grow_tree(
            data, controls, weights, bag, work, state.path, trees, root, kept[root:]
        )
        descend(trees, tree, data.n_levels, controls.usesurrogate, data.values, state.room)
        for row in range(len(data.y)):
            state.output[row] = trees.nodes[state.room[0, row]]["output"]
        alpha[tree] = loss.nu * _stage_weight(data.y, weights.of_row, loss, state)
        if not _reweigh(data.y, alpha[tree], loss.is_logistic, state, weights.of_row):
            return tree
    return len(alpha)


@step
def _stage_weight(y: Floats, weight: Floats, loss: Loss, state: State) -> float:
    slopes, curvatures, output = state.terms[0], state.terms[1], state.output
    count = 0
    for row in range(len(y)):
        slopes[np.uint64(count)] = weight[row]
        count += not output[row] * y[row] > 0
    error = guard(long_sum(slopes[:count]))
    first = beta = 0.5 * math.log((1 - error) / error)
    if loss.is_closed_form:
        return beta
    for _ in range(_NEWTON_STEPS):
        for row in range(len(y)):
            pull = weight[row] * math.exp(-y[row] * output[row] * beta)
            pull = 1 - 1 / (1 + pull) if loss.is_logistic else pull
            slopes[row], curvatures[row] = y[row] * pull * output[row], output[row] * pull * output[row]
        curvature = long_sum(curvatures)
        if curvature == 0:
            beta = first
            break
        change, before = long_sum(slopes) / curvature, beta
        beta += change
        if (beta - before) ** 2 < _CONVERGED:
            break
        if loss.is_logistic:  # ada takes each of these steps twice
            beta += change
    return 2 * beta if loss.is_logistic else beta


@step
def _reweigh(y: Floats, alpha: float, is_logistic: bool, state: State, weight: Floats) -> bool:
    """Weights are rebuilt from the scores, never updated. Returns whether they are still numbers."""
    for row in range(len(y)):
        state.score[row] += alpha * state.output[row]
        odds = math.exp(-y[row] * state.score[row])
        weight[row] = odds / (1 + odds) if is_logistic else odds
    total = long_sum(weight)
    for row in range(len(y)):
        weight[row] /= total
    return bool(0 < total < np.inf)
