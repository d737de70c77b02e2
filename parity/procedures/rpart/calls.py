"""A script's calls to rpart, and to pec's pecRpart."""

from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Case
from parity.ground.output import Output
from parity.ground.tolerances import EXACT, ROUNDING
from parity.procedures.base import CURVE_ROW, NEW_ROW, counted
from parity.procedures.calls import Call, Step, at_times, fit_expression, keywords, outcome_expression
from parity.procedures.model import Fitted
from parity.procedures.outcomes.classes import in_level_order
from parity.procedures.rpart.procedure import PROCEDURES, as_rs_values
from pyimpl import RpartClassifier, RpartRegressor, RpartSurvival

_MODELS = {each.model.estimator: each.model for each in PROCEDURES if each.model}
_OUTPUTS = [
    *{output.name: output for each in PROCEDURES for output in each.outputs}.values(),
    Output("new_level", EXACT, (NEW_ROW,)),
    Output("new_table", ROUNDING, (NEW_ROW, counted("column")), has_defect=True),
]


def _held(call: Call) -> Any:
    """Reads from a fit all that R's held."""

    def read(result: Any, model: Any) -> dict[str, Any]:
        train = pd.DataFrame({"y": pd.Categorical([], getattr(result, "levels_", []))})
        arguments = {"method": getattr(result, "method", None)}
        case = Case(call.written, "", {"train": train}, arguments, wanted=tuple(call.outputs))
        return _MODELS[type(result)].read(Fitted(result, pd.DataFrame(), None), case)

    return read


def _fit(call: Call) -> Step:
    columns = call.inputs["y"].columns
    if "event" in columns:
        return Step(fit_expression(RpartSurvival, call, outcome_expression()), _held(call), _OUTPUTS)
    estimator = RpartClassifier if call.inputs["y"]["y"].dtype == "category" else RpartRegressor
    return Step(fit_expression(estimator, call, "$y" if "exposure" in columns else '$y["y"]'), _held(call), _OUTPUTS)


def _node_table(nodes: Any, model: Any) -> Any:
    """R's `yval2`, for each row."""
    estimate = model.nodes_["estimate"].to_numpy()
    if not isinstance(model, RpartClassifier):
        return np.column_stack([estimate, model.node_events_])[nodes]
    levels = model.levels_[: pd.Index(model.levels_).get_indexer(pd.Index(model.classes_)).max() + 1]
    by_level = (in_level_order(each, model.classes_, levels) for each in (model.node_counts_, model.node_proba_))
    return np.column_stack([as_rs_values(estimate, model), *by_level])[nodes]


_ESTIMATES = '$model.nodes_["estimate"].to_numpy()[$model.where_]'
# For each output of predict: how new rows and the training rows get it, and how the result is read.
_PREDICTIONS: dict[str, tuple[str, str, Any]] = {
    "new_prediction": ("predict", _ESTIMATES, lambda result, model: result),
    "new_class": ("predict", _ESTIMATES, lambda result, model: result.astype(str)),
    "new_level": ("predict", _ESTIMATES, as_rs_values),
    "new_probability": (
        "predict_proba",
        "$model.node_proba_[$model.where_]",
        lambda result, model: in_level_order(result, model.classes_, model.levels_),
    ),
    "new_table": ("apply", "$model.where_", _node_table),
}


def _predict(call: Call) -> Step:
    (name,) = call.outputs
    method, of_training_rows, read = _PREDICTIONS[name]
    expression = f"$model.{method}($X_new)" if "X_new" in call.inputs else of_training_rows
    return Step(expression, lambda result, model: {name: read(result, model)}, _OUTPUTS, needs_stream=False)


def _curves(call: Call) -> Step:
    rows = call.outputs["curve_rows"].astype(int)
    outputs = (
        Output("curve_rows", EXACT, (counted("position"),)),
        Output("survival", ROUNDING, (CURVE_ROW, at_times(np.sort(call.inputs["times"]))), has_defect=True),
    )
    expression = "$model.predict_survival_function($X_new, times=$times)"
    return Step(expression, lambda result, _: {"curve_rows": rows, "survival": result[rows - 1]}, outputs, False)


def _held_out(call: Call) -> Step:
    listed = keywords(call.arguments, *["xval=$xval"] * ("xval" in call.inputs))
    expression = f"$model.cross_validated_predictions({listed})"
    return Step(expression, lambda result, model: {"held_out": as_rs_values(result, model)}, _OUTPUTS)


CALLS = {
    **dict.fromkeys(("rpart::rpart", "pec::pecRpart"), _fit),
    "rpart::predict.rpart": _predict,
    "rpart::prune.rpart": lambda call: Step(f"$model.pruned({keywords(call.arguments)})", _held(call), _OUTPUTS),
    "rpart::snip.rpart": lambda call: Step(f"$model.snipped({call.arguments.get('nodes', [])})", _held(call), _OUTPUTS),
    "rpart::xpred.rpart": _held_out,
    "pec::predictSurvProb.pecRpart": _curves,
}
