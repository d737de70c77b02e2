"""Estimates a numeric predictor's best cut without sorting. See "Shortcuts" in docs/internals/tree.md.

The sums here are of residuals from the node's mean. A cut lowers the node's deviance by its gain, which is each side's
squared total over its size.
"""

import math

import numpy as np

from pyimpl.arrays import Floats, Indices
from pyimpl.cart.numbers.sums import Sums, size_of, total_of
from pyimpl.cart.tables import N_BINS, codes_in_reach, fill_bins
from pyimpl.jit import step

_ROUNDING = 2.0**-53
_UNDERFLOW = 1e-300


@step
def margin_of_error(n: int, largest: float, squares: float, deviance: float) -> float:
    """No estimate is this far from R's figure. `largest` and `squares` are of the outcomes, and not centred."""
    growth = 16 * _ROUNDING * (n + 8) * (1 + _ROUNDING * n * n)
    return growth * largest * (math.sqrt(n * squares) + 2 * math.sqrt(n * deviance)) + _UNDERFLOW


@step
def estimate_cut(residuals: Sums, codes: Indices, n: float, total: float, deviance: float, candidate: np.void) -> None:
    """`n` and `total` are those of the rows that have the predictor, and `deviance` is the whole node's."""
    best = second = -np.inf
    winner, n_left, left = 0, 0.0, 0.0
    for i in range(len(codes) - 1):
        n_left, left = n_left + size_of(residuals, codes[i]), left + total_of(residuals, codes[i])
        n_right, right = n - n_left, total - left
        if residuals.mincut <= min(n_left, n_right):
            gain = (left * left * n_right + right * right * n_left) / (n_left * n_right)
            winner = i if gain > best else winner
            best, second = max(best, gain), max(second, min(best, gain))
    candidate["deviance"], candidate["runner_up"] = deviance - best, deviance - second
    candidate["left"], candidate["right"] = codes[winner], codes[winner + 1]


@step
def narrow(
    column: Indices,
    missing: int,
    rows: Indices,
    deviance: float,
    target: float,
    slack: float,
    bins: Sums,
    bounds: Floats,
) -> tuple[int, int]:
    """The range of codes in which a cut can come within `slack` of winning, as `codes_in_reach` gives it."""
    fill_bins(_add_to_bin, bins, column, missing, rows)
    table, n, total = bins.table, 0.0, 0.0
    for own in range(N_BINS):
        n, total = n + table[3 * own], total + table[3 * own + 1]
    n_left = left = before = 0.0
    for own in range(N_BINS):
        n_left, left = n_left + table[3 * own], left + table[3 * own + 1]
        after = np.square(total - left) / max(n - n_left, 1.0)
        # No cut does better than one that also fits each row of its bin exactly.
        bounds[own] = deviance - (before + table[3 * own + 2] + after)
        before = left * left / max(n_left, 1.0)
        if bins.mincut <= min(n_left, n - n_left):
            target = min(target, deviance - (before + after))
    for at in range(len(table)):
        table[at] = 0.0
    return codes_in_reach(bounds, target + slack, missing)


@step
def _add_to_bin(bins: Sums, own: np.uint32, i: int) -> None:
    """A bin has a third column, for its sum of squares."""
    residual = bins.y[np.uint64(i)]
    bins.table[np.uint64(3 * own)] += 1
    bins.table[np.uint64(3 * own + 1)] += residual
    bins.table[np.uint64(3 * own + 2)] += residual * residual
