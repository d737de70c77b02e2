"""Predictors as R sees them: numbers, and factors whose levels are in a fixed order."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from pyimpl.arrays import Floats
from pyimpl.checks import DataWarning
from pyimpl.frames import as_pandas, declared_factor
from pyimpl.labels import match_labels
from pyimpl.outcome import as_numbers


@dataclass(frozen=True)
class Predictor:
    """`name` is a data frame's column label, or x0, x1, ... for an array. Numbers have no `levels`."""

    name: Any
    levels: "pd.Index[Any] | None" = None
    ordered: bool = False

    @property
    def n_unordered_levels(self) -> int:
        return 0 if self.levels is None or self.ordered else len(self.levels)

    def read(self, column: "pd.Series[Any]") -> Floats:
        """Numbers as they are, and labels as level positions. An unseen label follows the last level."""
        labels = declared_factor(column)
        if self.levels is None:
            if labels is not None:
                raise ValueError(f"Column {self.name!r} held numbers in training but is categorical here.")
            return as_numbers(column.to_numpy(), f"Column {self.name!r}")
        labels = pd.Categorical(column) if labels is None else labels
        if labels.categories.equals(self.levels):
            return np.where(labels.codes < 0, np.nan, labels.codes.astype(np.float64))
        positions = match_labels(labels.categories, self.levels)
        values: Floats = np.append(np.where(positions < 0, len(self.levels), positions), np.nan)[labels.codes]
        if (unseen := values == len(self.levels)).any():
            if (positions < 0).all():
                raise ValueError(
                    f"Column {self.name!r} has none of its training levels. It holds {_some(labels.categories)}, and "
                    f"was fitted with {_some(self.levels)}. Code it as in training. If these labels really are new, "
                    "make it a categorical whose categories include the training levels."
                )
            warnings.warn(
                f"Column {self.name!r} has {unseen.sum()} labels not among its training levels, such as "
                f"{column.iloc[unseen.argmax()]!r}. They count as a new level.",
                DataWarning,
                stacklevel=2,
            )
        return values


def _some(labels: "pd.Index[Any]") -> str:
    return ", ".join(map(repr, labels[:5].tolist())) + (", ..." if len(labels) > 5 else "")


@dataclass(frozen=True)
class Predictors:
    """The columns of a training set, which new data must match: by name if both are data frames."""

    columns: tuple[Predictor, ...]
    named: bool
    owner: str

    @classmethod
    def learn(cls, X: Any, owner: str) -> tuple[Self, Floats]:
        """The predictors, and their values as `read` gives them."""
        X = as_pandas(X)
        if not isinstance(X, pd.DataFrame):
            values = _as_matrix(X, least_rows=1).T
            return cls(tuple(Predictor(f"x{j}") for j in range(len(values))), False, owner), values
        _refuse_duplicate_names(X)
        dtypes = X.dtypes.tolist()  # only once, as pandas takes longer over this than a small tree does to grow
        columns = zip(X.columns.tolist(), dtypes, strict=True)
        predictors = cls(tuple(_describe(name, dtype, X) for name, dtype in columns), True, owner)
        return predictors, predictors._read_columns(X, dtypes)

    @property
    def names(self) -> list[Any]:
        return [column.name for column in self.columns]

    def read(self, X: Any) -> Floats:
        """One row per predictor and one column per row of `X`, with NaN where a value is missing. It may be a view."""
        X = as_pandas(X)
        if not isinstance(X, pd.DataFrame):
            if all(column.levels is None for column in self.columns):
                return self._check_width(_as_matrix(X)).T  # type: ignore[no-any-return]
            X = pd.DataFrame(_as_matrix(X, dtype=object if isinstance(X, list) else None))
        elif self.named:
            _refuse_duplicate_names(X)
            if X.columns.tolist() != self.names:
                if absent := [name for name in self.names if name not in X.columns]:
                    raise ValueError(f"X lacks these columns of the training data: {absent}.")
                X = X[self.names]
        return self._read_columns(self._check_width(X), X.dtypes.tolist())

    def _read_columns(self, X: pd.DataFrame, dtypes: list[Any]) -> Floats:
        """pandas takes 10 microseconds to hand over a column, so plain numbers are read together."""
        pairs = zip(self.columns, dtypes, strict=True)
        is_plain = [column.levels is None and _is_plain_number(dtype) for column, dtype in pairs]
        if all(is_plain):
            return np.ascontiguousarray(X.to_numpy(np.float64).T)
        plain = np.array(is_plain)
        values = np.empty(X.shape[::-1])
        values[plain] = X.take(np.flatnonzero(plain), axis=1).to_numpy(np.float64).T
        for j in np.flatnonzero(~plain).tolist():
            values[j] = self.columns[j].read(X.iloc[:, j])
        return values

    def _check_width(self, X: Any) -> Any:
        if X.shape[1] != len(self.columns):
            raise ValueError(
                f"X has {X.shape[1]} features, but {self.owner} is expecting {len(self.columns)} features as input."
            )
        return X


def _is_plain_number(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _as_matrix(X: Any, dtype: Any = np.float64, least_rows: int = 0) -> Any:
    return check_array(X, dtype=dtype, ensure_all_finite=False, ensure_min_samples=least_rows, input_name="X")


def _refuse_duplicate_names(X: pd.DataFrame) -> None:
    if X.columns.has_duplicates:
        raise ValueError(f"More than one column is named {X.columns[X.columns.duplicated()][0]!r}. Rename them.")


def _describe(name: Any, dtype: Any, X: pd.DataFrame) -> Predictor:
    if isinstance(dtype, pd.CategoricalDtype):
        return Predictor(name, dtype.categories, bool(dtype.ordered))
    if isinstance(dtype, pd.ArrowDtype) and (labels := declared_factor(X[name])) is not None:
        return _describe(name, labels.dtype, X)
    if dtype.kind in "OU" and any(isinstance(value, str) for value in X[name]):
        raise ValueError(
            f"Column {name!r} holds text. The order of a factor's levels changes the model, so state it: "
            f"X[{name!r}] = pd.Categorical(X[{name!r}], categories=[...]), as in R's levels(). "
            "In Polars, cast it to an Enum, and in Arrow to a dictionary."
        )
    return Predictor(name)
