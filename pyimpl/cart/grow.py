"""Grows a tree in preorder, by whichever criterion is plugged in. See "Growing" in docs/internals/tree.md."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints, copy_records
from pyimpl.jit import kernel, step
from pyimpl.jit.lanes import splat
from pyimpl.jit.moves import gather
from pyimpl.jit.partition import partition, spare_length

LEAF = -1
DEPTH_LIMIT_OF_R = 30  # R stops with an error rather than split a node this deep

NODE = np.dtype(
    [
        ("variable", np.int64),  # or LEAF
        ("left", np.int64),  # the largest code that goes left, or a mask of levels
        ("right", np.int64),  # the smallest code that goes right, or a mask of levels
        ("parent", np.int64),
        ("right_child", np.int64),  # the left child is the next node
        ("right_start", np.int64),  # where the right child's rows wait while the left grows
        ("right_end", np.int64),
        ("depth", np.int64),
        ("size", np.int64),
        ("estimate", np.float64),  # R's yval: the code of a class, or a mean
        ("deviance", np.float64),
    ]
)


class Training(NamedTuple):
    """The predictors, as the kernels read them."""

    codes: Indices  # predictors x rows. A missing value has the code n_codes
    n_codes: Ints
    distinct: Floats  # the values that the codes stand for
    distinct_starts: Ints
    is_factor: Bools
    in_order: Bools  # per factor: split only between neighbouring levels
    has_neighbours: Bools  # per predictor: the midpoint of two of its values rounds down onto the lower


class Controls(NamedTuple):
    mincut: int = 5
    minsize: int = 10
    mindev: float = 0.01


class Grown(NamedTuple):
    nodes: Array
    class_counts: Ints  # nodes x classes, of which a numeric outcome has none
    node_of_row: Ints  # where each of the rows used came to rest


def grow(
    compiled: Callable[..., int], state: Any, n_classes: int, training: Training, rows: Indices, controls: Controls
) -> Grown:
    """`compiled` is a criterion's kernel, which hands its steps and its `state` to `grow_nodes`."""
    most_nodes, n_rows = 2 * len(rows), training.codes.shape[1]
    grown = Grown(np.empty(most_nodes, NODE), np.zeros((most_nodes, n_classes), np.int64), np.empty(n_rows, np.int64))
    n_nodes = compiled(state, training, rows.copy(), np.empty(spare_length(len(rows)), np.uint32), controls, grown)
    return Grown(copy_records(grown.nodes[:n_nodes]), grown.class_counts[:n_nodes].copy(), grown.node_of_row[rows])


@kernel
def find_neighbours(distinct: Floats, starts: Ints, found: Bools) -> None:
    for j in range(len(found)):
        values, count = distinct[starts[j] : starts[j + 1]], 0
        for i in range(len(values) - 1):
            count += rounds_down(values[i], values[np.uint64(i + 1)])
        found[j] = count > 0


@step
def rounds_down(low: float, high: float) -> bool:
    return 0.5 * (low + high) == low


@step
def value_of(training: Training, variable: int, code: int) -> float:
    return float(training.distinct[training.distinct_starts[variable] + code])


@step
def grow_nodes(
    describe: Callable[[Any, Indices, Grown, int], float],
    find_split: Callable[[Any, Training, Indices, np.void, float], None],
    state: Any,
    training: Training,
    rows: Indices,
    spare: Indices,
    controls: Controls,
    grown: Grown,
) -> int:
    """Returns the number of nodes.

    `describe(state, rows, grown, index)` writes a node's estimate and deviance, and returns its impurity.
    `find_split(state, training, rows, node, target)` then writes its best split, if any scores below the target.
    """
    nodes = grown.nodes
    index, parent, start, end = 0, -1, 0, len(rows)
    while True:
        node, here = nodes[index], rows[start:end]
        node["variable"], node["parent"], node["right_child"], node["size"] = LEAF, parent, 0, len(here)
        node["depth"] = nodes[parent]["depth"] + 1 if index else 0
        impurity = describe(state, here, grown, index)
        target = impurity - controls.mindev * nodes[0]["deviance"]
        if len(here) >= controls.minsize and target > 1e-6 * nodes[0]["deviance"]:
            find_split(state, training, here, node, target)
        for i in range(len(here)):
            grown.node_of_row[here[i]] = index
        n_left, n_right = _divide(training, node, here, spare) if node["variable"] != LEAF else (0, 0)
        if n_right:
            end = node["right_start"] = start + n_left
            node["right_end"], parent = end + n_right, index
        else:
            node["variable"] = LEAF
            while parent >= 0 and nodes[parent]["right_child"]:
                parent = nodes[parent]["parent"]
            if parent < 0:
                return index + 1
            nodes[parent]["right_child"] = index + 1
            start, end = nodes[parent]["right_start"], nodes[parent]["right_end"]
        index += 1


@step
def _divide(training: Training, node: np.void, rows: Indices, spare: Indices) -> tuple[int, int]:
    variable, left, right = node["variable"], node["left"], node["right"]
    column, missing, is_factor = training.codes[variable], training.n_codes[variable], training.is_factor[variable]
    low, high = (0.0, 1.0) if is_factor else (value_of(training, variable, left), value_of(training, variable, right))
    if 0.5 * (low + high) == high:
        left = right  # the midpoint of two neighbouring doubles can round up, and then both go left
    return partition(rows, spare, _sides, (column, missing, is_factor, left))


@step
def _sides(rows: Any, _: int, split: tuple[Indices, int, bool, int]) -> tuple[int, int]:
    """Rows that lack the value stay behind in the node."""
    column, missing, is_factor, rule = split
    codes = gather(column, rows)
    left = splat(np.uint32(rule)) >> (codes & 31) & 1 != 0 if is_factor else codes <= rule
    return left & (codes != missing), ~left & (codes != missing)
