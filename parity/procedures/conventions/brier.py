"""The Brier score of one set of survival curves, under any recipe."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from parity.procedures.conventions.metric import (
    N_NAMED,
    NOISE,
    Blame,
    Culprit,
    Metric,
    Modifier,
    Recipe,
    changed,
    largest,
)
from pyimpl.arrays import Floats
from pyimpl.metrics import (
    BRIER_CONVENTIONS,
    BrierConvention,
    IntegratedBrierScore,
    brier_score,
    integrated_brier_score,
    pec_grid,
)
from pyimpl.outcome import as_numbers, read_outcome

# Scoring each row at every observed time is quadratic, so no grid is widened beyond this many predictions.
MOST_PREDICTIONS = 20_000_000

_SOURCES = {
    "pec": "pec, marginal weights, exact = FALSE",
    "pec-cox": "pec, Cox weights, exact = FALSE",
    "randomForestSRC": "get.brier.survival",
    "scikit-survival": "scikit-survival",
}
_MODIFIERS = {
    "every-time": Modifier("grid", "every time", "also at every observed time, as exact = TRUE"),
    "101-times": Modifier("grid", "101 times", "at 101 even times"),
    "accepted-times": Modifier("grid", "accepted times", "without the times that it refuses"),
    "train-weights": Modifier("train_weights", True, "G from the training rows"),
    "test-weights": Modifier("train_weights", False, "G from the scored rows"),
    "r-defects": Modifier("r_defects", True, "with R's defect"),
    "area": Modifier("area", True, "crps, the area not divided by time"),
    "reversed": Modifier("reversed", True, "1 - S in place of S", slip=True),
}
_GRIDS = {
    "pec": ["every-time", "101-times"],
    "pec-cox": ["every-time", "101-times"],
    "scikit-survival": ["accepted-times"],
}
_FITTED_ON_TRAINING_ROWS = ("randomForestSRC", "scikit-survival")


class BrierMetric(Metric):
    """The figure is the score `at` one time, or at the only one given. Otherwise it is the integrated score."""

    sources = _SOURCES
    modifiers = _MODIFIERS
    outer_switches = ("train_weights", "r_defects", "reversed", "area")

    def __init__(
        self,
        y: Any,
        survival: ArrayLike,
        times: ArrayLike,
        train: Any = None,
        covariates: Any = None,
        start: float | None = None,
        end: float | None = None,
        at: float | None = None,
    ) -> None:
        super().__init__()
        given = brier_score(y, survival, times, train=train).times  # bad input is an error, not undefined figures
        order = np.argsort(given)
        self.times, self.survival = given[order], as_numbers(survival, "survival").reshape(-1, len(given))[:, order]
        self.y, self.train, self.covariates, self.start, self.end = y, train, covariates, start, end
        self.at = float(given[0]) if at is None and len(given) == 1 else at
        if self.at is not None and self.at not in given:
            raise ValueError(f"There are no predictions at time {self.at:g}. Choose one of their times.")
        if self.at is not None and (start, end) != (None, None):
            raise ValueError("A score at one time has no start or horizon. Leave them out.")
        self.name = "integrated Brier score" if self.at is None else f"Brier score at time {self.at:g}"
        self.conventions = {
            name: asdict(rules)
            | {"grid": "given"}
            | dict.fromkeys(self.outer_switches, False)
            | {"train_weights": train is not None and name in _FITTED_ON_TRAINING_ROWS}
            for name, rules in BRIER_CONVENTIONS.items()
        }

    def compute(self, recipe: Recipe) -> float:
        if self.at is None:
            integral = self._integral(recipe)
            return integral.area if recipe["area"] else integral.value
        curve = brier_score(**self._arguments(recipe))
        scores = curve.values[(curve.times == self.at) & ~np.isnan(curve.values)]
        if not len(scores):
            raise ValueError(f"Time {self.at:g} is outside the follow-up.")
        return float(scores[0])

    def choices(self, convention: str) -> Sequence[Sequence[str]]:
        other_rows = "test-weights" if self.conventions[convention]["train_weights"] else "train-weights"
        return [
            _GRIDS.get(convention, []) if self.at is None else [],
            [other_rows] if self.train is not None and convention != "pec-cox" else [],
            ["r-defects"] if convention != "scikit-survival" else [],
            ["area"] if convention == "randomForestSRC" and self.at is None else [],
            ["reversed"],
        ]

    def blame(self, old: Recipe, new: Recipe) -> Blame:
        """As for pairs, a stretch of time adds to the change only if its area or its place in the divisor changes."""
        if self.at is not None or changed(old, new) == ["area"]:
            return Blame()
        before, after = self._integral(old), self._integral(new)
        cuts = np.unique([0, *self.times, before.start, before.end, after.start, after.end])
        (old_areas, old_lengths), (new_areas, new_lengths) = _stretches(before, cuts), _stretches(after, cuts)
        parts = new_areas - old_areas
        if not new["area"]:
            parts = (parts - before.value * (new_lengths - old_lengths)) / new_lengths.sum()
        culprits = (
            Culprit(f"times {cuts[k]:g} to {cuts[k + 1]:g}", float(parts[k]), times=tuple(cuts[k : k + 2].tolist()))
            for k in largest(parts, parts.sum(), N_NAMED)
        )
        n_touched = int(np.sum(np.abs(parts) > NOISE))
        return Blame(n_touched, f"{n_touched:,} of the stretches between times", tuple(culprits))

    def _integral(self, recipe: Recipe) -> IntegratedBrierScore:
        return integrated_brier_score(**self._arguments(recipe), start=self.start, end=self.end)

    def _arguments(self, recipe: Recipe) -> dict[str, Any]:
        is_cox = recipe["censoring"] == "cox"
        if is_cox and self.covariates is None:
            raise ValueError("It needs the covariates of the censoring model: give --predictors.")
        if recipe["train_weights"] and self.train is None:
            raise ValueError("It needs the training rows: give --train.")
        times, survival = self._on_grid(recipe["grid"], 1 - self.survival if recipe["reversed"] else self.survival)
        return {
            "y": self.y,
            "survival": survival,
            "times": times,
            "convention": BrierConvention(**{field.name: recipe[field.name] for field in fields(BrierConvention)}),
            "train": self.train if recipe["train_weights"] else None,
            "covariates": self.covariates if is_cox else None,
            "r_defects": recipe["r_defects"],
        }

    def _on_grid(self, grid: str, survival: Floats) -> tuple[Floats, Floats]:
        """As pec reads a forest: a prediction holds until the next, and is 1 before the first."""
        if grid == "given":
            return self.times, survival
        if grid == "accepted times":
            observed = read_outcome(self.y).time
            times = self.times[(np.nanmin(observed) <= self.times) & (self.times < np.nanmax(observed))]
            if not len(times):
                raise ValueError("Every time is outside the follow-up.")
        else:
            times = np.union1d(self.times, pec_grid(self.y)) if grid == "every time" else pec_grid(self.y, exact=False)
        if len(times) * len(survival) > max(MOST_PREDICTIONS, survival.size):
            raise ValueError(
                f"{len(survival):,} rows at {len(times):,} times are over {MOST_PREDICTIONS:,} predictions."
            )
        latest = np.searchsorted(self.times, times, side="right") - 1
        carried = np.take(survival, latest, axis=1)
        carried[:, latest < 0] = 1
        return times, carried


def _stretches(integral: IntegratedBrierScore, cuts: Floats) -> tuple[Floats, Floats]:
    """The area from each cut to the next, and how much of that stretch is in the divisor."""
    areas = np.diff(np.interp(cuts, integral.knots, np.append(0, np.cumsum(integral.areas))))
    divided_from = integral.start if integral.curve.convention.divisor == "range" else 0
    return areas, np.diff(np.clip(cuts, divided_from, integral.end))
