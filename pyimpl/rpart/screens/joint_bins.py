"""Lays out the screen of signs: where each row goes in a node's histogram.

Predictors with few values are counted together, in a joint bin for each combination, so that a row costs one addition
for a group of them. Each joint bin is then added to its predictors' own bins. Between the two kinds lies one unused
bin, which pads the smaller groups. See docs/internals/rpart.md, "The screen of signs".
"""

import math

import numpy as np

from pyimpl.arrays import Indices, Ints
from pyimpl.jit.lanes import LANES, aligned_zeros
from pyimpl.ranks import rank_columns
from pyimpl.rpart.layout import Data
from pyimpl.rpart.screens.signs import BIN, SignScreen

_MOST_COMBINATIONS = 64
_ROWS_PER_COMBINATION = 128
_MOST_BINS = 512
_ROWS_PER_BIN = 8


def sign_screen(data: Data, maxdepth: int) -> SignScreen:
    """Also fills in `data.ranks`."""
    is_missing = ~np.isfinite(data.values)
    as_sorted, n = np.where(is_missing, 0.0, data.values), data.values.shape[1]
    distinct, distinct_starts, data.ranks[:] = rank_columns(as_sorted)
    n_ranks = np.diff(distinct_starts)
    is_screened, has_few = data.n_levels <= 2, n_ranks <= min(_MOST_BINS, 2 + n // _ROWS_PER_BIN)
    binned, presorted = np.flatnonzero(is_screened & has_few), np.flatnonzero(is_screened & ~has_few)
    missing_last = np.where(is_missing, n_ranks.astype(np.uint32)[:, np.newaxis], data.ranks)
    bin_starts = np.append(0, np.cumsum(n_ranks[binned] + 1))
    bins, joint_parts = _place_in_bins(missing_last[binned], bin_starts)
    n_bins, rows = int(bin_starts[-1]) + 1 + len(joint_parts), np.arange(n, dtype=np.uint64)
    entries = np.sort(missing_last[presorted].astype(np.uint64) << np.uint64(32) | rows)  # quicker than argsort
    return SignScreen(
        sorted_rows=np.vstack([rows, entries]).astype(np.uint32),
        presorted=presorted,
        binned=binned,
        bins=bins,
        bin_starts=bin_starts,
        joint_parts=joint_parts,
        distinct=distinct,
        distinct_starts=distinct_starts,
        histograms=aligned_zeros((maxdepth + 1, 2, math.ceil(BIN * n_bins / LANES) * LANES)),
    )


def _place_in_bins(codes: Indices, bin_starts: Ints) -> tuple[Indices, Indices]:
    """The screen's `bins` and `joint_parts`, from the codes of the binned predictors."""
    sizes = codes.max(axis=1).astype(np.int64) + 1
    groups = _groups(sizes, min(_MOST_COMBINATIONS, codes.shape[1] // _ROWS_PER_COMBINATION))
    alone = np.setdiff1d(np.arange(len(codes)), [member for group in groups for member in group])
    bins = [codes[alone] + bin_starts[alone, np.newaxis].astype(np.uint32)]
    parts = np.full((sum(sizes[group].prod() for group in groups), max(map(len, groups), default=0)), bin_starts[-1])
    used = 0
    for group in groups:
        combinations = np.indices(sizes[group]).reshape(len(group), -1).T
        parts[used : used + len(combinations), : len(group)] = combinations + bin_starts[group]
        bins.append(np.ravel_multi_index(codes[group], sizes[group]) + (bin_starts[-1] + 1 + used))
        used += len(combinations)
    return np.ascontiguousarray(BIN * np.vstack(bins).T, np.uint32), (BIN * parts).astype(np.uint32)


def _groups(sizes: Ints, most: int) -> list[list[int]]:
    groups: list[list[int]] = [[]]
    for predictor in np.argsort(sizes, kind="stable")[: np.count_nonzero(2 * sizes <= most)].tolist():
        if math.prod(max(size, 2) for size in sizes[[*groups[-1], predictor]]) > most:
            groups.append([])
        groups[-1].append(predictor)
    return [group for group in groups if len(group) > 1]
