"""When a node is a leaf whatever its size: it has no event, or only events at one time.

Rules: docs/internals/randomForestSRC.md, "Survival: stopping".
"""

import numpy as np

from pyimpl.arrays import Floats, Indices
from pyimpl.forest.layout import EPSILON
from pyimpl.forest.survival.outcome import SortedOutcome
from pyimpl.forest.variance import variance_of
from pyimpl.jit import step


@step
def outcomes_vary(outcome: SortedOutcome, members: Indices, drawn: Indices, spare: Indices) -> bool:
    is_event = outcome.key[members[0]] & 1
    for i in range(1, len(members)):
        if outcome.key[members[i]] & 1 != is_event:
            return True
    return bool(is_event) and _times_vary(outcome.time, members, drawn, spare)


@step
def _times_vary(time: Floats, members: Indices, drawn: Indices, spare: Indices) -> bool:
    """R adds the members in the order they were drawn. That order is worked out only where rounding decides."""
    variance = variance_of(time, drawn if len(drawn) == len(members) else members)
    if abs(variance - EPSILON) < 1e-6 * EPSILON:
        count = 0
        for row in drawn:
            if _contains(members, row):
                spare[count] = row
                count += 1
        variance = variance_of(time, spare[:count])
    return variance > EPSILON


@step
def _contains(ascending: Indices, row: np.uint32) -> bool:
    """By bisection. numba's `searchsorted` takes far longer to compile."""
    at, span = 0, len(ascending)
    while span > 1:
        half = span // 2
        at += half * (ascending[at + half] <= row)
        span -= half
    return bool(ascending[at] == row)
