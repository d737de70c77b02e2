"""Cases for the C-index."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from parity.ground.case import Case
from parity.procedures.case_inputs import data, split, with_risk
from parity.procedures.concordance.procedure import IN_FULL


def _concordance(name: str, convention: str, variant: str = "", inputs: Any = None, **arguments: Any) -> Case:
    inputs = inputs or {"scored": with_risk(name)}
    return Case(
        f"concordance/{name}/{convention}{variant}", "concordance", inputs, arguments | {"convention": convention}
    )


def cases() -> Iterator[Case]:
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
    yield _concordance("simulated-ties", "Hmisc")
    yield _concordance("veteran", "Hmisc", "-outx", tied_predictions_in=False)
    yield _concordance("simulated-ties", "ranger")
    yield from _in_full()


def _in_full() -> Iterator[Case]:
    veteran, GBSG2 = with_risk("veteran"), with_risk("GBSG2")
    by_cell = veteran.assign(strata=data("veteran")["celltype"])
    weighted = with_risk("simulated-ties").assign(strata=data("simulated-ties")["site"])
    weighted["weights"] = (1 + np.arange(len(weighted)) % 7) / 4
    listed: dict[str, tuple[Any, dict[str, Any]]] = {
        "veteran/harrell": (veteran, {"convention": "harrell"}),
        "veteran/strata": (by_cell, {"convention": "harrell"}),
        "simulated-ties/weights": (weighted.drop(columns="strata"), {"convention": "harrell"}),
        "simulated-ties/uno-strata-weights": (weighted, {"convention": "uno"}),
        "GBSG2/many-strata": (GBSG2.assign(strata=data("GBSG2")["age"] % 12), {"convention": "harrell", "tau": 1000}),
    }
    for name, (scored, arguments) in listed.items():
        yield Case(f"{IN_FULL}/{name}", IN_FULL, {"scored": scored}, arguments)
