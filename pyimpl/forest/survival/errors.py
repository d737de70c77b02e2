"""The forest's error rate for many sets of mortality, as importance needs for every predictor and block of trees.

Rules: docs/internals/randomForestSRC.md, "Survival: the error rate".
"""

from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Bools, Floats, Ints
from pyimpl.forest.totals import or_nan
from pyimpl.metrics.cindex import many_concordances
from pyimpl.metrics.conventions import CONCORDANCE_CONVENTIONS
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import Outcome

RULES = CONCORDANCE_CONVENTIONS["randomForestSRC"]


class ConcordanceError(NamedTuple):
    """1 - C, from these for each row."""

    slot: Ints
    event: Bools
    weight: Floats

    @classmethod
    def of(cls, outcome: Outcome, weight: Floats) -> Self:
        return cls(risk_table(outcome, RULES.time_ties).slot, outcome.event, weight)

    def errors(self, predictions: Floats) -> Floats:
        known = ~np.isnan(predictions[0, 0])
        if not known.any():
            return np.full((len(predictions), 1), np.nan)
        slot, event, weight = (each[known] for each in self)
        earned, possible = many_concordances(slot, event, weight, predictions[:, 0].compress(known, axis=1), RULES)
        return np.asarray(1 - earned / or_nan(possible))[:, np.newaxis]
