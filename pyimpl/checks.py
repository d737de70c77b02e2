"""Checks on arguments, and the warning for data that a model cannot use."""

import sys
import warnings
from collections.abc import Callable, Collection
from numbers import Real
from typing import Any

import numpy as np

from pyimpl.arrays import Bools

MOST_VALUES = 10**9  # in one result: 8 GB
MOST_ITEMS = 5 * 10**7  # drawn in one call, or listed by a range
_BYTES_FOR_ANY_DATA, _BYTES_PER_ROW = 2 * 10**9, 25_000
_LARGEST = sys.float_info.max


class DataWarning(UserWarning):
    """A warning about something that R does silently, such as dropping rows that have missing values.

    To silence these, call `warnings.simplefilter("ignore", DataWarning)`.
    """


def warn_of_dropped_rows(kept: Bools) -> None:
    message = f"Dropped {(~kept).sum()} of {len(kept)} rows for missing values, as R does."
    warnings.warn(message, DataWarning, stacklevel=4)


def require_room(n_rows: int, n_columns: int, way_out: str) -> None:
    if n_rows * n_columns > MOST_VALUES:
        raise ValueError(
            f"The result would hold {n_rows:,} x {n_columns:,} values, or {8e-9 * n_rows * n_columns:,.0f} GB. "
            f"The limit is {8e-9 * MOST_VALUES:.0f} GB. {way_out}"
        )


def require_memory(n_bytes: float, n_rows: int, what: str, way_out: str) -> None:
    """Large data may take what it needs, but an argument alone may not ask for gigabytes."""
    limit = max(_BYTES_FOR_ANY_DATA, _BYTES_PER_ROW * n_rows)
    if n_bytes > limit:
        raise ValueError(
            f"{what} would take about {n_bytes / 1e9:,.1f} GB. "
            f"The limit for {n_rows:,} rows is {limit / 1e9:,.1f} GB. {way_out}"
        )


def refuse_long_range(name: str, values: Any) -> None:
    """A range takes no memory until it is listed."""
    if isinstance(values, range) and values[MOST_ITEMS:]:
        raise ValueError(f"{name} is a range of more than {MOST_ITEMS:,} numbers, which is the limit. Give fewer.")


def is_beyond_floats(value: Any) -> bool:
    return isinstance(value, int) and abs(value) > _LARGEST


def _shown(value: Any) -> str:
    return "a number of over 300 digits" if is_beyond_floats(value) else repr(value)


def real_number(name: str, value: Any, least: float = -np.inf, most: float = np.inf) -> float:
    is_real = isinstance(value, Real) and not is_beyond_floats(value)
    if not is_real or not least <= float(value) <= most or np.isinf(float(value)):
        raise ValueError(f"{name} must be a finite number from {least:g} to {most:g}, not {_shown(value)}.")
    return float(value)


def count(name: str, value: Any, least: int, most: int, make_whole: Callable[[Any], int] = int) -> int:
    """A number of things that R lets have a fraction, such as 0.7 * n. It drops that, or in places rounds it."""
    if isinstance(value, float | np.floating) and least <= float(value) <= most:
        return make_whole(value)
    return whole_number(name, value, least, most)


def whole_number(name: str, value: Any, least: int | None = None, most: int | None = None) -> int:
    is_whole = type(value) is int or (
        isinstance(value, Real) and not isinstance(value, bool) and float(value).is_integer()
    )
    if not is_whole or (least is not None and value < least) or (most is not None and value > most):
        lower = "" if least is None else f" from {least:,}"
        upper = ("" if least is None else " up") if most is None else f" to {most:,}"
        raise ValueError(f"{name} must be a whole number{lower}{upper}, not {_shown(value)}.")
    return int(value)


def one_of(name: str, value: Any, choices: Collection[Any]) -> None:
    is_single = value is None or isinstance(value, str | int) or np.ndim(value) == 0
    if not (is_single and value in tuple(choices)):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {_shown(value)}.")
