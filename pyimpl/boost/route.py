"""Sends rows down the trees."""

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.boost.layout import LEAF, NOWHERE, Trees
from pyimpl.jit import kernel, routine, step
from pyimpl.jit.longsum import long_add


@step
def side_of(value: float, split: np.void, n_levels: Ints, sides: Array) -> int:
    if np.isnan(value):
        return NOWHERE
    if n_levels[np.uint64(split["variable"])]:
        return int(sides[split["levels"] + int(value)])
    return int(split["low_side"] * (2 * (value < split["cut"]) - 1))


@step
def surrogate_side(trees: Trees, node: np.void, n_levels: Ints, values: Floats, row: int, finite_only: bool) -> int:
    first = node["split"] + 1 + node["n_competitors"]
    for index in range(first, first + node["n_surrogates"]):
        value = values[trees.splits[index]["variable"], row]
        side = (
            NOWHERE if finite_only and np.isinf(value) else side_of(value, trees.splits[index], n_levels, trees.sides)
        )
        if side != NOWHERE:
            return side
    return NOWHERE


def routing_room(n_rows: int) -> Indices:
    """The nodes reached, and then scratch."""
    return np.empty((6, n_rows), np.uint32)


@routine
def descend(trees: Trees, tree: int, n_levels: Ints, usesurrogate: int, values: Floats, room: Indices) -> bool:
    """Write in `room[0]` the node at which each row stops. Returns whether any had to look for a surrogate.

    The rows go down together, which leaves no branch per row.
    """
    reached, rows, spare, waiting = room[0], room[1], room[2], room[3:]
    for row in range(len(rows)):
        rows[row] = row
    root = index = trees.roots[tree]
    start, end, n_waiting, was_stuck = 0, len(rows), 0, False
    while True:
        node, here, n_left, n_right = trees.nodes[index], rows[start:end], 0, 0
        if node["split"] == LEAF:
            for i in range(len(here)):
                reached[here[i]] = index
        else:
            split = trees.splits[node["split"]]
            column = values[split["variable"]]
            for i in range(len(here)):
                own = here[np.uint64(n_left)] = spare[np.uint64(n_right)] = here[i]
                side = side_of(column[own], split, n_levels, trees.sides)
                if side == NOWHERE:
                    was_stuck, reached[own] = True, index
                    side = _fall_back(trees, root, index, n_levels, usesurrogate, values, own)
                n_left, n_right = n_left + (side < NOWHERE), n_right + (side > NOWHERE)
        if n_right:
            right = here[n_left:]
            for i in range(n_right):
                right[i] = spare[i]
            waiting[0, n_waiting], waiting[1, n_waiting] = root + node["right"], start + n_left
            waiting[2, n_waiting] = start + n_left + n_right
            n_waiting += 1
        if n_left:
            index, end = index + 1, start + n_left
        elif n_waiting:
            n_waiting -= 1
            index, start, end = waiting[0, n_waiting], waiting[1, n_waiting], waiting[2, n_waiting]
        else:
            return was_stuck


@step
def _fall_back(trees: Trees, root: int, index: int, n_levels: Ints, usesurrogate: int, values: Floats, row: int) -> int:
    node = trees.nodes[index]
    side = surrogate_side(trees, node, n_levels, values, row, False) if usesurrogate else NOWHERE
    if side != NOWHERE or usesurrogate < 2:
        return side
    # In fitting the heavier side decides, but here the one with more rows.
    return int(np.sign(trees.nodes[root + node["right"]]["size"] - trees.nodes[index + 1]["size"]))


@kernel
def find_nodes(trees: Trees, tree: int, n_levels: Ints, usesurrogate: int, values: Floats, room: Indices) -> bool:
    return descend(trees, tree, n_levels, usesurrogate, values, room)


@kernel
def add_to_scores(terms: Floats, reached: Indices, high: Floats, low: Floats) -> None:
    """R's predictions are long sums over the trees."""
    for row in range(len(reached)):
        high[row], low[row] = long_add(high[row], low[row], terms[reached[row]])
