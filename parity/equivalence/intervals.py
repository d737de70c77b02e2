"""Intervals for the gap between two sides' runs, each set against its margin."""

import numpy as np
from scipy.stats import t

from parity.verdict import Interval, Status
from pyimpl.arrays import Floats

ROW_GAP = "per-row gap"
# In probability. Without it, a model that hardly varies with the seed would allow no gap at all.
LEAST_SPREAD = 0.01


def mean_gap(measure: str, r: Floats, other: Floats, margin: float, tail: float) -> Interval:
    """Welch's interval for the difference of the means over seeds. `tail` is the chance left out at each end."""
    variances = np.array([r.var(ddof=1), other.var(ddof=1)]) / len(r)
    reach = _reach(variances, len(r), tail)
    gap = float(other.mean() - r.mean())
    return _judged(measure, r.mean(), other.mean(), gap - reach, gap + reach, margin)


def row_gap(r: Floats, other: Floats, margin: float, tail: float) -> Interval:
    """Both are seeds x predictions, and `margin` is a multiple of R's spread from seed to seed.

    The squared gap is the mean squared distance between the sides' expected predictions, plus the squared
    difference of their spreads. Its interval comes from leaving out each run in turn.
    """
    n = len(r)
    between = other.mean(axis=0) - r.mean(axis=0)
    distance = np.mean(between**2)
    variances, distances_without, variances_without = [], [], []
    for runs, sign in ((r, 1), (other, -1)):
        deviations = runs - runs.mean(axis=0)
        squares = np.mean(deviations**2, axis=1)
        variances.append(squares.sum() / (n - 1))
        distances_without.append(np.mean((between + sign * deviations / (n - 1)) ** 2, axis=1))
        variances_without.append(np.maximum(squares.sum() - squares * n / (n - 1), 0) / (n - 2))
    estimate = float(_squared_ratio(distance, variances[0], variances[1], n, n))
    without_one = (
        _squared_ratio(distances_without[0], variances_without[0], variances[1], n - 1, n),
        _squared_ratio(distances_without[1], variances[0], variances_without[1], n, n - 1),
    )
    reach = _reach(np.array([(n - 1) * np.var(each) for each in without_one]), n, tail)
    spread = max(float(np.sqrt(variances[0])), LEAST_SPREAD)
    low, gap, high = spread * np.sqrt(np.maximum([estimate - reach, estimate, estimate + reach], 0))
    return _judged(ROW_GAP, spread, gap, low, high, margin * spread)


def _squared_ratio(distance: Floats, r_variance: Floats, other_variance: Floats, n_r: int, n_other: int) -> Floats:
    # Means over few seeds lie apart by chance alone, and that part is taken off.
    systematic = distance - r_variance / n_r - other_variance / n_other
    squared = systematic + (np.sqrt(other_variance) - np.sqrt(r_variance)) ** 2
    return np.asarray(squared / np.maximum(r_variance, LEAST_SPREAD**2))


def _reach(variances: Floats, n: int, tail: float) -> float:
    if (total := variances.sum()) == 0:
        return 0.0
    return float(t.isf(tail, (n - 1) / np.sum((variances / total) ** 2)) * np.sqrt(total))


def _judged(measure: str, r: float, other: float, low: float, high: float, margin: float) -> Interval:
    if -margin < low and high < margin:
        status = Status.EQUIVALENT
    else:
        status = Status.DIFFERS if low > margin or high < -margin else Status.INCONCLUSIVE
    return Interval(measure, float(r), float(other), float(low), float(high), float(margin), status)
