"""The forest's error rate for many sets of mortality, as importance needs for every predictor and block of trees.

Rules: docs/internals/randomForestSRC.md, "Survival: the error rate".
"""

from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Bools, Floats, Ints
from pyimpl.metrics.cindex import many_concordances
from pyimpl.metrics.conventions import CONCORDANCE_CONVENTIONS
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import Outcome

_RULES = CONCORDANCE_CONVENTIONS["randomForestSRC"]


class ConcordanceError(NamedTuple):
    """1 - C, from these for each row."""

    slot: Ints
    event: Bools
    weight: Floats

    @classmethod
    def of(cls, outcome: Outcome, weight: Floats) -> Self:
        return cls(risk_table(outcome, _RULES.time_ties).slot, outcome.event, weight)

    def errors(self, predictions: Floats) -> Floats:
        """One for each row of `predictions`, all of which are NaN in the same columns."""
        known = ~np.isnan(predictions[0])
        if not known.any():
            return np.full(len(predictions), np.nan)
        slot, event, weight = (each[known] for each in self)
        return 1 - many_concordances(slot, event, weight, predictions.compress(known, axis=1), _RULES)
