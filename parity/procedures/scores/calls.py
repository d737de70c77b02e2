"""A script's calls to Score, plotCalibration, timeROC and calPlot, judged from the predictions that R scored."""

from typing import Any

import numpy as np

from parity.ground.output import Output
from parity.ground.tolerances import DIFFERENCE, STANDARD_ERROR
from parity.procedures.calls import Call, Step, at_times, by_model, keywords
from parity.procedures.competing.calls import causes_expression
from parity.procedures.scores.outputs import CALIBRATION_OUTPUTS, SCORE_OUTPUTS, read_scores

_DEFECTS = "r_defects=$r_defects"


def _score(call: Call) -> Step:
    arguments = dict(call.arguments)
    models = arguments.pop("models")

    def risk(number: int, columns: Any) -> str:
        """R reads a matrix as if its times had been given in ascending order."""
        name = f"$risk_{number}"
        return name if columns == -1 else f"({name} if $r_defects else {name}[:, {columns!r}])"

    risks = [risk(k + 1, columns) for k, columns in enumerate(arguments.pop("columns", [-1] * len(models)))]
    listed = f"{causes_expression(call)}, {by_model(models, risks)}, $times, {keywords(arguments, _DEFECTS)}"

    def read(result: Any, model: Any) -> dict[str, Any]:
        """A port may give the models other names."""
        found = read_scores(result)
        return {name: (call.outputs if name.endswith("_rows") else found)[name] for name in call.outputs}

    return Step(f"score_models({listed})", read, SCORE_OUTPUTS, needs_stream=False)


def _time_roc(call: Call) -> Step:
    has_both = "auc_2" in call.outputs
    scored = f"{causes_expression(call)}, $risk, $times"
    first, second = (
        f'time_dependent_auc({scored}, "{name}", {keywords(call.arguments)})' for name in ("timeROC", "timeROC-2")
    )

    def read(result: Any, model: Any) -> dict[str, Any]:
        auc = result["AUC_1"] if has_both else result
        found = {"auc": auc.values, "auc_standard_error": auc.standard_errors}
        return found | ({"auc_2": result["AUC_2"].values} if has_both else {})

    axes = (at_times(call.inputs["times"]),)
    outputs = (
        Output("auc", DIFFERENCE, axes),
        Output("auc_2", DIFFERENCE, axes),
        Output("auc_standard_error", STANDARD_ERROR, axes),
    )
    return Step(by_model(("AUC_1", "AUC_2"), (first, second)) if has_both else first, read, outputs, needs_stream=False)


def _calibration(call: Call) -> Step:
    """The models' groups lie end to end."""
    arguments = dict(call.arguments)
    models = arguments.pop("models")
    each_model = (
        f"calibration({causes_expression(call)}, $predicted_{k + 1}, {keywords(arguments, _DEFECTS)})"
        for k in range(len(models))
    )

    def read(result: Any, model: Any) -> dict[str, Any]:
        return {name: np.concatenate([getattr(each, name) for each in result.values()]) for name in call.outputs}

    return Step(by_model(models, each_model), read, CALIBRATION_OUTPUTS, needs_stream=False)


CALLS = {
    "riskRegression::Score.list": _score,
    "timeROC::timeROC": _time_roc,
    **dict.fromkeys(("riskRegression::plotCalibration", "pec::calPlot"), _calibration),
}
