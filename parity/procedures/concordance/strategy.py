"""Generated cases for the C-index."""

from typing import Any

from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from parity.ground.case import Case
from parity.procedures.simulated import optional, outcomes, scored_rows

CONVENTIONS = {"concordance": ("harrell", "uno", "randomForestSRC", "randomForestSRC-uno", "pec")}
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
    if convention == "randomForestSRC-uno" and draw(st.booleans()):
        data["train"] = draw(outcomes())
    return Case("generated", "concordance", data, arguments)


STRATEGIES = {"concordance": concordance_cases()}
