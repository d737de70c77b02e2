"""Shared by the searches for splits and for surrogates: each predictor offers a candidate, and the best are stored.

See docs/internals/rpart.md, "Choosing among predictors".
"""

from pyimpl.arrays import Array, Indices
from pyimpl.jit import routine, step
from pyimpl.rpart.layout import Data
from pyimpl.rpart.order import list_node, row_of
from pyimpl.rpart.trees import Trees
from pyimpl.rpart.workspace import BY_FIRST, BY_INPUT, Workspace

NEGLIGIBLE = 1e-10  # rpart's bound on a useful improvement or adjusted agreement, as a share of the largest


@routine
def list_rows(data: Data, sample: Indices, variable: int, start: int, size: int, work: Workspace) -> None:
    """Write a node's rows to `work.orders.rows` in this predictor's order."""
    if variable == 0 or data.n_levels[variable]:
        entries = work.lists[BY_INPUT if variable else BY_FIRST, start:]
        for i in range(size):
            work.orders.rows[i] = row_of(entries[i])
    else:
        list_node(data, variable, sample, work.lists[BY_FIRST, start : start + size], work.orders)


@routine
def store_best(data: Data, most: int, work: Workspace, trees: Trees) -> int:
    """Store the candidates with the largest positive `improve`, the earlier predictor first on a tie."""
    if most == 2:
        _drop_evicted(work.candidates)
    for count in range(most):
        best = 0
        for variable in range(len(work.candidates)):
            best = variable if work.candidates[variable]["improve"] > work.candidates[best]["improve"] else best
        if not work.candidates[best]["improve"] > 0:
            return count
        trees.splits[work.used[0]] = work.candidates[best]
        trees.splits[work.used[0]]["levels"] = work.used[1]
        for level in range(data.n_levels[best]):
            trees.sides[work.used[1] + level] = work.candidate_sides[best, level]
        work.used[0], work.used[1], work.candidates[best]["improve"] = (
            work.used[0] + 1,
            work.used[1] + data.n_levels[best],
            0.0,
        )
    return most


@step
def _drop_evicted(candidates: Array) -> None:
    """When rpart keeps exactly two splits, a new best one that finds the list full evicts both."""
    held, best = 0, 0.0
    for variable in range(len(candidates)):
        if held >= 2 and candidates[variable]["improve"] > best:
            held = 0
            for earlier in range(variable):
                candidates[earlier]["improve"] = 0.0
        if candidates[variable]["improve"] > 0:
            held, best = held + 1, max(best, candidates[variable]["improve"])
