"""Sets another library's Brier score on R's times. pec adds 0 and others, which scikit-survival may refuse to score."""

from dataclasses import replace
from typing import Any

import numpy as np

from parity.ground.case import Array
from parity.trace.against.calls import PythonCall
from parity.trace.against.inputs import ROUNDING, digest


def columns_of(call: PythonCall) -> dict[float, bytes]:
    """The digest of the predictions for each time, if the call is a Brier score."""
    if call.name != "brier_score" or call.unreadable or np.ndim(call.arguments["survival"]) != 2:
        return {}
    times, survival = np.ravel(call.arguments["times"]), np.asarray(call.arguments["survival"])
    return {float(time): digest(column) for time, column in zip(times, survival.T, strict=False)}


def same_times(ours: Any, theirs: Any) -> Array:
    """A row for each of our times, and a column for each of theirs."""
    return np.asarray(np.isclose(np.reshape(ours, (-1, 1)), theirs, ROUNDING, 0))


def on_rs_times(r: PythonCall, port: PythonCall) -> tuple[PythonCall, PythonCall, tuple[str, ...]]:
    """Both calls, and what is then not judged. The port's takes R's predictions at the times that it leaves out."""
    if r.name != "brier_score" or port.library == "pyimpl":
        return r, port, ()
    times, theirs = r.arguments["times"], port.arguments["survival"]
    ours, same = np.asarray(r.arguments["survival"], float), same_times(times, port.arguments["times"])
    r = replace(r, arguments={**r.arguments, "survival": ours})
    if len(ours) != len(theirs) or not same.any(axis=0).all():
        return r, port, ()
    is_scored = same.any(axis=1)
    survival = np.where(is_scored, theirs[:, same.argmax(axis=1)], ours)
    port = replace(port, arguments={**port.arguments, "times": times, "survival": survival})
    left = times[~is_scored]
    if not len(left):
        return r, port, ()
    which = f"time {left[0]:g}" if len(left) == 1 else f"{len(left):,} times between {left.min():g} and {left.max():g}"
    return r, port, (f"R's score at {which}, which the port leaves out",)


def other_time(r: PythonCall, port: PythonCall) -> str:
    """In words, the first time that only another library's Brier score has."""
    if r.name != "brier_score" or port.library == "pyimpl":
        return ""
    theirs = port.arguments["times"]
    own = theirs[~same_times(r.arguments["times"], theirs).any(axis=0)]
    return f"the port scores time {own[0]:.15g}, which is not among R's times" if len(own) else ""
