"""The forest's error rate for many sets of mortality, as importance needs for every predictor and block of trees."""

from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Bools, Floats, Ints
from pyimpl.metrics.cindex import many_concordances
from pyimpl.metrics.conventions import CONCORDANCE_CONVENTIONS
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import Outcome

_RULES = CONCORDANCE_CONVENTIONS["randomForestSRC"]


class Scoring(NamedTuple):
    """By row."""

    slot: Ints
    event: Bools
    weight: Floats

    @classmethod
    def of(cls, outcome: Outcome, weight: Floats) -> Self:
        return cls(risk_table(outcome, _RULES.time_ties).slot, outcome.event, weight)

    def errors(self, mortality: Floats) -> Floats:
        """One for each row of `mortality`, all of which are NaN in the same columns."""
        known = ~np.isnan(mortality[0])
        if not known.any():
            return np.full(len(mortality), np.nan)
        slot, event, weight = (each[known] for each in self)
        return 1 - many_concordances(slot, event, weight, mortality.compress(known, axis=1), _RULES)
