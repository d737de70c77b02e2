"""The Brier curve and its integral, against pec and randomForestSRC.

Data: `scored`, with columns time, event and any covariates; `survival`; `times`; optionally `train`.
Arguments: those of `integrated_brier_score`.
"""

from typing import Any

from parity.case import Case
from parity.explain.diagnosis import diagnose
from parity.frames import outcome_of, predictors_of
from parity.procedures.base import TIME, Output, Procedure, counted
from parity.tolerances import COX_FIT, EXACT, ROUNDING, Tolerance
from pyimpl.metrics import integrated_brier_score


def _brier(case: Case, r_defects: bool) -> dict[str, Any]:
    scored = case.data["scored"]
    score = integrated_brier_score(
        outcome_of(scored),
        case.data["survival"],
        case.data["times"],
        **case.arguments,
        train=outcome_of(case.data["train"]) if "train" in case.data else None,
        covariates=predictors_of(scored) if case.arguments["convention"] == "pec-cox" else None,
        r_defects=r_defects,
    )
    return {"times": score.curve.times, "brier": score.curve.values, "ibs": score.value}


def _procedure(name: str, tolerance: Tolerance, r_packages: tuple[str, ...]) -> Procedure:
    outputs = (
        Output("times", EXACT, (counted("grid point"),)),
        Output("brier", tolerance, (TIME,)),
        Output("ibs", tolerance, has_defect=True),
    )
    return Procedure(name, "brier.R", "brier", r_packages, _brier, outputs, diagnose)


PROCEDURES = (
    _procedure("brier", ROUNDING, ("randomForestSRC", "pec", "survival")),
    _procedure("brier-cox", COX_FIT, ("pec", "survival", "rms")),
)
