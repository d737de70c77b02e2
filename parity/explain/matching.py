"""Looks for a printed figure among the conventions, and then among ever larger changes to them."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

from parity.explain.coincidence import MOST_CHANCE, chance_of_match, digits_lacking
from parity.ground.printed import Printed
from parity.procedures.conventions.metric import N_NAMED, Figure, Metric
from parity.procedures.conventions.search import Reading, distinct, named_readings, widening
from parity.reading.names import counted

# How far apart figures can be and still be mistaken for each other: for one from 0 to 1, and as a share of any other.
_STRETCH, _RELATIVE_STRETCH = 0.02, 0.2


@dataclass(frozen=True)
class Search:
    """`doubt` says why the `matches` prove too little, if they do."""

    lines: list[str]
    tried: int
    matches: list[Figure] = field(default_factory=list)
    chance: float | None = None
    doubt: str = ""


class _Sought:
    def __init__(self, metric: Metric, printed: Printed) -> None:
        self.printed, self._metric = printed, metric
        # Only an area can exceed 1, so for the rest such a value is a percentage that lost its sign.
        self._in_percent = metric.is_share and printed.value > 1 and not printed.percent
        self.value, self._unit = float(printed.value), float(printed.high - printed.low)

    def _scale(self, reading: Reading) -> int:
        return 100 if self._in_percent and not reading.recipe.get("area") else 1

    def scaled(self, reading: Reading) -> float:
        return reading.value * self._scale(reading)

    def matches(self, readings: Sequence[Reading]) -> list[Reading]:
        near = (
            each for each in readings if abs(self.scaled(each) - self.value) <= self._unit + 1e-12 * abs(self.value)
        )
        return [each for each in near if self.printed.admits(self.scaled(each))]

    def odds(self, match: Reading, rivals: Sequence[Reading]) -> tuple[float, int]:
        """The chance of a coincidence among the `rivals`, and the digits that it would take to make it small."""
        if not self._metric.is_share:
            stretch = _RELATIVE_STRETCH * abs(self.value)
        else:
            stretch = _STRETCH * max(self._scale(match), abs(self.value))
        question = [self.scaled(each) for each in rivals], self.value, self._unit, stretch
        return chance_of_match(*question), digits_lacking(*question)

    def line(self, reading: Reading, meaning: str) -> str:
        shown = self.printed.show(self.scaled(reading), extra_digits=2) + "%" * (self._scale(reading) == 100)
        return f"  {reading.label} = {shown} ({meaning})"


class Finder:
    """Keeps the readings that it has worked out, for the next figure."""

    def __init__(self, metric: Metric, figures: Sequence[Figure]) -> None:
        self._metric, self._figures = metric, {figure.label: figure for figure in figures}
        self._named = named_readings(metric, figures)
        # A risk that runs the wrong way gives nearly 1 - C, so the changes to it would only repeat those to that.
        self._changed = widening(metric, [each for each in self._named if not each.recipe.get("reversed")])

    def find(self, printed: Printed) -> Search:
        sought, tried = _Sought(self._metric, printed), list(self._named)
        matches = _plainest(sought.matches(tried))
        self._changed, changed = itertools.tee(self._changed)
        while not matches and (readings := next(changed, None)) is not None:
            tried += readings
            matches = distinct(sought.matches(readings))[: 2 * N_NAMED]
        if matches:
            return self._found(sought, matches, tried)
        lines = [
            *self._nearest(sought),
            f"{len(tried):,} readings were tried in all, with the usual slips and combinations of switches.",
            *(
                f"Not tried: {each.label}. {each.reason}"
                for each in self._figures.values()
                if each.reason and not each.slip
            ),
            *(f"Not tried: {what}." for what in self._metric.untried),
        ]
        return Search(lines, len(tried))

    def _found(self, sought: _Sought, matches: Sequence[Reading], tried: Sequence[Reading]) -> Search:
        is_plain = "+" not in matches[0].label
        chance, n_digits = sought.odds(
            matches[0], [each for each in tried if "+" not in each.label] if is_plain else tried
        )
        advice = f"That may be a coincidence. Give the figure with at least {counted(n_digits, 'more digit')}."
        doubt, lines = advice if chance > MOST_CHANCE else "", [f"{sought.printed} is given by:"]
        if n_changes := len(matches[0].changes):
            lines = [
                *(self._nearest(sought) if doubt else []),
                f"With {counted(n_changes, 'change')} to a convention, {lines[0]}",
            ]
        lines += self._shown(sought, matches)
        if self._metric.name == "C-index" and all(each.recipe["complement"] for each in matches):
            lines.append(
                "1 - C is the error that randomForestSRC prints. Risks that run the wrong way can give it too."
            )
        lines.append(
            f"{len(tried):,} readings were tried. At these digits, the chance that an unrelated figure nearby would "
            f"match one as simple is {_percent(chance)}."
        )
        lines += [f"Inconclusive. {doubt}"] * bool(doubt)
        return Search(lines, len(tried), [self._figure(each) for each in matches], chance, doubt)

    def _nearest(self, sought: _Sought) -> list[str]:
        nearest = sorted(self._named, key=lambda each: abs(sought.scaled(each) - sought.value))[:N_NAMED]
        return [f"No convention gives {sought.printed}. The nearest are:", *self._shown(sought, nearest)]

    def _shown(self, sought: _Sought, readings: Sequence[Reading]) -> list[str]:
        return [sought.line(each, self._figure(each).meaning) for each in readings]

    def _figure(self, reading: Reading) -> Figure:
        start = self._figures[reading.start]
        meaning = "; ".join([start.meaning, *(change.meaning for change in reading.changes)])
        return Figure(reading.label, reading.value, meaning, slip=True) if reading.changes else start


def _plainest(readings: Sequence[Reading]) -> list[Reading]:
    """Fewest modifiers first, and none that only adds modifiers to another."""
    parts = {each.label: set(each.label.split("+")) for each in readings}
    needed = (each for each in readings if not any(other < parts[each.label] for other in parts.values()))
    return sorted(needed, key=lambda each: len(parts[each.label]))


def _percent(chance: float) -> str:
    return "under 0.01%" if chance < 1e-4 else f"{100 * chance:.{2 if chance < 0.995 else 3}g}%"
