"""A script's calls to prodlim, and those to survfit, pec and cindex on competing risks."""

from typing import Any

import numpy as np

from parity.ground.output import Output
from parity.ground.tolerances import COMPLEMENT, DIFFERENCE, DOUBLE_SUM, EXACT, ROUNDING, VARIANCE
from parity.procedures.base import TIME, counted, named
from parity.procedures.calls import Call, Step, at_times, by_model, keywords, outcome_expression
from parity.procedures.competing.procedure import incidence_outputs

_BY_CAUSE = TIME, counted("cause")
# The groups' curves lie end to end, as in R's result.
_CURVE_OUTPUTS = (
    Output("times", EXACT, (counted("position"),)),
    Output("at_risk", EXACT, (TIME,)),
    Output("events", EXACT, _BY_CAUSE),
    Output("survival", COMPLEMENT, (TIME,)),
    Output("incidence", ROUNDING, _BY_CAUSE),
    Output("variance", VARIANCE, _BY_CAUSE),
)


def causes_expression(call: Call, frame: str = "$y") -> str:
    is_competing = call.inputs["y"]["event"].max() > 1
    return f'competing_outcome({frame}["time"], {frame}["event"])' if is_competing else outcome_expression(frame)


def _curves(call: Call) -> Step:
    arguments, is_grouped = dict(call.arguments), "group" in call.inputs
    causes, is_prodlim = list(range(1, arguments.pop("n_causes") + 1)), call.watched == "prodlim::prodlim"

    def of(frame: str) -> str:
        curve = f"aalen_johansen({causes_expression(call, frame)}, {keywords(arguments, 'cause=cause')})"
        return f"[{curve} for cause in {causes}]"

    def read_group(curves: Any) -> dict[str, Any]:
        each = [incidence_outputs(curve, is_prodlim) for curve in curves]
        by_cause = {name: np.column_stack([one[name] for one in each]) for name in ("events", "incidence", "variance")}
        return each[0] | by_cause | {"survival": curves[0].survival}

    def read(result: Any, model: Any) -> dict[str, Any]:
        groups = [read_group(curves) for curves in (result.values() if is_grouped else [result])]
        return {name: np.concatenate([group[name] for group in groups]) for name in call.outputs}

    by_group = f"{{name: {of('rows')} for name, rows in $y.groupby($group, observed=True)}}"
    return Step(by_group if is_grouped else of("$y"), read, _CURVE_OUTPUTS, needs_stream=False)


def _scores(call: Call) -> Step:
    arguments, y, is_brier = dict(call.arguments), causes_expression(call), call.watched.startswith("pec::pec")
    models = arguments.pop("models")

    def score(risk: str) -> str:
        if is_brier:
            return f"competing_brier_score({y}, {risk}, $times, {keywords(arguments)})"
        index = f"competing_concordance({y}, column, {keywords(arguments, 'tau=tau', 'r_defects=$r_defects')})"
        return f"[{index} for column, tau in zip({risk}.T, $times)]"

    def read(result: Any, model: Any) -> dict[str, Any]:
        return {name: [each.values if is_brier else list(map(float, each)) for each in result.values()]}

    (name,), axes = call.outputs, (named(*models), at_times(call.inputs["times"]))
    output = Output(name, DIFFERENCE if is_brier else DOUBLE_SUM, axes, has_defect=not is_brier)
    expression = by_model(models, (score(f"$risk_{k + 1}") for k in range(len(models))))
    return Step(expression, read, [output], needs_stream=False)


CALLS = {
    **dict.fromkeys(("prodlim::prodlim", "survival::survfit.formula on competing risks"), _curves),
    **dict.fromkeys(("pec::pec on competing risks", "pec::cindex on competing risks"), _scores),
}
