"""Turns predictors into the kernels' layout."""

import numpy as np

from pyimpl.arrays import Floats
from pyimpl.predictors import Predictor
from pyimpl.rpart.layout import Data


def as_rpart_reads(predictors: tuple[Predictor, ...], values: Floats) -> Floats:
    """An ordered factor counts from 1, and a level not seen in training is missing."""
    values = np.array(values, order="C")
    for column, predictor in zip(values, predictors, strict=True):
        if predictor.levels is not None:
            column[column == len(predictor.levels)] = np.nan
            column += predictor.ordered
    return values


def lay_out(predictors: tuple[Predictor, ...], values: Floats, cost: Floats | None = None) -> Data:
    """The ranks are left for the screen to fill in, since it sorts the predictors in its own way."""
    values = as_rpart_reads(predictors, values)
    return Data(
        values=values,
        ranks=np.empty(values.shape, np.uint32),
        n_levels=np.array([predictor.n_unordered_levels for predictor in predictors], np.int64),
        is_ordered=np.array([predictor.ordered for predictor in predictors]),
        has_missing=np.asarray(~np.isfinite(values).all(axis=1)),
        cost=np.ones(len(values)) if cost is None else cost,
    )
