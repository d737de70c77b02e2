"""The distinct values of a predictor within a node, in ascending order, without sorting."""

from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Array, Indices
from pyimpl.jit import step
from pyimpl.jit.bits import count_bits, lowest_bit
from pyimpl.jit.lanes import FLAGS_PER_WORD, LANES, aligned_zeros, choose, load, padded, splat, store, take_flags

_ONE = np.uint64(1)
_MOST_RANKED = 48  # members. A word has a bit for each
_CODES_PER_MEMBER, _FEW_CODES = 8, 3000  # with more than both, it pays to skip the codes that a node lacks


class Flags(NamedTuple):
    """Scratch space. Every flag is clear between uses."""

    by_code: Array  # a byte each
    words: Array  # a bit for each code
    by_word: Array  # a byte each
    places: Indices

    @classmethod
    def allocate(cls, n_codes: int) -> Self:
        n_words = padded(n_codes // FLAGS_PER_WORD)
        by_code, by_word = aligned_zeros((padded(n_codes),), np.uint8), aligned_zeros((n_words,), np.uint8)
        return cls(by_code, np.zeros(n_words, np.uint64), by_word, aligned_zeros((n_words,), np.uint32))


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
    column: Indices, n_codes: int, members: Indices, gathered: Indices, distinct: Indices, flags: Flags
) -> int:
    """Copy the members' codes to `gathered`, list each once in `distinct`, and return how many there are."""
    codes = gathered[: len(members)]
    for i in range(len(members)):
        codes[i] = column[members[i]]
    if len(codes) <= _MOST_RANKED:
        return _distinct_by_rank(gathered, len(codes), distinct, flags.places)
    if max(len(codes) * _CODES_PER_MEMBER, _FEW_CODES) < n_codes:
        return _distinct_by_bits(codes, n_codes, distinct, flags)
    for i in range(len(codes)):
        flags.by_code[codes[i]] = 1
    return _list_flags(flags.by_code, n_codes, distinct)


@step
def rank_each(codes: Indices, n: int, ranks: Indices) -> None:
    """For each of the first `n` codes, how many of them are smaller. Both arrays are padded."""
    for first in range(0, n, LANES):
        own, rank = load(codes, first), splat(np.uint32(0))
        for i in range(n):
            rank = choose(own > codes[i], rank + 1, rank)
        store(ranks, first, rank)


@step
def _distinct_by_rank(codes: Indices, n: int, distinct: Indices, ranks: Indices) -> int:
    """Equal codes have one rank, and leave gaps after it."""
    rank_each(codes, n, ranks)
    taken = np.uint64(0)
    for i in range(n):
        distinct[ranks[i]] = codes[i]
        taken |= _ONE << np.uint64(ranks[i])
    count: int = count_bits(taken)
    for i in range(count if count < n else 0):
        distinct[i] = distinct[np.uint64(lowest_bit(taken))]
        taken &= taken - _ONE
    return count


@step
def _distinct_by_bits(codes: Indices, n_codes: int, distinct: Indices, flags: Flags) -> int:
    """Only the words that hold a code are visited."""
    for i in range(len(codes)):
        word = np.uint32(codes[i] >> 6)
        flags.words[word] |= _ONE << np.uint64(codes[i] & 63)
        flags.by_word[word] = 1
    count = 0
    for i in range(_list_flags(flags.by_word, n_codes // FLAGS_PER_WORD + 1, flags.places)):
        word = flags.places[i]
        count = _append_bits(flags.words[word], int(np.int64(word)) * FLAGS_PER_WORD, distinct, count)
        flags.words[word] = 0
    return count


@step
def _list_flags(flags: Array, n: int, raised: Indices) -> int:
    count = 0
    for first in range(0, n, FLAGS_PER_WORD):
        count = _append_bits(take_flags(flags, first), first, raised, count)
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
