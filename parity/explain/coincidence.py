"""The chance that a figure matches some reading by accident.

Take a stretch of figures around the printed one. The chance is the share of the figures in it, as they would be
printed, that some reading gives, and the stretch is placed where that share is greatest. So if a match is accepted
only at a chance of 5% or less, no stretch of that length holds more than 5% of figures that would be accepted.
"""

import math
from collections.abc import Sequence

import numpy as np

MOST_CHANCE = 0.05
_MOST_MORE_DIGITS = 12


def chance_of_match(values: Sequence[float], printed: float, unit: float, stretch: float) -> float:
    """`unit` is the worth of the printed figure's last digit, and `values` are the readings."""
    n_steps = math.floor(stretch / unit + 1e-9)
    with np.errstate(over="ignore"):
        taken = np.union1d(np.rint((np.asarray(values) - printed) / unit), [0])
    firsts = taken[(-n_steps <= taken) & (taken <= 0)]
    n_taken = np.searchsorted(taken, firsts + n_steps, "right") - np.searchsorted(taken, firsts)
    return int(n_taken.max()) / (n_steps + 1)


def digits_lacking(values: Sequence[float], printed: float, unit: float, stretch: float) -> int:
    """How many more digits would make a match by chance unlikely."""
    enough = (
        k for k in range(_MOST_MORE_DIGITS) if chance_of_match(values, printed, unit / 10**k, stretch) <= MOST_CHANCE
    )
    return next(enough, _MOST_MORE_DIGITS)
