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
