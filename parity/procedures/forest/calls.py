"""A script's calls to randomForestSRC."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from parity.ground.output import Output
from parity.ground.tolerances import ROUNDING
from parity.procedures.base import CURVE_ROW, Procedure
from parity.procedures.calls import (
    Call,
    NotCoveredError,
    Step,
    fit_expression,
    fit_reader,
    keywords,
    outcome_expression,
)
from parity.procedures.forest import classification, competing, regression, survival
from parity.procedures.forest.builds import PACKAGE, is_known, stating
from parity.procedures.forest.readers import Family, as_next_call, blanked, without_rows


class _Kind(NamedTuple):
    """`y` is the Python for the outcome of a fit."""

    procedure: Procedure
    family: Family
    y: str


# By R's name for the family.
_KINDS = {
    "surv": _Kind(survival.PROCEDURES[0], survival.FAMILY, outcome_expression()),
    "surv-CR": _Kind(competing.PROCEDURE, competing.FAMILY, outcome_expression(maker="competing_outcome")),
    "regr": _Kind(regression.PROCEDURE, regression.FAMILY, '$y["y"]'),
    "class": _Kind(classification.PROCEDURE, classification.FAMILY, '$y["y"]'),
}


def _in_pyimpls_terms(call: Call) -> tuple[_Kind, Call]:
    """Under another generator, the seed that R drew stands in for the draw."""
    arguments = dict(call.arguments)
    kind, drawn = _KINDS[arguments.pop("family", "surv")], arguments.pop("drawn_seed", None)
    return kind, replace(call, arguments=arguments | ({"seed": drawn} if drawn and call.usual_state is None else {}))


def _is_followed(call: Call, procedure: Procedure) -> bool:
    """Whether pyimpl has the rules of the script's release for this kind of forest."""
    return procedure.model is survival.FOREST and is_known(call.versions.get(PACKAGE))


def _draws_for_ties(call: Call) -> bool:
    """Classes that tie take their draws from R's own generator, whatever the seed."""
    shares = (values for name, values in call.outputs.items() if name.endswith("probability"))
    return any(((each == each.max(axis=1, keepdims=True)).sum(axis=1) > 1).any() for each in shares)


def _rfsrc(call: Call) -> Step:
    (procedure, _, y), call = _in_pyimpls_terms(call)
    assert procedure.model
    arguments = dict(call.arguments)
    openmp, is_followed = arguments.pop("openmp", True), _is_followed(call, procedure)
    call = replace(call, arguments=arguments | (stating(call.versions[PACKAGE], openmp) if is_followed else {}))
    expression, read = fit_expression(procedure.model.estimator, call, y), fit_reader(procedure.model, call)
    needs_stream = "seed" not in call.arguments or _draws_for_ties(call)
    return Step(expression, read, procedure.outputs, needs_stream, follows_release=is_followed)


def _levels_of(model: Any) -> pd.DataFrame:
    """All that a reader needs of the training rows."""
    return pd.DataFrame({"y": pd.Categorical([], getattr(model, "levels_", []))})


def _predict(call: Call) -> Step:
    (procedure, family, y_expression), call = _in_pyimpls_terms(call)
    arguments = dict(call.arguments)
    imputes, first = arguments.pop("imputes", None), family.quantities[0]
    if "X_new" not in call.inputs:

        def read_training(result: Any, model: Any) -> dict[str, Any]:
            values = (first.as_in_r(first.part_of(each), model, _levels_of(model)) for each in result)
            return dict(zip((first.name, f"oob_{first.name}"), values, strict=True))

        return Step("$model.predict_training()", read_training, procedure.outputs, needs_stream=False)
    X, y, y_new = call.inputs["X_new"], call.inputs.get("y_new"), y_expression.replace("$y", "$y_new")
    unscored, rows = np.zeros(len(X), bool) if y is None else family.lacks_outcome(y), "$X_new"
    if imputes and unscored.any():
        unscored, rows = np.zeros(len(X), bool), f"$model.with_outcome($X_new, {y_new})"

    def read(result: Any, model: Any) -> dict[str, Any]:
        if imputes is not None and imputes != model.na_action.endswith("impute"):
            raise NotCoveredError("pyimpl treats new rows with missing values as the fit treated its own")
        outputs, in_step = {}, as_next_call(model.random_state if unscored.any() else None)
        if family.has_curves:
            outputs = {"times": model.unique_times_, "curve_rows": call.outputs["curve_rows"].astype(int)}
        if "new_error" in call.outputs:
            outputs["new_error"] = model.prediction_error(X, family.outcome.y(call.inputs["y_new"]), **arguments)
        levels = _levels_of(model)
        for each in family.quantities:
            if each.is_drawn and unscored.any():  # those rows took no draw in R
                labels = in_step(lambda: model.predict(without_rows(X, unscored), **arguments))()
                values = blanked(labels, unscored, is_label=True)
            else:
                values = blanked(each.part_of(result), unscored)
            values = values[outputs["curve_rows"] - 1] if each.is_curve else values
            outputs[f"new_{each.name}"] = each.as_in_r(values, model, levels)
        return outputs

    outputs = [
        replace(each, axes=(CURVE_ROW, *each.axes[1:])) if each.is_curve and each.name.startswith("new_") else each
        for each in procedure.outputs
    ]
    expression = f"$model.{family.predicts_all}({', '.join(filter(None, [rows, keywords(arguments)]))})"
    needs_stream = ("seed" not in arguments and bool(imputes)) or _draws_for_ties(call)
    step = Step(expression, read, outputs, needs_stream, follows_release=_is_followed(call, procedure))
    trees_may_differ = any(each.has_defect for each in outputs if each.name == first.name)
    if imputes is not None or trees_may_differ or X.isna().to_numpy().any():
        return step
    # Complete rows meet no defect in the trees, which leaves only their error.
    error = f"$model.prediction_error($X_new, {y_new}, {keywords(arguments)})"
    outputs = [replace(each, has_defect=each.name == "new_error") for each in outputs]
    return replace(
        step, outputs=outputs, for_defects=Step(error, lambda result, _: {"new_error": result}, outputs, False)
    )


def _vimp(call: Call) -> Step:
    kind, call = _in_pyimpls_terms(call)
    expression, outputs = f"$model.vimp({keywords(call.arguments)})", kind.procedure.outputs
    step = Step(expression, lambda result, model: {"vimp": np.asarray(result)}, outputs, "seed" not in call.arguments)
    return replace(step, follows_release=_is_followed(call, kind.procedure))


def _max_subtree(call: Call) -> Step:
    def read(result: Any, model: Any) -> dict[str, Any]:
        selected = result.depths.index.isin(result.selected).astype(int)
        return {"minimal_depth": result.depths, "threshold": result.threshold, "selected": selected}

    kind, call = _in_pyimpls_terms(call)
    outputs = (Output("threshold", ROUNDING, has_defect=True), *survival.PROCEDURES[0].outputs)
    expression = f"$model.minimal_depth({keywords(call.arguments)})"
    return Step(expression, read, outputs, follows_release=_is_followed(call, kind.procedure))


CALLS = {
    "randomForestSRC::rfsrc": _rfsrc,
    "randomForestSRC::predict.rfsrc": _predict,
    **dict.fromkeys(("randomForestSRC::vimp", "randomForestSRC::vimp.rfsrc"), _vimp),
    **dict.fromkeys(("randomForestSRC::max.subtree", "randomForestSRC::max.subtree.rfsrc"), _max_subtree),
}
