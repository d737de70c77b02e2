"""A script's calls to randomForestSRC."""

from dataclasses import replace
from typing import Any

import numpy as np

from parity.ground.frames import outcome_of
from parity.ground.output import Output
from parity.ground.tolerances import ROUNDING
from parity.procedures.base import CURVE_ROW
from parity.procedures.calls import (
    Call,
    NotCoveredError,
    Step,
    fit_expression,
    fit_reader,
    keywords,
    outcome_expression,
)
from parity.procedures.forest.procedure import FOREST, PROCEDURES

_OUTPUTS = PROCEDURES[0].outputs


def _with_seed(call: Call) -> Call:
    """Under another generator, the seed that R drew stands in for the draw."""
    arguments = dict(call.arguments)
    drawn = arguments.pop("drawn_seed", None)
    return replace(call, arguments=arguments | ({"seed": drawn} if drawn and call.usual_state is None else {}))


def _rfsrc(call: Call) -> Step:
    call = _with_seed(call)
    expression = fit_expression(FOREST.estimator, call, outcome_expression())
    return Step(expression, fit_reader(FOREST, call), _OUTPUTS, needs_stream="seed" not in call.arguments)


def _predict(call: Call) -> Step:
    arguments = dict(_with_seed(call).arguments)
    imputes, needs_stream = arguments.pop("imputes", None), "seed" not in arguments
    if "X_new" not in call.inputs:

        def read_training(result: Any, model: Any) -> dict[str, Any]:
            return {"mortality": result[0].mortality, "oob_mortality": result[1].mortality}

        return Step("$model.predict_training()", read_training, _OUTPUTS, needs_stream=False)
    shown = call.outputs["curve_rows"].astype(int) - 1

    def read(result: Any, model: Any) -> dict[str, Any]:
        if imputes is not None and imputes != model.na_action.endswith("impute"):
            raise NotCoveredError("pyimpl treats new rows with missing values as the fit treated its own")
        # R predicts nothing for a row that lacks its outcome.
        scale = np.where(call.inputs["y_new"].isna().any(axis="columns"), np.nan, 1) if "y_new" in call.inputs else 1
        mortality, chf, survival = ((each.T * scale).T for each in result)
        outputs = {"times": model.unique_times_, "curve_rows": shown + 1, "new_mortality": mortality}
        outputs |= {"new_chf": chf[shown], "new_survival": survival[shown]}
        if "new_error" in call.outputs:
            y = outcome_of(call.inputs["y_new"])
            outputs["new_error"] = model.prediction_error(call.inputs["X_new"], y, **arguments)
        return outputs

    by_curve_row = [replace(each, axes=(CURVE_ROW, *each.axes[1:])) for each in _OUTPUTS if each.is_curve]
    outputs = {each.name: each for each in (*_OUTPUTS, *(each for each in by_curve_row if "new_" in each.name))}
    expression = f"$model.predict_all({', '.join(filter(None, ['$X_new', keywords(arguments)]))})"
    return Step(expression, read, list(outputs.values()), needs_stream and bool(imputes))


def _vimp(call: Call) -> Step:
    expression = f"$model.vimp({keywords(call.arguments)})"
    return Step(expression, lambda result, model: {"vimp": result}, _OUTPUTS, "seed" not in call.arguments)


def _max_subtree(call: Call) -> Step:
    def read(result: Any, model: Any) -> dict[str, Any]:
        selected = result.depths.index.isin(result.selected).astype(int)
        return {"minimal_depth": result.depths, "threshold": result.threshold, "selected": selected}

    outputs = (*_OUTPUTS, Output("threshold", ROUNDING))
    return Step(f"$model.minimal_depth({keywords(call.arguments)})", read, outputs)


CALLS = {
    "randomForestSRC::rfsrc": _rfsrc,
    "randomForestSRC::predict.rfsrc": _predict,
    **dict.fromkeys(("randomForestSRC::vimp", "randomForestSRC::vimp.rfsrc"), _vimp),
    **dict.fromkeys(("randomForestSRC::max.subtree", "randomForestSRC::max.subtree.rfsrc"), _max_subtree),
}
