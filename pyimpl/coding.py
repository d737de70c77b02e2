"""Predictors as small whole numbers, which is how the kernels compare and count them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from pyimpl.arrays import Floats, Indices, Ints
from pyimpl.predictors import Predictor
from pyimpl.ranks import count_smaller, rank_columns


@dataclass(frozen=True)
class Coding:
    """A factor's code is its level, and a number's its rank among the training values. Missing comes last."""

    predictors: tuple[Predictor, ...]
    distinct: Floats  # each predictor's values in turn, ascending
    starts: Ints

    @classmethod
    def learn(cls, predictors: tuple[Predictor, ...], columns: Floats) -> tuple[Self, Indices]:
        """The coding, and the codes of these `columns`."""
        distinct, starts, codes = rank_columns(columns)
        coding = cls(predictors, distinct, starts)
        for j in coding.factors:
            codes[j] = np.fmin(columns[j], coding.n_codes[j])
        return coding, codes

    def of_only(self, chosen: Ints) -> "Coding":
        predictors, values = tuple(self.predictors[j] for j in chosen), [self.values_of(j) for j in chosen]
        return Coding(predictors, np.concatenate(values), np.cumsum([0, *map(len, values)]))

    @cached_property
    def factors(self) -> list[int]:
        return [j for j, predictor in enumerate(self.predictors) if predictor.levels is not None]

    def values_of(self, predictor: int) -> Floats:
        return self.distinct[self.starts[predictor] : self.starts[predictor + 1]]

    @cached_property
    def n_codes(self) -> Ints:
        counts = self.starts[1:] - self.starts[:-1]
        for j, predictor in enumerate(self.predictors):
            if predictor.levels is not None:
                counts[j] = len(predictor.levels)
        return counts

    def encode(self, columns: Floats) -> Indices:
        """A new value takes the code of the next training value up, so it meets every cut alike."""
        codes = count_smaller(self.distinct, self.starts, columns)
        for j in self.factors:
            codes[j] = np.fmax(columns[j], 0)
        if (missing := np.isnan(columns)).any():
            np.copyto(codes, self.n_codes.astype(np.uint32)[:, np.newaxis], where=missing)
        return codes
