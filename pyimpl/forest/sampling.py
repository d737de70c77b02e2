"""Each tree's in-bag sample."""

import numpy as np

from pyimpl.arrays import Array, Indices, Ints
from pyimpl.forest.stream import pick, restart, take
from pyimpl.jit import kernel, step


@kernel
def draw_samples(
    seeds: Ints, replace: bool, size: int, position: Indices, stream: Ints, pool: Indices, counts: Indices
) -> None:
    """Add to `counts` (trees x sorted rows) how often each row is drawn."""
    n = len(position)
    for tree in range(len(seeds)):
        restart(stream, seeds[tree])
        drawn = counts[tree]
        if replace:
            for _ in range(size):
                drawn[position[pick(stream, n)]] += 1
        else:
            for row in range(n):
                pool[row] = position[row]
            for i in range(size):
                drawn[take(stream, pool, n - i)] = 1


@step
def list_members(counts: Indices, members: Indices) -> None:
    """Each row as often as it was drawn, in order."""
    filled = np.uint64(0)
    for row in range(len(counts)):
        if filled == np.uint64(len(members)):
            return
        members[filled] = row  # overwritten by the next row if this one was not drawn
        if counts[row] > 1:
            for copy in range(1, counts[row]):
                members[filled + np.uint64(copy)] = row
        filled += counts[row]


@step
def is_in_bag(in_bag: Array, row: int) -> bool:
    return bool(in_bag[np.uint64(row >> 3)] >> (row & 7) & 1)
