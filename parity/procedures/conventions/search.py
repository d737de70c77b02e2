"""The readings of a figure that lie one change from some recipes, then two changes, and so on."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from parity.procedures.conventions.metric import Change, Figure, Metric, Recipe

MOST_CHANGES = 3
_DIGITS = 13  # figures that agree this far are taken for one


class Reading(NamedTuple):
    """A way to compute the figure: that of the label `start`, with some `changes`."""

    start: str
    changes: tuple[Change, ...]
    recipe: Recipe
    value: float

    @property
    def label(self) -> str:
        return "+".join([self.start, *(change.label for change in self.changes)])


def named_readings(metric: Metric, figures: Sequence[Figure]) -> list[Reading]:
    return [
        Reading(each.label, (), metric.recipe(each.label), each.value) for each in figures if each.value is not None
    ]


def widening(metric: Metric, starts: Sequence[Reading]) -> Iterator[list[Reading]]:
    """A list for each number of changes. Only a change that gives a new figure is followed by another.

    Other inputs, such as another column, are tried on the `starts` alone.
    """
    seen = {tuple(each.recipe.values()) for each in starts}
    values = {round(each.value, _DIGITS) for each in starts}

    def changed(readings: Sequence[Reading], changes: Sequence[Change]) -> Iterator[Reading]:
        for change in changes:
            for old in readings:
                recipe = {**old.recipe, **change.switches}
                if (key := tuple(recipe.values())) in seen or (change.only_for and old.start not in change.only_for):
                    continue
                seen.add(key)
                try:
                    yield Reading(old.start, (*old.changes, change), recipe, metric.value(recipe))
                except ValueError:
                    continue

    frontier, switches = starts, metric.switch_changes()
    for n_changes in range(1, MOST_CHANGES + 1):
        found = list(changed(frontier, switches))
        yield found + (list(changed(starts, metric.other_inputs())) if n_changes == 1 else [])
        frontier = []
        for reading in sorted(found, key=lambda each: each.start.count("+")):
            if (value := round(reading.value, _DIGITS)) not in values:
                values.add(value)
                frontier.append(reading)


def distinct(matches: Sequence[Reading]) -> list[Reading]:
    """Those that start with the fewest modifiers, and of those that make the same changes, only the first."""
    fewest = min((each.start.count("+") for each in matches), default=0)
    kept: dict[frozenset[str], Reading] = {}
    for reading in matches:
        if reading.start.count("+") == fewest:
            kept.setdefault(frozenset(change.label for change in reading.changes), reading)
    return list(kept.values())
