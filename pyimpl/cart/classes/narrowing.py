"""Rules out most of a long column's cuts from a table of bins. See "Shortcuts" in docs/internals/tree.md.

A side's deviance only grows as rows join it. So no cut within a bin can do better than the rows before the bin and
those after it do by themselves.
"""

import numpy as np

from pyimpl.arrays import Floats, Indices
from pyimpl.cart.classes.splits import Counts, add_row, cell, move_left
from pyimpl.cart.tables import N_BINS, codes_in_reach, fill_bins
from pyimpl.jit import step

_ROUNDING = 1e-8  # for each row


@step
def narrow(
    column: Indices, missing: int, rows: Indices, target: float, log_share: Floats, counts: Counts, bounds: Floats
) -> tuple[int, int]:
    """The range of codes in which a cut can win, as `codes_in_reach` gives it."""
    fill_bins(add_row, counts, column, missing, rows)
    for k in range(counts.n_classes):
        target += 2 * log_share[k] * counts.table[cell(counts, np.uint32(N_BINS), k)]
    needed = min(target, _bound_bins(counts, bounds)) + _ROUNDING * len(rows)
    for at in range((N_BINS + 1) * counts.n_classes):
        counts.table[at] = 0
    return codes_in_reach(bounds, needed, missing)


@step
def _bound_bins(counts: Counts, bounds: Floats) -> float:
    """Write a lower bound for the cuts in each bin and at its ends. Returns the best deviance between two bins."""
    n = 0
    for k in range(counts.n_classes):
        counts.left[k] = counts.total[k] = 0
        for own in range(N_BINS):
            counts.total[k] += counts.table[cell(counts, np.uint32(own), k)]
        n += counts.total[k]
    best, before, n_left, h = np.inf, 0.0, 0, counts.n_log_n
    for own in range(N_BINS):
        n_left += move_left(counts, np.uint32(own), 1)
        left, right = h[n_left], h[n - n_left]
        for k in range(counts.n_classes):
            left, right = left - h[counts.left[k]], right - h[counts.total[k] - counts.left[k]]
        bounds[own], before = 2 * (before + right), left
        if counts.mincut <= n_left <= n - counts.mincut:
            best = min(best, 2 * (left + right))
    return best
