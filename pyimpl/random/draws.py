"""Uniforms and indices, taken from a Mersenne Twister as R takes them.

Rules: docs/internals/r-random.md, "One index" and "Sampling without weights".
"""

import numpy as np
from numba.np.random.generator_core import next_uint32
from numpy.random import Generator

from pyimpl.arrays import Ints
from pyimpl.jit import kernel, step
from pyimpl.jit.bits import bit_length

UNIT = 2.0**-32
SMALLEST_UNIFORM = 0.5 / (2**32 - 1)  # R's stand-in for 0


@step
def uniform(generator: Generator) -> float:
    return max(float(next_uint32(generator.bit_generator)) * UNIT, SMALLEST_UNIFORM)


@step
def index_below(generator: Generator, rounding: bool, n: int) -> int:
    if rounding:
        return int(n * uniform(generator))
    bits: int = bit_length(n - 1)
    while True:
        index = 0
        for _ in range(bits // 16 + 1):
            index = index << 16 | int(np.int64(next_uint32(generator.bit_generator)) >> 16)
        index &= (1 << bits) - 1
        if index < n:
            return index


@kernel
def with_replacement(generator: Generator, rounding: bool, n: int, picked: Ints) -> None:
    for i in range(len(picked)):
        picked[i] = index_below(generator, rounding, n)


@kernel
def without_replacement(generator: Generator, rounding: bool, pool: Ints, picked: Ints) -> None:
    for i in range(len(picked)):
        remaining = len(pool) - i
        index = index_below(generator, rounding, remaining)
        picked[i] = pool[index]
        pool[index] = pool[remaining - 1]
