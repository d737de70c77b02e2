"""A script's calls to pec."""

from collections.abc import Callable
from itertools import compress
from typing import Any

from parity.ground.output import Output
from parity.ground.tolerances import COX_FIT, DIFFERENCE, DOUBLE_SUM, EXACT, ROUNDING
from parity.procedures.base import CURVE_ROW, TIME, counted, named
from parity.procedures.calls import Call, Step, at_times, by_model, keywords, outcome_expression

_Y = outcome_expression()


def _listed(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def _cindex(call: Call) -> Step:
    if "split_method" in call.arguments:
        return _resampled_cindex(call)
    arguments = dict(call.arguments)
    models = arguments.pop("models")
    index = f'concordance({_Y}, -column, "pec", {_listed("tau=tau", keywords(arguments))})'
    each_model = (f"[{index} for column, tau in zip($survival_{k + 1}.T, $times)]" for k in range(len(models)))

    def read(result: Any, model: Any) -> dict[str, Any]:
        return {"c_index": [[each.value for each in by_time] for by_time in result.values()]}

    output = Output("c_index", DOUBLE_SUM, (named(*models), at_times(call.inputs["times"])))
    return Step(by_model(models, each_model), read, [output], needs_stream=False)


def _pec(call: Call) -> Step:
    return _resampled(call) if "split_method" in call.arguments else _apparent(call)


def _apparent(call: Call) -> Step:
    arguments, is_cox = dict(call.arguments), "covariates" in call.inputs
    models = arguments.pop("models")
    weights = '"pec-cox", covariates=$covariates, r_defects=$r_defects' if is_cox else '"pec"'

    def score(name: str) -> str:
        survival = f"${name}" if name in call.inputs else f"[kaplan_meier({_Y})($times)] * len($y)"
        return f"brier_score({_listed(_Y, survival, '$times', weights, keywords(arguments))})"

    def read(result: Any, model: Any) -> dict[str, Any]:
        return {"apparent": [each.values for each in result.values()]}

    expression = by_model(models, (score(f"survival_{k + 1}") for k in range(len(models))))
    axes = named(*models), at_times(call.inputs["times"])
    output = Output("apparent", COX_FIT if is_cox else ROUNDING, axes, has_defect=is_cox)
    return Step(expression, read, [output], needs_stream=False)


def _resampling(call: Call, function: str, *more: str) -> tuple[str, Callable[[Any], dict[str, Any]]]:
    """The expression, and what reads R's curves from its result."""
    arguments = {name: value for name, value in call.arguments.items() if name not in ("is_approximate", "judged")}
    names = arguments.pop("models")
    is_fitted = arguments.pop("is_fitted", None) or arguments.pop(
        "is_forest"
    )  # its name in ports that users have stored
    numbers = {name: k for k, name in enumerate(compress(names, is_fitted), 1)}
    models = by_model(names, (f"$model_{numbers[name]}" if name in numbers else "None" for name in names))
    X = by_model(numbers, (f"$X_{k}" for k in numbers.values())) if numbers else "None"
    given = (f"{name}=${name}" for name in ("times", "eval_times", "pred_times") if name in call.inputs)
    options = _listed(keywords(arguments), *given, *more, "r_defects=$r_defects", "random_state=$stream")
    curves = [name for name in call.outputs if name != "times"]
    return f"{function}({models}, {X}, {_Y}, {options})", lambda result: {
        curve: [getattr(result[name], curve) for name in call.arguments.get("judged", names)] for curve in curves
    }


def _resampled_cindex(call: Call) -> Step:
    expression, read = _resampling(call, "cindex")
    axes = named(*call.arguments["judged"]), at_times(call.inputs["eval_times"])
    outputs = [Output(name, DOUBLE_SUM, axes, has_defect=True) for name in call.outputs]
    return Step(expression, lambda result, model: read(result), outputs)


def _resampled(call: Call) -> Step:
    is_cox, names = "covariates" in call.inputs, call.arguments["models"]
    expression, read = _resampling(call, "prediction_error", 'cens_model="cox", covariates=$covariates' * is_cox)

    def output(curve: str) -> Output:
        tolerance = DOUBLE_SUM if curve in ("no_information", "estimate") else ROUNDING
        is_approximate = is_cox or call.arguments.get("is_approximate")
        return Output(curve, COX_FIT if is_approximate else tolerance, (named(*names), TIME), has_defect=True)

    outputs = (
        Output("times", EXACT, (counted("grid point"),)),
        *(output(name) for name in call.outputs if name != "times"),
    )
    return Step(expression, lambda result, model: read(result) | {"times": result[names[0]].times}, outputs)


def _r2(call: Call) -> Step:
    error = 'PredictionError("none", $grid, {0}, None, None, {0}, $r_defects)'
    explained = f"{error.format('curve')}.explained({error.format('reference')}, $times)"
    output = Output("r2", DIFFERENCE, (named(*call.arguments["curves"]), at_times(call.inputs["times"])))
    expression = f"[{explained} for curve, reference in zip($curves, $references)]"
    return Step(expression, lambda result, model: {"r2": result}, [output], needs_stream=False)


def _crps(call: Call) -> Step:
    start, ends = call.arguments["start"], call.arguments["ends"]
    error = 'PredictionError("none", $times, curve, None, None, curve, $r_defects)'
    expression = f"[[{error}.integrated({start!r}, end) for end in {ends!r}] for curve in $curves]"
    axes = named(*call.arguments["curves"]), named(*(f"up to time {end:.15g}" for end in ends))
    output = Output("ibs", ROUNDING, axes, has_defect=True)
    return Step(expression, lambda result, model: {"ibs": result}, [output], needs_stream=False)


def _predict(call: Call) -> Step:
    rows = call.outputs["curve_rows"].astype(int)
    expression = "$model.predict_survival_function($X_new, times=$times)" if "X_new" in call.inputs else "$survival"
    outputs = (
        Output("curve_rows", EXACT, (counted("position"),)),
        Output("survival", ROUNDING, (CURVE_ROW, at_times(call.inputs["times"]))),
    )

    def read(result: Any, model: Any) -> dict[str, Any]:
        return {"curve_rows": rows, "survival": result[rows - 1]}

    return Step(expression, read, outputs, needs_stream=False)


CALLS = {
    "pec::cindex": _cindex,
    "pec::pec": _pec,
    "pec::R2": _r2,
    **dict.fromkeys(("pec::crps", "pec::ibs"), _crps),
    **dict.fromkeys(("pec::predictSurvProb.rfsrc", "pec::predictSurvProb.matrix"), _predict),
}
