"""Right-censored outcomes, in scikit-survival's structured array."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyimpl.arrays import Array, Bools, Floats
from pyimpl.checks import refuse_long_range


class Outcome(NamedTuple):
    """A row whose time or event is missing has time NaN."""

    time: Floats
    event: Bools

    @property
    def known(self) -> Bools:
        return np.asarray(~np.isnan(self.time))

    def rows(self, kept: Bools) -> "Outcome":
        return self if kept.all() else Outcome(self.time[kept], self.event[kept])


def survival_outcome(time: ArrayLike, event: ArrayLike) -> Array:
    """Make the `y` that survival models and metrics take, as R's `Surv(time, event)` does.

    Parameters
    ----------
    time : array-like of shape (n_rows,)
        The time of each row's event or censoring, which must be finite and 0 or more.
    event : array-like of shape (n_rows,)
        1 or True for an event, and 0 or False for censoring.

    Returns
    -------
    ndarray of shape (n_rows,)
        scikit-survival's structured array, with the fields `event` and `time`. A row whose time or event is missing has
        the time NaN.
    """
    outcome = _checked(time, event)
    y = np.empty(len(outcome.time), [("event", np.bool_), ("time", np.float64)])
    y["event"], y["time"] = outcome.event, outcome.time
    return y


def read_outcome(y: Any, name: str = "y") -> Outcome:
    if isinstance(y, Outcome):
        return y
    fields = getattr(getattr(y, "dtype", None), "names", None) or ()
    if len(fields) != 2:
        raise ValueError(
            f"{name} must be a structured array with an event field and then a time field. "
            "Make one with pyimpl.survival_outcome(time, event)."
        )
    event, time = sorted((y[field] for field in fields), key=lambda values: values.dtype.kind != "b")
    return _checked(time, event)


def as_numbers(values: Any, name: str) -> Floats:
    """`values` as float64, with NaN for every kind of missing value."""
    refuse_long_range(name, values)
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O":
            array = np.where(pd.isna(array), np.nan, array)
        if array.dtype.kind in "biufO":
            return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must hold numbers: {error}.") from None
    raise ValueError(f"{name} must hold numbers, not {array.dtype}. Convert it first.")


def _checked(raw_time: Any, raw_event: Any) -> Outcome:
    time, event = as_numbers(raw_time, "time"), as_numbers(raw_event, "event")
    if time.ndim != 1 or time.shape != event.shape:
        raise ValueError(f"time and event must be vectors of one length, not {time.shape} and {event.shape}.")
    missing = np.isnan(event)
    if len(odd := np.flatnonzero((event != 0) & (event != 1) & ~missing)):
        raise ValueError(
            f"The event at position {odd[0]} is {event[odd[0]]:g}. Code events as 1 or True and censoring "
            "as 0 or False; competing risks are not supported."
        )
    if len(odd := np.flatnonzero((time < 0) | np.isinf(time))):
        raise ValueError(f"The time at position {odd[0]} is {time[odd[0]]:g}. Times must be finite and >= 0.")
    return Outcome(np.where(missing, np.nan, time), event == 1)


def require_rows(name: str, n_rows: int, outcome: Outcome) -> None:
    if n_rows != len(outcome.time):
        raise ValueError(f"{name} has {n_rows} rows, but y has {len(outcome.time)}. Give one for each.")


def usable_rows(outcome: Outcome, complete: Bools | bool = True) -> Bools:
    """The rows that are `complete` and have an outcome."""
    usable = outcome.known & complete
    if not usable.any():
        raise ValueError("No row is free of missing values. Fill them in, or drop the columns that have them.")
    return usable
