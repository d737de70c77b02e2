"""Cases for the curves and the log-rank test."""

from collections.abc import Iterator

from parity.ground.case import Case
from parity.procedures.case_inputs import data


def cases() -> Iterator[Case]:
    groups = {"veteran": "celltype", "pbc": "treatment", "GBSG2": "tgrade", "simulated-ties": "site"}
    for name, column in groups.items():
        outcome = data(name)[["time", "event"]]
        yield Case(f"survival-curve/{name}/all-rows", "survival-curve", {"scored": outcome})
        yield Case(f"logrank/{name}/{column}", "logrank", {"scored": outcome.assign(group=data(name)[column])})
    veteran, tied = data("veteran"), data("simulated-ties")
    for conf_type in ("log", "log-log"):
        inputs = {"scored": veteran[["time", "event"]]}
        yield Case(f"survival-interval/veteran/{conf_type}", "survival-interval", inputs, {"conf_type": conf_type})
    for conf_type in ("plain", "logit", "arcsin"):
        inputs, level = {"scored": tied[["time", "event"]]}, {"conf_type": conf_type, "conf_int": 0.9}
        yield Case(f"survival-interval/simulated-ties/{conf_type}", "survival-interval", inputs, level)
    scored = veteran[["time", "event"]].assign(group=veteran["trt"], strata=veteran["celltype"])
    yield Case("logrank-in-full/veteran/strata", "logrank-in-full", {"scored": scored})
    scored = tied[["time", "event"]].assign(group=tied["grade"], strata=tied["site"])
    yield Case("logrank-in-full/simulated-ties/strata-peto", "logrank-in-full", {"scored": scored}, {"rho": 1})
