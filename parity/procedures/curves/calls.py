"""A script's calls to survfit on a formula, and to survdiff."""

from typing import Any

import numpy as np

from parity.ground.frames import outcome_of
from parity.ground.output import Output
from parity.ground.tolerances import EXACT, ROUNDING
from parity.procedures.base import TIME, counted
from parity.procedures.calls import Call, Step, keywords, outcome_expression
from parity.procedures.curves.procedure import INTERVAL_OUTPUTS, LOGRANK_IN_FULL, interval_outputs
from pyimpl.metrics import nelson_aalen

_COUNTS = ("at_risk", "events", "censored")
# The groups' curves lie end to end, as in R's result.
_CURVE_OUTPUTS = (
    Output("times", EXACT, (counted("position"),)),
    *(Output(name, EXACT, (TIME,)) for name in _COUNTS),
    Output("survival", ROUNDING, (TIME,)),
    Output("cumulative_hazard", ROUNDING, (TIME,)),
    *INTERVAL_OUTPUTS,
)


def _survfit(call: Call) -> Step:
    y, group, is_product = call.inputs["y"], call.inputs.get("group"), call.arguments["stype"] == 1
    estimate = "kaplan_meier" if is_product else "nelson_aalen"
    ties = {name: call.arguments[name] for name in ("time_ties",) if name in call.arguments}
    level = {name: call.arguments[name] for name in ("conf_type", "conf_int") if name in call.arguments}

    def of(rows: str) -> str:
        return f"{estimate}({', '.join(filter(None, [outcome_expression(rows), keywords(ties)]))})"

    def read(result: Any, model: Any) -> dict[str, Any]:
        curves = [result] if group is None else list(result.values())
        parts = [y] if group is None else [rows for _, rows in y.groupby(group, observed=True)]
        found = {
            name: np.concatenate([getattr(each, name) for each in curves]) for name in ("times", "values", *_COUNTS)
        }
        values = found.pop("values")
        hazards = [nelson_aalen(outcome_of(rows), **ties) for rows in parts] if is_product else curves
        hazard = np.concatenate([each.values for each in hazards])
        intervals = [interval_outputs(each, **level) for each in curves]
        found |= {name: np.concatenate([each[name] for each in intervals]) for name in intervals[0]}
        return found | {"survival": values if is_product else np.exp(-values), "cumulative_hazard": hazard}

    by_group = f"{{name: {of('rows')} for name, rows in $y.groupby($group, observed=True)}}"
    return Step(of("$y") if group is None else by_group, read, _CURVE_OUTPUTS, needs_stream=False)


def _survdiff(call: Call) -> Step:
    def read(result: Any, model: Any) -> dict[str, Any]:
        return {name: getattr(result, name) for name in call.outputs}

    more = keywords(call.arguments, *["strata=$strata"] * ("strata" in call.inputs))
    listed = ", ".join(filter(None, [outcome_expression(), "$group", more]))
    return Step(f"logrank({listed})", read, LOGRANK_IN_FULL.outputs, needs_stream=False)


CALLS = {"survival::survfit.formula": _survfit, "survival::survdiff": _survdiff}
