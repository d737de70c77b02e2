"""Which of the user's columns are covariates and which are strata, and how new rows are read alike."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from pyimpl.arrays import Floats, Ints
from pyimpl.checks import DataWarning
from pyimpl.contrasts import column_names, columns_of
from pyimpl.predictors import Predictors
from pyimpl.rules import number


@dataclass(frozen=True)
class Terms:
    """`strata` are positions among the predictors, and `combinations` their values as seen, in order."""

    predictors: Predictors
    strata: list[int]
    combinations: pd.MultiIndex | None

    @classmethod
    def learn(cls, predictors: Predictors, values: Floats, strata: Any) -> Self:
        names = [] if strata is None else list(strata) if pd.api.types.is_list_like(strata) else [strata]
        if absent := [name for name in names if name not in predictors.names]:
            raise ValueError(f"strata must name columns of X, and X has no column {absent[0]!r}.")
        positions = [predictors.names.index(name) for name in names]
        seen = pd.MultiIndex.from_arrays(list(values[positions])).unique().sort_values() if names else None
        return cls(predictors, positions, seen)

    @property
    def _covariates(self) -> list[int]:
        return [j for j in range(len(self.predictors.columns)) if j not in self.strata]

    @property
    def names(self) -> dict[Any, list[str]]:
        """Those of the coefficients of each covariate."""
        return {self.predictors.names[j]: column_names(self.predictors.columns[j]) for j in self._covariates}

    @property
    def labels(self) -> list[str]:
        """One for each stratum, such as "sex=f, stage=2"."""

        def label(j: int, value: float) -> str:
            own = self.predictors.columns[j]
            return f"{own.name}={number(value) if own.levels is None else own.levels[int(value)]}"

        return (
            [] if self.combinations is None else [", ".join(map(label, self.strata, row)) for row in self.combinations]
        )

    def read(self, X: Any) -> tuple[Floats, Ints]:
        with warnings.catch_warnings(action="ignore", category=DataWarning):  # of new labels, which are refused here
            values = self.predictors.read(X)
        for predictor, column in zip(self.predictors.columns, values, strict=True):
            if predictor.levels is not None and len(new := np.flatnonzero(column == len(predictor.levels))):
                raise ValueError(
                    f"Column {predictor.name!r} has a label at position {new[0]} that is not among its training "
                    "levels. A Cox model cannot predict for it, so recode it or drop the row."
                )
        return self.coded(values)

    def coded(self, values: Floats) -> tuple[Floats, Ints]:
        """Columns x rows, and each row's stratum. A row that lacks any value has the stratum -1."""
        columns = [columns_of(self.predictors.columns[j], values[j]) for j in self._covariates]
        missing, stratum = np.isnan(values).any(axis=0), np.zeros(values.shape[1], np.int64)
        if self.combinations is not None:
            stratum[:] = self.combinations.get_indexer(pd.MultiIndex.from_arrays(list(values[self.strata])))
            if len(new := np.flatnonzero((stratum < 0) & ~missing)):
                raise ValueError(
                    f"The row at position {new[0]} is in a stratum that the training rows lack, so it has no baseline "
                    "hazard. Drop it, or merge strata."
                )
        return np.concatenate([np.empty((0, len(stratum))), *columns]), np.where(missing, -1, stratum)


def linear_combination(columns: Floats, coef: Floats) -> Floats:
    """A matrix product may round equal rows differently, which would break their ties in a C-index."""
    total = np.zeros(columns.shape[1])
    for column, each in zip(columns, coef, strict=True):
        total += column * each
    return total
