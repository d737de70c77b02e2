"""The ways in which packages turn survival curves into the risks of a C-index."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyimpl.arrays import Floats
from pyimpl.metrics.brier import read_predictions
from pyimpl.outcome import read_outcome

OWN_TIME, HAZARD = "own-time", "summed-hazard"
SUMMARIES = {
    HAZARD: "ranked by -log S, summed over the times",
    "summed-risk": "ranked by 1 - S, summed over the times",
    "mean-survival": "ranked by the area under the curve",
    OWN_TIME: "each pair ranked by S at the time of its event",
}


class Rankings:
    """A ranking is one of the SUMMARIES, or the time at which survival is read."""

    def __init__(self, y: Any, survival: ArrayLike, times: ArrayLike) -> None:
        given, matrix, self._is_complete = read_predictions(survival, times, read_outcome(y))
        self.times, first = np.unique(given, return_index=True)
        if len(first) < len(given):
            raise ValueError("Two columns of predictions have the same time. Keep one of them.")
        self._survival = matrix[:, first]

    def meaning(self, ranking: str | float) -> str:
        return SUMMARIES[ranking] if isinstance(ranking, str) else f"ranked by S at time {ranking:g}"

    def latest(self, time: float) -> float:
        """The time of the prediction that holds then, or else the first."""
        return float(self.times[max(int(np.searchsorted(self.times, time, "right")) - 1, 0)])

    def risks(self, ranking: str | float) -> Floats:
        """Survival is negated, since taking it from 1 would tie the smallest values."""
        survival = self._survival
        if ranking == OWN_TIME:
            return -survival
        if ranking == HAZARD:
            risk = -np.log(np.maximum(survival, np.finfo(np.float64).tiny)).sum(axis=1)
        elif ranking == "mean-survival":
            risk = -(survival[:, :-1] * np.diff(self.times)).sum(axis=1)
        elif isinstance(ranking, str):
            risk = -survival.sum(axis=1)
        else:
            risk = -survival[:, np.searchsorted(self.times, ranking)]
        return np.where(self._is_complete, risk, np.nan)
