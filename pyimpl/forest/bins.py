"""Sorts a node's members into the bins between one predictor's cuts, so that a criterion adds each member up once.

For a factor that is split by level sets, each level is a bin.
"""

import numpy as np

from pyimpl.arrays import Indices
from pyimpl.forest.buffers import Search
from pyimpl.forest.layout import Training
from pyimpl.jit import step
from pyimpl.jit.lanes import LANES, choose, load, splat, store

_MOST_CUTS_COMPARED = 64  # with more, bisection is quicker than comparing with each


def most_bins(training: Training, size: int) -> int:
    return max(min(size, int(training.n_codes.max())), int(training.n_codes[training.by_levels].max(initial=2)))


@step
def end_of_turn(search: Search, first: int, end: int) -> int:
    """Where the candidates of the next predictor start."""
    stop = first + 1
    while stop < end and search.turn[np.uint64(stop)] == search.turn[np.uint64(first)]:
        stop += 1
    return stop


@step
def fits_lanes(training: Training, search: Search, first: int, end: int) -> bool:
    """Whether these candidates of one predictor are cuts, and so few that each can have a lane in place of a bin."""
    return end - first <= LANES and not training.by_levels[search.variable[search.turn[first]]]


@step
def unpack_codes(training: Training, search: Search, turn: int, n_members: int) -> None:
    """Give a two-valued predictor its row of `search.gathered`, as the others have."""
    bit, zero = training.packed_bit[search.variable[turn]], splat(np.uint32(0))
    for i in range(0, n_members if bit else 0, LANES):
        store(search.gathered[turn], i, choose(load(search.packed, i) & bit == 0, zero, zero + 1))


@step
def sort_into_bins(training: Training, search: Search, first: int, end: int, n_members: int, bins: Indices) -> int:
    """Write each member's bin, and return the number of bins. Cut k sends bins 0 to k left."""
    turn, cuts = search.turn[first], search.rule[first:end]
    variable, codes = search.variable[turn], search.gathered[turn]
    if training.by_levels[variable]:
        for i in range(0, n_members, LANES):
            store(bins, i, load(codes, i))
        return int(training.n_codes[variable])
    if len(cuts) <= _MOST_CUTS_COMPARED:
        for i in range(0, n_members, LANES):
            own, below = load(codes, i), splat(np.uint32(0))
            for k in range(len(cuts)):
                below = choose(own > cuts[k], below + 1, below)
            store(bins, i, below)
    else:
        for i in range(n_members):
            bins[i] = count_below(cuts, codes[i])
    return len(cuts) + 1


@step
def count_below(ascending: Indices, code: np.uint32) -> int:
    at, span = 0, len(ascending)
    while span > 1:
        half = span >> 1
        at += half * (ascending[np.uint64(at + half - 1)] < code)
        span -= half
    return at + (1 if ascending[np.uint64(at)] < code else 0)
