"""The training data as imputation sees it: the outcome's columns, and then the predictors.

Rules: docs/internals/randomForestSRC-imputation.md.
"""

import functools
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints
from pyimpl.coding import Coding
from pyimpl.forest.layout import Training
from pyimpl.predictors import Predictor

# The kinds of outcome column. A time comes first.
NUMBER, TIME, LABEL = "number", "time", "label"
COLUMNS_PER_WORD = 64


class Missing(NamedTuple):
    """Where a set of rows lacks values."""

    cell_row: Indices  # for each missing value, by row in input order and then by column
    cell_column: Ints
    bits: Array  # words x rows: a bit for each column that the row lacks. No words if none does
    columns: Ints
    rows: Indices  # the incomplete ones, in input order

    @classmethod
    def of(cls, is_missing: Bools, position: Indices) -> Self:
        """Row i of the input is at `position[i]`."""
        row, column = np.divmod(np.flatnonzero(is_missing.T), max(len(is_missing), 1))
        word, bit = np.divmod(column, COLUMNS_PER_WORD)
        bits = np.zeros((word.max(initial=-1) + 1, len(position)), np.uint64)
        np.add.at(bits, (word, position[row]), np.uint64(1) << bit.astype(np.uint64))
        columns, rows = np.flatnonzero(is_missing.any(axis=1)), position[is_missing.any(axis=0)]
        return cls(position[row], column, bits, columns, rows)

    @classmethod
    @functools.cache
    def none(cls) -> Self:
        return cls.of(np.empty((0, 0), np.bool_), np.empty(0, np.uint32))

    def rows_lacking_from(self, column: int) -> Indices:
        """Those that lack this column or a later one, ascending."""
        return np.unique(self.cell_row[self.cell_column >= column])


@dataclass(frozen=True)
class Table:
    kinds: tuple[str, ...]  # of the outcome's columns
    coding: Coding
    observed: Indices  # columns x rows, with `n_codes` where a value is missing
    codes: Indices  # the same, or with the values that an earlier pass filled in
    missing: Missing
    position: Indices

    @classmethod
    def of(
        cls, outcome: Floats, kinds: tuple[str, ...], training: Training, coding: Coding, filled: Bools | None = None
    ) -> Self:
        """`outcome`, and the cells that an earlier pass has `filled`, are columns x rows in input order."""
        (own, codes), order = Coding.learn(tuple(map(Predictor, kinds)), outcome), np.argsort(training.position)
        starts = np.append(own.starts[:-1], own.starts[-1] + coding.starts)
        coding = Coding(own.predictors + coding.predictors, np.append(own.distinct, coding.distinct), starts)
        codes = np.vstack([codes.take(order, axis=1), training.codes])
        absent = coding.n_codes.astype(np.uint32)[:, np.newaxis]
        observed = codes if filled is None else np.where(filled.take(order, axis=1), absent, codes)
        missing = Missing.of((observed == absent)[:, training.position], training.position)
        return cls(kinds, coding, observed, codes, missing, training.position)

    @property
    def first_predictor(self) -> int:
        return len(self.kinds)

    @property
    def has_time(self) -> bool:
        return TIME in self.kinds

    @property
    def is_filled(self) -> bool:
        return self.codes is not self.observed

    @functools.cached_property
    def takes_mode(self) -> Bools:
        is_label = [kind == LABEL for kind in self.kinds]
        return np.array(is_label + [each.levels is not None for each in self.coding.predictors[len(is_label) :]])

    @functools.cached_property
    def outcome_cells(self) -> Ints:
        """Their positions among the missing values."""
        return np.flatnonzero(self.missing.cell_column < self.first_predictor)

    def decode(self, columns: Ints, codes: Array) -> Floats:
        """A predictor that is a factor keeps its code."""
        numbers = self.coding.distinct.take(self.coding.starts[columns] + codes.astype(np.int64), mode="clip")
        return np.where(np.isin(columns, self.coding.factors), codes, numbers)

    def observed_values(self) -> Floats:
        """Columns x rows, in input order."""
        columns, codes = np.arange(len(self.codes))[:, np.newaxis], self.observed[:, self.position]
        return np.where(codes == self.coding.n_codes[columns], np.nan, self.decode(columns, codes))


def with_cells(values: Floats, cells: Floats) -> Floats:
    """Columns x rows, with `cells` in place of NaN, by row and then by column."""
    filled = values.copy()
    filled.T[np.isnan(values).T] = cells
    return filled
