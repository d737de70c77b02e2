"""Each tree's in-bag sample.

Rules: docs/internals/randomForestSRC.md, "In-bag samples".
"""

import math
from dataclasses import dataclass, field

import numpy as np

from pyimpl.arrays import Array, Indices, Ints
from pyimpl.forest.stream import pick, take_many
from pyimpl.forest.weighted_sampling import WeightedSampler, Weights, draw_weighted
from pyimpl.jit import kernel, step
from pyimpl.jit.lanes import LANES, counting_from, load, splat, store
from pyimpl.jit.moves import append_copies


@dataclass(frozen=True)
class Sampling:
    """`size` rows for each of `ntree` trees: drawn, or as `given` in counts of trees x input rows."""

    ntree: int
    size: int
    replace: bool = False
    given: Array | None = None
    weights: Weights = field(default_factory=Weights)
    is_everyone: bool = False

    @classmethod
    def everyone(cls, ntree: int, n: int) -> "Sampling":
        return cls(ntree, n, given=np.broadcast_to(np.uint8(1), (ntree, n)), is_everyone=True)

    def draw(self, batch: slice, streams: Ints, position: Indices) -> Indices:
        """For each tree, its sorted rows in the order of the draws. The batch's `streams` move on."""
        if self.given is not None:
            return np.array([np.repeat(position, counts) for counts in self.given[batch]])
        drawn = np.empty((len(streams), self.size), np.uint32)
        if len(self.weights.items):
            sampler, zeros = WeightedSampler.allocate(self.weights), np.zeros(len(position), np.int64)
            draw_weighted(streams, self.replace, sampler, zeros, drawn)
            return position[drawn]
        draw_samples(streams, self.replace, position, np.empty_like(position), drawn)
        return drawn


@kernel
def draw_samples(streams: Ints, replace: bool, position: Indices, pool: Indices, drawn: Indices) -> None:
    n = len(position)
    for tree in range(len(drawn)):
        sample, stream = drawn[tree], streams[tree]
        if replace:
            for i in range(len(sample)):
                sample[i] = position[pick(stream, n)]
        else:
            for row in range(n):
                pool[row] = position[row]
            take_many(stream, pool, n, sample)


def in_bag_bytes(n_rows: int) -> int:
    return math.ceil(n_rows / LANES) * LANES // 8


@step
def list_members(drawn: Indices, counts: Indices, members: Indices, in_bag: Array) -> None:
    """Write the `drawn` rows in ascending order, and a bit for each. `counts` and `members` are padded."""
    for i in range(len(drawn)):
        counts[drawn[i]] += 1
    filled = 0
    for first in range(0, 8 * len(in_bag), LANES):
        are_drawn = load(counts, first) > 0
        in_bag[first >> 3], in_bag[(first >> 3) + 1] = are_drawn & 255, are_drawn >> 8
        filled = append_copies(members, filled, counting_from(first), load(counts, first), LANES)
        store(counts, first, splat(np.uint32(0)))


@step
def is_in_bag(in_bag: Array, row: int) -> bool:
    return bool(in_bag[np.uint64(row >> 3)] >> (row & 7) & 1)


@step
def lanes_in_bag(in_bag: Array, row: int) -> int:
    """Of the sixteen rows from this one. Other bits are junk."""
    at, last = row >> 3, len(in_bag) - 1
    return int(np.int64(in_bag[at] | in_bag[min(at + 1, last)] << 8 | in_bag[min(at + 2, last)] << 16)) >> (row & 7)
