"""Cases for regression trees."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from parity.ground.case import Case
from parity.procedures.case_inputs import data, held_out, labelled_case

_OUTCOMES = {"Carseats": "Sales", "Pima": "glu", "pbc": "bili", "peakVO2": "peak.vo2", "simulated-levels": "time"}


def measured(name: str) -> pd.DataFrame:
    frame = data(name).rename(columns={"y": "class", "time": "days"})
    return frame.assign(y=data(name)[_OUTCOMES[name]].astype(float)).drop(
        columns=_OUTCOMES[name].replace("time", "days")
    )


def _case(name: str, frame: pd.DataFrame | None = None, **arguments: Any) -> Case:
    frame = measured(name.partition("/")[0]) if frame is None else frame
    return labelled_case("regression-tree", name, held_out(frame), **arguments)


def cases() -> Iterator[Case]:
    for name in ("Carseats", "Pima", "peakVO2"):
        yield _case(f"{name}/default")
        yield _case(f"{name}/pruned", prune="deviance")
    carseats = measured("Carseats")
    yield _case("Carseats/old-sampler", prune="deviance", folds=5, sample_kind="Rounding")
    yield _case("Carseats/large-offset", carseats.assign(y=carseats["y"] + 1e7), mindev=0.002)
    yield _case("Carseats/six-digit-cuts", carseats.assign(Price=1e6 + carseats["Price"] / 10))
    yield _case("pbc/incomplete-rows", minsize=4)
    yield _case("pbc/missing-values-passed", na_action="pass", prune="deviance")
    yield _case("simulated-levels/32-levels", measured("simulated-levels")[["levels6", "levels32", "y"]], mindev=0)
    yield replace(_case("Pima/on-request", prune="deviance"), wanted=("new_prediction", "leaves", "deviance", "df"))
