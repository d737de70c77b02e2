"""The forest's error for each cause.

Rules: docs/internals/randomForestSRC.md, "Competing risks: the error rate".
"""

from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Bools, Floats, Ints
from pyimpl.forest.survival.errors import RULES
from pyimpl.forest.survival.outcome import with_any_time
from pyimpl.forest.totals import or_nan
from pyimpl.metrics.cindex import many_concordances
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.metrics.weighted import weigh_pairs
from pyimpl.outcome import Causes


class CauseError(NamedTuple):
    """1 - C. Without weights, a cause's error leaves out the rows that had another."""

    codes: Ints
    slot: Ints  # per row, as are the rest
    status: Ints
    weight: Floats | None
    takes_part: Bools

    @classmethod
    def of(cls, codes: Ints, outcome: Causes, weight: Floats | None) -> Self:
        slot = risk_table(with_any_time(outcome.of_any_cause), RULES.time_ties).slot
        return cls(codes, slot, outcome.status, weight, outcome.of_any_cause.known & (weight is None or weight > 0))

    def errors(self, predictions: Floats) -> Floats:
        return np.column_stack([self._of_cause(code, predictions[:, k]) for k, code in enumerate(self.codes)])

    def _of_cause(self, code: int, risks: Floats) -> Floats:
        is_other = (self.status > 0) & (self.status != code)
        used = ~np.isnan(risks[0]) & self.takes_part & (~is_other if self.weight is None else True)
        if not used.any():
            return np.full(len(risks), np.nan)
        is_case, is_other, risks = self.status[used] == code, is_other[used], risks.compress(used, axis=1)
        weight = np.ones(len(is_case)) if self.weight is None else self.weight[used]
        # Another cause counts as censored just before its time. From then on it is a control, with a weight of its own.
        slot = 2 * self.slot[used] + ~is_other
        sums = many_concordances(slot, is_case, weight, risks, RULES)
        for k, risk in enumerate(risks if is_other.any() else ()):
            root = np.sqrt(weight)
            # The total is summed from both sides, so that a perfect ranking has an error of exactly 0.
            won, lost = (
                weigh_pairs(slot, each, root * is_case, root * is_other, RULES.risk_tolerance)[0]
                for each in (risk, -risk)
            )
            sums[:, k] += won, won + lost
        return np.asarray(1 - sums[0] / or_nan(sums[1]))
