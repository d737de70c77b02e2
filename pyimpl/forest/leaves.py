"""A leaf's Nelson-Aalen and Kaplan-Meier curves. They are not stored, but rebuilt from its members."""

import numpy as np

from pyimpl.arrays import Array, Floats, Indices
from pyimpl.forest.layout import LEAF, Training
from pyimpl.forest.logrank import count_deaths
from pyimpl.jit import step
from pyimpl.jit.lanes import LANES, splat, store

LEAVES_AT_ONCE = 4


@step
def fill_curve(training: Training, members: Indices, survival: bool, deaths: Indices, curve: Floats) -> None:
    """Write the curve on the grid. Up to 2 * LANES items past its end are overwritten too."""
    count_deaths(training.outcome, members, deaths)
    value = 1.0 if survival else 0.0
    filled = 0
    for from_end in range(len(members)):
        at_risk = len(members) - from_end
        i = np.uint64(at_risk - 1)
        if deaths[i]:
            slot = training.grid_slot[members[i]]
            _fill(curve, filled, slot, value)
            filled = slot
            hazard = deaths[i] / at_risk
            value = value * (1 - hazard) if survival else value + hazard
    _fill(curve, filled, training.n_times, value)


@step
def _fill(curve: Floats, start: int, end: int, value: float) -> None:
    while True:
        store(curve, start, splat(value))
        store(curve, start + LANES, splat(value))
        start += 2 * LANES
        if start >= end:
            return


@step
def fill_mortality(training: Training, nodes: Array, in_bag: Indices, deaths: Indices, curves: Floats) -> None:
    """Each leaf's cumulative hazard, summed over the grid. `curves` has LEAVES_AT_ONCE padded rows."""
    waiting = 0
    for index in range(len(nodes)):
        if nodes[index]["variable"] != LEAF:
            continue
        members = in_bag[nodes[index]["start"] : nodes[index]["end"]]
        fill_curve(training, members, False, deaths, curves[waiting])
        waiting += 1
        if waiting == LEAVES_AT_ONCE or index == len(nodes) - 1:
            sums = _sum_rows(curves, training.n_times)
            while waiting:
                if nodes[index]["variable"] == LEAF:
                    waiting -= 1
                    nodes[index]["mortality"] = sums[waiting]
                index -= 1


@step
def _sum_rows(curves: Floats, n_times: int) -> tuple[float, float, float, float]:
    """R's last bit needs each sum taken in order. Four of them side by side take no longer than one."""
    a = b = c = d = 0.0
    for slot in range(n_times):
        a, b, c, d = a + curves[0, slot], b + curves[1, slot], c + curves[2, slot], d + curves[3, slot]
    return a, b, c, d
