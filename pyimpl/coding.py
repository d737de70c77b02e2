"""Predictors as small whole numbers, which is how the kernels compare and count them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pyimpl.arrays import Floats, Indices, Ints
from pyimpl.predictors import Predictor
from pyimpl.ranks import count_smaller


@dataclass(frozen=True)
class Coding:
    """A factor's code is its level, and a number's its rank among the training values. Missing comes last."""

    predictors: tuple[Predictor, ...]
    factors: list[int]
    distinct: Floats  # each predictor's values in turn, ascending
    starts: Ints

    @classmethod
    def learn(cls, predictors: tuple[Predictor, ...], columns: Floats) -> Self:
        ascending = np.sort(columns, axis=1)
        is_first = ~np.isnan(ascending)
        is_first[:, 1:] &= ascending[:, 1:] != ascending[:, :-1]
        factors = [j for j, predictor in enumerate(predictors) if predictor.levels is not None]
        return cls(predictors, factors, ascending[is_first], np.append(0, np.cumsum(is_first.sum(axis=1))))

    def values_of(self, predictor: int) -> Floats:
        return self.distinct[self.starts[predictor] : self.starts[predictor + 1]]

    @property
    def n_codes(self) -> Ints:
        counts = np.diff(self.starts)
        counts[self.factors] = [len(each.levels) for each in self.predictors if each.levels is not None]
        return counts

    def encode(self, columns: Floats) -> Indices:
        """A new value takes the code of the next training value up, so it meets every cut alike."""
        codes = count_smaller(self.distinct, self.starts, columns)
        codes[self.factors] = np.nan_to_num(columns[self.factors])
        np.copyto(codes, self.n_codes.astype(np.uint32)[:, np.newaxis], where=np.isnan(columns))
        return codes
