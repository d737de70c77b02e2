"""Right-continuous step functions of time."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from pyimpl.arrays import Floats
from pyimpl.checks import refuse_long_range, require_room


@dataclass(frozen=True, eq=False)
class StepFunction:
    """`start` before the first time in `x`, then the `y` of the latest time reached, for ever.

    `y` may hold one curve per row.
    """

    x: Floats
    y: Floats
    start: float

    def __call__(self, times: ArrayLike) -> Any:
        """Read the curve at some times.

        Parameters
        ----------
        times : float or array-like
            The times at which to read it. None may be missing.

        Returns
        -------
        float or ndarray
            The value at each time, with a row for each curve if there are several.
        """
        return self._at(times, "right")

    def before(self, times: ArrayLike) -> Any:
        """Read the curve just before some times.

        Parameters
        ----------
        times : float or array-like
            The times at which to read it. None may be missing.

        Returns
        -------
        float or ndarray
            The left limit at each time, with a row for each curve if there are several.
        """
        return self._at(times, "left")

    def _at(self, times: ArrayLike, side: Literal["left", "right"]) -> Any:
        refuse_long_range("times", times)
        at = np.asarray(times, np.float64)
        if self.y.ndim > 1:
            require_room(len(self.y), at.size, "Ask for fewer times, or for some rows at a time.")
        if np.isnan(at).any():
            raise ValueError("A curve cannot be read at a missing time. Remove NaN from the times.")
        first = np.where(np.isnan(self.y[..., :1].sum(axis=-1, keepdims=True)), np.nan, self.start)
        return np.concatenate([first, self.y], axis=-1)[..., np.searchsorted(self.x, at, side)][()]
