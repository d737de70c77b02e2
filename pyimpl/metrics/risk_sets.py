"""Who is at risk when, and which times count as the same.

Rules: docs/internals/survival.md, "Tied times".
"""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Floats, Ints
from pyimpl.metrics import near_times
from pyimpl.outcome import Outcome
from pyimpl.ranks import rank_columns

_SURVIVAL_TOLERANCE = 2.0**-26


class RiskTable(NamedTuple):
    """Counts at each distinct time. `slot` gives each row's place among the times."""

    times: Floats
    at_risk: Ints
    events: Ints
    censored: Ints
    slot: Ints


def risk_table(outcome: Outcome, ties: str = "exact") -> RiskTable:
    """With `ties` naming a package, times that it takes for equal are merged into the earliest."""
    times, _, ranks = rank_columns(outcome.time[np.newaxis])
    slot = ranks[0].astype(np.int64)
    if ties != "exact" and len(times) > 1:
        tolerance = near_times.TOLERANCE if ties == "randomForestSRC" else _SURVIVAL_TOLERANCE * max(1, times.mean())
        starts = times[1:] - times[:-1] > tolerance
        if not starts.all():
            if ties == "randomForestSRC":  # which measures from a group's latest time, and not between neighbours
                starts = np.diff(near_times.groups_from_least(-times)) != 0
            starts = np.append(True, starts)
            times, slot = times[starts], (np.cumsum(starts) - 1)[slot]
    censored, events = np.bincount(2 * slot + outcome.event, minlength=2 * len(times)).reshape(-1, 2).T
    return RiskTable(times, (events + censored)[::-1].cumsum()[::-1], events, censored, slot)
