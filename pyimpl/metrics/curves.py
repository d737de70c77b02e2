"""The Kaplan-Meier and Nelson-Aalen estimates, as `survival::survfit` gives them.

Rules: docs/internals/survival.md, "Curves".
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import read_outcome, usable_rows
from pyimpl.steps import StepFunction


@dataclass(frozen=True, eq=False)
class SurvivalCurve(StepFunction):
    """`values` and counts at each distinct time, censorings included. Call it to read it at any time."""

    at_risk: Ints
    events: Ints
    censored: Ints
    rows_dropped: int

    @property
    def times(self) -> Floats:
        return self.x

    @property
    def values(self) -> Floats:
        return self.y


def kaplan_meier(y: Any) -> SurvivalCurve:
    return _estimate(y, 1.0, lambda events, at_risk: np.cumprod((at_risk - events) / at_risk))


def nelson_aalen(y: Any) -> SurvivalCurve:
    return _estimate(y, 0.0, lambda events, at_risk: np.cumsum(events / at_risk))


def _estimate(y: Any, start: float, accumulate: Callable[[Ints, Ints], Array]) -> SurvivalCurve:
    outcome = read_outcome(y)
    used = usable_rows(outcome)
    table = risk_table(outcome.rows(used), ties="survival")
    values = accumulate(table.events, table.at_risk)
    return SurvivalCurve(table.times, values, start, table.at_risk, table.events, table.censored, int((~used).sum()))
