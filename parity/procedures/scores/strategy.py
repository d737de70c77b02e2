"""Generated cases for the AUC, the tables of scores and calibration."""

from typing import Any

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

from parity.ground.case import Array, Case
from parity.procedures.competing.strategy import rows_with_causes, times_within
from parity.procedures.simulated import generators, optional, scored_rows

CONVENTIONS = {"calibration": ("riskRegression", "pec")}
ASSUMED = {
    "auc": {"cause": None},
    "score": {"cause": None},
    "calibration": {"cause": None, "convention": "riskRegression"},
}
R_FAILS_WITH = {
    "calibration": (
        "'breaks' are not unique",  # calPlot, with repeated cuts
        "No (non-missing) observations",  # plotCalibration, when no row is censored
        "Not all values of newdata strata variables occur in fit",  # plotCalibration, when a group has no rows
    )
}


def _rows(least: int = 3) -> SearchStrategy[tuple[pd.DataFrame, dict[str, Any]]]:
    return scored_rows(least).map(lambda scored: (scored, {})) | rows_with_causes(least)


@st.composite
def _probabilities(draw: DrawFn, *shape: int) -> Array:
    values = draw(generators).random(shape)
    digits = draw(st.sampled_from([15, 15, 2, 1]))
    return np.asarray(values.round(digits))


@st.composite
def auc_cases(draw: DrawFn) -> Case:
    scored, arguments = draw(_rows())
    data: dict[str, Any] = {"scored": scored, "times": draw(times_within(scored))}
    if draw(st.booleans()):
        data |= {"scored": scored[["time", "event"]], "risk": draw(_probabilities(len(scored), len(data["times"])))}
    return Case("generated", "auc", data, arguments)


@st.composite
def score_cases(draw: DrawFn) -> Case:
    scored, arguments = draw(_rows())
    data: dict[str, Any] = {"scored": scored[["time", "event"]], "times": draw(times_within(scored))}
    for name in ("risk", "rival")[: draw(st.integers(1, 2))]:
        data[name] = draw(_probabilities(len(scored), len(data["times"])))
    options = optional(null_model=st.booleans(), conservative=st.booleans(), conf_int=st.sampled_from([0.8, 0.99]))
    return Case("generated", "score", data, arguments | draw(options))


@st.composite
def calibration_cases(draw: DrawFn) -> Case:
    scored, arguments = draw(_rows(12))
    time = draw(st.sampled_from(draw(times_within(scored)).tolist()))
    arguments |= {"convention": draw(st.sampled_from(CONVENTIONS["calibration"]))} | draw(optional(q=st.integers(2, 7)))
    if arguments["convention"] == "pec":
        arguments |= draw(optional(pseudo=st.booleans()))
    data = {"scored": scored.assign(risk=draw(_probabilities(len(scored)))), "times": np.array([time])}
    return Case("generated", "calibration", data, arguments)


STRATEGIES = {"auc": auc_cases(), "score": score_cases(), "calibration": calibration_cases()}
