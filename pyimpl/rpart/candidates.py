"""Shared by the searches for splits and for surrogates: each predictor offers a candidate, and the best are stored.

See docs/internals/rpart.md, "Choosing among predictors".
"""

from pyimpl.arrays import Array, Indices, Ints
from pyimpl.jit import routine, step
from pyimpl.rpart.layout import BY_FIRST, BY_INPUT, BY_ROW
from pyimpl.rpart.order import Orders, list_node
from pyimpl.rpart.trees import Trees

NEGLIGIBLE = 1e-10  # rpart's bound on a useful improvement or adjusted agreement, as a share of the largest


@routine
def list_rows(
    ranks: Indices, variable: int, n_levels: int, sample: Indices, lists: Indices, start: int, size: int, orders: Orders
) -> None:
    """Write a node's rows to `orders.rows` in this predictor's order."""
    if n_levels or (variable == 0 and orders.is_first_listed[0]):
        listed = lists[BY_INPUT if n_levels else BY_FIRST, start:]
        for i in range(size):
            orders.rows[i] = listed[i]
    else:
        list_node(ranks, variable, False, sample, lists[BY_ROW, start : start + size], orders)


@routine
def store_best(candidates: Array, sides: Array, n_levels: Ints, most: int, trees: Trees, used: Ints) -> int:
    """Store the candidates with the largest positive `improve`, the earlier predictor first on a tie."""
    if most == 2:
        _drop_evicted(candidates)
    for count in range(most):
        best = 0
        for variable in range(len(candidates)):
            best = variable if candidates[variable]["improve"] > candidates[best]["improve"] else best
        if not candidates[best]["improve"] > 0:
            return count
        trees.splits[used[0]] = candidates[best]
        trees.splits[used[0]]["levels"] = used[1]
        for level in range(n_levels[best]):
            trees.sides[used[1] + level] = sides[best, level]
        used[0], used[1], candidates[best]["improve"] = used[0] + 1, used[1] + n_levels[best], 0.0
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
