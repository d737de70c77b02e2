"""What a node adds to the score, before the stage weight. See docs/internals/ada.md, "A tree's output"."""

import math

import numpy as np

from pyimpl.arrays import Floats
from pyimpl.jit import kernel, routine, step
from pyimpl.rpart.trees import Trees

TYPES = ("discrete", "real", "gentle")
DISCRETE, REAL, GENTLE = range(3)


@step
def guard(chance: float) -> float:
    """ada's way of keeping a chance off 0 and 1."""
    return (1 - chance) * 0.0001 + chance * 0.9999 if chance == 1 or 1 - chance == 1 else chance


@routine
def write_outputs(trees: Trees, first: int, last: int, type: int, is_guarded: bool, output: Floats) -> None:
    """For the nodes from `first` up to `last`. Without the guard, a pure node of real AdaBoost gives infinity."""
    for node in range(first, last):
        if type == REAL:
            chance = guard(trees.statistics[node, 1]) if is_guarded else trees.statistics[node, 1]
            output[node] = 0.51 if np.isnan(chance) else 0.5 * math.log(chance / (1 - chance))
        else:
            value = trees.nodes[node]["value"]
            output[node] = value if type == GENTLE else 2 * value - 1


@kernel
def fill_outputs(trees: Trees, type: int, is_guarded: bool, output: Floats) -> None:
    write_outputs(trees, 0, len(output), type, is_guarded, output)
