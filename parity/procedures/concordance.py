"""The C-index, against survival, randomForestSRC and pec.

Data: `scored`, with columns time, event and risk; optionally `train`. Arguments: those of `concordance`.
"""

from typing import Any

from parity.case import Case
from parity.explain.diagnosis import diagnose
from parity.frames import outcome_of
from parity.procedures.base import ROW, Output, Procedure, named
from parity.tolerances import COMPLEMENT, EXACT, ROUNDING
from pyimpl.metrics import concordance

_PAIR_KINDS = ("concordant pairs", "discordant pairs", "pairs tied in risk")


def _concordance(case: Case, r_defects: bool) -> dict[str, Any]:
    scored = case.data["scored"]
    train = outcome_of(case.data["train"]) if "train" in case.data else None
    result = concordance(outcome_of(scored), scored["risk"], **case.arguments, train=train, r_defects=r_defects)
    return {
        "pairs": [result.concordant, result.discordant, result.tied_risk],
        "weights": result.weights,
        "c_index": result.value,
    }


PROCEDURES = (
    Procedure(
        "concordance",
        "concordance.R",
        "concordance_index",
        ("randomForestSRC", "pec", "survival"),
        _concordance,
        (
            Output("pairs", EXACT, (named(*_PAIR_KINDS),)),
            Output("weights", ROUNDING, (ROW,)),
            Output("c_index", COMPLEMENT, has_defect=True),
        ),
        diagnose,
    ),
)
