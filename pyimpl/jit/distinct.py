"""The distinct values of a predictor within a node, in ascending order, without sorting."""

import numpy as np

from pyimpl.arrays import Array, Indices
from pyimpl.jit import step
from pyimpl.jit.bits import count_bits, lowest_bit
from pyimpl.jit.lanes import FLAGS_PER_WORD, take_flags

_ONE = np.uint64(1)
_CODES_PER_MEMBER = 32


@step
def gather_packed(packed: Indices, members: Indices, gathered: Indices) -> np.uint32:
    """Fetch all the two-valued predictors at once, and return the bits of those that vary."""
    first, varying = packed[members[0]], np.uint32(0)
    for i in range(len(members)):
        bits = gathered[i] = packed[members[i]]
        varying |= bits ^ first
    return np.uint32(varying)


@step
def gather_few(column: Indices, members: Indices, gathered: Indices, distinct: Indices) -> int:
    """As `gather_many`, for codes that fit the bits of one word."""
    present = np.uint64(0)
    for i in range(len(members)):
        code = gathered[i] = column[members[i]]
        present |= _ONE << np.uint64(code)
    return _append_bits(present, 0, distinct, 0)


@step
def gather_many(
    column: Indices, n_codes: int, members: Indices, gathered: Indices, distinct: Indices, flags: Array
) -> int:
    """Copy the members' codes to `gathered`, list each once in `distinct`, and return how many there are.

    One row of `flags` marks codes. In a small node the other marks blocks of 64 codes, so that empty ones are skipped.
    """
    seen, seen_blocks = flags[0], flags[1]
    is_sparse, count = len(members) * _CODES_PER_MEMBER < n_codes, 0
    for i in range(len(members)):
        code = gathered[i] = column[members[i]]
        seen[code] = 1
        if is_sparse:
            seen_blocks[np.uint32(code >> 6)] = 1
    n_blocks = (n_codes + FLAGS_PER_WORD - 1) // FLAGS_PER_WORD
    for first_block in range(0, n_blocks, FLAGS_PER_WORD):
        every_block = ~np.uint64(0) >> np.uint64(max(first_block + FLAGS_PER_WORD - n_blocks, 0))
        blocks = take_flags(seen_blocks, first_block) if is_sparse else every_block
        while blocks:
            first_code = (first_block + lowest_bit(blocks)) * FLAGS_PER_WORD
            count = _append_bits(take_flags(seen, first_code), first_code, distinct, count)
            blocks &= blocks - _ONE
    return count


@step
def _append_bits(word: np.uint64, first_code: int, distinct: Indices, count: int) -> int:
    end: int = count + count_bits(word)
    while word:
        for i in range(4):  # overshooting is cheaper than finding out when to stop
            distinct[np.uint64(count + i)] = first_code + lowest_bit(word)
            word &= word - _ONE
        count += 4
    return end
