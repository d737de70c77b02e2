"""A script's calls to randomForestSRC's follow-on functions."""

from dataclasses import replace
from typing import Any

import numpy as np

from parity.ground.output import Output
from parity.ground.tolerances import COMPLEMENT, EXACT, ROUNDING
from parity.procedures.base import CURVE_ROW, ROW, counted
from parity.procedures.calls import Call, NotCoveredError, Step, keywords, outcome_expression
from parity.procedures.forest_analyses import readers
from pyimpl.steps import StepFunction

_ROWS = Output("curve_rows", EXACT, (counted("position"),), is_bookkeeping=True)
_PARTIAL = (_ROWS, replace(readers.PARTIAL[0], axes=(CURVE_ROW, *readers.PARTIAL[0].axes[1:])), readers.PARTIAL[1])
_RATES = ("imbalance_ratio", "sensitivity", "specificity", "precision", "npv", "misclassification", "f1", "g_mean")
_SCORES = (
    *(Output(name, ROUNDING) for name in (*_RATES, "brier", "normalized_brier")),
    *(Output(name, ROUNDING, (readers.CLASS,)) for name in ("brier_by_class", "normalized_brier_by_class")),
    *(Output(name, COMPLEMENT, has_defect=True) for name in ("auc", "log_loss", "pr_auc")),
)
_CONFUSION = (
    Output("confusion", EXACT, (counted("true class"), counted("predicted class"))),
    *(Output(name, COMPLEMENT, (readers.CLASS,)) for name in ("class_errors", "errors_of_present")),
)
_FORESTS = {
    "surv": ("RandomSurvivalForest", outcome_expression()),
    "surv-CR": ("CompetingRiskForest", outcome_expression(maker="competing_outcome")),
    "regr": ("RegressionForest", '$y["y"]'),
    "class": ("ClassificationForest", '$y["y"]'),
}
_OUT_OF_BAG = {"surv": "survival_function", "chf": "cumulative_hazard_function", "cif": "cumulative_incidence"}


def _partial(call: Call) -> Step:
    """Also for get.partial.plot.data, which repeats the call of partial that it was given the result of."""
    arguments, is_by_row = dict(call.arguments), "by_row" in call.outputs
    column, granule = arguments.pop("column", None), ["granule=True"] * is_by_row

    def read(result: Any, model: Any) -> dict[str, Any]:
        values = result[..., np.newaxis] if "target" in arguments else readers.by_level(result, model)
        values = values if column is None or "target" in arguments else values[..., [column]]
        if not is_by_row:
            return {"partial": values.reshape(len(values), -1)}
        shown = call.outputs["curve_rows"].astype(int)
        values = values[readers.used_rows(model)[shown - 1]]
        return {"curve_rows": shown, "by_row": values.reshape(*values.shape[:2], -1, values.shape[-1])}

    return Step(f"$model.partial({keywords(arguments, *granule)})", read, _PARTIAL, needs_stream=False)


def _plot_variable(call: Call) -> Step:
    if "marginal" in call.outputs:
        return _marginal_plot(call)

    def read(result: Any, model: Any) -> dict[str, Any]:
        return readers.plotted(result, model)

    expression = f"$model.partial_effects({keywords(call.arguments, *(f'{name}=${name}' for name in call.inputs))})"
    return Step(expression, read, readers.PLOTTED, needs_stream=False)


def _marginal_plot(call: Call) -> Step:
    """R plots the out-of-bag predictions, with a survival forest's curves as percentages."""
    kind, shown = call.arguments["type"], call.outputs["curve_rows"].astype(int)

    def read(result: Any, model: Any) -> dict[str, Any]:
        values = readers.by_level(result[readers.used_rows(model)], model)[..., call.arguments["column"]]
        if kind in _OUT_OF_BAG:
            if call.arguments["time"] < model.unique_times_[0]:
                raise NotCoveredError("R plots nothing for a time before the grid")
            values = StepFunction(model.unique_times_, values, np.nan)(call.arguments["time"])
            values = values * (1 if hasattr(model, "causes_") else 100)
        values = values / np.nanmax([len(shown), *values]) if kind == "rel.freq" else values
        return {"curve_rows": shown, "marginal": values[shown - 1]}

    outputs = _ROWS, Output("marginal", ROUNDING, (ROW,))
    return Step(f"$model.oob_{_OUT_OF_BAG.get(kind, 'prediction')}_", read, outputs, needs_stream=False)


def _tune(call: Call) -> Step:
    arguments, with_mtry = dict(call.arguments), "nodesize" not in call.watched
    estimator, y = _FORESTS[arguments.pop("family")]
    own = arguments.pop("forest", {})
    if "perf_type" in own and estimator != "ClassificationForest":
        raise NotCoveredError("pyimpl does not take its argument perf.type")
    forest = f"{estimator}({keywords(own, 'r_defects=$r_defects', 'random_state=$stream')})"
    expression = f"{forest}.{'tune' if with_mtry else 'tune_nodesize'}($X, {y}, {keywords(arguments)})"
    return Step(expression, lambda result, _: readers.tuned(result, with_mtry), readers.TUNED)


def _subsample(call: Call) -> Step:
    expression = f"$model.subsample({keywords(call.arguments)})"
    return Step(expression, lambda result, _: readers.subsampled(result), readers.SUBSAMPLED)


def _extract_subsample(call: Call) -> Step:
    arguments = dict(call.arguments)
    column = arguments.pop("column")
    target = [f"target=$model.importance.columns[{column}]"] * bool(column)

    def read(result: Any, found: Any) -> dict[str, Any]:
        return readers.intervals_of(result, found, column)

    return Step(f"$model.intervals({keywords(arguments, *target)})", read, readers.INTERVALS, needs_stream=False)


def _class_scores(call: Call) -> Step:
    def read(result: Any, model: Any) -> dict[str, Any]:
        by_class, k = result.brier_by_class, len(result.brier_by_class)
        found = vars(result) | {"brier_by_class": by_class / k, "normalized_brier_by_class": by_class * k / (k - 1)}
        return {name: found[name] for name in call.outputs}

    defects = ", r_defects=$r_defects" * bool(call.arguments.get("robust", True))
    return Step(f'class_scores($y["y"], $probabilities{defects})', read, _SCORES, needs_stream=False)


def _imbalanced_performance(call: Call) -> Step:
    def read(result: Any, model: Any) -> dict[str, Any]:
        return {name: (vars(result) | vars(result.scores))[name] for name in call.outputs}

    expression = f'two_class_scores($y["y"], $probabilities, {keywords(call.arguments, "r_defects=$r_defects")})'
    return Step(expression, read, _SCORES, needs_stream=False)


def _confusion(call: Call) -> Step:
    def read(result: Any, model: Any) -> dict[str, Any]:
        if "confusion" in call.outputs:
            return {"confusion": result.counts.to_numpy(), "class_errors": result.class_errors}
        # R lists the classes that occur, and has no error for one in which a row lacks its prediction.
        sizes = call.inputs["y"]["y"].value_counts(sort=False).to_numpy()
        return {"errors_of_present": result.class_errors.where(result.counts.sum(axis="columns") == sizes)[sizes > 0]}

    predicted = '$predicted["y"]' if "predicted" in call.inputs else "$probabilities, random_state=$stream"
    return Step(f'confusion_matrix($y["y"], {predicted})', read, _CONFUSION)


CALLS = {
    f"randomForestSRC::{name}": step
    for names, step in {
        "partial partial.rfsrc get.partial.plot.data": _partial,
        "plot.variable plot.variable.rfsrc": _plot_variable,
        "tune tune.rfsrc tune.nodesize tune.nodesize.rfsrc": _tune,
        "subsample subsample.rfsrc": _subsample,
        "extract.subsample": _extract_subsample,
        "get.auc get.logloss get.brier.error": _class_scores,
        "get.imbalanced.performance": _imbalanced_performance,
        "get.confusion get.misclass.error": _confusion,
    }.items()
    for name in names.split()
}
