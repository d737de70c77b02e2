"""Cases for the C-index."""

import itertools
from collections.abc import Iterator
from typing import Any

from parity.ground.case import Case
from parity.procedures.case_inputs import data, split, with_risk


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
