"""Sends rows down the trees."""

import numpy as np

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.boost.layout import LEAF, LEFT, NOWHERE, RIGHT, Trees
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


@routine
def descend(trees: Trees, tree: int, n_levels: Ints, usesurrogate: int, values: Floats, reached: Ints) -> bool:
    """Write the node at which each row stops. Returns whether any row had to look for a surrogate."""
    root, was_stuck = trees.roots[tree], False
    for row in range(len(reached)):
        index = root
        while trees.nodes[np.uint64(index)]["split"] != LEAF:
            node = trees.nodes[np.uint64(index)]
            split, right = trees.splits[np.uint64(node["split"])], root + node["right"]
            side = side_of(values[np.uint64(split["variable"]), row], split, n_levels, trees.sides)
            if side == NOWHERE:
                was_stuck = True
                side = surrogate_side(trees, node, n_levels, values, row, False) if usesurrogate else NOWHERE
                # In fitting the heavier side decides, but here the one with more rows.
                lead = trees.nodes[index + 1]["size"] - trees.nodes[right]["size"]
                if side == NOWHERE and usesurrogate == 2 and lead:
                    side = LEFT if lead > 0 else RIGHT
                if side == NOWHERE:
                    break
            index += 1 + (right - index - 1) * (side == RIGHT)
        reached[row] = index
    return was_stuck


@kernel
def find_nodes(trees: Trees, tree: int, n_levels: Ints, usesurrogate: int, values: Floats, reached: Ints) -> bool:
    return descend(trees, tree, n_levels, usesurrogate, values, reached)


@kernel
def add_to_scores(terms: Floats, reached: Ints, high: Floats, low: Floats) -> None:
    """R's predictions are long sums over the trees."""
    for row in range(len(reached)):
        high[row], low[row] = long_add(high[row], low[row], terms[reached[row]])
