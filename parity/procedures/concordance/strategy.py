"""Generated cases for the C-index."""

from typing import Any

from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from parity.ground.case import Case
from parity.procedures.concordance.procedure import IN_FULL
from parity.procedures.simulated import generators, optional, outcomes, scored_rows

CONVENTIONS = {"concordance": ("harrell", "uno", "randomForestSRC", "randomForestSRC-uno", "pec", "Hmisc", "ranger")}
ASSUMED = {"concordance": {"convention": "harrell"}}


@st.composite
def concordance_cases(draw: DrawFn) -> Case:
    data: dict[str, Any] = {"scored": draw(scored_rows())}
    convention = draw(st.sampled_from(CONVENTIONS["concordance"]))
    arguments: dict[str, Any] = {"convention": convention}
    if convention in ("harrell", "uno", "pec"):
        arguments |= draw(optional(tau=st.sampled_from(sorted(set(data["scored"]["time"])))))
    if convention == "pec":
        switches = dict.fromkeys(("tied_predictions_in", "tied_outcome_in", "tied_match_in"), st.booleans())
        arguments |= draw(optional(weight=st.just("none"), **switches))
    if convention == "Hmisc":
        arguments |= draw(optional(tied_predictions_in=st.booleans()))
    if convention == "randomForestSRC-uno" and draw(st.booleans()):
        data["train"] = draw(outcomes())
    return Case("generated", "concordance", data, arguments)


@st.composite
def cases_in_full(draw: DrawFn) -> Case:
    scored, rng = draw(scored_rows(least=4)), draw(generators)
    n, convention = len(scored), draw(st.sampled_from(["harrell", "uno"]))
    if n_strata := draw(st.sampled_from([0, 2, 3, 10, 14, 60])):
        scored["strata"] = rng.integers(0, n_strata, n)
    least = int(convention == "uno")  # R stops if its curve of censoring meets a time that has no weight
    weights = [rng.integers(least, 4, n).astype(float), rng.lognormal(0, 1, n)]
    if kind := draw(st.integers(0, 2)):
        scored["weights"] = weights[kind - 1]
    arguments = draw(optional(tau=st.sampled_from(sorted(set(scored["time"])))))
    return Case("generated", IN_FULL, {"scored": scored}, arguments | {"convention": convention})


STRATEGIES = {"concordance": concordance_cases(), IN_FULL: cases_in_full()}
