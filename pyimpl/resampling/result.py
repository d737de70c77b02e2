"""The curves of a resampled prediction error, and their integral.

Rules: docs/internals/pec.md, "Time grids and integration".
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from pyimpl.arrays import Floats
from pyimpl.metrics.brier import integrate
from pyimpl.outcome import as_numbers


@dataclass(frozen=True, eq=False)
class PredictionError:
    """The Brier curves of a model under resampling. `float` of this record is `integrated()`.

    Attributes
    ----------
    split_method : str
        "none", "cv", "loocv", "BootCv", "Boot632" or "Boot632plus".
    times : ndarray of shape (n_times,)
        The times at which the curves are scored.
    apparent : ndarray of shape (n_times,)
        The curve of the model on its own training rows: pec's `AppErr`.
    resampled : ndarray of shape (n_times,) or None
        The curve on held-out rows: pec's `crossvalErr`, `loocvErr` or `BootCvErr`. It is None without resampling.
    no_information : ndarray of shape (n_times,) or None
        The curve of every prediction against every outcome: pec's `NoInfErr`. It is None except for "Boot632plus".
    estimate : ndarray of shape (n_times,)
        The curve that the split method stands for: `apparent`, `resampled`, or their .632 or .632+ combination.
    defined_until : float
        The last time at which `estimate` is not NaN.
    r_defects : bool
        Whether the figures are R's where R is wrong.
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
        """Average `estimate` over time, as `pec::crps` does.

        Parameters
        ----------
        start : float, optional
            The time at which to start. The default is 0.
        end : float, optional
            The time at which to end. The default, and the latest, is the last of `times`.

        Returns
        -------
        float
            The integrated Brier score.
        """
        knots, areas = integrate(self.times, self.estimate, start, end, "steps", self.r_defects)
        return float(areas.sum() / (knots[-1] - knots[0]))

    def explained(self, reference: "PredictionError", times: ArrayLike | None = None) -> Floats:
        """Compute the share of a reference model's error that this one removes, as `pec::R2` does.

        Parameters
        ----------
        reference : PredictionError
            The curves of the reference, usually Kaplan-Meier, on the same times.
        times : array-like, optional
            The times at which to read the share. The default is all of `times`.

        Returns
        -------
        ndarray
            1 less the ratio of the two estimates, or 0 where the reference has no error.
        """
        if not np.array_equal(self.times, reference.times):
            raise ValueError("The two models were scored at different times. Score them in one call.")
        ratio = np.divide(self.estimate, reference.estimate, np.ones(len(self.times)), where=reference.estimate != 0)
        at = self.times if times is None else as_numbers(times, "times")
        return np.asarray(np.append(0, 1 - ratio)[np.searchsorted(self.times, at, "right")])

    def __float__(self) -> float:
        return self.integrated()
