"""The forest's error for each cause.

Rules: docs/internals/randomForestSRC.md, "Competing risks: the error rate".
"""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Bools, Floats, Ints
from pyimpl.forest.survival.errors import RULES, concordance_sums
from pyimpl.forest.totals import or_nan
from pyimpl.metrics.cindex import scoring_of
from pyimpl.metrics.comparable import is_large
from pyimpl.metrics.near_times import GROUPED, groups_from_least
from pyimpl.metrics.pairs import score_each
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.metrics.weighted import weigh_pairs
from pyimpl.outcome import Causes, Outcome


class CauseError(NamedTuple):
    """1 - C. Without weights, a cause's error leaves out the rows that had another."""

    codes: Ints
    outcome: Causes
    weight: Floats | None

    def errors(self, predictions: Floats) -> Floats:
        return np.column_stack([self._of_cause(code, predictions[:, k]) for k, code in enumerate(self.codes)])

    def _of_cause(self, code: int, risks: Floats) -> Floats:
        time, status = self.outcome.time, self.outcome.status
        is_other = (status > 0) & (status != code)
        takes_part = ~is_other if self.weight is None else self.weight > 0
        used = ~np.isnan(risks[0]) & self.outcome.of_any_cause.known & takes_part
        if not used.any():
            return np.full(len(risks), np.nan)
        of_cause, risks = Outcome(time[used], status[used] == code), risks.compress(used, axis=1)
        if self.weight is None:
            sums = concordance_sums(of_cause, np.ones(used.sum()), risks, is_large(takes_part.sum(), of_cause.event))
        else:
            sums = _weighted_sums(of_cause, is_other[used], self.weight[used], risks)
        return np.asarray(1 - sums[0] / or_nan(sums[1]))


def _weighted_sums(of_cause: Outcome, is_other: Bools, weight: Floats, risks: Floats) -> Floats:
    """Here R groups near times and near risks, however few the rows."""
    # Another cause counts as censored just before its time. From then on it is a control, with a weight of its own.
    slot = 2 * risk_table(of_cause, RULES.time_ties).slot + ~is_other
    sums = score_each(slot, of_cause.event, weight, risks, GROUPED, *scoring_of(RULES))
    # R finds those controls in a second pass, which groups the times from the other end.
    stage, root = 2 * groups_from_least(of_cause.time) + ~is_other, np.sqrt(weight)
    for k, risk in enumerate(risks if is_other.any() else ()):
        group = groups_from_least(risk).astype(np.float64)
        # The total is summed from both sides, so that a perfect ranking has an error of exactly 0.
        won, lost = (weigh_pairs(stage, each, root * of_cause.event, root * is_other)[0] for each in (group, -group))
        sums[:, k] += won, won + lost
    return sums
