"""Whether any 2 x 2 table of whole numbers gives a set of printed rates."""

import bisect
import itertools
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from parity.audit.claim import ClaimWithoutData, Count, Judgement, Rate
from parity.audit.lattice import Inequality, TooThinError, find_point
from parity.printed import Printed

CELLS = ("tp", "fp", "fn", "tn")
# Each as the cells that are added in it.
COUNTS = {**{cell: (cell,) for cell in CELLS}, "positives": ("tp", "fn")}
RATES = {
    "prevalence": (("tp", "fn"), CELLS),
    "misclassification": (("fp", "fn"), CELLS),
    "accuracy": (("tp", "tn"), CELLS),
    "sensitivity": (("tp",), ("tp", "fn")),
    "specificity": (("tn",), ("tn", "fp")),
    "ppv": (("tp",), ("tp", "fp")),
    "npv": (("tn",), ("tn", "fn")),
}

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
    if isinstance(stated, int):
        return [(dict.fromkeys(COUNTS[name], sign), -sign * stated) for sign in (1, -1)]
    low, high = (min(max(bound, Fraction(-1)), Fraction(2)) for bound in (stated.low, stated.high))
    return [_defined(name), _at_least(name, low), _at_least(name, high, -1)]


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
        return {name: getattr(self, name) for name in (*COUNTS, *RATES) if getattr(self, name) is not None}

    @property
    def sizes(self) -> list[int]:
        cells = [getattr(self, cell) for cell in CELLS]
        return self.n or ([] if None in cells else [sum(cells)])

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if not self.stated:
            raise ValueError(f"There is nothing to check. Give any of {', '.join([*COUNTS, *RATES])}.")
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
