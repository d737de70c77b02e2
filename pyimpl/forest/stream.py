"""randomForestSRC's own random numbers: a shuffled Park-Miller stream for each tree and purpose.

Rules: docs/internals/randomForestSRC.md, "Random numbers".
"""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Indices, Ints
from pyimpl.jit import kernel, routine, step

_SEED_MODULUS = 714025
_MODULUS = 2**31 - 1
_MULTIPLIER = 16807
_LARGEST_UNIFORM = np.float32(1 - 1.2e-7)

# A stream is an int64 array: the shuffle table, then these two.
_SLOTS = 32
_STATE = 32
_OUTPUT = 33
STREAM_SIZE = 34


class Streams(NamedTuple):
    """One for each tree. Growing the tree moves them on."""

    samples: Ints
    splits: Ints

    @classmethod
    def of(cls, seed: int, ntree: int, are_shared: bool) -> "Streams":
        return cls(tree_streams(seed, ntree, 0, are_shared), tree_streams(seed, ntree, 1, are_shared))


def started_streams(seed: int, count: int, n_passed: int) -> Ints:
    """Streams from the `count` seeds that follow the first `n_passed` of those that `seed` gives."""
    streams = np.empty((count, STREAM_SIZE), np.int64)
    _start_streams(abs(seed) % _SEED_MODULUS, n_passed, streams)
    return streams


def tree_streams(seed: int, ntree: int, run: int, are_shared: bool = False) -> Ints:
    """A stream for each tree. Seeds are handed out in runs of `ntree`, so `ntree` changes every run but the first.

    A shared stream has a run of one seed, and is handed on from each tree to the next.
    """
    return (
        np.repeat(started_streams(seed, 1, run), ntree, 0) if are_shared else started_streams(seed, ntree, run * ntree)
    )


def hand_on(streams: Ints, tree: int) -> None:
    streams[tree] = streams[max(tree - 1, 0)]


@step
def _next_seed(seed: int) -> int:
    return (1366 * seed + 150889) % _SEED_MODULUS


@kernel
def _start_streams(seed: int, n_passed: int, streams: Ints) -> None:
    for i in range(-n_passed, len(streams)):
        seed = _next_seed(_next_seed(seed))
        while seed == 0:
            seed = _next_seed(seed)
        if i >= 0:
            _restart(streams[i], seed)


@step
def _fold(number: int) -> int:
    """A smaller number with the same remainder. Twice over gives the remainder itself."""
    return (number & _MODULUS) + (number >> 31)


@step
def _advance(state: int) -> int:
    return _fold(_fold(_MULTIPLIER * state))


@step
def _restart(stream: Ints, seed: int) -> None:
    for slot in range(_SLOTS + 7, -1, -1):
        seed = _advance(seed)
        if slot < _SLOTS:
            stream[slot] = seed
    stream[_STATE] = seed
    stream[_OUTPUT] = stream[1]  # the textbook starts from slot 0


@step
def copy_stream(source: Ints, target: Ints) -> None:
    for i in range(STREAM_SIZE):
        target[i] = source[i]


@step
def _draw(stream: Ints, state: int, output: int) -> tuple[int, int]:
    """The next state and output. The state is folded only once, so that the one after it need not wait as long."""
    state, slot = _fold(_MULTIPLIER * state), np.uint32(output >> 26)
    output, stream[slot] = stream[slot], _fold(state)
    return state, output


@step
def _as_uniform(output: int) -> float:
    return np.float64(min(np.float32(output * (1.0 / _MODULUS)), _LARGEST_UNIFORM))  # R rounds to float32


@step
def _as_position(uniform: float, size: int) -> np.uint32:
    return np.uint32(np.int64(np.ceil(uniform * size)) - 1)


@step
def uniform(stream: Ints) -> float:
    state, output = _draw(stream, stream[_STATE], stream[_OUTPUT])
    stream[_STATE], stream[_OUTPUT] = _fold(state), output
    return _as_uniform(output)


@routine
def skip(stream: Ints, count: int) -> None:
    """As `count` calls of `uniform`."""
    state, output = stream[_STATE], stream[_OUTPUT]
    for _ in range(count):
        state, output = _draw(stream, state, output)
    stream[_STATE], stream[_OUTPUT] = _fold(state), output


@step
def pick(stream: Ints, size: int) -> np.uint32:
    """A position below `size`. It costs a draw even when there is no choice."""
    return _as_position(uniform(stream), size)


def pick_each(stream: Ints, sizes: Ints) -> Ints:
    """A position below each of `sizes`."""
    picks = sizes.copy()
    _pick_in_place(stream, picks)
    return picks


@kernel
def _pick_in_place(stream: Ints, sizes: Ints) -> None:
    for i in range(len(sizes)):
        sizes[i] = pick(stream, sizes[i])


@step
def _remove(pool: Indices, position: np.uint32, size: int) -> np.uint32:
    item: np.uint32 = pool[position]
    pool[position] = pool[np.uint32(size - 1)]
    return item


@step
def take(stream: Ints, pool: Indices, size: int) -> np.uint32:
    """Draw one of the first `size` items of `pool`. The last of them takes its place."""
    return _remove(pool, pick(stream, size), size)


@step
def take_many(stream: Ints, pool: Indices, size: int, taken: Indices) -> None:
    """As one `take` after another. It is quicker to find all the positions first."""
    state, output = stream[_STATE], stream[_OUTPUT]
    for i in range(len(taken)):
        state, output = _draw(stream, state, output)
        taken[i] = _as_position(_as_uniform(output), size - i)
    stream[_STATE], stream[_OUTPUT] = _fold(state), output
    for i in range(len(taken)):
        taken[i] = _remove(pool, taken[i], size - i)
