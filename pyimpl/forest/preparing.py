"""Turns a training set into the kernels' layout.

Rules: docs/internals/randomForestSRC.md, "Inputs".
"""

import math
import warnings
from typing import Any, NamedTuple

import numpy as np

from pyimpl.arrays import Bools, Floats, Indices, Ints
from pyimpl.checks import DataWarning, warn_of_dropped_rows
from pyimpl.coding import Coding
from pyimpl.forest.layout import Training
from pyimpl.forest.rules import CODES_PER_LINE
from pyimpl.jit.lanes import aligned_zeros
from pyimpl.predictors import Predictor, Predictors

# The number of ways to split more levels than this overflows a double, in R too.
MOST_LEVELS = 1000
_MANY_ROWS, _FEW_COLUMNS = 30_000, 128  # where a second copy of the codes, by row, repays its memory
_CODES_AT_ONCE = 2**18


class Cohort(NamedTuple):
    """Predictors less what R leaves out: columns with no value, and then incomplete rows unless it imputes."""

    predictors: Predictors
    kept_columns: Bools
    kept_rows: Bools
    values: Floats
    outcome: Floats  # columns x rows, with NaN where it is missing
    has_missing: bool

    @property
    def n_rows(self) -> int:
        return int(self.values.shape[1])


def require_same_rows(in_x: int, in_y: int) -> None:
    if in_x != in_y:
        raise ValueError(f"X has {in_x} rows, but y has {in_y}. Give one for each.")


def cohort_of(predictors: Predictors, values: Floats, outcome: Floats, impute: bool) -> Cohort:
    require_same_rows(values.shape[1], outcome.shape[1])
    missing: Any = np.isnan(values)
    kept_columns = _columns_with_values(predictors, missing)
    if not kept_columns.all():
        values, missing = values[kept_columns], missing[kept_columns]
    lacks = np.isnan(outcome)
    if impute and lacks.any(axis=0).all():
        raise ValueError("No row has a whole outcome, so there is nothing to impute from. Check y.")
    # Even when it imputes, R drops a row that has no value at all.
    kept_rows = ~(missing.all(axis=0) & lacks.all(axis=0) if impute else missing.any(axis=0) | lacks.any(axis=0))
    if not kept_rows.any():
        raise ValueError("No row is free of missing values. Fill them in, or drop the columns that have them.")
    if not kept_rows.all():
        warn_of_dropped_rows(kept_rows)
        values, outcome = values[:, kept_rows], np.ascontiguousarray(outcome[:, kept_rows])
    has_missing = impute and bool(np.isnan(values).any() or np.isnan(outcome).any())
    return Cohort(predictors, kept_columns, kept_rows, values, outcome, has_missing)


def _columns_with_values(predictors: Predictors, is_missing: Bools) -> Bools:
    """Warns of the others. `is_missing` is predictors x rows."""
    kept: Any = ~is_missing.all(axis=1)
    if not kept.any():
        raise ValueError(f"X, of shape {is_missing.shape[::-1]}, has no values. Give at least one predictor.")
    if not kept.all():
        empty = [name for name, is_kept in zip(predictors.names, kept, strict=True) if not is_kept]
        warnings.warn(f"Dropped the columns that have no values, as R does: {empty}.", DataWarning, stacklevel=4)
    return np.asarray(kept)


def check_factors(coding: Coding) -> None:
    for j, predictor in enumerate(coding.predictors):
        if predictor.levels is not None:
            _check_levels(predictor, predictor.levels[coding.values_of(j).astype(np.int64)])


def _check_levels(predictor: Predictor, used: Any) -> None:
    if len(used) > MOST_LEVELS and not predictor.ordered:
        raise ValueError(
            f"Column {predictor.name!r} has {len(used):,} levels in use, and the limit is {MOST_LEVELS:,}. "
            "Drop it if it is an identifier, or merge rare levels."
        )
    if "NA" in used:  # rfsrc makes these rows missing, sometimes only after it has dropped the incomplete ones
        raise ValueError(
            f"Column {predictor.name!r} has a level spelt 'NA', which randomForestSRC mistakes for missing. "
            "Rename the level, or replace it with a true missing value."
        )


def without_shortcuts(training: Training, coding: Coding, draws_for_two_values: bool) -> Training:
    """A packed bit has no room for a missing value, and two levels take other draws than two numbers do."""
    by_levels = training.by_levels | [
        draws_for_two_values and each.n_unordered_levels == 2 for each in coding.predictors
    ]
    return training._replace(
        by_levels=by_levels, packed=training.packed[:0], packed_bit=np.zeros_like(training.packed_bit)
    )


def lay_out(coding: Coding, codes: Indices, order: Ints) -> Training:
    """The kernels' view of the predictors. The rows of `codes` are put in this `order`, in place."""
    position = np.empty(len(order), np.uint32)
    position[order] = np.arange(len(order))
    n_codes, at_once = coding.n_codes, max(1, _CODES_AT_ONCE // len(order))
    for first in range(0, len(codes), at_once):
        codes[first : first + at_once] = codes[first : first + at_once].take(order, axis=1)
    two_valued = np.flatnonzero(n_codes == 2)[:32]
    packed_bit = np.zeros(len(codes), np.uint32)
    packed_bit[two_valued] = 1 << np.arange(len(two_valued))
    packed = (codes[two_valued] * packed_bit[two_valued, np.newaxis]).sum(axis=0, dtype=np.uint32)
    return Training(
        codes=codes,
        by_row=_by_row(codes),
        n_codes=n_codes,
        packed=packed if len(two_valued) else packed[:0],
        packed_bit=packed_bit,
        # Two levels can be split in only one way, which a cut expresses faster.
        by_levels=np.array([predictor.n_unordered_levels > 2 for predictor in coding.predictors]),
        position=position,
    )


def _by_row(codes: Indices) -> Indices:
    """Each row starts a line of the cache, so that it takes as few as it can."""
    p, n = codes.shape
    n_kept = n if n >= _MANY_ROWS and p <= _FEW_COLUMNS else 0
    by_row = aligned_zeros((n_kept, math.ceil(p / CODES_PER_LINE) * CODES_PER_LINE), np.uint32)
    by_row[:, :p] = codes.T[:n_kept]
    return by_row
