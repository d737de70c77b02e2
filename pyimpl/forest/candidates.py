"""The candidate splits of one predictor, drawn and ordered as randomForestSRC does.

Rules: docs/internals/randomForestSRC.md, "Candidate splits".
"""

import numpy as np

from pyimpl.arrays import Indices, Ints
from pyimpl.forest.buffers import Search
from pyimpl.forest.rules import bit_of, word_of
from pyimpl.forest.stream import take, take_many, uniform
from pyimpl.jit import step
from pyimpl.jit.distinct import look_up_distinct, rank_each

_MOST_LEVELS_ENUMERATED = 32


@step
def every_cut(values: Indices, cuts: Indices) -> int:
    for i in range(len(values) - 1):
        cuts[i] = values[i]
    return len(values) - 1


@step
def draw_cuts(search: Search, n_values: int, n_cuts: int, cuts: Indices) -> None:
    """Write ascending cuts, taken from all but the largest of the `n_values` that were last counted."""
    drawn = search.spare
    take_many(search.stream, search.ranks, n_values - 1, drawn[:n_cuts])
    rank_each(drawn, n_cuts, search.places)
    for i in range(n_cuts):
        search.ranks[drawn[i]] = drawn[i]
    look_up_distinct(search.distinct, drawn, n_cuts)
    for i in range(n_cuts):
        cuts[search.places[i]] = drawn[i]


@step
def propose_level_sets(
    stream: Ints, levels: Indices, n_members: int, nsplit: int, words: int, sets: Indices, spare: Indices
) -> int:
    """Write sets of `levels` that go left, `words` words each, and return how many."""
    wanted = min(nsplit, n_members) if nsplit else n_members
    if len(levels) <= _MOST_LEVELS_ENUMERATED:
        partitions = (1 << (len(levels) - 1)) - 1
        if partitions < wanted or (partitions == wanted and nsplit > 0):
            _clear(sets, partitions * words)
            _enumerate_sets(levels, partitions, words, sets, spare)
            return partitions
    _clear(sets, wanted * words)
    total = _partitions_up_to(len(levels), np.inf)[1]
    for candidate in range(wanted):
        size = _partitions_up_to(len(levels), np.ceil(uniform(stream) * total))[0]
        for i in range(len(levels)):
            spare[i] = levels[i]
        for i in range(size):
            _include(sets, candidate * words, take(stream, spare, len(levels) - i))
    return wanted


@step
def _clear(sets: Indices, n_words: int) -> None:
    for i in range(n_words):
        sets[i] = 0


@step
def _include(sets: Indices, start: int, level: np.uint32) -> None:
    sets[start + word_of(level)] |= bit_of(level)


@step
def _partitions_up_to(n_levels: int, target: float) -> tuple[int, float]:
    """The first size of left side at which the running count of partitions reaches `target`; that count."""
    size, binomial, total = 0, 1.0, 0.0
    while size < n_levels // 2 and total < target:
        size += 1
        binomial = binomial * (n_levels - size + 1) / size
        total += binomial / 2 if 2 * size == n_levels else binomial
    return size, total


@step
def _enumerate_sets(levels: Indices, partitions: int, words: int, sets: Indices, chosen: Indices) -> None:
    """By size, then lexicographically. The count ends an even split before its mirror images."""
    size = 1
    chosen[0] = 0
    for candidate in range(partitions):
        for i in range(size):
            _include(sets, candidate * words, levels[chosen[i]])
        moved = size - 1
        while moved >= 0 and chosen[moved] == len(levels) - size + moved:
            moved -= 1
        if moved < 0:
            size += 1
            moved = chosen[0] = 0
        else:
            chosen[moved] += 1
        for i in range(moved + 1, size):
            chosen[i] = chosen[i - 1] + 1
