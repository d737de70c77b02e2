"""The two ways in which R's tuning functions look for the least score among whole numbers.

Rules: docs/internals/forest-analyses.md, "Tuning".
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from pyimpl.checks import real_number, whole_number

Key = TypeVar("Key")
_GOLDEN_SHARE = 1 / ((1 + math.sqrt(5)) / 2)
_ALWAYS_TRIED = 9
_MOST_REPLICATES = 1000


def first_least(scores: Mapping[Key, float]) -> Key:
    known = [key for key in scores if not math.isnan(scores[key])]
    if not known:
        raise ValueError("No trial has an error. Check that the rows scored have events or vary, or give more rows.")
    return min(known, key=scores.__getitem__)


def gain(score: float, best: float) -> float:
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(1 - np.float64(score) / best)


@dataclass(frozen=True)
class Walk:
    """Steps down from a start and then up from it, for as long as that pays."""

    step_factor: float
    improve: float
    strikeout: int
    max_iter: int

    def __post_init__(self) -> None:
        if real_number("step_factor", self.step_factor, 1, 1e9) == 1:
            raise ValueError("step_factor must be above 1.")
        real_number("improve", self.improve, 0)
        whole_number("strikeout", self.strikeout, 0)
        whole_number("max_iter", self.max_iter, 1)

    def scores(self, score: Callable[[int], float], start: int, at_start: float, most: int) -> dict[int, float]:
        def down(value: int) -> int:
            return max(1, min(math.ceil(value / self.step_factor), value - 1))

        def up(value: int) -> int:
            return min(most, max(math.floor(value * self.step_factor), value + 1))

        found, best = {start: at_start}, at_start
        for step in (down, up):
            value, strikes = start, 0
            for _ in range(int(self.max_iter)):
                if step(value) == value:
                    break
                value = step(value)
                found[value] = score(value)
                gained = gain(found[value], best)
                best, strikes = found[value] if gained > self.improve else best, strikes + (gained < 0)
                if not (gained >= self.improve or (gained < 0 and strikes <= self.strikeout)):
                    break
        return found


@dataclass(frozen=True)
class Golden:
    """Golden-section search from 1 up, which also tries each of the smallest values."""

    final_window: int
    reps_initial: int
    reps_final: int
    max_iter: int

    def __post_init__(self) -> None:
        whole_number("final_window", self.final_window, 0)
        whole_number("reps_initial", self.reps_initial, 1, _MOST_REPLICATES)
        whole_number("reps_final", self.reps_final, 1, _MOST_REPLICATES)
        whole_number("max_iter", self.max_iter, 1)

    def scores(self, score: Callable[[int, int], float], most: int) -> dict[int, float]:
        """`score` takes a value and a number of replicates."""
        smallest = range(1, min(_ALWAYS_TRIED, most) + 1)
        low, high = self._narrowed(lambda value: score(value, int(self.reps_initial)), smallest, most)
        return {value: score(value, int(self.reps_final)) for value in sorted({*range(low, high + 1), *smallest})}

    def _narrowed(self, score: Callable[[int], float], smallest: range, most: int) -> tuple[int, int]:
        low, high, window = 1, most, int(self.final_window)

        def lower_probe() -> int:
            return max(low, math.floor(high - _GOLDEN_SHARE * (high - low)))

        def upper_probe(lower: int) -> int:
            probe = min(high, math.ceil(low + _GOLDEN_SHARE * (high - low)))
            return min(high, probe + (probe == lower))

        best, lower = first_least({value: score(value) for value in smallest}), lower_probe()
        upper = upper_probe(lower)
        if not (score(lower) < score(best) or score(upper) < score(best)):
            return max(1, best - window), min(most, best + window)
        for _ in range(int(self.max_iter)):
            if high - low <= window or math.isnan(score(lower) + score(upper)):
                break
            if score(upper) < score(lower):
                low, lower = lower, upper
                upper = upper_probe(lower)
            else:
                high, upper = upper, lower
                lower = max(low, lower_probe() - (lower_probe() == upper))
        return min(low, high), max(low, high)
