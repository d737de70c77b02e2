"""The best split of one predictor, from its table of codes x classes.

Rounding decides ties, so each deviance is bracketed exactly as R brackets it.
"""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.jit import step


class Counts(NamedTuple):
    table: Array  # codes x classes, flat; all 0 between predictors
    left: Ints  # by class
    total: Ints
    n_log_n: Floats
    mincut: int
    n_classes: int


@step
def cell(counts: Counts, code: np.uint32, k: int) -> np.uint64:
    return np.uint64(code * counts.n_classes + k)


@step
def _deviance(counts: Counts, n_left: int, n: int) -> float:
    h = counts.n_log_n
    deviance = h[np.uint64(n_left)] + h[np.uint64(n - n_left)]
    for k in range(counts.n_classes):
        deviance -= h[np.uint64(counts.left[k])] + h[np.uint64(counts.total[k] - counts.left[k])]
    return float(2 * deviance)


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
def best_prefix(counts: Counts, codes: Indices, n: int, by_share: bool, lost: int) -> tuple[float, int]:
    """The least deviance, and how many of `codes` go left for it. With `by_share`, equal shares stay together.

    The rows of `codes[lost]` are scored as if they never crossed.
    """
    best, winner, n_left, n_lost = np.inf, 0, 0, 0
    for i in range(len(codes) - 1):
        n_left += move_left(counts, codes[i], 1)
        if i == lost:
            n_lost = -move_left(counts, codes[i], -1)
        if counts.mincut <= n_left <= n - counts.mincut:
            deviance = _deviance(counts, n_left - n_lost, n)
            if deviance < best and not (by_share and _share(counts, codes[i]) == _share(counts, codes[i + 1])):
                best, winner = deviance, i + 1
    return best, winner


@step
def lost_code(counts: Counts, codes: Indices, values: Floats) -> int:
    """R counts the rows below its first cut afresh, and misses those onto whose value the midpoint rounds down."""
    n_left = 0
    for i in range(len(codes) - 1):
        n_left += size_of(counts, codes[i])
        if n_left >= counts.mincut:
            return i if 0.5 * (values[codes[i]] + values[codes[i + 1]]) == values[codes[i]] else -1
    return -1


@step
def best_level_set(counts: Counts, levels: Indices, n: int, in_order: bool) -> tuple[float, int]:
    """The least deviance, and the mask of the levels that go left for it. `levels` may be reordered."""
    if len(levels) == 2:
        return _two_levels(counts, levels), 1 << levels[0]
    if counts.n_classes > 2 and not in_order:
        return _best_subset(counts, levels, n)
    for i in range(0 if in_order else len(levels)):
        at = i
        while at and _share(counts, levels[at - 1]) > _share(counts, levels[at]):
            levels[at - 1], levels[at] = levels[at], levels[at - 1]
            at -= 1
    deviance, n_levels = best_prefix(counts, levels, n, not in_order, -1)
    return deviance, mask_of(levels[:n_levels])


@step
def mask_of(levels: Indices) -> int:
    mask = 0
    for level in levels:
        mask |= 1 << level
    return mask


@step
def _two_levels(counts: Counts, levels: Indices) -> float:
    deviance = 0.0
    for level in levels:
        if size_of(counts, level) < counts.mincut:
            return np.inf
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
            deviance = _deviance(counts, n_left, n)
            if deviance < best:
                best, winner = deviance, mask
        for level in levels[1:]:
            mask ^= 1 << level
            is_left = mask >> level & 1
            n_left += move_left(counts, level, 2 * is_left - 1)
            if is_left:
                break
    return best, winner
