"""The boosting loop. See docs/internals/ada.md, "Stage weights and case weights"."""

import math
from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Bools, Floats, Indices
from pyimpl.boost.outputs import DISCRETE, guard, write_outputs
from pyimpl.jit import kernel, step
from pyimpl.jit.longsum import long_sum
from pyimpl.rpart.controls import Controls
from pyimpl.rpart.grow import grow_tree, start_tree
from pyimpl.rpart.layout import Data
from pyimpl.rpart.methods import Signs
from pyimpl.rpart.route import Routing, descend
from pyimpl.rpart.trees import Trees
from pyimpl.rpart.workspace import Workspace

_NEWTON_STEPS = 20
_CONVERGED = 1e-10


class Settings(NamedTuple):
    type: int
    nu: float
    is_logistic: bool
    is_bagged: bool


class State(NamedTuple):
    y: Floats  # -1 or 1
    score: Floats
    routing: Routing
    node_output: Floats  # for each node of the tree buffers
    output: Floats  # of the latest tree, for each row
    terms: Floats  # two rows


@kernel
def boost(
    data: Data,
    controls: Controls,
    response: Signs,
    settings: Settings,
    bags: Indices,
    work: Workspace,
    state: State,
    trees: Trees,
    detail: int,
    kept: Bools,
    alpha: Floats,
) -> int:
    """Add a tree for each entry of `alpha`. Returns how many were added before the weights broke down, if they did."""
    for tree in range(len(alpha)):
        bag, root = bags[tree * settings.is_bagged], trees.roots[tree]
        start_tree(controls, response, bag, settings.is_bagged, bag, work)
        grow_tree(data, controls, response, bag, len(bag), np.nan, work, trees, tree, detail, kept[root:])
        write_outputs(trees, root, trees.roots[tree + 1], settings.type, True, state.node_output)
        descend(trees, tree, data.n_levels, controls.usesurrogate, data.values, state.routing)
        for row in range(len(state.y)):
            state.output[row] = state.node_output[state.routing.reached[row]]
        alpha[tree] = settings.nu * _stage_weight(state.y, response.weight, settings, state)
        if not _reweigh(state.y, alpha[tree], settings.is_logistic, state, response.weight):
            return tree
    return len(alpha)


@step
def _stage_weight(y: Floats, weight: Floats, settings: Settings, state: State) -> float:
    slopes, curvatures, output = state.terms[0], state.terms[1], state.output
    count = 0
    for row in range(len(y)):
        slopes[np.uint64(count)] = weight[row]
        count += not output[row] * y[row] > 0
    error = guard(long_sum(slopes[:count]))
    first = beta = 0.5 * math.log((1 - error) / error)
    if settings.type == DISCRETE and not settings.is_logistic:
        return beta
    for _ in range(_NEWTON_STEPS):
        for row in range(len(y)):
            tilted = weight[row] * math.exp(-y[row] * output[row] * beta)
            tilted = 1 - 1 / (1 + tilted) if settings.is_logistic else tilted
            slopes[row], curvatures[row] = y[row] * tilted * output[row], output[row] * tilted * output[row]
        curvature = long_sum(curvatures)
        if curvature == 0:
            beta = first
            break
        change, before = long_sum(slopes) / curvature, beta
        beta += change
        if np.square(beta - before) < _CONVERGED:
            break
        if settings.is_logistic:  # ada takes each of these steps twice
            beta += change
    return 2 * beta if settings.is_logistic else beta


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
