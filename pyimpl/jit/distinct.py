"""The distinct values of a predictor within a node, in ascending order, without sorting.

A forest wants only their number and a few of them. So those of a large node are marked with a bit for each code, and
the marks are counted in blocks of words. The value of any rank is then found without listing the others.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from pyimpl.arrays import Array, Indices, Ints
from pyimpl.jit import step
from pyimpl.jit.bits import bit_length, count_bits, lowest_bit
from pyimpl.jit.lanes import (
    FLAGS_PER_WORD,
    LANES,
    aligned_zeros,
    bit_counts,
    choose,
    load,
    padded,
    splat,
    store,
    take_flags,
    total_of,
)
from pyimpl.jit.prefetching import take_rows

PAST_ALL = 2**32 - 1  # a code that is left of no cut

_ONE = np.uint64(1)
_FEW_MEMBERS, _MOST_RANKED = 48, 112  # comparing each member with each is quickest up to about these
_FEW_WORDS = 64  # with this many more than half the members, reading every flag takes too long
_MOST_FLAGGED = 2048  # words. A byte for each code is the quickest mark, but any more would crowd the cache
_WORDS_PER_MEMBER = 4  # up to this many, counting every word's bits is quicker than counting as they are set

# In `Distinct.state`. Values that are listed have no blocks. A block has 2 ** _SHIFT words, in this _ROW of the marks.
_N_BLOCKS, _SHIFT, _ROW, _N_TOUCHED = range(4)


class Distinct(NamedTuple):
    """What `count_distinct` last found."""

    listed: Indices
    flags: Array  # a byte for each code, clear between uses
    words: Array  # two rows of marks: one that is written whole, and one that is clear but for the `touched` words
    touched: Indices
    before: Indices  # per block: how many marks the earlier ones have
    ranks: Indices  # scratch
    lanes: Array  # scratch
    state: Ints

    @classmethod
    def allocate(cls, n_members: int, n_codes: int) -> Self:
        n_words = padded(n_codes // FLAGS_PER_WORD)
        listed, touched = aligned_zeros((2, padded(n_members)), np.uint32)
        before, ranks = aligned_zeros((2, n_words), np.uint32)
        flags, words = aligned_zeros((padded(n_codes),), np.uint8), aligned_zeros((2, n_words), np.uint64)
        return cls(
            listed, flags, words, touched, before, ranks, aligned_zeros((2, LANES), np.uint64), np.zeros(4, np.int64)
        )


@step
def gather_packed(packed: Indices, members: Indices, gathered: Indices) -> np.uint32:
    """Fetch all the two-valued predictors at once, and return the bits of those that vary."""
    first, varying = packed[members[0]], np.uint32(0)
    for i in range(len(members)):
        bits = gathered[i] = packed[members[i]]
        varying |= bits ^ first
    return np.uint32(varying)


@step
def count_distinct(column: Indices, n_codes: int, members: Indices, gathered: Indices, found: Distinct) -> int:
    """Copy the members' codes to `gathered`, and return how many differ."""
    n, n_words, present = len(members), (n_codes - 1) // FLAGS_PER_WORD + 1, np.uint64(0)
    found.state[_N_BLOCKS] = 0
    if n_words == 1:
        for i in range(n):
            code = gathered[i] = column[members[i]]
            present |= _ONE << np.uint64(code)
        return _append_bits(present, 0, found.listed, 0)
    take_rows(column, members, gathered)
    if n <= min(_FEW_MEMBERS + n_words // 4, _MOST_RANKED):
        return _list_by_rank(gathered, n, found.listed, found.ranks)
    if n_words <= min(n // 2 + _FEW_WORDS, _MOST_FLAGGED):
        return _mark_by_flags(gathered, n, n_words, found)
    if n_words <= _WORDS_PER_MEMBER * n:
        return _mark_every_word(gathered, n, n_words, found)
    return _mark_some_words(gathered, n, n_words, found)


@step
def list_distinct(found: Distinct) -> None:
    """Put them all in `found.listed`."""
    shift, count = found.state[_SHIFT], 0
    for block in range(found.state[_N_BLOCKS]):
        word = block << shift
        while count < found.before[block + 1]:
            count = _append_bits(found.words[found.state[_ROW], word], word * FLAGS_PER_WORD, found.listed, count)
            word += 1


@step
def look_up_distinct(found: Distinct, ranks: Indices, n: int) -> None:
    """Replace the first `n` of the padded `ranks` by the values that so many others are below."""
    if not found.state[_N_BLOCKS]:
        for i in range(n):
            ranks[i] = found.listed[ranks[i]]
        return
    for first in range(0, n, LANES):
        _find_marks(found, ranks[first:], min(n - first, LANES))


@step
def _find_marks(found: Distinct, ranks: Indices, n: int) -> None:
    """Up to sixteen at once: first their blocks, then their words, and then their bits."""
    shift, places = found.state[_SHIFT], found.ranks
    words, own_word, own_rank = found.words[found.state[_ROW]], found.lanes[0], found.lanes[1]
    store(places, 0, _count_smaller(found.before, found.state[_N_BLOCKS], load(ranks, 0) + 1) - 1)
    for i in range(n):
        at, rank = np.uint64(places[i] << shift), np.int64(ranks[i]) - found.before[places[i]]
        while rank >= count_bits(words[at]):
            at, rank = at + _ONE, rank - count_bits(words[at])
        ranks[i], own_word[i], own_rank[i] = at * np.uint64(FLAGS_PER_WORD), words[at], rank
    store(own_rank, 0, _nth_bits(load(own_word, 0), load(own_rank, 0)))
    for i in range(n):
        ranks[i] += own_rank[i]


@step
def _nth_bits(words: Any, n: Any) -> Any:
    """In each lane, the position of the set bit that has `n` below it."""
    above, half = splat(np.uint64(FLAGS_PER_WORD)), FLAGS_PER_WORD // 2
    while half:
        above = choose(bit_counts(words << above - half) <= n, above - half, above)
        half >>= 1
    return splat(np.uint64(FLAGS_PER_WORD)) - above


@step
def rank_each(codes: Indices, n: int, ranks: Indices) -> None:
    """For each of the first `n` codes, how many of them are smaller. The padding of both arrays is overwritten."""
    codes[n] = PAST_ALL
    for first in range(0, n, LANES):
        store(ranks, first, _count_smaller(codes, n, load(codes, first)))


@step
def _count_smaller(codes: Indices, n: int, lanes: Any) -> Any:
    """In the first `n` codes, for each lane. The code after those must not be smaller than any."""
    even = odd = splat(np.uint32(0))
    for i in range(n + 1 >> 1):  # two counts, so that no addition waits for the last
        even, odd = choose(lanes > codes[2 * i], even + 1, even), choose(lanes > codes[2 * i + 1], odd + 1, odd)
    return even + odd


@step
def _list_by_rank(codes: Indices, n: int, listed: Indices, ranks: Indices) -> int:
    """Equal codes have one rank, and leave gaps after it."""
    rank_each(codes, n, ranks)
    total = count = 0
    for first in range(0, n, LANES):
        store(listed, first, splat(np.uint32(PAST_ALL)))
    for i in range(n):
        listed[ranks[i]], total = codes[i], total + ranks[i]
    if 2 * total == n * (n - 1):
        return n
    for i in range(n):
        code = listed[np.uint64(count)] = listed[i]
        count += code != PAST_ALL
    return count


@step
def _mark_by_flags(codes: Indices, n: int, n_words: int, found: Distinct) -> int:
    for i in range(n):
        found.flags[codes[i]] = 1
    count = 0
    for word in range(n_words):
        marks = found.words[0, word] = take_flags(found.flags, word * FLAGS_PER_WORD)
        count += count_bits(marks)
        found.before[word + 1] = count
    found.state[_N_BLOCKS], found.state[_SHIFT], found.state[_ROW] = n_words, 0, 0
    return count


@step
def _mark_every_word(codes: Indices, n: int, n_words: int, found: Distinct) -> int:
    words, n_blocks, count = found.words[0], (n_words - 1) // LANES + 1, 0
    for block in range(n_blocks):
        store(words, block * LANES, splat(np.uint64(0)))
    for i in range(n):
        words[np.uint32(codes[i] >> 6)] |= _ONE << np.uint64(codes[i] & 63)
    for block in range(n_blocks):
        count += int(np.int64(total_of(bit_counts(load(words, block * LANES)))))
        found.before[block + 1] = count
    found.state[_N_BLOCKS], found.state[_SHIFT], found.state[_ROW] = n_blocks, bit_length(LANES - 1), 0
    return count


@step
def _mark_some_words(codes: Indices, n: int, n_words: int, found: Distinct) -> int:
    """There are about twice as many blocks as a block has words, which balances counting against finding."""
    words, counts, shift = found.words[1], found.before[1:], (bit_length(n_words) >> 1) - 1
    n_blocks, count = (n_words >> shift) + 1, 0
    for i in range(found.state[_N_TOUCHED]):
        words[found.touched[i]] = 0
    for block in range(n_blocks):
        counts[block] = 0
    for i in range(n):
        word = found.touched[i] = np.uint32(codes[i] >> 6)
        bit = _ONE << np.uint64(codes[i] & 63)
        counts[np.uint32(word >> shift)] += not words[word] & bit
        words[word] |= bit
    for block in range(n_blocks):
        count = counts[block] = count + counts[block]
    found.state[_N_BLOCKS], found.state[_SHIFT], found.state[_ROW], found.state[_N_TOUCHED] = n_blocks, shift, 1, n
    return count


@step
def _append_bits(word: np.uint64, first_code: int, listed: Indices, count: int) -> int:
    end: int = count + count_bits(word)
    while word:
        for i in range(4):  # overshooting is cheaper than finding out when to stop
            listed[np.uint64(count + i)] = first_code + lowest_bit(word)
            word &= word - _ONE
        count += 4
    return end
