"""A leaf's Nelson-Aalen and Kaplan-Meier curves. They are not stored, but rebuilt from its members.

Rules: docs/internals/randomForestSRC.md, "Survival: the time grid and leaves".
"""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Floats, Indices
from pyimpl.forest.layout import LEAF
from pyimpl.forest.survival.logrank import EventTimes, deaths_at, list_event_times
from pyimpl.forest.survival.outcome import SortedOutcome
from pyimpl.jit import step
from pyimpl.jit.lanes import LANES, aligned_zeros, choose, load, splat, store


@step
def jump_at(outcome: SortedOutcome, members: Indices, times: EventTimes, k: int) -> tuple[np.uint32, float]:
    """The grid point at which event time k takes effect, and its hazard."""
    at_risk = times.at_risk[np.uint64(k)]
    return outcome.grid_slot[members[np.uint32(at_risk - 1)]], deaths_at(times, k) / at_risk


HAZARD, SURVIVAL = range(2)


class SurvivalCurves(NamedTuple):
    outcome: SortedOutcome

    def fill_curve(self, members: Indices, times: EventTimes, n_times: int, kind: int, curve: Floats) -> None:
        value, filled = 1.0 if kind == SURVIVAL else 0.0, 0
        for k in range(n_times - 1, -1, -1):
            slot, hazard = jump_at(self.outcome, members, times, k)
            fill_span(curve, filled, int(np.int64(slot)), value)
            value, filled = value * (1 - hazard) if kind == SURVIVAL else value + hazard, int(np.int64(slot))
        fill_span(curve, filled, self.outcome.n_times, value)


@step
def fill_span(curve: Floats, start: int, end: int, value: float) -> None:
    while True:
        store(curve, start, splat(value))
        store(curve, start + LANES, splat(value))
        start += 2 * LANES
        if start >= end:
            return


def mortality_scratch(n_times: int) -> Floats:
    return aligned_zeros(((n_times + 2) * LANES,))


@step
def fill_mortality(
    outcome: SortedOutcome, nodes: Array, in_bag: Indices, times: EventTimes, steps: Floats, values: Floats
) -> None:
    """Each leaf's cumulative hazard, summed over the grid.

    R's last bit needs each sum taken in order, so the leaves go side by side. `steps` is grid x LANES, and holds a
    lane's new value wherever it rises.
    """
    lane, sums = 0, (outcome.n_times + 1) * LANES
    for index in range(len(nodes)):
        if nodes[index]["variable"] != LEAF:
            continue
        members, value = in_bag[nodes[index]["start"] : nodes[index]["end"]], 0.0
        for k in range(list_event_times(outcome.key, members, times) - 1, -1, -1):
            slot, hazard = jump_at(outcome, members, times, k)
            value += hazard
            steps[np.uint64(slot * LANES + lane)] = value
        lane += 1
        if lane == LANES or index == len(nodes) - 1:
            _add_up(steps, outcome.n_times, sums)
            while lane:
                if nodes[index]["variable"] == LEAF:
                    lane -= 1
                    values[index, 0] = steps[sums + lane]
                index -= 1


@step
def _add_up(steps: Floats, n_times: int, sums: int) -> None:
    value = total = splat(0.0)
    for at in range(0, n_times * LANES, LANES):
        new = load(steps, at)
        store(steps, at, splat(0.0))
        value = choose(new > value, new, value)
        total = total + value
    store(steps, sums, total)
