"""A script's calls to pec."""

from collections.abc import Iterable
from typing import Any

from parity.ground.output import Output
from parity.ground.tolerances import COX_FIT, DOUBLE_SUM, EXACT, ROUNDING
from parity.procedures.base import CURVE_ROW, TIME, counted, named
from parity.procedures.calls import Call, Step, at_times, keywords, outcome_expression

_Y = outcome_expression()


def _by_model(names: Iterable[str], expressions: Iterable[str]) -> str:
    """A dictionary, as Python source."""
    items = (f"{name!r}: ".replace("$", "$$") + each for name, each in zip(names, expressions, strict=True))
    return f"{{{', '.join(items)}}}"


def _listed(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def _cindex(call: Call) -> Step:
    arguments = dict(call.arguments)
    models = arguments.pop("models")
    index = f'concordance({_Y}, -column, "pec", {_listed("tau=tau", keywords(arguments))})'
    each_model = (f"[{index} for column, tau in zip($survival_{k + 1}.T, $times)]" for k in range(len(models)))

    def read(result: Any, model: Any) -> dict[str, Any]:
        return {"c_index": [[each.value for each in by_time] for by_time in result.values()]}

    output = Output("c_index", DOUBLE_SUM, (named(*models), at_times(call.inputs["times"])))
    return Step(_by_model(models, each_model), read, [output], needs_stream=False)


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

    expression = _by_model(models, (score(f"survival_{k + 1}") for k in range(len(models))))
    axes = named(*models), at_times(call.inputs["times"])
    output = Output("apparent", COX_FIT if is_cox else ROUNDING, axes, has_defect=is_cox)
    return Step(expression, read, [output], needs_stream=False)


def _resampled(call: Call) -> Step:
    arguments, is_cox = dict(call.arguments), "covariates" in call.inputs
    models, is_forest = arguments.pop("models"), arguments.pop("is_forest")
    options = _listed(
        keywords(arguments),
        "times=$times" * ("times" in call.inputs),
        'cens_model="cox", covariates=$covariates' * is_cox,
        "r_defects=$r_defects",
    )
    # All the models share one set of splits. The last draws them from the stream itself, and leaves it as R does.
    order = sorted(range(len(models)), key=is_forest.__getitem__)

    def estimate(k: int) -> str:
        model, stream = (
            "$model, $X" if is_forest[k] else "None, None",
            "$stream" if k == order[-1] else "$stream.copy()",
        )
        return f"prediction_error({model}, {_Y}, {options}, random_state={stream})"

    curves = [name for name in call.outputs if name != "times"]

    def read(result: Any, model: Any) -> dict[str, Any]:
        found = {curve: [getattr(result[name], curve) for name in models] for curve in curves}
        return found | {"times": result[models[0]].times}

    def output(curve: str) -> Output:
        tolerance = COX_FIT if is_cox else DOUBLE_SUM if curve in ("no_information", "estimate") else ROUNDING
        return Output(curve, tolerance, (named(*models), TIME), has_defect=True)

    outputs = (Output("times", EXACT, (counted("grid point"),)), *map(output, curves))
    return Step(_by_model((models[k] for k in order), map(estimate, order)), read, outputs)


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
    **dict.fromkeys(("pec::crps", "pec::ibs"), _crps),
    **dict.fromkeys(("pec::predictSurvProb.rfsrc", "pec::predictSurvProb.matrix"), _predict),
}
