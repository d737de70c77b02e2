"""A cut as R keeps it: printed to six significant digits, and read back by R's own conversion."""

from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

_LONG_DOUBLE_BITS = 64


def _to_long_double(exact: Fraction) -> Fraction:
    exponent = exact.numerator.bit_length() - exact.denominator.bit_length()
    exponent += abs(exact) >= Fraction(2) ** exponent
    unit = Fraction(2) ** (exponent - _LONG_DOUBLE_BITS)
    return round(exact / unit) * unit


@lru_cache(maxsize=4096)
def as_r_reads(text: str) -> float:
    """R scales the digits in long double and rounds again, so it can differ from `float` in the last bit."""
    exponent = int(Decimal(text).as_tuple().exponent)
    digits = Fraction(text) / Fraction(10) ** exponent
    scale = _to_long_double(Fraction(10) ** abs(exponent))
    return float(_to_long_double(digits / scale if exponent < 0 else digits * scale))


def cut_between(low: float, high: float, r_defects: bool) -> float:
    """Values below the cut go left. Unless `r_defects`, rounding may not carry it past `low` or `high`."""
    midpoint = 0.5 * (low + high)
    printed = as_r_reads(f"{midpoint:g}")
    if r_defects or low < printed <= high:
        return printed
    return midpoint if midpoint > low else high
