"""The forest's error rate for many sets of mortality, as importance needs for every predictor and block of trees.

Rules: docs/internals/randomForestSRC.md, "Survival: the error rate".
"""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Floats
from pyimpl.forest.family import Scored
from pyimpl.forest.totals import or_nan
from pyimpl.metrics.censoring import gated_weights
from pyimpl.metrics.cindex import many_concordances, scoring_of
from pyimpl.metrics.comparable import is_large, needs_each_pair, ties_of
from pyimpl.metrics.conventions import CONCORDANCE_CONVENTIONS
from pyimpl.metrics.near_times import count_each_pair
from pyimpl.metrics.pairs import rank_risks, score_pairs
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


def concordance_sums(outcome: Outcome, weight: Floats, risks: Floats, large: bool) -> Floats:
    """The numerators and denominators of C for the rows of `risks`."""
    if not needs_each_pair(RULES, outcome.time, large):
        slot = risk_table(outcome, RULES.time_ties).slot
        return many_concordances(slot, outcome.event, weight, risks, RULES, large)
    events, ties = np.flatnonzero(outcome.event), ties_of(RULES, large)
    counts = (count_each_pair(outcome, events, rank_risks(risk, ties), ties) for risk in risks)
    return np.transpose([score_pairs(each, weight[events], *scoring_of(RULES))[:2] for each in counts])


class ConcordanceError(NamedTuple):
    """1 - C."""

    outcome: Outcome
    weight: Floats

    def errors(self, predictions: Floats) -> Floats:
        is_complete = ~np.isnan(predictions[0, 0]) & self.outcome.known
        used = is_complete & (self.weight > 0)  # R leaves out a row of weight 0, even as the later of a pair
        if not used.any():
            return np.full((len(predictions), 1), np.nan)
        risks, large = predictions[:, 0].compress(used, axis=1), is_large(len(used), self.outcome.event & is_complete)
        earned, possible = concordance_sums(self.outcome.rows(used), self.weight[used], risks, large)
        return np.asarray(1 - earned / or_nan(possible))[:, np.newaxis]
