"""The rows that rpart fits to, and the arguments that have a number for each row or predictor."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from pyimpl.arrays import Bools, Floats
from pyimpl.checks import warn_of_dropped_rows
from pyimpl.fitting import rows_to_keep
from pyimpl.outcome import as_numbers
from pyimpl.predictors import Predictors

_HEAVIEST = 1e100  # so that no weighted sum of squares overflows
_LARGEST_LOG = 200


class Training(NamedTuple):
    predictors: Predictors
    kept_rows: Bools
    values: Floats
    weight: Floats
    offset: Floats | None

    @classmethod
    def of(cls, predictors: Predictors, values: Floats, has_outcome: Bools, weights: Any, offset: Any = None) -> Self:
        """rpart drops a row that lacks every predictor, but counts a weight or an offset as one of those."""
        n = len(has_outcome)
        kept = rows_to_keep(values, has_outcome, False, keeps_empty_rows=weights is not None or offset is not None)
        weight = np.ones(n) if weights is None else _one_each("weights", weights, n, "rows", 0, _HEAVIEST)
        offset = None if offset is None else _one_each("offset", offset, n, "rows", -_HEAVIEST, _HEAVIEST)[kept]
        if not kept.any():
            raise ValueError("No row has both an outcome and a predictor. Fill in the missing values.")
        if not weight[kept].any():
            raise ValueError("The weights are all zero. At least one weight must be a positive number.")
        if not kept.all():
            warn_of_dropped_rows(kept)
            values = values[:, kept]
        return cls(predictors, kept, values, weight[kept], offset)

    def exposure(self, time: Floats) -> Floats:
        if self.offset is None:
            return time
        if np.abs(self.offset).max() > _LARGEST_LOG:
            raise ValueError(
                f"An offset is the log of an exposure, and must be from -{_LARGEST_LOG} to {_LARGEST_LOG}."
            )
        return np.asarray(time * [math.exp(each) for each in self.offset.tolist()])  # numpy's exp is not R's

    def costs(self, cost: Any) -> Floats | None:
        names = self.predictors.names
        if isinstance(cost, Mapping | pd.Series):
            if unknown := [name for name in dict(cost) if name not in names]:
                raise ValueError(f"cost names {unknown[0]!r}, which is not a predictor. Use the columns of X.")
            cost = [cost.get(name, 1.0) for name in names]
        return (
            None
            if cost is None
            else _one_each("cost", np.ravel(cost), len(names), "predictors", 1 / _HEAVIEST, _HEAVIEST)
        )


def _one_each(name: str, given: Any, n: int, things: str, least: float, most: float) -> Floats:
    values = np.array(as_numbers(given, name))
    if values.shape != (n,) or not ((least <= values) & (values <= most)).all():
        raise ValueError(f"{name} must give a number from {least:g} to {most:g} for each of the {n} {things}.")
    return values
