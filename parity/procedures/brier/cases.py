"""Cases for the Brier score."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Case
from parity.procedures.case_inputs import data, survival_from_risk, with_risk
from pyimpl.arrays import Floats


def _brier(name: str, variant: str, scored: pd.DataFrame, times: Floats, convention: str, **arguments: Any) -> Case:
    procedure = "brier-cox" if convention == "pec-cox" else "brier-forest" if "censoring" in arguments else "brier"
    inputs = {"scored": scored, "survival": survival_from_risk(scored, times), "times": times}
    return Case(f"{procedure}/{name}/{variant}", procedure, inputs, arguments | {"convention": convention})


def _even_grid(scored: pd.DataFrame) -> Floats:
    """From 0 to the largest time."""
    return np.asarray(np.arange(33) / 32 * scored["time"].max())


def cases() -> Iterator[Case]:
    for name in ("veteran", "pbc", "peakVO2", "simulated-censored"):
        yield _brier(name, "pec", with_risk(name), _even_grid(with_risk(name)), "pec")
    for name in ("veteran", "cost", "simulated-ties"):
        scored = with_risk(name)
        event_times = np.unique(scored["time"][scored["event"] == 1]).astype(np.float64)
        yield _brier(name, "pec-event-times", scored, event_times, "pec")
        yield _brier(name, "randomForestSRC", scored, event_times[::2], "randomForestSRC")
    years = np.array([3, 1, 8, 2, 5]) * 365.25
    yield _brier("GBSG2", "pec-unsorted-and-late-times", with_risk("GBSG2"), years, "pec")
    yield _brier("GBSG2", "pec-part-of-range", with_risk("GBSG2"), years, "pec", start=500, end=1500)
    covariates = {
        "veteran": ["age", "prior"],
        "GBSG2": ["horTh", "age", "menostat", "tsize", "tgrade", "progrec"],
        "WHAS500": ["gender", "bmi", "chf", "hr"],
        "simulated-ties": ["flag", "grade", "site"],
    }
    for name, columns in covariates.items():
        scored = with_risk(name).join(data(name)[columns])
        yield _brier(name, "pec", scored, _even_grid(scored), "pec-cox")
    for name in ("GBSG2", "simulated-ties"):
        scored = with_risk(name).join(data(name)[covariates[name]])
        yield _brier(name, "randomForestSRC", scored, _even_grid(scored)[1:25:2], "randomForestSRC", censoring="forest")
    yield _brier("simulated-ties", "ipred", with_risk("simulated-ties"), np.array([1.0, 2, 3, 4.5]), "ipred")
