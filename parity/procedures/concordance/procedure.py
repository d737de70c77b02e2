"""The C-index, against survival, randomForestSRC, pec, Hmisc and ranger.

Data: `scored`, with columns time, event and risk; optionally `train`. Arguments: those of `concordance`.
`concordance-in-full` is survival's with its standard error, and there `scored` may also have strata and weights.
"""

from dataclasses import replace
from typing import Any

from parity.ground.case import Case
from parity.ground.frames import outcome_of
from parity.ground.output import Output
from parity.ground.tolerances import COMPLEMENT, DIFFERENCE, EXACT, ROUNDING
from parity.procedures.base import ROW, Prepared, Procedure, Request, named
from parity.procedures.concordance.pair_rounding import allow_for_no_pairs, allow_for_pec
from parity.procedures.conventions.columns import scored_with_columns
from parity.procedures.conventions.diagnosis import diagnose
from parity.procedures.outcomes.survival import SURVIVAL
from parity.reading.curves import exact_times
from pyimpl.metrics import concordance

PAIR_KINDS = ("concordant pairs", "discordant pairs", "pairs tied in risk")
IN_FULL = "concordance-in-full"
_IN_FULL_WITH = ("strata", "weights", "std_err")
_PAIRS = Output("pairs", EXACT, (named(*PAIR_KINDS),))


def _concordance(case: Case, r_defects: bool) -> dict[str, Any]:
    scored = case.data["scored"]
    train = outcome_of(case.data["train"]) if "train" in case.data else None
    by_row = {name: scored[name] for name in ("strata", "weights") if name in scored}
    result = concordance(
        outcome_of(scored), scored["risk"], **case.arguments, **by_row, train=train, r_defects=r_defects
    )
    own: dict[str, Any]
    if case.procedure == IN_FULL:
        own = {"standard_error": result.standard_error}
    else:
        own = {"variance": result.standard_error**2} if case.arguments.get("convention") == "Hmisc" else {}
        own |= {"weights": result.weights}
    return {"pairs": [result.concordant, result.discordant, result.tied_risk], "c_index": result.value, **own}


def _prepare(request: Request) -> Prepared:
    prepared = scored_with_columns(request, "risk")
    arguments = exact_times(prepared.cohort.frame["time"], [], prepared.arguments)[1]
    is_in_full = arguments.pop("std_err", False) or request.arguments.keys() & {"strata", "weights"}
    return replace(prepared, arguments=arguments, procedure=IN_FULL if is_in_full else "")


PROCEDURES = (
    Procedure(
        "concordance",
        ("concordance/concordance.R",),
        "concordance_index",
        ("randomForestSRC", "pec", "survival"),
        _concordance,
        (
            _PAIRS,
            Output("weights", ROUNDING, (ROW,)),
            Output("c_index", COMPLEMENT, has_defect=True),
            Output("variance", DIFFERENCE),  # Hmisc takes the root of a difference
        ),
        telling=("c_index",),
        outcome=SURVIVAL,
        prepare=_prepare,
        conventions={
            "harrell": ("tau", *_IN_FULL_WITH),
            "uno": ("tau", *_IN_FULL_WITH),
            "randomForestSRC": (),
            "randomForestSRC-uno": (),
            "pec": ("tau", "tied_predictions_in", "tied_outcome_in", "tied_match_in"),
            "Hmisc": ("tied_predictions_in",),
            "ranger": (),
        },
        diagnose=diagnose,
        allow=allow_for_pec,
    ),
    Procedure(
        IN_FULL,
        ("concordance/concordance.R",),
        "concordance_in_full",
        ("survival",),
        _concordance,
        (
            replace(_PAIRS, has_defect=True),
            Output("c_index", DIFFERENCE, has_defect=True),
            Output("standard_error", DIFFERENCE, has_defect=True),
        ),
        telling=("c_index",),
        outcome=SURVIVAL,
        diagnose=diagnose,
        allow=allow_for_no_pairs,
    ),
)
