"""The table that a numeric outcome is totalled in. See "Numbers" in docs/internals/tree.md."""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Floats, Indices
from pyimpl.jit import step

# One predictor's best split in a node.
CANDIDATE = np.dtype(
    [
        ("deviance", np.float64),
        ("runner_up", np.float64),  # the deviance of its next best cut, while both are only estimates
        ("left", np.int64),  # as in a node
        ("right", np.int64),
    ]
)


class Sums(NamedTuple):
    table: Floats  # codes x (rows, their total); all 0 between predictors
    y: Floats  # what each of the node's rows adds
    mincut: int


@step
def add_row(sums: Sums, code: np.uint32, i: int) -> None:
    sums.table[np.uint64(2 * code)] += 1
    sums.table[np.uint64(2 * code + 1)] += sums.y[np.uint64(i)]


@step
def size_of(sums: Sums, code: np.uint32) -> float:
    return float(sums.table[np.uint64(2 * code)])


@step
def total_of(sums: Sums, code: np.uint32) -> float:
    return float(sums.table[np.uint64(2 * code + 1)])


@step
def clear(sums: Sums, codes: Indices) -> None:
    for i in range(len(codes)):
        sums.table[np.uint64(2 * codes[i])] = sums.table[np.uint64(2 * codes[i] + 1)] = 0.0
