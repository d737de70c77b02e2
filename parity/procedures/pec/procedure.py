"""Resampled prediction error, against pec.

Data: `train`, with columns time and event. Arguments: `split_method`, `B`, `M`, `cens_model`, `times` and `exact`
of `prediction_error`; `model` and its `model_arguments`; `covariates`, the names of the columns behind Cox
weights; `start` and `end` of the integral; `sample_kind`. The seed is set before the model's first fit.
"""

from typing import Any

from parity.ground.case import Case
from parity.ground.frames import outcome_of, predictors_of
from parity.ground.output import Output
from parity.ground.tolerances import COX_FIT, DOUBLE_SUM, EXACT, ROUNDING, Tolerance
from parity.procedures.base import TIME, Procedure, counted
from parity.procedures.model import stream_of
from pyimpl import RandomSurvivalForest, SurvivalTree
from pyimpl.checks import one_of
from pyimpl.resampling import prediction_error

RESAMPLED: dict[str, Any] = {
    "kaplan-meier": lambda: None,
    "forest": RandomSurvivalForest,
    "survival-tree": SurvivalTree,
}


def _prediction_error(case: Case, r_defects: bool) -> dict[str, Any]:
    train, arguments = case.data["train"], dict(case.arguments)
    arguments.pop("sample_kind", None)
    stream = stream_of(case)
    one_of("model", name := arguments.pop("model", "kaplan-meier"), RESAMPLED)
    model = RESAMPLED[name](**arguments.pop("model_arguments", {}))
    start, end = arguments.pop("start", None), arguments.pop("end", None)
    if arguments.get("covariates") is not None:
        arguments["covariates"] = train[arguments["covariates"]]
    error = prediction_error(
        model, predictors_of(train), outcome_of(train), **arguments, random_state=stream, r_defects=r_defects
    )
    curves = {name: getattr(error, name) for name in ("times", "apparent", "resampled", "no_information", "estimate")}
    outputs = {name: curve for name, curve in curves.items() if curve is not None}
    return outputs | {"ibs": error.integrated(start, end), "next_uniform": stream.runif()[0]}


def _procedure(name: str, tolerance: Tolerance, with_no_information: Tolerance) -> Procedure:
    outputs = (
        Output("times", EXACT, (counted("grid point"),)),
        Output("apparent", tolerance, (TIME,)),
        Output("resampled", tolerance, (TIME,)),
        Output("no_information", with_no_information, (TIME,)),
        Output("estimate", with_no_information, (TIME,)),
        Output("ibs", with_no_information, has_defect=True),
        Output("next_uniform", EXACT),
    )
    packages = ("randomForestSRC", "pec", "prodlim", "survival", "rms")
    return Procedure(name, ("forest/forest.R", "pec/pec.R"), "prediction_error", packages, _prediction_error, outputs)


# One computation, under the tolerance that each kind of censoring weight allows.
PROCEDURES = (_procedure("pec", ROUNDING, DOUBLE_SUM), _procedure("pec-cox", COX_FIT, COX_FIT))
