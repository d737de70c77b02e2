"""Each tree's in-bag sample."""

import numpy as np

from pyimpl.arrays import Array, Indices, Ints
from pyimpl.forest.stream import pick, restart, take
from pyimpl.jit import kernel, step


@kernel
def draw_samples(seeds: Ints, replace: bool, position: Indices, stream: Ints, pool: Indices, drawn: Indices) -> None:
    """Fill `drawn` (trees x sample size) with sorted rows, in the order of the draws."""
    n = len(position)
    for tree in range(len(seeds)):
        restart(stream, seeds[tree])
        sample = drawn[tree]
        if replace:
            for i in range(len(sample)):
                sample[i] = position[pick(stream, n)]
        else:
            for row in range(n):
                pool[row] = position[row]
            for i in range(len(sample)):
                sample[i] = take(stream, pool, n - i)


@step
def list_members(drawn: Indices, counts: Indices, members: Indices) -> None:
    """The `drawn` rows in ascending order. `counts` starts at 0, and ends as how often each was drawn."""
    for i in range(len(drawn)):
        counts[drawn[i]] += 1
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
