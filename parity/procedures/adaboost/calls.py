"""A script's calls to ada."""

from typing import Any

from parity.ground.output import Output
from parity.ground.tolerances import COMPLEMENT, EXACT
from parity.procedures.adaboost.procedure import ADABOOST, PROCEDURES
from parity.procedures.base import counted, labelled
from parity.procedures.calls import Call, Step, fit_expression, fit_reader
from parity.procedures.outcomes.classes import in_level_order, towards_last_level

_OUTPUTS = PROCEDURES[0].outputs


def _ada(call: Call) -> Step:
    return Step(fit_expression(ADABOOST.estimator, call, '$y["y"]'), fit_reader(ADABOOST, call), _OUTPUTS)


def _score(result: Any, model: Any) -> dict[str, Any]:
    return {"new_score": towards_last_level(result, model.classes_, model.levels_)}


def _probability(result: Any, model: Any) -> dict[str, Any]:
    return {"new_probability": in_level_order(result, model.classes_, model.levels_)}


def _predict(call: Call) -> Step:
    if n_iter := call.arguments.get("n_iter"):
        return Step(f"list($model.staged_decision_function($X_new))[{int(n_iter) - 1}]", _score, _OUTPUTS, False)
    if "new_score" in call.outputs:
        return Step("$model.decision_function($X_new)", _score, _OUTPUTS, needs_stream=False)
    if "new_class" not in call.outputs:
        return Step("$model.predict_proba($X_new)", _probability, _OUTPUTS, needs_stream=False)

    def read(result: Any, model: Any) -> dict[str, Any]:
        has_both = "new_probability" in call.outputs
        more = _probability(model.predict_proba(call.inputs["X_new"]), model) if has_both else {}
        return {"new_class": result.astype(str)} | more

    return Step("$model.predict($X_new)", read, _OUTPUTS)


def _add_test(call: Call) -> Step:
    iterations, at = call.outputs["iterations"].astype(int), labelled("iteration", "iterations")
    outputs = (
        Output("iterations", EXACT, (counted("position"),)),
        Output("new_error", COMPLEMENT, (at,)),
        Output("new_kappa", COMPLEMENT, (at,), has_defect=True),
    )

    def read(result: Any, model: Any) -> dict[str, Any]:
        return {
            "iterations": iterations,
            "new_error": result.error[iterations - 1],
            "new_kappa": result.kappa[iterations - 1],
        }

    return Step('$model.error_curve($X_new, $y_new["y"])', read, outputs, needs_stream=False)


CALLS = {
    "ada::addtest": _add_test,
    "ada::ada.default": _ada,
    "ada::predict.ada": _predict,
    "ada::varplot": lambda call: Step("$model.varplot_scores()", lambda result, model: {"varplot": result}, _OUTPUTS),
}
