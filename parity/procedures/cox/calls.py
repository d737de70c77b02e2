"""A script's calls to coxph and cph, and to the functions that use their fits."""

import math
from dataclasses import replace
from typing import Any

from parity.ground.frames import outcome_of
from parity.ground.output import Output
from parity.ground.tolerances import EXACT, ILL_CONDITIONED, NEWTON_STEPS
from parity.procedures.base import CURVE_ROW, ROW, TIME, counted, named
from parity.procedures.calls import Call, Step, at_times, keywords, outcome_expression
from parity.procedures.cox.procedure import OUTPUTS
from pyimpl.metrics import Concordance, concordance

_POSITION = counted("position")


def _step(call: Call, expression: str, read: Any, *outputs: Output) -> Step:
    if call.arguments.get("ill_conditioned"):
        outputs = tuple(
            replace(each, tolerance=ILL_CONDITIONED) if each.tolerance == NEWTON_STEPS else each for each in outputs
        )
    return Step(expression, read, outputs, needs_stream=False)


def _chosen(call: Call, *names: str) -> dict[str, Any]:
    return {name: call.arguments[name] for name in names if name in call.arguments}


def _concordance(call: Call, risk: Any) -> Concordance:
    strata = (
        call.inputs["X"].groupby(call.arguments["strata"], observed=True).ngroup()
        if "strata" in call.arguments
        else None
    )
    ties = "survival" if call.arguments.get("timefix", True) else "exact"
    return concordance(
        outcome_of(call.inputs["y"]), risk, strata=strata, weights=call.inputs.get("sample_weight"), time_ties=ties
    )


def _fit(call: Call) -> Step:
    arguments = {name: value for name, value in call.arguments.items() if name != "ill_conditioned"}
    if "nocenter" in arguments:  # NaN ends the list, since an empty one would not be recorded
        arguments["nocenter"] = [value for value in arguments["nocenter"] if not math.isnan(value)] or None
    by_row = "".join(f", {name}=${name}" for name in ("sample_weight", "cluster") if name in call.inputs)
    expression = f"CoxPH({keywords(arguments, 'r_defects=$r_defects')}).fit($X, {outcome_expression()}{by_row})"

    def read(fit: Any, model: Any) -> dict[str, Any]:
        found = {
            "coefficients": fit.coef_,
            "standard_errors": fit.standard_errors_,
            "log_likelihood": [fit.null_log_likelihood_, fit.log_likelihood_],
            "iterations": fit.n_iter_,
            "tests": fit.tests_["statistic"],
            "linear_predictors": fit.linear_predictors_,
            "residuals": fit.martingale_residuals_,
        }
        if "c_index" in call.outputs:
            index = _concordance(call, fit.linear_predictors_)
            found |= {"c_index": index.value, "c_index_error": index.standard_error}
        return found

    # A fit that converged has the right standard errors.
    shared = (replace(each, has_defect=each.name == "tests") for each in OUTPUTS)
    return _step(
        call,
        expression,
        read,
        *shared,
        Output("linear_predictors", NEWTON_STEPS, (ROW,)),
        Output("c_index", NEWTON_STEPS),
        Output("c_index_error", NEWTON_STEPS),
    )


def _predict(call: Call) -> Step:
    kind, is_new = call.arguments["type"], "X_new" in call.inputs
    if kind in ("lp", "risk"):
        given = {
            name: value for name, value in _chosen(call, "type", "reference").items() if value not in ("lp", "strata")
        }
        expression = f"$model.predict({', '.join(filter(None, ['$X_new' if is_new else '$X_train', keywords(given)]))})"
    else:
        curves = f"$model.predict_{'survival' if kind == 'survival' else 'cumulative_hazard'}_function($X_new)"
        expression = f"[curve(time) for curve, time in zip({curves}, $times)]"
    return _step(
        call, expression, lambda result, model: {"predicted": result}, Output("predicted", NEWTON_STEPS, (ROW,))
    )


def _from_table(call: Call, expression: str) -> Step:
    """The curves lie end to end."""
    names = ("at_risk", "events", "cumulative_hazard", "survival", "standard_error", "lower", "upper")
    outputs = (Output(name, NEWTON_STEPS, (TIME,), has_defect=name in ("survival", "lower", "upper")) for name in names)

    def read(table: Any, model: Any) -> dict[str, Any]:
        table = table.rename(columns={"time": "times", "hazard": "cumulative_hazard"})
        return {name: table[name] for name in call.outputs}

    return _step(call, expression, read, Output("times", EXACT, (_POSITION,)), *outputs)


def _survfit(call: Call) -> Step:
    listed = ", ".join(
        filter(None, ["$X_new" * ("X_new" in call.inputs), keywords(_chosen(call, "conf_type", "conf_int"))])
    )
    return _from_table(
        call, f"$model.survival_table({listed})" + '.query("events > 0")' * (not call.arguments["censor"])
    )


def _basehaz(call: Call) -> Step:
    of_means = f"$model.baseline_hazard({keywords(_chosen(call, 'centered'))})"
    return _from_table(call, "$model.survival_table($X_new)" if "X_new" in call.inputs else of_means)


def _zph(call: Call) -> Step:
    labels, names = call.arguments["labels"], ("df", "statistic", "p_value")
    expression = f"$model.proportional_hazards_test({keywords(_chosen(call, 'transform', 'terms'))})"
    # A p-value far in the tail magnifies the rounding of its statistic, which the absolute tolerance covers.
    outputs = (Output(name, NEWTON_STEPS, (named(*labels),)) for name in names)
    return _step(call, expression, lambda table, model: {name: table[name][: len(labels)] for name in names}, *outputs)


def _curves(call: Call) -> Step:
    rows = call.outputs["curve_rows"].astype(int)
    expression = "1 - " * call.arguments["is_risk"] + "$model.predict_survival_function($X_new, times=$times)"
    predicted = Output("predicted", NEWTON_STEPS, (CURVE_ROW, at_times(call.inputs["times"])), has_defect=True)

    def read(result: Any, model: Any) -> dict[str, Any]:
        return {"curve_rows": rows, "predicted": result[rows - 1]}

    return _step(call, expression, read, Output("curve_rows", EXACT, (_POSITION,)), predicted)


CALLS = {
    **dict.fromkeys(("survival::coxph", "rms::cph"), _fit),
    "survival::predict.coxph": _predict,
    "survival::survfit.coxph": _survfit,
    "survival::basehaz": _basehaz,
    "survival::cox.zph": _zph,
    **dict.fromkeys(
        ("pec::predictSurvProb.coxph", "pec::predictSurvProb.cph", "riskRegression::predictRisk.coxph"), _curves
    ),
}
