"""The time-dependent AUC of one set of risks, under any recipe."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from parity.procedures.conventions.metric import (
    Blame,
    Change,
    Metric,
    Modifier,
    Recipe,
    changed,
    numbered_rows,
    some_rows,
)
from parity.reading.names import counted
from pyimpl import competing_outcome
from pyimpl.metrics import AUC_CONVENTIONS, TimeDependentAuc, time_dependent_auc
from pyimpl.metrics.auc import AucConvention
from pyimpl.metrics.follow_up import read_any_outcome
from pyimpl.outcome import as_numbers

_SOURCES = {
    "riskRegression": "riskRegression::Score",
    "timeROC": "timeROC's AUC",
    "timeROC-2": "timeROC's AUC_2",
    "scikit-survival": "cumulative_dynamic_auc",
}
_MODIFIERS = {
    "train-weights": Modifier("train_weights", True, "G from the training rows"),
    "test-weights": Modifier("train_weights", False, "G from the scored rows"),
    "mean": Modifier("mean", "plain", "the plain mean over the times"),
    "censored-as-controls": Modifier("outcome", "censored as controls", "a plain AUC of the event by then", slip=True),
    "any-time": Modifier("outcome", "any time", "a plain AUC of the event, whatever its time", slip=True),
    "reversed": Modifier("reversed", True, "risk reversed", slip=True),
}
_SWITCHES = ("case_at_time", "event_weight", "risk_tolerance", "other_causes")


class AucMetric(Metric):
    """The figure is the AUC at the one time `at`, or its mean over several."""

    sources = _SOURCES
    modifiers = _MODIFIERS
    outer_switches = ("outcome", "column", "reversed")

    def __init__(
        self,
        y: Any,
        risk: ArrayLike,
        at: ArrayLike,
        train: Any = None,
        cause: int | None = None,
        rows: ArrayLike | None = None,
        others: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__()
        # Bad input is an error, not a list of undefined figures.
        self.times = time_dependent_auc(y, risk, at, cause=cause, train=train).times
        self.y, self.risk, self.train, self.cause = read_any_outcome(y), as_numbers(risk, "risk"), train, cause
        self.rows, self.others = numbered_rows(rows, len(self.risk)), others or {}
        self.name = (
            f"AUC at time {self.times[0]:g}" if len(self.times) == 1 else f"mean AUC over {len(self.times)} times"
        )
        self._has_rivals = len(np.unique(self.y.status[self.y.status > 0])) > 1
        self.conventions = {
            name: {switch: asdict(rules)[switch] for switch in _SWITCHES}
            | {"train_weights": train is not None and name == "scikit-survival"}
            | {"mean": "by incidence" if name == "scikit-survival" else "plain"}
            | dict.fromkeys(self.outer_switches, False)
            for name, rules in AUC_CONVENTIONS.items()
            if self._has_rivals or name != "timeROC-2"
        }

    def compute(self, recipe: Recipe) -> float:
        auc = self._auc(recipe)
        if np.isnan(value := float(auc.values.mean() if recipe["mean"] == "plain" else auc.mean)):
            time = auc.times[np.isnan(auc.values).argmax()]
            raise ValueError(f"At time {time:g} there is no case or no control. Choose a time within the follow-up.")
        return value

    def choices(self, convention: str) -> Sequence[Sequence[str]]:
        other_rows = "test-weights" if self.conventions[convention]["train_weights"] else "train-weights"
        slips = ["censored-as-controls", "any-time"] * (convention == "riskRegression")
        return [[other_rows] * (self.train is not None) + slips, ["mean"], ["reversed"]]

    def options(self) -> Mapping[str, Sequence[Any]]:
        found = {switch: values for switch, values in self.options_of(AucConvention).items() if switch in _SWITCHES}
        return found | {"mean": ["plain", "by incidence"] * (len(self.times) > 1)}

    def other_inputs(self) -> Sequence[Change]:
        numbers = [name for name, column in self.others.items() if pd.api.types.is_numeric_dtype(pd.Series(column))]
        return [
            Change(f"column={name}", {"column": name}, f"with the column {name} as the risk")
            for name in self.affordable(numbers, len(self.rows) * len(self.times), "other columns")
        ]

    def blame(self, old: Recipe, new: Recipe) -> Blame:
        (switch,) = changed(old, new)
        has_event = self.y.status > 0
        if switch == "case_at_time":
            is_touched, what = has_event & np.isin(self.y.time, self.times), "at exactly the scored time"
        elif switch in ("event_weight", "train_weights"):
            before, after = self._auc(old).weights, self._auc(new).weights
            is_touched, what = (np.abs(after - before) > 0) & (self.y.time <= self.times.max()), "with another weight"
        else:
            return Blame()
        n_touched = int(is_touched.sum())
        return Blame(n_touched, f"{counted(n_touched, 'event')} {what}, in {some_rows(self.rows[is_touched])}")

    def left_out(self, recipe: Recipe) -> str:
        is_lost = (self._auc(recipe).weights == 0) & (self.y.status > 0) & (self.y.time <= self.times.max())
        return f"the event in {some_rows(self.rows[is_lost])}" if is_lost.any() else ""

    def _auc(self, recipe: Recipe) -> TimeDependentAuc:
        if recipe["train_weights"] and self.train is None:
            raise ValueError("It needs the training rows: give --train.")
        (time, status), switches = self.y, {switch: recipe[switch] for switch in _SWITCHES}
        if recipe["outcome"]:
            of_events = np.minimum(time, 0) if recipe["outcome"] == "any time" else time
            time = np.where(status > 0, of_events, time + 2 * self.times.max() + 1)
            switches["event_weight"] = "none"
        risk = as_numbers(self.others[recipe["column"]], "risk") if recipe["column"] else self.risk
        train, signed = self.train if recipe["train_weights"] else None, -risk if recipe["reversed"] else risk
        y = competing_outcome(time, status)
        return time_dependent_auc(
            y, signed, self.times, cause=self.cause, train=train, censoring_term="none", **switches
        )
