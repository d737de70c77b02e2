"""A script's calls to survfit on a formula, and to survdiff."""

from typing import Any

import numpy as np

from parity.ground.frames import outcome_of
from parity.ground.output import Output
from parity.ground.tolerances import EXACT, ROUNDING
from parity.procedures.base import TIME, counted
from parity.procedures.calls import Call, Step, outcome_expression
from parity.procedures.curves.procedure import PROCEDURES
from pyimpl.metrics import nelson_aalen

_COUNTS = ("at_risk", "events", "censored")
# The groups' curves lie end to end, as in R's result.
_CURVE_OUTPUTS = (
    Output("times", EXACT, (counted("position"),)),
    *(Output(name, EXACT, (TIME,)) for name in _COUNTS),
    Output("survival", ROUNDING, (TIME,)),
    Output("cumulative_hazard", ROUNDING, (TIME,)),
)


def _survfit(call: Call) -> Step:
    y, group, is_product = call.inputs["y"], call.inputs.get("group"), call.arguments["stype"] == 1
    estimate = "kaplan_meier" if is_product else "nelson_aalen"

    def read(result: Any, model: Any) -> dict[str, Any]:
        curves = [result] if group is None else list(result.values())
        parts = [y] if group is None else [rows for _, rows in y.groupby(group, observed=True)]
        found = {
            name: np.concatenate([getattr(each, name) for each in curves]) for name in ("times", "values", *_COUNTS)
        }
        values = found.pop("values")
        hazard = np.concatenate([nelson_aalen(outcome_of(rows)).values for rows in parts]) if is_product else values
        return found | {"survival": values if is_product else np.exp(-values), "cumulative_hazard": hazard}

    whole = f"{estimate}({outcome_expression()})"
    by_group = f"{{name: {estimate}({outcome_expression('rows')}) for name, rows in $y.groupby($group, observed=True)}}"
    return Step(whole if group is None else by_group, read, _CURVE_OUTPUTS, needs_stream=False)


def _survdiff(call: Call) -> Step:
    def read(result: Any, model: Any) -> dict[str, Any]:
        return {name: getattr(result, name) for name in call.outputs}

    return Step(f"logrank({outcome_expression()}, $group)", read, PROCEDURES[1].outputs, needs_stream=False)


CALLS = {"survival::survfit.formula": _survfit, "survival::survdiff": _survdiff}
