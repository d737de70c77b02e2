"""Resampled prediction error and C-index, against pec.

Data: `train`, with columns time and event. Arguments: those of `prediction_error` or `cindex`; `model` and its
`model_arguments`, or for pec-models and pec-cindex a list of `models` and a list of their arguments; `covariates`, the
names of the columns behind Cox weights; `start` and `end` of the integral; `sample_kind`. The seed is set before the
first fit.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from parity.ground.case import Case
from parity.ground.frames import outcome_of, predictors_of
from parity.ground.output import Axis, Output
from parity.ground.tolerances import COX_FIT, DOUBLE_SUM, EXACT, ROUNDING, Tolerance
from parity.procedures.base import TIME, Procedure, counted
from parity.procedures.model import stream_of
from pyimpl import RandomSurvivalForest, SurvivalTree
from pyimpl.checks import one_of
from pyimpl.cox.estimator import CoxPH
from pyimpl.resampling import cindex, prediction_error

RESAMPLED: dict[str, Any] = {
    "kaplan-meier": lambda: None,
    "forest": RandomSurvivalForest,
    "survival-tree": SurvivalTree,
    "cox": CoxPH,
}
_CURVES = ("apparent", "resampled", "no_information", "estimate")
_NOT_PASSED = ("sample_kind", "model", "models", "model_arguments", "start", "end")


def _model(name: str, arguments: dict[str, Any]) -> Any:
    one_of("model", name, RESAMPLED)
    return RESAMPLED[name](**arguments)


def _estimated(function: Callable[..., Any], case: Case, r_defects: bool) -> dict[str, Any]:
    train, given, stream = case.data["train"], case.arguments, stream_of(case)
    arguments = {name: value for name, value in given.items() if name not in _NOT_PASSED}
    if arguments.get("covariates") is not None:
        arguments["covariates"] = train[arguments["covariates"]]
    if is_several := "models" in given:
        models = list(map(_model, given["models"], given["model_arguments"]))
    else:
        models = [_model(given.get("model", "kaplan-meier"), given.get("model_arguments", {}))]
    found = function(
        models, predictors_of(train), outcome_of(train), **arguments, random_state=stream, r_defects=r_defects
    )
    by_model = {
        name: [getattr(each, name) for each in found] for name in _CURVES if getattr(found[0], name, None) is not None
    }
    if function is prediction_error:
        by_model["ibs"] = [each.integrated(given.get("start"), given.get("end")) for each in found]
    outputs = {name: values if is_several else values[0] for name, values in by_model.items()}
    return outputs | {"times": found[0].times, "next_uniform": stream.runif()[0]}


_R_FILES = ("forest/forest.R", "cox/cox.R", "pec/pec.R")
_PACKAGES = ("randomForestSRC", "pec", "prodlim", "survival", "rms")
_TIMES, _NEXT_UNIFORM, _MODEL = (
    Output("times", EXACT, (counted("grid point"),)),
    Output("next_uniform", EXACT),
    counted("model"),
)


def _procedure(name: str, tolerance: Tolerance, with_no_information: Tolerance, *by: Axis) -> Procedure:
    outputs = (
        _TIMES,
        Output("apparent", tolerance, (*by, TIME)),
        Output("resampled", tolerance, (*by, TIME)),
        Output("no_information", with_no_information, (*by, TIME)),
        Output("estimate", with_no_information, (*by, TIME)),
        Output("ibs", with_no_information, by, has_defect=True),
        _NEXT_UNIFORM,
    )
    return Procedure(name, _R_FILES, "prediction_error", _PACKAGES, partial(_estimated, prediction_error), outputs)


_OF_CINDEX = (
    _TIMES,
    *(Output(name, DOUBLE_SUM, (_MODEL, TIME), has_defect=True) for name in ("apparent", "resampled", "estimate")),
    _NEXT_UNIFORM,
)

# The first three are one computation, under the tolerance that their models and censoring weights allow.
PROCEDURES = (
    _procedure("pec", ROUNDING, DOUBLE_SUM),
    _procedure("pec-cox", COX_FIT, COX_FIT),
    _procedure("pec-models", COX_FIT, COX_FIT, _MODEL),
    Procedure("pec-cindex", _R_FILES, "resampled_cindex", _PACKAGES, partial(_estimated, cindex), _OF_CINDEX),
)
