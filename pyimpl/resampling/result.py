"""The curves of a resampled prediction error, and their integral."""

from dataclasses import dataclass, field

import numpy as np

from pyimpl.arrays import Floats
from pyimpl.steps import StepFunction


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
        first, last = self.times[0], self.times[-1]
        start, end = first if start is None else max(start, first), last if end is None else min(end, last)
        if not start < end:
            raise ValueError(
                f"There is nothing to integrate from {start:g} to {end:g}. "
                f"The curve runs from {first:g} to {last:g}: give a start before the end, within that range."
            )
        knots = np.concatenate([[start], self.times[(start < self.times) & (self.times < end)], [end]])
        heights = StepFunction(self.times, self.estimate, 0.0)(knots[:-1])
        if self.r_defects and start not in self.times:  # pec leaves this stretch out of the area but not the divisor
            heights[0] = 0
        return float(heights @ np.diff(knots) / (end - start))

    def __float__(self) -> float:
        return self.integrated()
