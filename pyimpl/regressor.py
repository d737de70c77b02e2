"""What the regressors share: numbers as an outcome."""

from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d

from pyimpl.arrays import Floats
from pyimpl.checks import refuse_long_range
from pyimpl.fitting import as_column
from pyimpl.frames import declared_factor
from pyimpl.outcome import as_numbers

_LARGEST_OUTCOME = 1e100  # so that no sum of squares overflows


def read_numbers(y: Any) -> Floats:
    """A copy, with NaN where the outcome is missing."""
    if y is None:
        raise ValueError("A regressor requires y to be passed, but the target y is None.")
    refuse_long_range("y", y)
    is_declared = declared_factor(y := as_column(y)) is not None
    column = np.asarray(y)
    if is_declared or (column.dtype.kind in "OU" and any(isinstance(value, str) for value in column.flat)):
        raise ValueError("y holds categories or text. Convert it to numbers, or use a classifier.")
    outcome = np.array(as_numbers(column if column.ndim == 1 else column_or_1d(column, warn=True), "y"))
    if (is_too_large := np.abs(outcome) > _LARGEST_OUTCOME).any():
        raise ValueError(
            f"y is {outcome[is_too_large.argmax()]:g} at position {is_too_large.argmax()}. It must be finite and at "
            f"most {_LARGEST_OUTCOME:g} in size. Rescale y, or drop the row."
        )
    return outcome
