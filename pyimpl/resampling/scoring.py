"""Brier curves of some rows, with censoring weights that are fitted on all of them.

Rules: docs/internals/pec.md, "Resampled estimates".
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pyimpl.arrays import Floats, Ints
from pyimpl.metrics import brier_score
from pyimpl.outcome import Outcome
from pyimpl.steps import StepFunction

# pec's grid has a time for each row, so rows x times is scored a block of times at once.
_CELLS_IN_A_BLOCK = 2**22


class Predicted(NamedTuple):
    """The survival of some `rows`: a curve for each, or one for them all."""

    rows: Ints
    survival: StepFunction


@dataclass(frozen=True)
class Scorer:
    outcome: Outcome
    times: Floats
    covariates: Any
    r_defects: bool

    def score(self, parts: Sequence[Predicted]) -> Floats:
        """The mean loss of the rows in `parts`."""

        def survival(times: Floats) -> Floats:
            # The other rows stay in, for the weights, with predictions that are perfect and add no loss.
            predictions: Floats = np.greater.outer(self.outcome.time, times).astype(np.float64)
            for part in parts:
                predictions[part.rows] = part.survival(times)
            return predictions

        share_scored = sum(len(part.rows) for part in parts) / len(self.outcome.time)
        return self._by_blocks(lambda times: self._brier(survival(times), times)) / share_scored

    def no_information(self, survival: StepFunction) -> Floats:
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
        return brier_score(
            self.outcome, survival, times, convention, covariates=self.covariates, r_defects=self.r_defects
        ).values

    def _by_blocks(self, curve: Callable[[Floats], Floats]) -> Floats:
        width = max(_CELLS_IN_A_BLOCK // len(self.outcome.time), 1)
        return np.concatenate([curve(self.times[at : at + width]) for at in range(0, len(self.times), width)])
