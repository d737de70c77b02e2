"""Turns predictors into the kernels' layout."""

import numpy as np

from pyimpl.arrays import Floats
from pyimpl.coding import Coding
from pyimpl.predictors import Predictor
from pyimpl.rpart.bins import place_in_bins
from pyimpl.rpart.layout import ROW_BITS, Data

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


def lay_out(predictors: tuple[Predictor, ...], values: Floats) -> Data:
    values = as_rpart_reads(predictors, values)
    is_missing = ~np.isfinite(values)
    as_sorted = np.where(is_missing, 0.0, values)
    coding = Coding.learn(tuple(Predictor(each.name) for each in predictors), as_sorted)
    ranks, n_ranks = coding.encode(as_sorted), coding.n_codes
    n_levels = np.array([predictor.n_unordered_levels for predictor in predictors], np.int64)
    is_screened, has_few = n_levels <= 2, n_ranks <= min(_MOST_BINS, 2 + values.shape[1] // _ROWS_PER_BIN)
    binned, presorted = np.flatnonzero(is_screened & has_few), np.flatnonzero(is_screened & ~has_few)
    missing_last = np.where(is_missing, n_ranks.astype(np.uint32)[:, np.newaxis], ranks)
    bin_starts = np.append(0, np.cumsum(n_ranks[binned] + 1))
    bins, joint_parts = place_in_bins(missing_last[binned], bin_starts)
    rows = np.arange(values.shape[1], dtype=np.uint64)
    return Data(
        values=values,
        ranks=ranks,
        distinct=coding.distinct,
        distinct_starts=coding.starts,
        n_levels=n_levels,
        is_ordered=np.array([predictor.ordered for predictor in predictors]),
        has_missing=np.asarray(is_missing.any(axis=1)),
        binned=binned,
        bins=bins,
        bin_starts=bin_starts,
        joint_parts=joint_parts,
        presorted=presorted,
        sorted_rows=np.vstack([rows, np.sort(missing_last[presorted].astype(np.uint64) << ROW_BITS | rows)]),
    )
