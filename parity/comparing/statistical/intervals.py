"""Intervals for the gap between two sides' runs. `tail` is the chance that one leaves out at each end."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from pyimpl.arrays import Floats


@dataclass(frozen=True)
class Gap:
    """An estimate with its interval. Each may hold a value for every row, or for every column."""

    low: Floats
    value: Floats
    high: Floats


def scale_of(values: Floats) -> float:
    """Their range, or failing that their size."""
    size = float(np.abs(values).max())
    return max(float(np.ptp(values)), size / 1000, 1e-12) if values.size > 1 else max(size, 1e-12)


def mean_gap(r: Floats, other: Floats, tail: float) -> Gap:
    """Welch's interval for the difference of the means over seeds."""
    reach = _reach(np.array([r.var(axis=0, ddof=1), other.var(axis=0, ddof=1)]) / len(r), len(r), tail)
    gap = other.mean(axis=0) - r.mean(axis=0)
    return Gap(gap - reach, gap, gap + reach)


class Distances:
    """How far apart two sides lie, in multiples of R's spread from seed to seed. Both are seeds x rows x columns.

    A squared gap is the mean squared distance between the sides' expected values, plus the squared difference of
    their spreads. Its interval comes from leaving out each run in turn. R's spread is taken as at least `least`.
    """

    def __init__(self, r: Floats, other: Floats, least: float) -> None:
        self._n = len(r)
        means = r.mean(axis=0, dtype=float), other.mean(axis=0, dtype=float)
        self._between = means[1] - means[0]
        deviations = r - means[0].astype(r.dtype), other - means[1].astype(other.dtype)
        self._squares = [each**2 for each in deviations]
        self._products = [each * self._between.astype(each.dtype) for each in deviations]
        # A row that happens to have varied little so far is held to the spread of all.
        self._least_variance = max(least**2, float(self._squares[0].mean(dtype=float)) * self._n / (self._n - 1))

    def gap(self, over: tuple[int, ...], tail: float, with_means: bool = True) -> tuple[Gap, Floats]:
        """The gap in the values' own units, and R's spread, averaged `over` rows (0), columns (1) or both.

        Without `with_means` it is the gap between the spreads alone.
        """
        n, run_axes = self._n, tuple(axis + 1 for axis in over)
        distance = np.mean(self._between**2, axis=over)
        variances, distances_without, variances_without = [], [], []
        for all_squares, products, sign in zip(self._squares, self._products, (1, -1), strict=True):
            squares = all_squares.mean(axis=run_axes, dtype=float)
            shift = 2 * sign * products.mean(axis=run_axes, dtype=float) / (n - 1) + squares / (n - 1) ** 2
            variances.append(squares.sum(axis=0) / (n - 1))
            distances_without.append(distance + shift)
            variances_without.append(np.maximum(squares.sum(axis=0) - squares * n / (n - 1), 0) / (n - 2))
        unit = np.maximum(variances[0], self._least_variance)

        def squared(distance: Floats, r_variance: Floats, other_variance: Floats, n_r: int, n_other: int) -> Floats:
            # Means over few seeds lie apart by chance alone, and that part is taken off.
            systematic = distance - r_variance / n_r - other_variance / n_other
            return np.asarray(systematic * with_means + (np.sqrt(other_variance) - np.sqrt(r_variance)) ** 2)

        estimate = squared(distance, variances[0], variances[1], n, n)
        without_one = (
            squared(distances_without[0], variances_without[0], variances[1], n - 1, n),
            squared(distances_without[1], variances[0], variances_without[1], n, n - 1),
        )
        reach = _reach(np.array([(n - 1) * np.var(each, axis=0) for each in without_one]), n, tail)
        return Gap(*np.sqrt(np.maximum([estimate - reach, estimate, estimate + reach], 0))), np.sqrt(unit)


def _reach(variances: Floats, n: int, tail: float) -> Floats:
    total = variances.sum(axis=0)
    shares = np.divide(variances, total, out=np.ones_like(variances), where=total > 0)
    return np.asarray(-stdtrit((n - 1) / np.sum(shares**2, axis=0), tail) * np.sqrt(total))
