"""Brier curves of some rows, with censoring weights that are fitted on all of them.

Rules: docs/internals/pec.md, "Resampled estimates".
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyimpl.arrays import Floats
from pyimpl.metrics import brier_score
from pyimpl.outcome import Outcome
from pyimpl.resampling.models import Curves
from pyimpl.resampling.refits import Predicted

# pec's grid has a time for each row, so rows x times is scored a block of times at once.
_CELLS_IN_A_BLOCK = 2**22


@dataclass(frozen=True)
class Scorer:
    outcome: Outcome
    times: Floats
    covariates: Any
    r_defects: bool

    def score(self, parts: Sequence[Predicted]) -> Floats:
        """The mean loss of the rows in `parts`."""

        def block(times: Floats) -> Floats:
            # The other rows stay in, for the weights, with predictions that are perfect and add no loss.
            predictions: Floats = np.greater.outer(self.outcome.time, times).astype(np.float64)
            for part in parts:
                predictions[part.rows] = part.survival(times)
            # One missing prediction leaves its time without a score, as in pec.
            lacking = np.isnan(predictions.sum(axis=0))
            predictions[:, lacking] = 0
            return np.where(lacking, np.nan, self._brier(predictions, times))

        share_scored = sum(len(part.rows) for part in parts) / len(self.outcome.time)
        return self._by_blocks(block) / share_scored

    def score_with_own_weights(self, part: Predicted) -> Floats:
        """The same, with censoring weights that are fitted on its rows alone."""
        outcome = Outcome(self.outcome.time[part.rows], self.outcome.event[part.rows])
        own = replace(
            self, outcome=outcome, covariates=None if self.covariates is None else self.covariates.iloc[part.rows]
        )
        return own.score([Predicted(np.arange(len(part.rows)), part.survival)])

    def no_information(self, survival: Curves) -> Floats:
        """The mean loss of every prediction against every outcome.

        A weight belongs to the outcome alone, so the double sum is a product of two single ones.
        """

        def block(times: Floats) -> Floats:
            predicted, shape = np.atleast_2d(survival(times)), (len(self.outcome.time), len(times))
            weight_of_dead, weight_of_living = self._brier(np.ones(shape), times), self._brier(np.zeros(shape), times)
            if_dead, if_living = (predicted**2).mean(axis=0), ((1 - predicted) ** 2).mean(axis=0)
            return np.asarray(weight_of_dead * if_dead + weight_of_living * if_living)

        return self._by_blocks(block)

    def _brier(self, survival: Floats, times: Floats) -> Floats:
        convention = "pec" if self.covariates is None else "pec-cox"
        options = {"covariates": self.covariates, "r_defects": self.r_defects, "within_follow_up": False}
        return brier_score(self.outcome, survival, times, convention, **options).values

    def _by_blocks(self, curve: Callable[[Floats], Floats]) -> Floats:
        width = max(_CELLS_IN_A_BLOCK // len(self.outcome.time), 1)
        return np.concatenate([curve(self.times[at : at + width]) for at in range(0, len(self.times), width)])
