"""The curves of a resampled prediction error, and their integral.

Rules: docs/internals/pec.md, "Time grids and integration".
"""

from dataclasses import dataclass, field

import numpy as np

from pyimpl.arrays import Floats
from pyimpl.metrics.brier import integrate


@dataclass(frozen=True, eq=False)
class PredictionError:
    """Brier curves at `times`. `estimate` is the one that the split method stands for.

    `resampled` is None without resampling, and `no_information` is None except under .632+.
    """

    split_method: str
    times: Floats = field(repr=False)
    apparent: Floats = field(repr=False)
    resampled: Floats | None = field(repr=False)
    no_information: Floats | None = field(repr=False)
    estimate: Floats = field(repr=False)
    r_defects: bool = field(repr=False)

    @property
    def defined_until(self) -> float:
        """The last time with an estimate: pec's `minmaxtime`, at which its printed IBS ends."""
        return float(self.times[~np.isnan(self.estimate)].max(initial=0))

    def integrated(self, start: float | None = None, end: float | None = None) -> float:
        """The average of `estimate` from `start` to `end`, as `pec::crps` takes it."""
        knots, areas = integrate(self.times, self.estimate, start, end, "steps", self.r_defects)
        return float(areas.sum() / (knots[-1] - knots[0]))

    def __float__(self) -> float:
        return self.integrated()
