"""The C-index, against survival, randomForestSRC and pec.

Data: `scored`, with columns time, event and risk; optionally `train`. Arguments: those of `concordance`.
"""

from dataclasses import replace
from typing import Any

from parity.ground.case import Case
from parity.ground.frames import outcome_of
from parity.ground.output import Output
from parity.ground.tolerances import COMPLEMENT, EXACT, ROUNDING
from parity.procedures.base import ROW, Prepared, Procedure, Request, named
from parity.procedures.concordance.pair_rounding import allow_for_pec
from parity.procedures.conventions.diagnosis import diagnose
from parity.procedures.outcomes.survival import SURVIVAL
from parity.reading.curves import exact_times
from pyimpl.metrics import concordance

PAIR_KINDS = ("concordant pairs", "discordant pairs", "pairs tied in risk")


def _concordance(case: Case, r_defects: bool) -> dict[str, Any]:
    scored = case.data["scored"]
    train = outcome_of(case.data["train"]) if "train" in case.data else None
    result = concordance(outcome_of(scored), scored["risk"], **case.arguments, train=train, r_defects=r_defects)
    return {
        "pairs": [result.concordant, result.discordant, result.tied_risk],
        "weights": result.weights,
        "c_index": result.value,
    }


def _prepare(request: Request) -> Prepared:
    prepared = request.scored("risk")
    return replace(prepared, arguments=exact_times(prepared.cohort.frame["time"], [], request.arguments)[1])


PROCEDURES = (
    Procedure(
        "concordance",
        ("concordance/concordance.R",),
        "concordance_index",
        ("randomForestSRC", "pec", "survival"),
        _concordance,
        (
            Output("pairs", EXACT, (named(*PAIR_KINDS),)),
            Output("weights", ROUNDING, (ROW,)),
            Output("c_index", COMPLEMENT, has_defect=True),
        ),
        telling=("c_index",),
        outcome=SURVIVAL,
        prepare=_prepare,
        conventions={
            "harrell": ("tau",),
            "uno": ("tau",),
            "randomForestSRC": (),
            "randomForestSRC-uno": (),
            "pec": ("tau", "tied_predictions_in", "tied_outcome_in", "tied_match_in"),
        },
        diagnose=diagnose,
        allow=allow_for_pec,
    ),
)
