"""Checks on arguments, and the warning for data that a model cannot use."""

import warnings
from collections.abc import Collection
from numbers import Real
from typing import Any

import numpy as np

from pyimpl.arrays import Bools

MOST_VALUES = 10**9  # in one result: 8 GB


class DataWarning(UserWarning):
    """Something that R does silently, such as setting rows aside."""


def warn_of_dropped_rows(kept: Bools) -> None:
    message = f"Dropped {(~kept).sum()} of {len(kept)} rows for missing values, as R does."
    warnings.warn(message, DataWarning, stacklevel=4)


def require_room(n_rows: int, n_columns: int, way_out: str) -> None:
    if n_rows * n_columns > MOST_VALUES:
        raise ValueError(
            f"The result would hold {n_rows:,} x {n_columns:,} values, or {8e-9 * n_rows * n_columns:,.0f} GB. "
            f"The limit is {8e-9 * MOST_VALUES:.0f} GB. {way_out}"
        )


def real_number(name: str, value: Any, least: float = -np.inf, most: float = np.inf) -> float:
    if not isinstance(value, Real) or not least <= float(value) <= most or np.isinf(float(value)):
        raise ValueError(f"{name} must be a finite number from {least:g} to {most:g}, not {value!r}.")
    return float(value)


def whole_number(name: str, value: Any, least: int | None = None, most: int | None = None) -> int:
    is_whole = type(value) is int or (isinstance(value, Real) and not isinstance(value, bool) and value % 1 == 0)
    if not is_whole or (least is not None and value < least) or (most is not None and value > most):
        lower = "" if least is None else f" from {least:,}"
        upper = ("" if least is None else " up") if most is None else f" to {most:,}"
        raise ValueError(f"{name} must be a whole number{lower}{upper}, not {value!r}.")
    return int(value)


def one_of(name: str, value: Any, choices: Collection[Any]) -> None:
    is_single = value is None or isinstance(value, str | int) or np.ndim(value) == 0
    if not (is_single and value in tuple(choices)):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
