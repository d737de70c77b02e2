"""The best split of one predictor, from its table of codes x classes. See "Classes" in docs/internals/tree.md.

Rounding decides ties, so each score is bracketed exactly as R brackets it.
"""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.cart.tables import mask_of
from pyimpl.jit import step


class Counts(NamedTuple):
    table: Array  # codes x classes, flat; all 0 between predictors
    y: Indices  # of the node's rows
    left: Ints  # by class
    total: Ints
    n_log_n: Floats
    mincut: int
    n_classes: int
    is_gini: bool


@step
def cell(counts: Counts, code: np.uint32, k: int) -> np.uint64:
    return np.uint64(code * counts.n_classes + k)


@step
def add_row(counts: Counts, code: np.uint32, i: int) -> None:
    counts.table[cell(counts, code, counts.y[i])] += 1


@step
def _deviance(counts: Counts, n_left: int, n: int) -> float:
    h = counts.n_log_n
    deviance = h[np.uint64(n_left)] + h[np.uint64(n - n_left)]
    for k in range(counts.n_classes):
        deviance -= h[np.uint64(counts.left[k])] + h[np.uint64(counts.total[k] - counts.left[k])]
    return float(2 * deviance)


@step
def gini_of(class_counts: Ints, n: int) -> float:
    purity = 0.0
    for count in class_counts:
        purity += (count / n) * (count / n)
    return 2 * (n * (1 - purity))


@step
def _purities(counts: Counts, n_left: int, n: int) -> tuple[float, float]:
    """Each side's sum of squared class shares."""
    left = right = 0.0
    for k in range(counts.n_classes):
        low, high = counts.left[k] / n_left, (counts.total[k] - counts.left[k]) / (n - n_left)
        left, right = left + low * low, right + high * high
    return left, right


@step
def _score_of_levels(counts: Counts, n_left: int, n: int) -> float:
    if not counts.is_gini:
        return _deviance(counts, n_left, n)
    score = float(n)
    for k in range(counts.n_classes):
        low, high = float(counts.left[k]), float(counts.total[k] - counts.left[k])
        score -= low * low / n_left + high * high / (n - n_left)
    return 2 * score


@step
def move_left(counts: Counts, code: np.uint32, sign: int) -> int:
    moved = 0
    for k in range(counts.n_classes):
        counts.left[k] += sign * counts.table[cell(counts, code, k)]
        moved += sign * counts.table[cell(counts, code, k)]
    return moved


@step
def size_of(counts: Counts, code: np.uint32) -> int:
    size = 0
    for k in range(counts.n_classes):
        size += counts.table[cell(counts, code, k)]
    return size


@step
def sum_classes(counts: Counts, codes: Indices) -> int:
    """Start with all of these codes on the right, and return how many rows they have."""
    n = 0
    for k in range(counts.n_classes):
        total = 0
        for i in range(len(codes)):
            total += counts.table[cell(counts, codes[i], k)]
        counts.left[k], counts.total[k] = 0, total
        n += total
    return n


@step
def _share(counts: Counts, code: np.uint32) -> float:
    return float(counts.table[cell(counts, code, 1)] / size_of(counts, code))


@step
def best_cut(counts: Counts, codes: Indices, n: int, lost: int, is_within_r: bool) -> tuple[float, int]:
    """The least score, and how many of `codes` go left for it. The rows of `codes[lost]` never count as left."""
    best, winner, n_left, n_lost = np.inf, 0, 0, 0
    for i in range(len(codes) - 1):
        n_left += move_left(counts, codes[i], 1)
        if i == lost:
            n_lost = -move_left(counts, codes[i], -1)
        if counts.mincut <= n_left <= n - counts.mincut:
            n_low = n_left - n_lost
            if counts.is_gini:
                low, high = _purities(counts, n_low, n)
                # For its first cut R overwrites the low side's term with the high side's, instead of subtracting.
                is_first = winner == 0 and is_within_r
                score = 2 * ((n - n_low) * high if is_first else n - n_low * low - (n - n_low) * high)
            else:
                score = _deviance(counts, n_low, n)
            if score < best:
                best, winner = score, i + 1
    return best, winner


@step
def best_level_set(counts: Counts, levels: Indices, n: int, in_order: bool) -> tuple[float, int]:
    """The least score, and the mask of the levels that go left for it. `levels` may be reordered."""
    if len(levels) == 2:
        return _two_levels(counts, levels, n), 1 << levels[0]
    if counts.n_classes > 2 and not in_order:
        return _best_subset(counts, levels, n)
    for i in range(0 if in_order else len(levels)):
        at = i
        while at and _share(counts, levels[at - 1]) > _share(counts, levels[at]):
            levels[at - 1], levels[at] = levels[at], levels[at - 1]
            at -= 1
    best, winner, n_left = np.inf, 0, 0
    for i in range(len(levels) - 1):
        n_left += move_left(counts, levels[i], 1)
        if counts.mincut <= n_left <= n - counts.mincut:
            score = _score_of_levels(counts, n_left, n)
            if score < best and (in_order or _share(counts, levels[i]) != _share(counts, levels[i + 1])):
                best, winner = score, i + 1
    return best, mask_of(levels[:winner])


@step
def _two_levels(counts: Counts, levels: Indices, n: int) -> float:
    n_left = move_left(counts, levels[0], 1)
    if not counts.mincut <= n_left <= n - counts.mincut:
        return np.inf
    if counts.is_gini:
        left, right = _purities(counts, n_left, n)
        return 2 * (n_left * (1 - left) + (n - n_left) * (1 - right))
    deviance = 0.0
    for level in levels:
        for k in range(counts.n_classes):
            deviance -= counts.n_log_n[counts.table[cell(counts, level, k)]]
        deviance += counts.n_log_n[size_of(counts, level)]
    return 2 * deviance


@step
def _best_subset(counts: Counts, levels: Indices, n: int) -> tuple[float, int]:
    """With more than two classes R tries them all: the first level goes left, and the others count in binary."""
    best, winner = np.inf, 0
    mask, n_left = 1 << levels[0], move_left(counts, levels[0], 1)
    for _ in range((1 << (len(levels) - 1)) - 1):
        if counts.mincut <= n_left <= n - counts.mincut:
            score = _score_of_levels(counts, n_left, n)
            if score < best:
                best, winner = score, mask
        for level in levels[1:]:
            mask ^= 1 << level
            is_left = mask >> level & 1
            n_left += move_left(counts, level, 2 * is_left - 1)
            if is_left:
                break
    return best, winner
