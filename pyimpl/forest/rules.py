"""What a split does to rows."""

import numpy as np

from pyimpl.arrays import Indices
from pyimpl.jit import step

LEVELS_PER_WORD = 32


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
def goes_left(code: np.uint32, by_levels: bool, rule: np.uint32, level_sets: Indices) -> bool:
    if by_levels:
        return holds(level_sets[np.uint32(rule + word_of(code))], code)
    return bool(code <= rule)


@step
def partition(
    rows: Indices, column: Indices, by_levels: bool, rule: np.uint32, level_sets: Indices, spare: Indices
) -> int:
    """Move the rows that go left to the front, keeping both sides in order. Returns their number."""
    n_left = np.uint64(0)
    for i in range(len(rows)):
        # Writing to both sides costs less than a branch that cannot be predicted.
        row = rows[n_left] = spare[np.uint64(i) - n_left] = rows[i]
        n_left += np.uint64(goes_left(column[row], by_levels, rule, level_sets))
    right = rows[np.int64(n_left) :]
    for i in range(len(right)):
        right[i] = spare[i]
    return len(rows) - len(right)
