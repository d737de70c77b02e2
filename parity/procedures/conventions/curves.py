"""A Kaplan-Meier curve and a log-rank statistic, under any recipe."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from parity.procedures.conventions.metric import Blame, Metric, Modifier, Recipe, changed
from parity.reading.names import counted
from pyimpl.arrays import Floats
from pyimpl.metrics import kaplan_meier
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.metrics.survdiff import logrank_of
from pyimpl.outcome import Outcome, as_numbers, read_outcome
from pyimpl.steps import StepFunction

_TIME_TIES = {"survival": "survival", "scikit-survival": "exact", "lifelines": "exact"}
_SWAPPED = Modifier("swapped", True, "events and censorings swapped", slip=True)
_CURVE_SOURCES = {"survival": "survfit", "scikit-survival": "kaplan_meier_estimator", "lifelines": "KaplanMeierFitter"}
_CURVE_MODIFIERS = {
    "nelson-aalen": Modifier("nelson_aalen", True, "exp(-H) of the Nelson-Aalen estimate, as stype = 2"),
    "before": Modifier("before", True, "the value just before the time", slip=True),
    "censored-first": Modifier("censored_first", True, "censored rows leave before tied events", slip=True),
    "swapped": _SWAPPED,
    "complement": Modifier("complement", True, "1 - S", slip=True),
}
_TEST_SOURCES = {"survival": "survdiff", "scikit-survival": "compare_survival", "lifelines": "lifelines' logrank_test"}
_TEST_MODIFIERS = {
    "peto": Modifier("rho", 1, "the Peto-Peto test, as rho = 1"),
    "pooled": Modifier("strata", False, "without the strata"),
    "no-tie-correction": Modifier("tie_correction", False, "the variance not corrected for ties", slip=True),
    "swapped": _SWAPPED,
    "p-value": Modifier("figure", "p-value", "the p-value", slip=True),
    "root": Modifier("figure", "root", "the square root, which a survival tree maximises", slip=True),
    "approximate": Modifier("figure", "approximate", "the sum of (O - E)^2 / E", slip=True),
}


def merged_times(y: Outcome) -> Blame:
    """The times that the survival package takes for an earlier one."""
    known = y.rows(y.known)
    kept = risk_table(known, "survival").times
    if not len(merged := np.setdiff1d(known.time, kept)):
        return Blame()
    first, into = float(merged[0]), float(kept[np.searchsorted(kept, merged[0]) - 1])
    what = f"{counted(len(merged), 'time')} that R merges with a nearly equal one, such as {first!r} with {into!r}"
    return Blame(len(merged), what)


class _OfOutcomes(Metric):
    y: Outcome

    def blame(self, old: Recipe, new: Recipe) -> Blame:
        return merged_times(self.y) if changed(old, new) == ["time_ties"] else Blame()

    def remarks(self) -> Sequence[str]:
        what = merged_times(self.y).what
        return [f"The data has {what}. scikit-survival and lifelines keep them apart."] if what else []

    def _outcome(self, recipe: Recipe) -> Outcome:
        return Outcome(self.y.time, ~self.y.event) if recipe["swapped"] else self.y


class KaplanMeierMetric(_OfOutcomes):
    """The figure is the curve's value `at` one time."""

    sources = _CURVE_SOURCES
    modifiers = _CURVE_MODIFIERS
    outer_switches = ("swapped", "complement")

    def __init__(self, y: Any, at: float) -> None:
        super().__init__()
        if not as_numbers(at, "at") >= 0:
            raise ValueError(f"The time must be 0 or more, not {at!r}.")
        self.y, self.at, self.name = read_outcome(y), at, f"Kaplan-Meier estimate at time {at:g}"
        switches = dict.fromkeys((each.switch for each in self.modifiers.values()), False)
        self.conventions = {name: {"time_ties": ties, **switches} for name, ties in _TIME_TIES.items()}

    def compute(self, recipe: Recipe) -> float:
        return float(self.curve(recipe, np.array([self.at]))[0])

    def curve(self, recipe: Recipe, times: Floats | None = None) -> Floats:
        """By default, at each of its own times."""
        found = kaplan_meier(self._outcome(recipe), time_ties=recipe["time_ties"])
        hazard = found.events / np.maximum(found.at_risk - found.censored * recipe["censored_first"], 1)
        values = np.exp(-np.cumsum(hazard)) if recipe["nelson_aalen"] else np.cumprod(1 - hazard)
        steps, times = StepFunction(found.times, values, 1.0), found.times if times is None else times
        survival: Floats = steps.before(times) if recipe["before"] else steps(times)
        return 1 - survival if recipe["complement"] else survival

    def choices(self, convention: str) -> Sequence[Sequence[str]]:
        return [[name] for name in self.modifiers]


class LogRankMetric(_OfOutcomes):
    name = "log-rank statistic"
    is_share = False
    sources = _TEST_SOURCES
    modifiers = _TEST_MODIFIERS
    outer_switches = ("swapped", "figure")

    def __init__(self, y: Any, groups: Any, strata: Any = None, rho: float = 0) -> None:
        super().__init__()
        self.y, self.groups, self.strata = read_outcome(y), groups, strata
        usual = {"rho": rho, "strata": strata is not None, "tie_correction": True, "swapped": False, "figure": False}
        self.conventions = {name: {"time_ties": ties, **usual} for name, ties in _TIME_TIES.items()}
        self.value(self.conventions["survival"])  # bad input is an error, not a list of undefined figures

    def compute(self, recipe: Recipe) -> float:
        strata, rules = self.strata if recipe["strata"] else None, (recipe["time_ties"], recipe["tie_correction"])
        test = logrank_of(self._outcome(recipe), self.groups, strata, recipe["rho"], *rules)
        if recipe["figure"] == "approximate":
            is_tested = test.expected > 0
            return float(((test.observed - test.expected)[is_tested] ** 2 / test.expected[is_tested]).sum())
        return {"p-value": test.p_value, "root": math.sqrt(abs(test.statistic))}.get(recipe["figure"], test.statistic)

    def choices(self, convention: str) -> Sequence[Sequence[str]]:
        pooled = ["pooled"] * (self.strata is not None)
        return [["peto"], pooled, ["no-tie-correction", "swapped"], ["p-value", "root", "approximate"]]

    def options(self) -> Mapping[str, Sequence[Any]]:
        return {"rho": [0, 1]}
