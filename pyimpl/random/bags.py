"""The draws that ada makes before and during boosting.

Rules: docs/internals/r-random.md, "Draws made for ada".
"""

import numpy as np
from numpy.random import Generator

from pyimpl.arrays import Indices, Ints
from pyimpl.jit import kernel, step
from pyimpl.random.draws import index_below


@kernel
def draw_bags(
    generator: Generator, rounding: bool, positives: Ints, negatives: Ints, pool: Ints, bags: Indices
) -> None:
    """Each bag is a sample of the other rows, then one row of each class."""
    for bag in bags:
        positive = bag[-2] = _one_of(generator, rounding, positives, len(positives))
        negative = bag[-1] = _one_of(generator, rounding, negatives, len(negatives))
        size = 0
        for row in range(len(positives) + len(negatives)):
            pool[np.uint64(size)] = row
            size += row != positive and row != negative
        for i in range(len(bag) - 2):
            if size == 1:
                bag[i] = _one_of(generator, rounding, pool, size)
            else:
                index = index_below(generator, rounding, size - i)
                bag[i], pool[index] = pool[index], pool[size - i - 1]


@step
def _one_of(generator: Generator, rounding: bool, rows: Ints, size: int) -> int:
    """Given a single row number k, R's `sample` draws from 1 to k."""
    if size == 1:
        return index_below(generator, rounding, rows[0] + 1)
    return int(rows[index_below(generator, rounding, size)])


@kernel
def skip_permutations(generator: Generator, rounding: bool, n: int, count: int) -> None:
    """rpart shuffles the rows for a cross-validation that ada never looks at."""
    for _ in range(count):
        for remaining in range(n, 0, -1):
            index_below(generator, rounding, remaining)
