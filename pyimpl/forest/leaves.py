"""A leaf's Nelson-Aalen and Kaplan-Meier curves. They are not stored, but rebuilt from its members."""

import numpy as np

from pyimpl.arrays import Floats, Indices
from pyimpl.forest.layout import Training
from pyimpl.forest.logrank import count_deaths
from pyimpl.jit import step
from pyimpl.jit.lanes import LANES, splat, store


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
def mortality(training: Training, members: Indices, deaths: Indices, curve: Floats) -> float:
    fill_curve(training, members, False, deaths, curve)
    total = 0.0
    for slot in range(training.n_times):  # one at a time, for R's last bit
        total += curve[slot]
    return total
