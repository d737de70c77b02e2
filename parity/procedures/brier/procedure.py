"""The Brier curve and its integral, against pec, randomForestSRC and ipred.

Data: `scored`, with columns time, event and any covariates; `survival`; `times`; optionally `train`.
Arguments: those of `integrated_brier_score`.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from parity.errors import InputError
from parity.ground.case import Case
from parity.ground.frames import outcome_of, predictors_of
from parity.ground.output import Output
from parity.ground.tolerances import COX_FIT, EXACT, ROUNDING, Tolerance
from parity.procedures.base import TIME, Prepared, Procedure, Request, counted
from parity.procedures.conventions.diagnosis import diagnose
from parity.procedures.model import stream_of
from parity.procedures.outcomes.survival import SURVIVAL
from parity.reading.curves import exact_times, matching_columns, times_in
from parity.reading.names import split_commas
from parity.reading.tables import load
from pyimpl.metrics import integrated_brier_score


def _brier(case: Case, r_defects: bool) -> dict[str, Any]:
    scored, train = case.data["scored"], case.data.get("train")
    by_forest = case.arguments.get("censoring") == "forest"
    score = integrated_brier_score(
        outcome_of(scored),
        case.data["survival"],
        case.data["times"],
        **case.arguments,
        train=None if train is None else outcome_of(train),
        covariates=predictors_of(scored) if by_forest or case.arguments["convention"] == "pec-cox" else None,
        train_covariates=predictors_of(train) if by_forest and train is not None else None,
        random_state=stream_of(case) if by_forest else None,
        r_defects=r_defects,
    )
    return {"times": score.curve.times, "brier": score.curve.values, "ibs": score.value}


def _prepare(request: Request) -> Prepared:
    columns, is_cox = request.columns, request.arguments["convention"] == "pec-cox"
    if (censoring := request.arguments.get("censoring")) not in (None, "forest"):
        raise InputError(f"R has no censoring={censoring} for this score. Give censoring=forest, or leave it out.")
    names = matching_columns(list(map(str, load(request.data, columns.get("table")).frame)), columns["survival"])
    times = _times(columns["times"]) if columns.get("times") is not None else times_in(names)
    cohort, values = replace(request, columns={**columns, "survival": names}).columns_as("survival")
    if is_cox or censoring:  # the censoring model is fitted on the other predictors
        asked = columns.get("predictors")
        cohort = request.read(predictors=asked and [*values, *([asked] if isinstance(asked, str) else asked)])
    times, arguments = exact_times(cohort.frame["time"], times, request.arguments)
    survival = cohort.frame[values.columns].to_numpy(np.float64)
    data = {"scored": cohort.frame.drop(columns=values.columns), "survival": survival, "times": times}
    return Prepared(cohort, data, arguments, procedure="brier-cox" if is_cox else "brier-forest" if censoring else "")


def _times(typed: Any) -> Any:
    try:
        return np.array(split_commas(typed, ()), np.float64)
    except ValueError:
        raise InputError(f"The times must be numbers, such as 90,180,365, and not {typed!r}.") from None


def _procedure(name: str, tolerance: Tolerance, r_packages: tuple[str, ...]) -> Procedure:
    outputs = (
        Output("times", EXACT, (counted("grid point"),)),
        Output("brier", tolerance, (TIME,), has_defect=name == "brier-forest"),
        Output("ibs", tolerance, has_defect=True),
    )
    return Procedure(
        name,
        ("forest/forest.R", "brier/brier.R"),
        "brier",
        r_packages,
        _brier,
        outputs,
        telling=("brier", "ibs"),
        outcome=SURVIVAL,
        prepare=_prepare,
        conventions={
            "pec": ("start", "end"),
            "pec-cox": ("start", "end"),
            "randomForestSRC": ("censoring",),
            "ipred": (),
        },
        diagnose=None if name == "brier-forest" else diagnose,
    )


PROCEDURES = (
    _procedure("brier", ROUNDING, ("randomForestSRC", "pec", "survival")),
    _procedure("brier-cox", COX_FIT, ("pec", "survival", "rms")),
    _procedure("brier-forest", ROUNDING, ("randomForestSRC", "survival")),
)
