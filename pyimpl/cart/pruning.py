"""Cost-complexity pruning, step for step as `prune.tree` does it. See "Pruning" in docs/internals/tree.md."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Ints
from pyimpl.cart.grow import LEAF, Grown
from pyimpl.jit import kernel, step


class Losses(NamedTuple):
    """By node: the loss of all rows that reach it if it is a leaf, and of those that go no further."""

    as_leaf: Floats
    stuck: Floats

    @staticmethod
    def zeros(grown: Grown) -> "Losses":
        return Losses(*np.zeros((2, len(grown.nodes))))


class Steps(NamedTuple):
    """Step 0 is the whole tree, and each later one collapses one node."""

    k: Floats
    node: Ints
    size: Ints
    loss: Floats

    def reached_at(self, k: Floats) -> Ints:
        return np.asarray(np.searchsorted(np.sort(self.k), k, "right") - 1, np.int64)


def prune_steps(nodes: Array, training: Losses, scored: Losses) -> Steps:
    """The `training` losses decide the steps, and the `scored` ones give each step's loss."""
    most = len(nodes) // 2 + 1
    steps = Steps(np.empty(most), np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most))
    by_number = np.argsort(nodes["depth"], kind="stable")
    is_split, is_kept = nodes["variable"] != LEAF, np.ones(len(nodes), np.bool_)
    count = _prune(nodes, by_number, training, scored, is_split, is_kept, np.empty((3, len(nodes))), steps)
    return Steps(*(column[:count] for column in steps))  # type: ignore[arg-type]


@step
def add_losses(
    cost: Callable[[Any, int, Any], float], state: Any, nodes: Array, node_of_row: Ints, y: Array, result: Losses
) -> None:
    """`cost(state, node, y)` is the loss of one row at one node."""
    for row in range(len(y)):
        node = node_of_row[row]
        result.stuck[node] += cost(state, node, y[row])
        while node >= 0:
            result.as_leaf[node] += cost(state, node, y[row])
            node = nodes[node]["parent"]


@kernel
def _prune(
    nodes: Array,
    by_number: Ints,
    training: Losses,
    scored: Losses,
    is_split: Bools,
    is_kept: Bools,
    work: Floats,
    steps: Steps,
) -> int:
    steps.k[0], steps.node[0] = -np.inf, 0
    steps.size[0], steps.loss[0] = _measure(nodes, scored, is_split, is_kept)
    count = 1
    while is_split[0]:
        k = _weakest_link(nodes, training, is_split, work)
        for node in by_number:
            if is_split[node] and abs(work[2, node] - k) < 1e-4 * (1 + abs(k)):
                is_split[node] = False
                steps.k[count], steps.node[count] = k, node
                steps.size[count], steps.loss[count] = _measure(nodes, scored, is_split, is_kept)
                count += 1
    return count


@step
def _weakest_link(nodes: Array, training: Losses, is_split: Bools, work: Floats) -> float:
    """Write each split's gain for each extra leaf in `work[2]`, and return the least."""
    loss, leaves, gain = work[0], work[1], work[2]
    least = np.inf
    for node in range(len(nodes) - 1, -1, -1):
        loss[node], leaves[node] = training.as_leaf[node], 1
        if is_split[node]:
            right = nodes[node]["right_child"]
            loss[node] = training.stuck[node] + loss[node + 1] + loss[right]
            leaves[node] = leaves[node + 1] + leaves[right]
            gain[node] = (training.as_leaf[node] - loss[node]) / (leaves[node] - 1)
            least = min(least, gain[node])
    return least


@step
def _measure(nodes: Array, scored: Losses, is_split: Bools, is_kept: Bools) -> tuple[int, float]:
    """Drop the descendants of collapsed nodes, and return the number of leaves and their loss."""
    size, loss = 0, 0.0
    for node in range(len(nodes)):
        is_kept[node] = node == 0 or is_split[nodes[node]["parent"]]
        is_split[node] &= is_kept[node]
        if is_kept[node]:
            size += not is_split[node]
            loss += scored.stuck[node] if is_split[node] else scored.as_leaf[node]
    return size, loss


def collapse(grown: Grown, collapsed: Ints) -> Grown:
    """The tree with these nodes made leaves."""
    nodes = grown.nodes.copy()
    nodes["variable"][collapsed] = LEAF
    kept_ancestor = np.arange(len(nodes))
    for index, parent in enumerate(nodes["parent"].tolist()[1:], 1):
        if nodes["variable"][kept_ancestor[parent]] == LEAF:
            kept_ancestor[index] = kept_ancestor[parent]
    is_kept = kept_ancestor == np.arange(len(nodes))
    renumbered = (np.cumsum(is_kept) - 1)[kept_ancestor]
    nodes["parent"][1:], nodes["right_child"] = renumbered[nodes["parent"][1:]], renumbered[nodes["right_child"]]
    return Grown(nodes[is_kept], grown.class_counts[is_kept], renumbered[grown.node_of_row])
