"""A candidate split as a bit for each member, so that a criterion can count one side with a few instructions.

Rules: docs/internals/randomForestSRC.md, "Candidate splits".
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from pyimpl.arrays import Indices
from pyimpl.forest.buffers import Search
from pyimpl.forest.layout import Training
from pyimpl.forest.rules import lanes_in_set, level_set_words
from pyimpl.jit import step
from pyimpl.jit.lanes import LANES, load

MEMBERS_PER_WORD = 32


@step
def count_words(n_members: int) -> int:
    return (n_members + MEMBERS_PER_WORD - 1) // MEMBERS_PER_WORD


@step
def mark_left(training: Training, candidate: np.uint64, n_words: int, search: Search, left: Indices) -> None:
    """Write a bit for each member that goes left, in every sixteenth word of `left`. Bits past the last are junk."""
    turn, rule = search.turn[candidate], search.rule[candidate]
    variable = search.variable[turn]
    codes, packed_bit = search.gathered[turn], training.packed_bit[variable]
    if packed_bit:
        _mark_words(search.packed, n_words, _lacking, packed_bit, left)
    elif training.by_levels[variable]:
        levels = search.level_sets[rule : rule + level_set_words(training.n_codes[variable])]
        _mark_words(codes, n_words, lanes_in_set, levels, left)
    else:
        _mark_words(codes, n_words, _at_most, rule, left)


@step
def _lacking(packed: Any, bit: np.uint32) -> Any:
    return packed & bit == 0


@step
def _at_most(codes: Any, cut: np.uint32) -> Any:
    return codes <= cut


@step
def _mark_words(codes: Indices, n_words: int, go_left: Callable[[Any, Any], int], rule: Any, left: Indices) -> None:
    for word in range(n_words):
        low, high = load(codes, word * MEMBERS_PER_WORD), load(codes, word * MEMBERS_PER_WORD + LANES)
        left[np.uint64(word * LANES)] = go_left(low, rule) | go_left(high, rule) << LANES
