"""Cases for the survival metrics."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from parity.case import Case
from parity.catalog.inputs import data, split, survival_from_risk, with_risk
from pyimpl.arrays import Floats


def _curves() -> Iterator[Case]:
    groups = {"veteran": "celltype", "pbc": "treatment", "GBSG2": "tgrade", "simulated-ties": "site"}
    for name, column in groups.items():
        outcome = data(name)[["time", "event"]]
        yield Case(f"survival-curve/{name}/all-rows", "survival-curve", {"scored": outcome})
        yield Case(f"logrank/{name}/{column}", "logrank", {"scored": outcome.assign(group=data(name)[column])})


def _concordance(name: str, convention: str, variant: str = "", inputs: Any = None, **arguments: Any) -> Case:
    inputs = inputs or {"scored": with_risk(name)}
    return Case(
        f"concordance/{name}/{convention}{variant}", "concordance", inputs, arguments | {"convention": convention}
    )


def _concordances() -> Iterator[Case]:
    for convention in ("harrell", "uno", "randomForestSRC", "randomForestSRC-uno", "pec"):
        for name in ("veteran", "GBSG2", "simulated-ties"):
            yield _concordance(name, convention)
    yield _concordance("peakVO2", "harrell")
    yield _concordance("simulated-censored", "randomForestSRC-uno")
    yield _concordance("WHAS500", "uno", "-one-year", tau=365)
    yield _concordance("cost", "pec", "-five-years", tau=1826)
    yield _concordance("simulated-ties", "uno", "-tied-tau", tau=3)
    train, scored = split(with_risk("pbc"), 3)
    yield _concordance("pbc", "randomForestSRC-uno", "-test-rows", {"scored": scored, "train": train})
    incomplete = {"scored": with_risk("pbc").assign(risk=data("pbc")["copper"])}
    yield _concordance("pbc", "harrell", "-missing-risks", incomplete)
    yield _concordance("pbc", "randomForestSRC-uno", "-missing-risks", incomplete)
    for switches in list(itertools.product((False, True), repeat=3))[:-1]:
        chosen = dict(zip(("tied_predictions_in", "tied_outcome_in", "tied_match_in"), switches, strict=True))
        label = "-".join(name.split("_")[1] for name, is_on in chosen.items() if is_on) or "none"
        yield _concordance("simulated-ties", "pec", f"-ties-{label}", None, **chosen)


def _brier(name: str, variant: str, scored: pd.DataFrame, times: Floats, convention: str, **arguments: Any) -> Case:
    procedure = "brier-cox" if convention == "pec-cox" else "brier"
    inputs = {"scored": scored, "survival": survival_from_risk(scored, times), "times": times}
    return Case(f"{procedure}/{name}/{variant}", procedure, inputs, arguments | {"convention": convention})


def _even_grid(scored: pd.DataFrame) -> Floats:
    """From 0 to the largest time."""
    return np.asarray(np.arange(33) / 32 * scored["time"].max())


def _briers() -> Iterator[Case]:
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


def cases() -> Iterator[Case]:
    yield from _curves()
    yield from _concordances()
    yield from _briers()
