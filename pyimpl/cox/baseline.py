"""The baseline hazard of each stratum, and the curves of rows.

Rules: docs/internals/coxph.md, "Curves".
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from pyimpl.arrays import Floats, Ints
from pyimpl.checks import require_room
from pyimpl.metrics.partial_likelihood import Design, Likelihood, RiskSets
from pyimpl.steps import StepFunction


class Baseline:
    """That of a row at the `means`, with an entry for each distinct time of each stratum."""

    def __init__(self, sets: RiskSets, design: Design, coef: Floats) -> None:
        self._sets, self._design = sets, design
        with np.errstate(all="ignore"):
            self._at = Likelihood(sets, design, coef * design.scales)
        self._bounds = np.flatnonzero(sets.opens_stratum)
        self.times, self.stratum = sets.times, sets.stratum
        self.hazard = self._accumulated(self._at.hazard)

    def _accumulated(self, of_terms: Floats) -> Floats:
        return self._within_strata(self._sets.by_slot(of_terms), 1)

    def _within_strata(self, of_slots: Floats, direction: int) -> Floats:
        parts = np.split(of_slots, self._bounds[1:-1])
        return np.concatenate([np.cumsum(part[::direction])[::direction] for part in parts])

    def slots(self, stratum: int) -> slice:
        return slice(self._bounds[stratum], self._bounds[stratum + 1])

    def of_stratum(self, stratum: int) -> StepFunction:
        """A row of no stratum has a curve that is missing throughout."""
        if stratum < 0:
            return StepFunction(self.times[:1], np.full(1, np.nan), 0.0)
        return StepFunction(self.times[self.slots(stratum)], self.hazard[self.slots(stratum)], 0.0)

    def at_times(self, stratum: Ints, risk: Floats, times: Floats, ends_with_data: bool) -> Floats:
        """The cumulative hazard of each row. If it `ends_with_data`, it is NaN after the last time of its stratum."""
        require_room(len(risk), len(times), "Ask for fewer times, or for some rows at a time.")
        present, position = np.unique(stratum, return_inverse=True)
        of_strata = np.empty((len(present), len(times)))
        for own, curve in zip(of_strata, map(self.of_stratum, present), strict=True):
            own[:] = np.where(ends_with_data & (times > curve.x[-1]), np.nan, curve(times))
        hazard = of_strata[position]
        return np.multiply(hazard, risk[:, np.newaxis], out=hazard)

    @cached_property
    def counts(self) -> pd.DataFrame:
        """Weighted, as R's are."""
        sets = self._sets
        events, censored = (np.bincount(sets.slot, sets.weights * kind) for kind in (sets.event, ~sets.event))
        at_risk = self._within_strata(np.asarray(events + censored, np.float64), -1)
        return pd.DataFrame({"time": self.times, "at_risk": at_risk, "events": events, "censored": censored})

    def relative_errors(self, stratum: Ints, centred: Floats, covariance: Floats) -> Iterator[Floats]:
        """For each row, the standard error of its cumulative hazard at the times of its stratum, over its risk."""
        at, scales = self._at, self._design.scales
        of_baseline, of_means = self._accumulated(at.hazard / at.totals), np.empty((len(self.times), len(scales)))
        for j, scale in enumerate(scales):
            of_means[:, j] = self._accumulated(at.hazard * at.means[:, j]) * scale
        for own, row in zip(map(self.slots, stratum), centred.T, strict=True):
            gradient = np.outer(self.hazard[own], row) - of_means[own]
            yield np.sqrt(of_baseline[own] + (gradient @ covariance * gradient).sum(axis=1))
