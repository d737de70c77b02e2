"""The Brier score of one set of survival curves, under any recipe."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, replace
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from parity.procedures.conventions.metric import (
    N_NAMED,
    NOISE,
    Blame,
    Change,
    Culprit,
    Metric,
    Modifier,
    Recipe,
    changed,
    largest,
    numbered_rows,
    some_rows,
)
from parity.reading.names import counted
from pyimpl.arrays import Floats
from pyimpl.metrics import (
    BRIER_CONVENTIONS,
    BrierConvention,
    BrierScore,
    IntegratedBrierScore,
    brier_score,
    kaplan_meier,
    pec_grid,
)
from pyimpl.metrics.brier import integral_of
from pyimpl.outcome import as_numbers, read_outcome

# Scoring each row at every observed time is quadratic, so no grid is widened beyond this many predictions.
MOST_PREDICTIONS = 20_000_000

_SOURCES = {
    "pec": "pec, marginal weights, exact = FALSE",
    "pec-cox": "pec, Cox weights, exact = FALSE",
    "randomForestSRC": "get.brier.survival",
    "scikit-survival": "scikit-survival",
    "ipred": "ipred::sbrier",
}
_MODIFIERS = {
    "every-time": Modifier("grid", "every time", "also at every observed time, as exact = TRUE"),
    "101-times": Modifier("grid", "101 times", "at 101 even times"),
    "accepted-times": Modifier("grid", "accepted times", "without the times that it refuses"),
    "observed-times": Modifier("grid", "observed times", "at every observed time and no other"),
    "train-weights": Modifier("train_weights", True, "G from the training rows"),
    "test-weights": Modifier("train_weights", False, "G from the scored rows"),
    "r-defects": Modifier("r_defects", True, "with R's defect"),
    "area": Modifier("area", True, "crps, the area not divided by time"),
    "reversed": Modifier("reversed", True, "1 - S in place of S", slip=True),
    "reference": Modifier("reference", True, "the Reference row, of Kaplan-Meier and not of the model", slip=True),
    "mean": Modifier("mean", True, "the plain mean over the times, not an integral", slip=True),
    "plain-weights": Modifier("censoring", "plain-kaplan-meier", "G a plain Kaplan-Meier of 1 - event", slip=True),
}
_GRIDS = {
    "pec": ["every-time", "101-times"],
    "pec-cox": ["every-time", "101-times"],
    "scikit-survival": ["accepted-times"],
    "ipred": ["observed-times"],
}
_FITTED_ON_TRAINING_ROWS = ("randomForestSRC", "scikit-survival")


class BrierMetric(Metric):
    """The figure is the score `at` one time, or at the only one given. Otherwise it is the integrated score.

    `others` holds other sets of curves at the same times.
    """

    sources = _SOURCES
    modifiers = _MODIFIERS
    outer_switches = ("train_weights", "r_defects", "column", "reference", "reversed", "mean", "area")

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
        rows: ArrayLike | None = None,
        others: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        super().__init__()
        given = brier_score(y, survival, times, train=train).times  # bad input is an error, not undefined figures
        self._order, self._survival, self._others = np.argsort(given), survival, others or {}
        self.y, self.train, self.covariates, self.start, self.end = read_outcome(y), train, covariates, start, end
        self.times, self.rows = given[self._order], numbered_rows(rows, len(self.y.time))
        self._scores, self._on_grid = cache(self._score), lru_cache(2)(self._predict)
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
            if recipe["mean"]:
                return self._mean(integral, recipe)
            return integral.area if recipe["area"] else integral.value
        curve = self._curve(recipe)[0]
        scores = curve.values[(curve.times == self.at) & ~np.isnan(curve.values)]
        if not len(scores):
            raise ValueError(f"Time {self.at:g} is outside the follow-up.")
        return float(scores[0])

    def choices(self, convention: str) -> Sequence[Sequence[str]]:
        other_rows = "test-weights" if self.conventions[convention]["train_weights"] else "train-weights"
        return [
            _GRIDS.get(convention, []) if self.at is None else [],
            [other_rows] if self.train is not None and convention != "pec-cox" else [],
            ["r-defects"] if convention not in ("scikit-survival", "ipred") else [],
            ["area"] if convention == "randomForestSRC" and self.at is None else [],
            ["reversed", "reference"] if convention.startswith("pec") else ["reversed"],
        ]

    def options(self) -> Mapping[str, Sequence[Any]]:
        found = self.options_of(BrierConvention) | {"train_weights": [False, True] * (self.train is not None)}
        # A forest's weights are random, so no search can find them.
        left_out = ("forest", "cox") if self.covariates is None else ("forest",)
        found["censoring"] = [each for each in found["censoring"] if each not in left_out]
        if self.at is not None:
            return {switch: found[switch] for switch in ("censoring", "event_weight", "train_weights")}
        grids = ["given", *(each.value for each in _MODIFIERS.values() if each.switch == "grid")]
        return found | {"snap_times": [], "grid": grids, "mean": [True], "area": [True]}

    def other_inputs(self) -> Sequence[Change]:
        names = self.affordable(list(self._others), len(self.rows) * len(self.times), "other predictions")
        return [Change(f"column={name}", {"column": name}, f"with the predictions in {name}") for name in names]

    def left_out(self, recipe: Recipe) -> str:
        curve = self._curve(recipe)[0]
        if self.at is None:
            integral = self._integral(recipe)
            is_scored = (integral.start <= curve.times) & (curve.times <= integral.end)
        else:
            is_scored = curve.times == self.at
        if not len(at := np.flatnonzero(is_scored & (curve.rows_without_weight > 0))):
            return ""
        lost = self.rows[(curve.weights == 0) & self.y.event & (self.y.time <= curve.times[at[-1]])]
        when = f"{'at' if len(at) == 1 else 'from'} time {curve.times[at[0]]:g}"
        which = f", such as the event in {some_rows(lost)}" if len(lost) else ""
        return f"{counted(int(curve.rows_without_weight[at].max()), 'row')} {when}{which}"

    def blame(self, old: Recipe, new: Recipe) -> Blame:
        """As for pairs, a stretch of time adds to the change only if its area or its place in the divisor changes."""
        if self.at is not None or changed(old, new) == ["area"] or old["mean"] or new["mean"]:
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

    def _mean(self, integral: IntegratedBrierScore, recipe: Recipe) -> float:
        curve, at_zero = self._curve(recipe)
        scores = curve.values[(integral.start <= curve.times) & (curve.times <= integral.end)]
        return float(np.mean(np.append(scores, [at_zero] if integral.start == 0 < curve.times[0] else [])))

    def _integral(self, recipe: Recipe) -> IntegratedBrierScore:
        return integral_of(*self._curve(recipe), self.start, self.end, recipe["r_defects"])

    def _curve(self, recipe: Recipe) -> tuple[BrierScore, float]:
        """The scores, and that at time 0. A search works them out once for all the ways to integrate them."""
        is_cox, from_train = recipe["censoring"] == "cox", recipe["train_weights"]
        if is_cox and self.covariates is None:
            raise ValueError("It needs the covariates of the censoring model: give --predictors.")
        if from_train and self.train is None:
            raise ValueError("It needs the training rows: give --train.")
        rules = BrierConvention(**{field.name: recipe[field.name] for field in fields(BrierConvention)})
        weights = BrierConvention(
            rules.censoring, rules.event_weight, within_follow_up=False, snap_times=rules.snap_times
        )
        predictions = tuple(recipe[switch] for switch in ("grid", "column", "reference", "reversed"))
        curve, at_zero = self._scores(predictions, weights, from_train, recipe["r_defects"] and (is_cox or from_train))
        last = np.nanmax(self.y.time[~np.isnan(curve.weights)])
        is_late = rules.within_follow_up & (curve.times > last)
        return replace(curve, values=np.where(is_late, np.nan, curve.values), convention=rules), at_zero

    def _score(
        self, predictions: tuple[Any, ...], rules: BrierConvention, from_train: bool, r_defects: bool
    ) -> tuple[BrierScore, float]:
        times, survival = self._on_grid(*predictions)
        train, covariates = self.train if from_train else None, self.covariates if rules.censoring == "cox" else None
        given: dict[str, Any] = {"train": train, "covariates": covariates, "r_defects": r_defects}
        curve = brier_score(self.y, survival, times, rules, **given)
        if not (self.y.time == 0).any():
            return curve, 0.0
        everyone_survives = np.where(np.isnan(curve.weights), np.nan, 1.0)
        return curve, float(brier_score(self.y, everyone_survives, [0], rules, **given))

    def _predict(self, grid: str, column: Any, is_reference: bool, is_reversed: bool) -> tuple[Floats, Floats]:
        """As pec reads a forest: a prediction holds until the next, and is 1 before the first."""
        given = as_numbers(self._others[column] if column else self._survival, "survival").reshape(-1, len(self.times))
        times, is_missing = self._times_of(grid), np.isnan(given.sum(axis=1))
        if len(times) * len(given) > max(MOST_PREDICTIONS, given.size):
            raise ValueError(f"{len(given):,} rows at {len(times):,} times are over {MOST_PREDICTIONS:,} predictions.")
        if is_reference:
            survival = np.tile(kaplan_meier(self.y.rows(~is_missing), time_ties="exact")(times), (len(given), 1))
        else:
            latest = np.searchsorted(self.times, times, side="right") - 1
            survival = np.take(1 - given if is_reversed else given, self._order[latest], axis=1)
            survival[:, latest < 0] = 1
        survival[is_missing] = np.nan
        return times, survival

    def _times_of(self, grid: str) -> Floats:
        observed = np.unique(self.y.time[self.y.known])
        if grid == "accepted times":
            if not len(times := self.times[(observed[0] <= self.times) & (self.times < observed[-1])]):
                raise ValueError("Every time is outside the follow-up.")
            return np.asarray(times)
        if grid == "every time":
            return np.union1d(self.times, pec_grid(self.y))
        return pec_grid(self.y, exact=False) if grid == "101 times" else self.times if grid == "given" else observed


def _stretches(integral: IntegratedBrierScore, cuts: Floats) -> tuple[Floats, Floats]:
    """The area from each cut to the next, and how much of that stretch is in the divisor."""
    areas = np.diff(np.interp(cuts, integral.knots, np.append(0, np.cumsum(integral.areas))))
    divided_from = integral.start if integral.curve.convention.divisor == "range" else 0
    return areas, np.diff(np.clip(cuts, divided_from, integral.end))
