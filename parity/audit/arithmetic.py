"""Claims that one printed figure follows from others. Each figure stands for its whole rounding interval."""

import itertools
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, Literal, Self

from pydantic import Field, model_validator
from scipy.special import ndtr, ndtri

from parity.audit.claim import ClaimWithoutData, Count, Figure, Judgement, Quantity, Rate
from parity.ground.printed import Printed

Number = Fraction | float
Span = tuple[Any, Any]


def _over(function: Callable[..., Number], *figures: Printed) -> Span:
    """The least and greatest value of a function that is monotone in each figure."""
    corners = [function(*corner) for corner in itertools.product(*((each.low, each.high) for each in figures))]
    return min(corners), max(corners)


def overlaps(stated: Printed, span: Span) -> bool:
    return bool(span[0] <= stated.high and stated.low <= span[1]) or any(map(stated.admits, span))


def show(stated: Printed, value: Number) -> str:
    """To one more digit than the stated figure, unless both are whole."""
    return stated.show(value, 0 if stated.unit == 1 and value % 1 == 0 else 1)


def _set_against(stated: Printed, formula: str, central: Number, span: Span) -> Judgement:
    line = f"{formula} = {show(stated, central)}"
    if span[0] != span[1]:
        line += f", or {show(stated, span[0])} to {show(stated, span[1])} allowing for rounding"
    holds, working = overlaps(stated, span), [f"{line}. Stated: {stated}."]
    if not holds and overlaps(stated, (-span[1], -span[0])):
        working.append("It would fit with the opposite sign. If the paper means a fall, write it as negative.")
    return Judgement.on_consistency(holds, working)


def _by_formula(stated: Printed, formula: str, function: Callable[..., Number], *figures: Printed) -> Judgement:
    central = function(*(figure.value for figure in figures))
    return _set_against(stated, formula.format(*figures), central, _over(function, *figures))


def _by_division(stated: Printed, formula: str, function: Callable[..., Number], *figures: Any) -> Judgement:
    if figures[-1].low <= 0 <= figures[-1].high:
        return Judgement.lacking(f"a divisor that cannot be 0, as {figures[-1]} can")
    return _by_formula(stated, formula, function, *figures)


class Difference(ClaimWithoutData):
    inputs = ("first", "second")

    first: Quantity
    second: Quantity
    value: Quantity
    absolute: bool = False

    @model_validator(mode="after")
    def _in_one_unit(self) -> Self:
        if self.first.percent and self.second.percent and not self.value.percent:
            raise ValueError("first and second are percentages, so write value with % too, in percentage points.")
        return self

    def judge(self) -> Judgement:
        if not self.absolute:
            return _by_formula(self.value, "{} - {}", lambda a, b: a - b, self.first, self.second)
        low, high = _over(lambda a, b: a - b, self.first, self.second)
        central, span = abs(self.first.value - self.second.value), (max(low, -high, 0), max(-low, high))
        return _set_against(self.value, f"|{self.first} - {self.second}|", central, span)


class Ratio(ClaimWithoutData):
    inputs = ("numerator", "denominator")

    numerator: Quantity
    denominator: Quantity
    value: Figure

    def judge(self) -> Judgement:
        return _by_division(self.value, "{} / {}", lambda a, b: a / b, self.numerator, self.denominator)


class Change(ClaimWithoutData):
    """A fall is negative."""

    inputs = ("before", "after")

    before: Quantity
    after: Quantity
    value: Figure

    def judge(self) -> Judgement:
        return _by_division(self.value, "({0} - {1}) / {1}", lambda a, b: (a - b) / b, self.after, self.before)


class Total(ClaimWithoutData):
    parts: list[Quantity] = Field(min_length=1)
    value: Quantity

    def judge(self) -> Judgement:
        central, *span = (sum(getattr(part, end) for part in self.parts) for end in ("value", "low", "high"))
        return _set_against(self.value, " + ".join(map(str, self.parts)), central, (span[0], span[1]))


class Product(ClaimWithoutData):
    factors: list[Quantity] = Field(min_length=2, max_length=8)
    value: Quantity

    def judge(self) -> Judgement:
        formula = " x ".join(["{}"] * len(self.factors))
        return _by_formula(self.value, formula, lambda *factors: math.prod(factors), *self.factors)


class Order(ClaimWithoutData):
    """That one figure is no larger than another."""

    smaller: Quantity
    larger: Quantity

    def judge(self) -> Judgement:
        holds = self.smaller.low <= self.larger.high
        return Judgement.on_consistency(
            holds, [f"{self.smaller} {'need not be' if holds else 'is'} above {self.larger}."]
        )


class Listing(ClaimWithoutData):
    items: list[str]
    count: Count

    def judge(self) -> Judgement:
        n = len(set(self.items))
        return Judgement.on_consistency(n == self.count, [f"{n} different items are named. Stated: {self.count}."])


class Bootstrap(ClaimWithoutData):
    """The share of n rows expected in a sample of n drawn with replacement."""

    inputs = ("n",)

    n: Count = Field(gt=0)
    value: Rate

    def judge(self) -> Judgement:
        share = 1 - (1 - 1 / self.n) ** self.n
        return _set_against(self.value, f"1 - (1 - 1/{self.n})^{self.n}", share, (share, share))


class Percentage(ClaimWithoutData):
    """With no count, whether any whole number would do."""

    inputs = ("total",)

    count: Count | None = None
    total: Count = Field(gt=0)
    value: Rate

    def judge(self) -> Judgement:
        count = min(max(round(self.value.value * self.total), 0), self.total) if self.count is None else self.count
        share = Fraction(count, self.total)
        formula = f"{'The nearest count gives ' * (self.count is None)}{count:,} / {self.total:,}"
        return _set_against(self.value, formula, share, (share, share))


class Interval(ClaimWithoutData):
    """`symmetric` adds that it is a normal interval on that scale, from which the p-value follows."""

    inputs = ("low", "high")

    estimate: Figure
    low: Figure
    high: Figure
    symmetric: Literal["linear", "log"] | None = None
    level: Rate = Printed.parse("95%")
    p_value: Rate | None = None

    @model_validator(mode="after")
    def _has_a_scale(self) -> Self:
        if self.p_value and not self.symmetric:
            raise ValueError('A p_value needs symmetric = "linear", or "log" for a ratio.')
        if not 0 < self.level.value < 1:
            raise ValueError("level must lie between 0 and 1.")
        return self

    def judge(self) -> Judgement:
        inside = self.low.low <= min(self.estimate.high, self.high.high) and self.estimate.low <= self.high.high
        line = f"{self.estimate} lies {'within' if inside else 'outside'} {self.low} to {self.high}."
        parts = [Judgement.on_consistency(inside, [line])]
        if self.symmetric == "log" and min(self.low.low, self.estimate.low) <= 0:
            parts.append(Judgement.lacking("limits that are surely above 0, for the log scale"))
        elif self.symmetric and inside:
            parts += self._as_normal()
        return Judgement.together(parts)

    def _as_normal(self) -> list[Judgement]:
        low, high = self.low, self.high
        scale: Callable[[Any], float] = math.log if self.symmetric == "log" else float
        if self.symmetric == "log":
            parts = [_by_formula(self.estimate, "sqrt({} x {})", lambda a, b: math.sqrt(a * b), low, high)]
        else:
            parts = [_by_formula(self.estimate, "({} + {}) / 2", lambda a, b: (a + b) / 2, low, high)]
        if not self.p_value:
            return parts
        reach = 2 * ndtri((1 + float(self.level.value)) / 2)

        def p_value(distance: float, width: float) -> float:
            return float(2 * ndtr(-distance * reach / width)) if width > 0 else float(not distance)

        least, most = scale(self.estimate.low), scale(self.estimate.high)
        narrow, wide = _over(lambda a, b: scale(b) - scale(a), low, high)
        central = p_value(abs(scale(self.estimate.value)), scale(high.value) - scale(low.value))
        span = p_value(max(-least, most), narrow), p_value(max(least, -most, 0), wide)
        return [*parts, _set_against(self.p_value, "The p-value that the interval implies", central, span)]
