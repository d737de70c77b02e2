"""A metric on fixed predictions: its figure under every recipe, and the steps from one recipe to another."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike

from parity.errors import InputError
from parity.reading.names import listed
from pyimpl.arrays import Array, Floats

# A value for every switch: those of a convention in pyimpl.metrics, and those that the modifiers set.
Recipe = Mapping[str, Any]

NOISE = 1e-13  # figures this close differ only in the order of their sums
N_NAMED = 3
# A search takes other columns and times up to this many of them, and up to this many values in all.
_MOST_INPUTS, _MOST_VALUES = 300, 2_000_000

_Input = TypeVar("_Input")


class Modifier(NamedTuple):
    """A departure from a convention. A `slip` is not worth showing until a value needs explaining."""

    switch: str
    value: Any
    meaning: str
    slip: bool = False


class Change(NamedTuple):
    """What a search may do to a recipe: to any, or `only_for` those of some conventions."""

    label: str
    switches: Recipe
    meaning: str
    only_for: tuple[str, ...] = ()


@dataclass(frozen=True)
class Figure:
    """`label` is a convention and any modifiers, as in "pec+reversed". With no `value`, `reason` says why.

    `left_out` names the pairs or rows that have no weight, because the curve of censoring is 0.
    """

    label: str
    value: float | None
    meaning: str
    reason: str = ""
    slip: bool = False
    left_out: str = ""

    @property
    def is_area(self) -> bool:
        """An area is in units of time, unlike every other figure."""
        return "area" in self.label.split("+")


@dataclass(frozen=True)
class Culprit:
    """Two `rows`, one row with all its pairs, or a stretch of `times`; and its part of a step's change."""

    text: str
    change: float
    rows: tuple[int, ...] = ()
    times: tuple[float, ...] = ()


class Blame(NamedTuple):
    """`n_touched` says how many of `what` a switch touched."""

    n_touched: int = 0
    what: str = ""
    culprits: tuple[Culprit, ...] = ()


@dataclass(frozen=True)
class Step:
    """`switches` holds the old and new value of one switch, or of several if the figure is undefined between them."""

    switches: dict[str, tuple[Any, Any]]
    before: float
    after: float
    change: float
    n_touched: int
    what: str
    culprits: tuple[Culprit, ...]


class Metric(ABC):
    name: str
    # Each convention's recipe has its switches in the order that steps change them.
    conventions: Mapping[str, Recipe]
    sources: Mapping[str, str]
    modifiers: Mapping[str, Modifier]
    # Undone first and done last, innermost first, so that the steps between them are on the plain figure.
    outer_switches: tuple[str, ...]
    is_share = True  # whether the figure lies between 0 and 1

    def __init__(self) -> None:
        self._values: dict[tuple[Any, ...], float] = {}
        self.untried: list[str] = []

    @abstractmethod
    def compute(self, recipe: Recipe) -> float:
        """Raises ValueError, with the reason, if the figure is undefined."""

    @abstractmethod
    def choices(self, convention: str) -> Sequence[Sequence[str]]:
        """The modifiers worth trying on a convention, in groups that exclude each other."""

    @abstractmethod
    def blame(self, old: Recipe, new: Recipe) -> Blame: ...

    def options(self) -> Mapping[str, Sequence[Any]]:
        """The values that a search tries for each switch."""
        return {}

    def other_inputs(self) -> Sequence[Change]:
        """The changes that put something else in place of the predictions, such as another column."""
        return ()

    def left_out(self, recipe: Recipe) -> str:
        return ""

    def remarks(self) -> Sequence[str]:
        """What is worth knowing about the data, whatever the figure."""
        return ()

    def options_of(self, convention: Any) -> dict[str, Sequence[Any]]:
        """For each switch of this dataclass, every value that it can take, or that of a number, every one in use."""
        in_use = {name: sorted({each[name] for each in self.conventions.values()}) for name in _numbers(convention)}
        return {each.name: in_use.get(each.name) or get_args(each.type) or (False, True) for each in fields(convention)}

    def switch_changes(self) -> list[Change]:
        named = {(each.switch, each.value): (name, each.meaning) for name, each in self.modifiers.items()}
        changes = []
        for switch, values in self.options().items():
            for value in dict.fromkeys(values):
                label, meaning = named.get((switch, value), (f"{switch}={value}", f"with {switch}={value!r}"))
                changes.append(Change(label, {switch: value}, meaning))
        return changes

    def affordable(self, inputs: Sequence[_Input], size: int, what: str) -> Sequence[_Input]:
        """The first of these, of which each has `size` values. The rest are noted as untried."""
        most = min(_MOST_INPUTS, max(N_NAMED, _MOST_VALUES // size))
        if (
            len(inputs) > most
            and (note := f"all but the first {most} of the {len(inputs):,} {what}") not in self.untried
        ):
            self.untried.append(note)
        return inputs[:most]

    def value(self, recipe: Recipe) -> float:
        key = tuple(recipe.values())
        if key not in self._values:
            self._values[key] = self.compute(recipe)
        return self._values[key]

    def recipe(self, label: str) -> Recipe:
        """After the convention come modifiers, or the labels of a search's changes, such as weight=none."""
        convention, *parts = (part.strip().lower() for part in label.split("+"))
        known = {name.lower(): recipe for name, recipe in self.conventions.items()}
        changes: dict[str, Recipe] = {name: {each.switch: each.value} for name, each in self.modifiers.items()}
        if not changes.keys() >= set(parts):
            changes |= {each.label.lower(): each.switches for each in (*self.switch_changes(), *self.other_inputs())}
            options = ((switch, value) for switch, values in self.options().items() for value in values)
            changes |= {f"{switch}={value}".lower(): {switch: value} for switch, value in options}
        if convention not in known or not changes.keys() >= set(parts):
            raise InputError(
                f"There is no convention {label!r}. Choose from {', '.join(self.conventions)}, "
                f"followed by any of {', '.join('+' + name for name in self.modifiers)}."
            )
        return {**known[convention], **{switch: value for part in parts for switch, value in changes[part].items()}}

    def figures(self) -> list[Figure]:
        """Each convention, followed by those of its variants that give something new."""
        figures: list[Figure] = []
        for convention in self.conventions:
            own: list[Figure] = []
            for figure in self._variants(convention):
                if not any(_says_the_same(figure, each) for each in own):
                    own.append(figure)
            figures += own
        return figures

    def _variants(self, convention: str) -> Iterator[Figure]:
        combinations = itertools.product(*(["", *group] for group in reversed(self.choices(convention))))
        for names in sorted(([name for name in reversed(each) if name] for each in combinations), key=len):
            label, modifiers = "+".join([convention, *names]), [self.modifiers[name] for name in names]
            meaning = "; ".join([self.sources[convention], *(each.meaning for each in modifiers)])
            slip = any(each.slip for each in modifiers)
            try:
                value = self.value(recipe := self.recipe(label))
                yield Figure(label, value, meaning, slip=slip, left_out="" if slip else self.left_out(recipe))
            except ValueError as error:
                yield Figure(label, None, meaning, str(error), slip)

    def steps(self, start: Recipe, end: Recipe) -> tuple[Step, ...]:
        """Each step begins at the figure where the last one ended, so the changes add up to the gap."""
        outer = self.outer_switches
        order = [
            *(switch for switch in reversed(outer) if start[switch]),
            *(switch for switch in start if switch not in outer),
            *(switch for switch in outer if not start[switch]),
        ]
        steps, old, new = [], start, start
        for switch in (switch for switch in order if start[switch] != end[switch]):
            new = {**new, switch: end[switch]}
            if switch == "defect_of" and not new["r_defects"]:  # it only says what r_defects would do
                old = {**old, switch: end[switch]}
                continue
            try:
                after = self.value(new)
            except ValueError:
                continue
            before, switches = self.value(old), {name: (old[name], new[name]) for name in changed(old, new)}
            blame = self.blame(old, new) if len(switches) == 1 and abs(after - before) > NOISE else Blame()
            steps.append(Step(switches, before, after, after - before, *blame))
            old = new
        return tuple(steps)


def _numbers(convention: Any) -> list[str]:
    return [each.name for each in fields(convention) if each.type is float]


def numbered_rows(rows: ArrayLike | None, n_rows: int) -> Array:
    numbers = np.arange(1, n_rows + 1) if rows is None else np.asarray(rows)
    if numbers.shape != (n_rows,):
        raise ValueError(f"rows must hold one number for each of the {n_rows} rows.")
    return numbers


def some_rows(numbers: Array) -> str:
    return f"row{'s' * (len(numbers) != 1)} {listed(np.sort(numbers), 5)}"


def changed(old: Recipe, new: Recipe) -> list[str]:
    return [switch for switch in old if old[switch] != new[switch]]


def largest(parts: Floats, change: float, n: int) -> list[int]:
    """The places of the `parts` that push hardest in the direction of the `change`."""
    push = parts * np.sign(change)
    pushing = np.flatnonzero(push > NOISE * abs(change))
    return [int(row) for row in pushing[np.argsort(-push[pushing], kind="stable")[:n]]]


def _says_the_same(figure: Figure, other: Figure) -> bool:
    if figure.value is None or other.value is None:
        return figure.reason == other.reason
    return math.isclose(figure.value, other.value, rel_tol=NOISE, abs_tol=NOISE)
