"""A metric on fixed predictions: its figure under every recipe, and the steps from one recipe to another."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from parity.errors import InputError
from pyimpl.arrays import Floats

# A value for every switch: those of a convention in pyimpl.metrics, and those that the modifiers set.
Recipe = Mapping[str, Any]

NOISE = 1e-13  # figures this close differ only in the order of their sums
N_NAMED = 3


class Modifier(NamedTuple):
    """A departure from a convention. A `slip` is not worth showing until a value needs explaining."""

    switch: str
    value: Any
    meaning: str
    slip: bool = False


@dataclass(frozen=True)
class Figure:
    """`label` is a convention and any modifiers, as in "pec+reversed". With no `value`, `reason` says why."""

    label: str
    value: float | None
    meaning: str
    reason: str = ""
    slip: bool = False

    @property
    def is_area(self) -> bool:
        """An area is in units of time, unlike every other figure."""
        return "+area" in self.label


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

    def __init__(self) -> None:
        self._values: dict[tuple[Any, ...], float] = {}

    @abstractmethod
    def compute(self, recipe: Recipe) -> float:
        """Raises ValueError, with the reason, if the figure is undefined."""

    @abstractmethod
    def choices(self, convention: str) -> Sequence[Sequence[str]]:
        """The modifiers worth trying on a convention, in groups that exclude each other."""

    @abstractmethod
    def blame(self, old: Recipe, new: Recipe) -> Blame: ...

    def value(self, recipe: Recipe) -> float:
        key = tuple(recipe.items())
        if key not in self._values:
            self._values[key] = self.compute(recipe)
        return self._values[key]

    def recipe(self, label: str) -> Recipe:
        convention, *modifiers = (part.strip().lower() for part in label.split("+"))
        known = {name.lower(): recipe for name, recipe in self.conventions.items()}
        if convention not in known or not self.modifiers.keys() >= set(modifiers):
            raise InputError(
                f"There is no convention {label!r}. Choose from {', '.join(self.conventions)}, "
                f"followed by any of {', '.join('+' + name for name in self.modifiers)}."
            )
        return {**known[convention], **{self.modifiers[name].switch: self.modifiers[name].value for name in modifiers}}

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
                yield Figure(label, self.value(self.recipe(label)), meaning, slip=slip)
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
            try:
                after = self.value(new)
            except ValueError:
                continue
            before, switches = self.value(old), {name: (old[name], new[name]) for name in changed(old, new)}
            blame = self.blame(old, new) if len(switches) == 1 and abs(after - before) > NOISE else Blame()
            steps.append(Step(switches, before, after, after - before, *blame))
            old = new
        return tuple(steps)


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
