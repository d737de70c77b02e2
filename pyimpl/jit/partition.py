"""The stable partition that hands a node's rows to its children."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pyimpl.arrays import Array
from pyimpl.jit import step


@step
def partition(
    items: Array, spare: Array, sides: Callable[[Any, Any], tuple[bool, bool]], split: Any
) -> tuple[int, int]:
    """Put the left items first and then the right ones, each in order, and return how many there are of each.

    `sides(item, split)` says whether an item goes left, and whether right. One that does neither is overwritten.
    """
    n_left = n_lost = np.uint64(0)
    for i in range(len(items)):
        # Writing to both sides costs less than a branch that cannot be predicted.
        item = items[n_left] = spare[np.uint64(i) - n_left - n_lost] = items[i]
        left, right = sides(item, split)
        n_left, n_lost = n_left + np.uint64(left), n_lost + np.uint64(not left | right)
    rest = items[np.int64(n_left) : len(items) - np.int64(n_lost)]
    for i in range(len(rest)):
        rest[i] = spare[i]
    return int(np.int64(n_left)), len(rest)
