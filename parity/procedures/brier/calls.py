"""A script's calls to randomForestSRC's get.brier.survival."""

from typing import Any

from parity.ground.output import Output
from parity.ground.tolerances import ROUNDING
from parity.procedures.calls import Call, Step, at_times, outcome_expression


def _get_brier_survival(call: Call) -> Step:
    # R takes the wrong outcomes only for rows other than the whole training set.
    has_defect = "y_train" in call.inputs
    train = f", train={outcome_expression('$y_train')}, r_defects=$r_defects" if has_defect else ""
    expression = f'integrated_brier_score({outcome_expression()}, $survival, $times, "randomForestSRC"{train})'
    outputs = (
        Output("brier", ROUNDING, (at_times(call.inputs["times"]),), has_defect=has_defect),
        Output("crps", ROUNDING, has_defect=has_defect),
        Output("crps_std", ROUNDING, has_defect=has_defect),
    )

    def read(result: Any, model: Any) -> dict[str, Any]:
        return {"brier": result.curve.values, "crps": result.area, "crps_std": result.value}

    return Step(expression, read, outputs, needs_stream=False)


CALLS = {"randomForestSRC::get.brier.survival": _get_brier_survival}
