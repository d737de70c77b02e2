"""Scores predictions in either language, for the studies and audits that are written once for both."""

import functools
import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from parity.case import Case, Outputs
from parity.engines import LiveR, run_pyimpl
from parity.errors import NoAnswerError
from parity.frames import outcome_of
from parity.verdict import Evidence
from pyimpl.arrays import Array, Floats
from pyimpl.metrics import pec_grid
from pyimpl.steps import StepFunction
from rbridge import RBridgeError, RSession, RWarning

Engine = Callable[[Case], Outputs]

MOST_CELLS = 5 * 10**7  # in one array of curves
_MOST_TIMES = 2000
_SIGNS = pd.Index(["negative", "positive"])


@functools.cache
def r_session() -> RSession:
    """One for each process. A large cohort may keep R busy for any length of time."""
    return RSession(timeout=None)


@functools.cache
def _live_r() -> LiveR:
    return LiveR(r_session())


def in_r(case: Case) -> Outputs:
    with warnings.catch_warnings(action="ignore", category=RWarning):
        return _live_r().answer(case).outputs


def in_python(case: Case) -> Outputs:
    return run_pyimpl(case, r_defects=False)


def start_r(call: str, packages: tuple[str, ...]) -> Evidence:
    try:
        versions = r_session().versions(packages)
    except RBridgeError as error:
        raise NoAnswerError(str(error)) from None
    platform = versions.pop("platform")
    return Evidence("live", call, versions, platform)


def c_index(engine: Engine, rows: pd.DataFrame, risk: Floats, convention: str) -> float:
    time, event = rows["time"].to_numpy(), rows["event"].to_numpy()
    if not event.any():  # some of R's functions stop here, where others give NaN
        return math.nan
    scored = pd.DataFrame({"time": time, "event": event, "risk": risk}, copy=False)
    return float(engine(Case("C", "concordance", {"scored": scored}, {"convention": convention}))["c_index"])


def brier(engine: Engine, rows: pd.DataFrame, curves: StepFunction, convention: str, horizon: float | None) -> Outputs:
    """At the times that the convention's package would choose, up to the horizon, and thinned if very many."""
    times = curves.x if convention == "randomForestSRC" else pec_grid(outcome_of(rows))
    if horizon is not None and horizon < times[-1]:
        times = np.append(times[times < horizon], horizon)
    shares = np.linspace(0, 1, min(_MOST_TIMES, MOST_CELLS // len(rows)))
    times = np.unique(np.quantile(times, shares, method="nearest"))
    is_cox = convention == "pec-cox"
    data = {"scored": rows if is_cox else rows[["time", "event"]], "survival": curves(times), "times": times}
    return engine(Case("IBS", "brier-cox" if is_cox else "brier", data, {"convention": convention}))


def classification(engine: Engine, is_positive: "Array | pd.Series[Any]", is_called_positive: Array) -> Outputs:
    columns = {"y": is_positive, "predicted": is_called_positive}
    scored = {name: pd.Categorical.from_codes(np.asarray(each, np.int8), _SIGNS) for name, each in columns.items()}
    return engine(Case("table", "classification-table", {"scored": pd.DataFrame(scored)}, {"positive": _SIGNS[1]}))
