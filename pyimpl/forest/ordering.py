"""The unstable sort whose order of ties shows in R's weighted draws and log-rank scores.

Rules: docs/internals/randomForestSRC.md, "Package order".
"""

import numpy as np

from pyimpl.arrays import Indices, Ints
from pyimpl.jit import kernel, step

PENDING_SIZE = 128  # two ends for each halving of a range
_LONGEST_INSERTION = 7


@kernel
def package_order(keys: Indices, order: Indices, pending: Ints) -> None:
    """Begin `order` with the positions of `keys`, ascending: a quicksort on the median of three."""
    for i in range(len(keys)):
        order[i] = i
    pending[0], pending[1], n_pending = 0, len(keys) - 1, 2
    while n_pending:
        n_pending -= 2
        first, last = pending[n_pending], pending[n_pending + 1]
        while last - first >= _LONGEST_INSERTION:
            left_end, right_start = _partition(keys, order, first, last)
            if last - right_start >= left_end - first:
                pending[n_pending], pending[n_pending + 1], last = right_start, last, left_end
            else:
                pending[n_pending], pending[n_pending + 1], first = first, left_end, right_start
            n_pending += 2
        for i in range(first + 1, last + 1):
            item, place = order[i], i
            while place > first and keys[order[place - 1]] > keys[item]:
                order[place] = order[place - 1]
                place -= 1
            order[place] = item


@step
def _partition(keys: Indices, order: Indices, first: int, last: int) -> tuple[int, int]:
    second, middle = first + 1, (first + last) // 2
    order[middle], order[second] = order[second], order[middle]
    for a, b in ((first, last), (second, last), (first, second)):
        if keys[order[a]] > keys[order[b]]:
            order[a], order[b] = order[b], order[a]
    pivot, up, down = keys[order[second]], second + 1, last - 1
    while True:
        while keys[order[np.uint64(up)]] < pivot:
            up += 1
        while keys[order[np.uint64(down)]] > pivot:
            down -= 1
        if down < up:
            order[second], order[down] = order[down], order[second]
            return down - 1, up
        order[up], order[down] = order[down], order[up]
        up, down = up + 1, down - 1
