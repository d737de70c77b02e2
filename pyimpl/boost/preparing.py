"""Turns a training set into the kernels' layout, and makes room for them to work in."""

import numpy as np

from pyimpl.arrays import Floats
from pyimpl.boost.bins import place_in_bins
from pyimpl.boost.choose import WALKED, Work
from pyimpl.boost.exact import Items
from pyimpl.boost.layout import ROW_BITS, SPLIT, Data
from pyimpl.boost.order import Orders
from pyimpl.boost.screen import BIN, LEAD, Screen
from pyimpl.coding import Coding
from pyimpl.jit.lanes import aligned_zeros
from pyimpl.predictors import Predictor

_MOST_BINS = 512
_ROWS_PER_BIN = 8


def as_rpart_reads(predictors: tuple[Predictor, ...], values: Floats) -> Floats:
    """An ordered factor counts from 1, and a level not seen in training is missing."""
    values = np.array(values, order="C")
    for column, predictor in zip(values, predictors, strict=True):
        if predictor.levels is not None:
            column[column == len(predictor.levels)] = np.nan
            column += predictor.ordered
    return values


def lay_out(predictors: tuple[Predictor, ...], values: Floats, y: Floats) -> Data:
    values = as_rpart_reads(predictors, values)
    is_gap = ~np.isfinite(values)
    as_sorted = np.where(is_gap, 0.0, values)
    coding = Coding.learn(tuple(Predictor(each.name) for each in predictors), as_sorted)
    ranks, n_ranks = coding.encode(as_sorted), coding.n_codes
    n_levels = np.array([predictor.n_unordered_levels for predictor in predictors], np.int64)
    is_screened, has_few = n_levels <= 2, n_ranks <= min(_MOST_BINS, 2 + len(y) // _ROWS_PER_BIN)
    binned, walked = np.flatnonzero(is_screened & has_few), np.flatnonzero(is_screened & ~has_few)
    gaps_last = np.where(is_gap, n_ranks.astype(np.uint32)[:, np.newaxis], ranks)
    bin_starts = np.append(0, np.cumsum(n_ranks[binned] + 1))
    bins, parts = place_in_bins(gaps_last[binned], bin_starts)
    rows = np.arange(len(y), dtype=np.uint64)
    return Data(
        values=values,
        ranks=ranks,
        distinct=coding.distinct,
        distinct_starts=coding.starts,
        n_levels=n_levels,
        is_ordered=np.array([predictor.ordered for predictor in predictors]),
        has_gaps=np.asarray(is_gap.any(axis=1)),
        y=y,
        binned=binned,
        bins=bins,
        bin_starts=bin_starts,
        parts=parts,
        walked=walked,
        sorted_rows=np.vstack([rows, np.sort(gaps_last[walked].astype(np.uint64) << ROW_BITS | rows)]),
    )


def make_room(data: Data, size: int, maxdepth: int) -> Work:
    """For bags of this `size`."""
    p, n = data.values.shape
    n_levels, n_bins = int(data.n_levels.max()), int(data.bin_starts[-1]) + 1 + len(data.parts)
    trial = np.zeros(p, SPLIT)
    trial["variable"] = np.arange(p)
    return Work(
        lists=np.empty((WALKED + len(data.walked), size + 3), np.uint64),
        spare=np.empty(size, np.uint64),
        side=np.empty(n, np.int8),
        screen=Screen(np.empty(n), aligned_zeros((maxdepth + 1, 2, BIN * n_bins)), np.empty(p)),
        lead=np.zeros(1, LEAD),
        orders=Orders.allocate(p, n, size),
        items=Items.allocate(size, n_levels),
        trial=trial,
        trial_sides=np.empty((p, n_levels), np.int8),
        largest_improvement=np.zeros(1),
        used=np.zeros(2, np.int64),
    )
