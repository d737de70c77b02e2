"""Right-censored outcomes, with one kind of event or several, in scikit-survival's structured array."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyimpl.arrays import Array, Bools, Floats, Ints
from pyimpl.checks import refuse_long_range

_LARGEST_STATUS = 2**31 - 1


class Outcome(NamedTuple):
    """A row whose time or event is missing has time NaN."""

    time: Floats
    event: Bools

    @classmethod
    def of(cls, time: Floats, status: Floats) -> "Outcome":
        """Either may be NaN, and any status above 0 is an event."""
        return cls(np.where(np.isnan(status), np.nan, time), status > 0)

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
        scikit-survival's structured array, with the fields `event` and `time`. A missing time is NaN. If any event is
        missing, that field holds the numbers 1, 0 and NaN, and not booleans.
    """
    return _as_records("event", np.bool_, *_checked(time, event))


def _as_records(name: str, dtype: type, time: Floats, status: Floats) -> Array:
    y = np.empty(len(time), [(name, np.float64 if np.isnan(status).any() else dtype), ("time", np.float64)])
    y[name], y["time"] = status, time
    return y


class Causes(NamedTuple):
    """`status` is 0 for censoring, and otherwise the code of a cause. A row that lacks either has time NaN."""

    time: Floats
    status: Ints

    @classmethod
    def of(cls, time: Floats, status: Floats) -> "Causes":
        return cls(Outcome.of(time, status).time, np.nan_to_num(status).astype(np.int64))

    @property
    def of_any_cause(self) -> Outcome:
        return Outcome(self.time, self.status > 0)

    def rows(self, kept: Array) -> "Causes":
        return Causes(self.time[kept], self.status[kept])


def competing_outcome(time: ArrayLike, status: ArrayLike) -> Array:
    """Make the `y` that models and metrics of competing risks take.

    Parameters
    ----------
    time : array-like of shape (n_rows,)
        The time of each row's event or censoring, which must be finite and 0 or more.
    status : array-like of shape (n_rows,)
        0 for censoring, and 1, 2, ... for the cause of an event.

    Returns
    -------
    ndarray of shape (n_rows,)
        A structured array with the fields `status` and `time`. A missing time is NaN. If any status is missing, that
        field holds floats, with NaN in those rows.
    """
    return _as_records("status", np.int64, *_checked_causes(time, status))


def read_causes(y: Any, name: str = "y") -> Causes:
    return y if isinstance(y, Causes) else Causes.of(*time_and_status(y, name))


def time_and_status(y: Any, name: str = "y") -> tuple[Floats, Floats]:
    """Of competing risks, each with NaN where it is itself missing."""
    if isinstance(y, Causes):
        return y.time, y.status.astype(np.float64)
    fields = getattr(getattr(y, "dtype", None), "names", None) or ()
    if len(fields) != 2:
        raise ValueError(
            f"{name} must be a structured array with a status field and then a time field. "
            "Make one with pyimpl.competing_outcome(time, status)."
        )
    status, time = sorted(fields, key=lambda field: field == "time")
    return _checked_causes(y[time], y[status])


def _checked_causes(time: Any, raw_status: Any) -> tuple[Floats, Floats]:
    status = as_numbers(raw_status, "status")
    if len(odd := np.flatnonzero((status < 0) | (status > _LARGEST_STATUS) | (np.floor(status) < status))):
        raise ValueError(
            f"The status at position {odd[0]} is {status.flat[odd[0]]:g}. Code censoring as 0, and causes as 1, 2, ..."
        )
    return _checked(time, np.sign(status))[0], status


def read_outcome(y: Any, name: str = "y") -> Outcome:
    return y if isinstance(y, Outcome) else Outcome.of(*time_and_event(y, name))


def time_and_event(y: Any, name: str = "y") -> tuple[Floats, Floats]:
    """Each with NaN where it is itself missing."""
    if isinstance(y, Outcome):
        return y.time, y.event.astype(np.float64)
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


def _checked(raw_time: Any, raw_event: Any) -> tuple[Floats, Floats]:
    time, event = as_numbers(raw_time, "time"), as_numbers(raw_event, "event")
    if time.ndim != 1 or time.shape != event.shape:
        raise ValueError(f"time and event must be vectors of one length, not {time.shape} and {event.shape}.")
    is_yes_or_no = getattr(raw_event, "dtype", None) == np.bool_
    if not is_yes_or_no and len(odd := np.flatnonzero((event != 0) & (event != 1) & ~np.isnan(event))):
        raise ValueError(
            f"The event at position {odd[0]} is {event[odd[0]]:g}. Code events as 1 or True and censoring "
            "as 0 or False. For several causes, use competing_outcome and CompetingRiskForest."
        )
    if len(odd := ((time < 0) | (time == np.inf)).nonzero()[0]):
        raise ValueError(f"The time at position {odd[0]} is {time[odd[0]]:g}. Times must be finite and >= 0.")
    return time, event


def require_rows(name: str, n_rows: int, outcome: Outcome) -> None:
    if n_rows != len(outcome.time):
        raise ValueError(f"{name} has {n_rows} rows, but y has {len(outcome.time)}. Give one for each.")


def usable_rows(outcome: Outcome, complete: Bools | bool = True) -> Bools:
    """The rows that are `complete` and have an outcome."""
    usable = outcome.known & complete
    if not usable.any():
        raise ValueError("No row is free of missing values. Fill them in, or drop the columns that have them.")
    return usable
