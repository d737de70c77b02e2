"""The forest's error rate for many sets of mortality, as importance needs for every predictor and block of trees.

Rules: docs/internals/randomForestSRC.md, "Survival: the error rate".
"""

from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Bools, Floats, Ints
from pyimpl.forest.family import Scored
from pyimpl.forest.survival.outcome import with_any_time
from pyimpl.forest.totals import or_nan
from pyimpl.metrics.censoring import gated_weights
from pyimpl.metrics.cindex import many_concordances
from pyimpl.metrics.conventions import CONCORDANCE_CONVENTIONS
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import Outcome

RULES = CONCORDANCE_CONVENTIONS["randomForestSRC"]


def uno_weights(scored: Scored, train: Floats, r_defects: bool) -> Floats:
    """In the order of the predictions. `train` is the observed time and status, whatever its number of causes."""
    time, status = train
    has_time, is_listed = ~np.isnan(time), ~np.isnan(scored.observed[0])
    is_known = has_time & ~np.isnan(status)
    # For its curve of censoring, R takes every cause but that with the code 1 for censoring.
    is_uncensored = status == 1 if r_defects else status > 0
    gated = risk_table(Outcome(time[has_time], is_uncensored[has_time]))
    fitted = gated if is_known.all() else risk_table(Outcome(time[is_known], is_uncensored[is_known]))
    weights = np.zeros(len(is_listed))
    if is_listed.any():
        listed = (
            gated if scored.is_training else risk_table(Outcome.of(scored.observed[0, is_listed], weights[is_listed]))
        )
        weights[is_listed] = gated_weights(listed, fitted, status[has_time] > 0, r_defects, gated)
    return np.asarray(weights * is_known if scored.is_training else weights)[scored.order]


class ConcordanceError(NamedTuple):
    """1 - C, from these for each row."""

    slot: Ints
    event: Bools
    weight: Floats
    takes_part: Bools  # R leaves out a row of weight 0, even as the later of a pair

    @classmethod
    def of(cls, outcome: Outcome, weight: Floats) -> Self:
        return cls(
            risk_table(with_any_time(outcome), RULES.time_ties).slot,
            outcome.event,
            weight,
            outcome.known & (weight > 0),
        )

    def errors(self, predictions: Floats) -> Floats:
        known = ~np.isnan(predictions[0, 0]) & self.takes_part
        if not known.any():
            return np.full((len(predictions), 1), np.nan)
        slot, event, weight = self.slot[known], self.event[known], self.weight[known]
        earned, possible = many_concordances(slot, event, weight, predictions[:, 0].compress(known, axis=1), RULES)
        return np.asarray(1 - earned / or_nan(possible))[:, np.newaxis]
