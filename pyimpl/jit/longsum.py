"""R's `sum`, which adds in x87 long double: a 64-bit significand, rounded to a double only at the end.

A running total is two doubles, `high + low`, so the result is the same on every processor.

Rules: docs/internals/r-random.md, "Long sums".
"""

import numpy as np

from pyimpl.arrays import Floats
from pyimpl.jit import routine, step

_EXPONENT_BITS = 0x7FF0000000000000
_EDGE = 2.0**-20  # how near a power of two the quick path may come; `low` stays far smaller


@step
def _two_sum(a: float, b: float) -> tuple[float, float]:
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


@step
def _power_of_two_below(number: float) -> float:
    return float(np.int64(np.float64(number).view(np.int64) & _EXPONENT_BITS).view(np.float64))


@step
def long_add(high: float, low: float, term: float) -> tuple[float, float]:
    total, error = _two_sum(high, term)
    if not np.isfinite(total):
        return total, 0.0
    rest, beyond = _two_sum(low, error)
    total, rest = _two_sum(total, rest)
    power = _power_of_two_below(total)
    if abs(total) == power and rest * np.sign(total) < 0:
        power /= 2
    unit = power * 2.0**-63
    if unit == 0:
        return total, rest
    units = rest / unit
    rounded = np.rint(units)
    if beyond != 0 and abs(units - rounded) == 0.5:
        rounded = np.floor(units) + (beyond > 0)
    return total, rounded * unit


@routine
def long_sum(terms: Floats) -> float:
    """While the total stays between two powers of two, adding to a large offset does the rounding."""
    high = offset = offset_low = floor = ceiling = 0.0
    for i in range(len(terms)):
        total, error = _two_sum(high, terms[i])
        if floor < abs(total) < ceiling:
            high, offset_low = total, offset_low + error
        else:
            high, low = _two_sum(high, offset_low - offset) if np.isfinite(high) else (high, 0.0)
            high, low = long_add(high, low, terms[i])
            power = _power_of_two_below(high) if np.isfinite(high) else 0.0
            floor, ceiling, offset = power * (1 + _EDGE), power * (2 - _EDGE), power * (1.5 * 2.0**-11)
            if abs(high) == power:  # the total may lie just below, where the grid is finer
                floor = ceiling = offset = 0.0
            offset_low = offset + low
    return high + (offset_low - offset)
