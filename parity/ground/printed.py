"""A figure as printed. "0.70" and "0.7" claim different things, so figures are read from text."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from parity.errors import InputError

_FIGURE = re.compile(
    r"(?P<bound>[<>]=?)?\s*"
    r"(?P<number>[+-]?(?=\.?[0-9])(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,2})?)"
    r"\s*(?P<percent>%)?"
)
_TYPESET = {
    "\N{MINUS SIGN}": "-",
    "\N{EN DASH}": "-",
    "\N{MIDDLE DOT}": ".",
    "\N{LESS-THAN OR EQUAL TO}": "<=",
    "\N{GREATER-THAN OR EQUAL TO}": ">=",
}
_LONGEST = 100
# Relative error allowed to a float, which a sum of many terms can carry just over a boundary.
_FLOAT_SLACK = Fraction(1, 10**13)


@dataclass(frozen=True)
class Printed:
    """Stands for every number from `low` to `high`, both included, as programs round halves in different ways.

    `unit` is the worth of the last digit. A percentage is a share: "12.4%" has the `value` 0.124. A bound is on a
    probability: "<0.001" reaches down to 0, and ">0.99" up to 1.
    """

    text: str
    value: Fraction
    low: Fraction
    high: Fraction
    unit: Fraction
    percent: bool

    @classmethod
    def parse(cls, text: str) -> "Printed":
        if not isinstance(text, str):
            raise InputError(f'Give the figure {text!r} as text, in quotes like "0.70": its digits set the tolerance.')
        text = text.strip()
        found = _FIGURE.fullmatch(text.translate(str.maketrans(_TYPESET))) if len(text) <= _LONGEST else None
        if not found:
            raise InputError(
                f"{text[:_LONGEST]!r} is not a figure. Write one number with a point for its decimals, "
                "such as 0.70, 12.4%, 1,065, 1.2e-4 or <0.001."
            )
        number, percent = Decimal(found["number"].replace(",", "")), bool(found["percent"])
        scale = 100 if percent else 1
        value, unit = Fraction(number) / scale, Fraction(10) ** int(number.as_tuple().exponent) / scale
        if not found["bound"]:
            return cls(text, value, value - unit / 2, value + unit / 2, unit, percent)
        if not 0 < value < 1:
            raise InputError(f"{text!r} is not a bound on a probability, such as <0.001 or >99%. Give the figure.")
        low, high = (Fraction(0), value) if "<" in found["bound"] else (value, Fraction(1))
        return cls(text, value, low, high, unit, percent)

    def admits(self, number: float | Fraction) -> bool:
        """Whether `number` could have been printed like this. Fractions and integers are judged exactly."""
        if isinstance(number, Fraction | int):
            return self.low <= number <= self.high
        if not math.isfinite(number):
            return False
        exact = Fraction(float(number))
        slack = abs(exact) * _FLOAT_SLACK
        return self.low - slack <= exact <= self.high + slack

    def show(self, number: float | Fraction, extra_digits: int = 0) -> str:
        """`number` to this figure's last digit, or some beyond it, and as a percentage if this is one."""
        if not isinstance(number, Fraction) and not math.isfinite(number):
            return str(number)
        scale = 100 if self.percent else 1
        decimals = max(0, extra_digits - round(math.log10(self.unit * scale)))
        exact = number if isinstance(number, Fraction) else Fraction(float(number))
        rounded = Decimal(f"{round(exact * scale * 10**decimals)}e-{decimals}")
        return format(rounded, ",f" if "," in self.text else "f") + ("%" if self.percent else "")

    def __str__(self) -> str:
        return self.text
