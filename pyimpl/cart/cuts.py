"""A cut as R keeps it: printed to six significant digits, and read back by R's own conversion.

See "Predicting" in docs/internals/tree.md.
"""

import math
from functools import lru_cache

_LONG_DOUBLE_BITS = 64


def _to_long_double(numerator: int, denominator: int) -> tuple[int, int]:
    """The nearest long double to a positive ratio, as another ratio. `Fraction` would take five times as long."""
    shift = _LONG_DOUBLE_BITS - (numerator.bit_length() - denominator.bit_length())
    up, down = max(shift, 0), max(-shift, 0)
    if numerator << up >= denominator << (down + _LONG_DOUBLE_BITS):
        down += 1
    bits, rest = divmod(numerator << up, denominator << down)
    bits += 2 * rest + bits % 2 > denominator << down  # a half goes to the even neighbour
    return bits << down, 1 << up


@lru_cache(maxsize=4096)
def as_r_reads(text: str) -> float:
    """R scales the digits in long double and rounds again, so it can differ from `float` in the last bit."""
    mantissa, _, power = text.partition("e")
    whole, _, decimals = mantissa.removeprefix("-").partition(".")
    digits, exponent = int(whole + decimals), int(power or 0) - len(decimals)
    scale, unit = _to_long_double(10 ** abs(exponent), 1)
    numerator, denominator = _to_long_double(*((digits * unit, scale) if exponent < 0 else (digits * scale, unit)))
    return -numerator / denominator if text.startswith("-") else numerator / denominator


def cut_between(low: float, high: float, r_defects: bool) -> float:
    """Values below the cut go left. Unless `r_defects`, rounding may not carry it past `low` or `high`."""
    midpoint = 0.5 * (low + high)
    if math.isinf(midpoint):  # the sum overflowed
        midpoint = 0.5 * low + 0.5 * high
    printed = as_r_reads(f"{midpoint:g}")
    if r_defects or low < printed <= high:
        return printed
    return midpoint if midpoint > low else high
