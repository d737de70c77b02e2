"""What a split does to rows.

Rules: docs/internals/randomForestSRC.md, "Prediction".
"""

from typing import Any

import numpy as np

from pyimpl.arrays import Indices
from pyimpl.jit import step
from pyimpl.jit.lanes import splat
from pyimpl.jit.moves import gather, load_within
from pyimpl.jit.partition import partition
from pyimpl.jit.prefetching import prefetch_ahead

LEVELS_PER_WORD = 32
CODES_PER_LINE = 16  # of the processor's cache

_Split = tuple[Indices, bool, np.uint32, Indices]


@step
def is_quicker_by_row(members: Indices, by_row: Indices) -> bool:
    """A small node's rows lie far apart. By row, its whole subtree finds their codes in a few lines of the cache."""
    return len(members) * CODES_PER_LINE < len(by_row)


@step
def level_set_words(n_levels: int) -> int:
    """There is room for one level more, so that an unseen label finds a clear bit and goes right."""
    return n_levels // LEVELS_PER_WORD + 1


@step
def word_of(level: np.uint32) -> np.uint32:
    return np.uint32(level >> 5)


@step
def bit_of(level: np.uint32) -> np.uint32:
    return np.uint32(np.uint32(1) << np.uint32(level & 31))


@step
def holds(word: np.uint32, level: np.uint32) -> bool:
    return bool(np.uint32(word & bit_of(level)))


@step
def lanes_in_set(levels: Any, words: Indices) -> int:
    found = 0
    for word in range(len(words)):
        found |= (levels >> 5 == word) & (splat(words[word]) >> (levels & 31) & 1 != 0)
    return found


@step
def goes_left(code: np.uint32, by_levels: bool, rule: np.uint32, level_sets: Indices) -> bool:
    if by_levels:
        return holds(level_sets[np.uint32(rule + word_of(code))], code)
    return bool(code <= rule)


@step
def _sides_of_codes(codes: Any, by_levels: bool, rule: np.uint32, level_sets: Indices) -> tuple[int, int]:
    left = gather(level_sets, (codes >> 5) + rule) >> (codes & 31) & 1 != 0 if by_levels else codes <= rule
    return left, ~left


@step
def _sides_by_row(own: Any, first: int, rows_and_split: tuple[Indices, _Split]) -> tuple[int, int]:
    rows, (column, by_levels, rule, level_sets) = rows_and_split
    prefetch_ahead(column, rows, first)
    return _sides_of_codes(gather(column, own), by_levels, rule, level_sets)


@step
def _sides_by_position(_: Any, first: int, split: _Split) -> tuple[int, int]:
    codes, by_levels, rule, level_sets = split
    return _sides_of_codes(load_within(codes, first), by_levels, rule, level_sets)


@step
def split_rows(
    rows: Indices, column: Indices, by_levels: bool, rule: np.uint32, level_sets: Indices, spare: Indices
) -> int:
    """Move the rows that go left to the front, and return their number."""
    return partition(rows, spare, _sides_by_row, (rows, (column, by_levels, rule, level_sets)))[0]


@step
def split_gathered(
    rows: Indices, codes: Indices, by_levels: bool, rule: np.uint32, level_sets: Indices, spare: Indices
) -> int:
    """As `split_rows`, where `codes` are those of the `rows`, in their order."""
    return partition(rows, spare, _sides_by_position, (codes[: len(rows)], by_levels, rule, level_sets))[0]
