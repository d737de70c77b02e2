"""A leaf's cause-specific hazards, its Aalen-Johansen incidence, and the time that it loses to each cause.

Rules: docs/internals/randomForestSRC.md, "Competing risks".
"""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Floats, Indices
from pyimpl.forest.competing.logrank import deaths_of
from pyimpl.forest.layout import LEAF
from pyimpl.forest.survival.leaves import fill_span, jump_at
from pyimpl.forest.survival.logrank import EventTimes, list_event_times
from pyimpl.forest.survival.outcome import SortedOutcome
from pyimpl.jit import step


class CauseCurves(NamedTuple):
    """With J causes, the kinds 0 to J - 1 are their incidences, and the next J their cumulative hazards."""

    outcome: SortedOutcome
    causes: Indices  # per row: 0 for censoring, or the position of its cause from 1
    n_causes: int

    def fill_curve(self, members: Indices, times: EventTimes, n_times: int, kind: int, curve: Floats) -> None:
        value, survival, filled = 0.0, 1.0, 0
        for k in range(n_times - 1, -1, -1):
            slot, at_risk = int(np.int64(jump_at(self.outcome, members, times, k)[0])), times.at_risk[k]
            fill_span(curve, filled, slot, value)
            hazard, all_hazards = 0.0, 0.0
            for cause in range(self.n_causes):
                own = deaths_of(cause, self.causes, members, times, k) / at_risk
                hazard, all_hazards = own if cause == kind % self.n_causes else hazard, all_hazards + own
            value += hazard * survival if kind < self.n_causes else hazard
            survival, filled = survival * (1 - all_hazards), slot
        fill_span(curve, filled, self.outcome.n_times, value)


@step
def fill_time_lost(
    curves: CauseCurves, gaps: Floats, nodes: Array, in_bag: Indices, times: EventTimes, curve: Floats, values: Floats
) -> None:
    """The area under each incidence. `gaps` are the grid's."""
    for index in range(len(nodes)):
        if nodes[index]["variable"] == LEAF:
            members = in_bag[nodes[index]["start"] : nodes[index]["end"]]
            n_times = list_event_times(curves.outcome.key, members, times)
            for cause in range(curves.n_causes):
                curves.fill_curve(members, times, n_times, cause, curve)
                area = 0.0
                for k in range(len(gaps)):
                    area += curve[k] * gaps[k]
                values[index, cause] = area
