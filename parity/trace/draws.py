"""How far apart two states of R's generator are."""

import numpy as np

from parity.ground.case import Array

_WORDS = 624
_BLOCKS_AT_ONCE = 256


def draws_between(earlier: Array, later: Array, most: int) -> int | None:
    """How many uniform numbers lead from one .Random.seed to the other, or None if up to `most` do not.

    The kinds of sampler and of normal numbers are ignored. Only Mersenne-Twister's draws can be counted.
    """
    if any(len(state) != _WORDS + 2 or state[0] % 100 != 3 for state in (earlier, later)):
        return None
    within_block = int(later[1]) - int(earlier[1])
    if np.array_equal(earlier[2:], later[2:]):
        return within_block if 0 <= within_block <= most else None
    # A state's words are those of one block of 624 outputs, so that block is looked for among the ones to come.
    wanted, twister = _twister(later, 0).random_raw(_WORDS), _twister(earlier, _WORDS)
    n_blocks = (most - within_block) // _WORDS
    for done in range(0, n_blocks, _BLOCKS_AT_ONCE):
        blocks = twister.random_raw((min(_BLOCKS_AT_ONCE, n_blocks - done), _WORDS))
        for found in np.flatnonzero(blocks[:, 0] == wanted[0]):
            if np.array_equal(blocks[found], wanted):
                return (done + int(found) + 1) * _WORDS + within_block
    return None


def _twister(state: Array, position: int) -> np.random.MT19937:
    twister = np.random.MT19937(0)
    key = (np.asarray(state[2:], np.int64) % 2**32).astype(np.uint32)
    twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": position}}
    return twister
