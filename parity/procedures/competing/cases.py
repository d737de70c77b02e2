"""Cases for competing risks."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from parity.ground.case import Case
from parity.procedures.case_inputs import data, survival_from_risk


def pbc_causes(days: int = 1) -> pd.DataFrame:
    """Transplant and death, with bilirubin as the risk, and times rounded up to so many days."""
    frame = data("pbc-causes")
    return pd.DataFrame({"time": -(-frame["time"] // days), "event": frame["event"], "risk": frame["bili"]})


def cases() -> Iterator[Case]:
    pbc, years = pbc_causes(), pbc_causes(365)
    for convention in ("survival", "prodlim"):
        arguments = {"convention": convention, "cause": 2}
        yield Case(f"incidence/pbc-causes/{convention}", "incidence", {"scored": years[["time", "event"]]}, arguments)
    times = np.array([365.0, 1000, 3000])
    inputs = {"scored": pbc[["time", "event"]], "risk": 1 - survival_from_risk(pbc, times), "times": times}
    yield Case("competing-brier/pbc-causes/death", "competing-brier", inputs, {"cause": 2})
    name = "competing-concordance"
    yield Case(f"{name}/pbc-causes/five-years", name, {"scored": pbc}, {"cause": 1, "tau": 1826})
    arguments = {"cause": 2, "tau": 8, "tied_predictions_in": False}
    yield Case(f"{name}/pbc-causes/without-tied-predictions", name, {"scored": years}, arguments)
    ended = years.assign(time=years["time"].clip(upper=8))
    yield Case(f"{name}/pbc-causes/shared-last-time", name, {"scored": ended}, {"cause": 2})
