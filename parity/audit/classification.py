"""Whether any 2 x 2 table of whole numbers gives a set of printed rates."""

import bisect
import itertools
import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from parity.audit.arithmetic import Span
from parity.audit.claim import ClaimWithoutData, Count, Judgement, Rate
from parity.audit.lattice import Inequality, TooThinError, find_point
from parity.ground.printed import Printed

CELLS = ("tp", "fp", "fn", "tn")
# Each as the cells that are added in it.
COUNTS = {**{cell: (cell,) for cell in CELLS}, "positives": ("tp", "fn"), "misclassified": ("fp", "fn")}
RATES = {
    "prevalence": (("tp", "fn"), CELLS),
    "misclassification": (("fp", "fn"), CELLS),
    "accuracy": (("tp", "tn"), CELLS),
    "sensitivity": (("tp",), ("tp", "fn")),
    "specificity": (("tn",), ("tn", "fp")),
    "ppv": (("tp",), ("tp", "fp")),
    "npv": (("tn",), ("tn", "fn")),
}

_KEYS = (*CELLS, "positives", *RATES)
_MOST_ROWS = 10**7
_FINEST = Fraction(1, 10**9)
_STEPS = 1000  # implied ranges are found to three decimals

# Weights on the cells, and a constant. Their sum must be 0 or more.
Condition = tuple[Mapping[str, int], int]
Table = dict[str, int]


def _at_least(rate: str, bound: Fraction, sign: int = 1) -> Condition:
    """With `sign` -1, at most."""
    above, below = RATES[rate]
    return {cell: sign * (bound.denominator * (cell in above) - bound.numerator * (cell in below)) for cell in CELLS}, 0


def _defined(rate: str) -> Condition:
    return dict.fromkeys(RATES[rate][1], 1), -1


def _conditions(name: str, stated: Printed | int) -> list[Condition]:
    return _between(name, (stated, stated) if isinstance(stated, int) else (stated.low, stated.high))


def _between(name: str, span: Span) -> list[Condition]:
    if name in COUNTS:
        return [(dict.fromkeys(COUNTS[name], 1), -int(span[0])), (dict.fromkeys(COUNTS[name], -1), int(span[1]))]
    low, high = _widened(span, _FINEST)
    return [_defined(name), _at_least(name, low), _at_least(name, high, -1)]


def _widened(span: Span, unit: Fraction) -> Span:
    """To halves of `unit`, and no further from 0 than a rate needs, so that the search's terms fit in 63 bits."""
    low, high = (min(max(bound, Fraction(-2)), Fraction(2)) for bound in span)
    return math.floor(2 * low / unit) * unit / 2, math.ceil(2 * high / unit) * unit / 2


def _kappa_between(span: Span, positives: int, negatives: int) -> list[Condition]:
    """Kappa is a ratio of two sums of cells, once the size of each class is known."""
    above = {"tp": 2 * negatives, "fp": -2 * positives, "fn": 0, "tn": 0}
    below = {"tp": negatives, "fp": negatives, "fn": positives, "tn": positives}
    low, high = _widened(span, Fraction(1, 10 ** (17 - len(str((positives + negatives) ** 2)))))
    return [
        ({cell: sign * (bound.denominator * above[cell] - bound.numerator * below[cell]) for cell in CELLS}, 0)
        for sign, bound in ((1, low), (-1, high))
    ]


def has_table(n: int, positives: tuple[int, int], figures: Mapping[str, Span]) -> bool:
    """Whether some table has each figure in its span. With kappa among them, `positives` must be one number twice."""
    conditions = _between("positives", positives)
    for name, span in figures.items():
        conditions += _kappa_between(span, positives[0], n - positives[0]) if name == "kappa" else _between(name, span)
    return _find_table([n], conditions) is not None


def _find_table(sizes: Iterable[int], conditions: list[Condition]) -> Table | None:
    for n in sizes:
        point = find_point([_in_unknowns(each, n) for each in (*conditions, *(({cell: 1}, 0) for cell in CELLS))])
        if point:
            positives, tp, fp = point
            return {"tp": tp, "fp": fp, "fn": positives - tp, "tn": n - positives - fp}
    return None


def _in_unknowns(condition: Condition, n: int) -> Inequality:
    """They are the number of positives, tp and fp."""
    tp, fp, fn, tn = (condition[0].get(cell, 0) for cell in CELLS)
    return fn - tn, tp - fn, fp - tn, tn * n + condition[1]


def rate_of(table: Mapping[str, int], rate: str) -> Fraction | None:
    above, below = (sum(table[cell] for cell in cells) for cells in RATES[rate])
    return Fraction(above, below) if below else None


class ClassificationTable(ClaimWithoutData):
    """`n` may list several sizes, where a paper gives only the share that was held out."""

    n: Annotated[list[Count], BeforeValidator(lambda n: n if isinstance(n, list) else [n])] | None = Field(None)
    tp: Count | None = None
    fp: Count | None = None
    fn: Count | None = None
    tn: Count | None = None
    positives: Count | None = None
    prevalence: Rate | None = None
    misclassification: Rate | None = None
    accuracy: Rate | None = None
    sensitivity: Rate | None = None
    specificity: Rate | None = None
    ppv: Rate | None = None
    npv: Rate | None = None

    @property
    def stated(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _KEYS if getattr(self, name) is not None}

    @property
    def sizes(self) -> list[int]:
        cells = [getattr(self, cell) for cell in CELLS]
        return self.n or ([] if None in cells else [sum(cells)])

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if not self.stated:
            raise ValueError(f"There is nothing to check. Give any of {', '.join(_KEYS)}.")
        if len(self.sizes) > 10 or not all(0 < n <= _MOST_ROWS for n in self.sizes):
            raise ValueError(f"n must be from 1 to {_MOST_ROWS:,}, or a list of up to 10 such sizes.")
        if fine := [name for name in RATES if name in self.stated and self.stated[name].unit < _FINEST]:
            raise ValueError(f"{fine[0]} has more than 9 decimals. Round it.")
        return self

    def judge(self) -> Judgement:
        if not self.sizes:
            return Judgement.lacking("n")
        n = " or ".join(f"{size:,}" for size in self.sizes)
        try:
            if table := self.find(self.stated):
                cells = ", ".join(f"{cell} {count:,}" for cell, count in table.items())
                implied = ", ".join(f"{rate} {self.implied(rate)}" for rate in RATES if rate not in self.stated)
                lines = [f"A table of {n} rows gives every stated figure, such as {cells}.", f"Implied: {implied}."]
                return Judgement.on_consistency(True, lines[: 1 + bool(implied)])
            conflict = self.smallest_conflict()
            figures = ", ".join(f"{name} {self.stated[name]}" for name in conflict)
            lines = [f"No table of {n} rows gives {figures}{' together' * (len(conflict) > 1)}."]
            if len(conflict) > 1 and conflict[-1] in RATES:
                lines.append(f"The others imply {conflict[-1]} {self.implied(conflict[-1], conflict[:-1])}.")
            return Judgement.on_consistency(False, lines)
        except TooThinError:
            return Judgement.lacking("fewer decimals. With so many, there are too many tables to search")

    def find(self, names: Iterable[str], *more: Condition) -> Table | None:
        return _find_table(
            self.sizes, [*(each for name in names for each in _conditions(name, self.stated[name])), *more]
        )

    def smallest_conflict(self) -> tuple[str, ...]:
        subsets = (itertools.combinations(self.stated, size) for size in range(1, len(self.stated) + 1))
        return next(names for names in itertools.chain.from_iterable(subsets) if not self.find(names))

    def implied(self, rate: str, names: Iterable[str] | None = None) -> str:
        """The least and greatest value of a rate, rounded outward, in the tables that give the stated figures."""
        given = self.stated if names is None else names

        def reaches(step: int, sign: int) -> bool:
            """Whether some table has the rate strictly beyond this step: below it for -1, above it for 1."""
            weights, _ = _at_least(rate, Fraction(step, _STEPS), sign)
            return bool(self.find(given, _defined(rate), (weights, -1)))

        if not self.find(given, _defined(rate)):
            return "undefined"
        low = bisect.bisect(range(_STEPS + 1), False, key=lambda step: reaches(step, -1)) - 1
        high = bisect.bisect(range(_STEPS + 1), False, lo=low, key=lambda step: not reaches(step, 1))
        return f"{low / _STEPS:.3f}" + (f" to {high / _STEPS:.3f}" if high > low else "")
