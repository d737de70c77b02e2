"""A script's calls to randomForestSRC's get.brier.survival and ipred's sbrier."""

from typing import Any

from parity.ground.output import Output
from parity.ground.tolerances import ROUNDING
from parity.procedures.calls import Call, Step, at_times, outcome_expression


def _get_brier_survival(call: Call) -> Step:
    # R takes the wrong outcomes only for rows other than the whole training set, and only a forest's G can be 0.
    by_forest, has_train = "covariates" in call.inputs, "y_train" in call.inputs
    has_defect = has_train or by_forest
    more = [
        *[f"train={outcome_expression('$y_train')}"] * has_train,
        *['censoring="forest", covariates=$covariates, random_state=$stream'] * by_forest,
        *["train_covariates=$train_covariates"] * (by_forest and has_train),
        *["r_defects=$r_defects"] * has_defect,
    ]
    listed = ", ".join(['"randomForestSRC"', *more])
    expression = f"integrated_brier_score({outcome_expression()}, $survival, $times, {listed})"
    outputs = (
        Output("brier", ROUNDING, (at_times(call.inputs["times"]),), has_defect=has_defect),
        Output("crps", ROUNDING, has_defect=has_defect),
        Output("crps_std", ROUNDING, has_defect=has_defect),
    )

    def read(result: Any, model: Any) -> dict[str, Any]:
        return {"brier": result.curve.values, "crps": result.area, "crps_std": result.value}

    return Step(expression, read, outputs, needs_stream=by_forest)


def _sbrier(call: Call) -> Step:
    function = "integrated_brier_score" if len(call.inputs["times"]) > 1 else "brier_score"
    expression = f'{function}({outcome_expression()}, $survival, $times, "ipred")'
    outputs = [Output("score", ROUNDING)]
    return Step(expression, lambda result, model: {"score": float(result)}, outputs, needs_stream=False)


CALLS = {"randomForestSRC::get.brier.survival": _get_brier_survival, "ipred::sbrier": _sbrier}
