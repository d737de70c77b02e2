"""What a candidate did instead, when its score, curve or test is not R's."""

import itertools
import math

import numpy as np

from parity.ground.case import Case, Outputs
from parity.ground.frames import outcome_of
from parity.procedures.conventions import text
from parity.procedures.conventions.brier import BrierMetric
from parity.procedures.conventions.concordance import ConcordanceMetric
from parity.procedures.conventions.curves import KaplanMeierMetric, LogRankMetric
from parity.procedures.conventions.metric import N_NAMED, Metric, Recipe
from parity.procedures.conventions.search import Reading, distinct, named_readings, widening

_SAME = 1e-10  # relative: room for another order of sums, and too little for a coincidence
_FIGURES = ("c_index", "ibs", "statistic")
_R = "R"


def diagnose(case: Case, r_outputs: Outputs, other_outputs: Outputs) -> tuple[str, ...]:
    """Notes for the verdict on a case of a C-index, a Brier score, a Kaplan-Meier curve or a log-rank test."""
    try:
        if case.procedure == "survival-curve":
            return tuple(_curve_diagnosis(case, r_outputs, other_outputs))
        r_value, value, at = _disputed(case, r_outputs, other_outputs)
        if not math.isfinite(value) or _is_same(r_value, value):
            return ()
        return tuple(_diagnosis(*_as_r_ran_it(case, at), r_value, value))
    except Exception as error:  # the verdict stands whatever a candidate returned, and must not be lost
        return (f"No diagnosis: {error}",)


def _disputed(case: Case, r: Outputs, other: Outputs) -> tuple[float, float, float | None]:
    """R's figure and the candidate's. Of a curve with no integral, those at the time where they are furthest apart."""
    if output := next((name for name in _FIGURES if name in r and name in other), None):
        return float(r[output].item()), float(other[output].item()), None
    if "brier" not in other:
        return math.nan, math.nan, None
    with np.errstate(invalid="ignore"):  # R's NA is a signalling NaN
        worst = np.nanargmax(np.abs(other["brier"] - r["brier"]))
    return float(r["brier"][worst]), float(other["brier"][worst]), float(case.data["times"][worst])


def _as_r_ran_it(case: Case, at: float | None) -> tuple[Metric, Recipe]:
    scored, switches = case.data["scored"], dict(case.arguments)
    y, train = outcome_of(scored), outcome_of(case.data["train"]) if "train" in case.data else None
    metric: Metric
    if case.procedure.startswith("logrank"):
        metric = LogRankMetric(y, scored["group"], scored.get("strata"), **switches)
        return metric, metric.recipe("survival")
    if case.procedure.startswith("concordance"):
        by_row = {name: scored.get(name) for name in ("strata", "weights")}
        tau, rows = switches.pop("tau", None), case.data.get("row_numbers")
        metric = ConcordanceMetric(y, scored["risk"], train, tau, rows, **by_row)
    else:
        covariates = scored.drop(columns=["time", "event"]) if case.procedure == "brier-cox" else None
        ends = {name: switches.pop(name, None) for name in ("start", "end")}
        span = ends if at is None else {"at": at}
        metric = BrierMetric(y, case.data["survival"], case.data["times"], train, covariates, **span)
    named = metric.recipe(switches.pop("convention"))
    return metric, {**named, **switches, "train_weights": train is not None, "r_defects": True}


def _diagnosis(metric: Metric, r_recipe: Recipe, r_value: float, value: float) -> list[str]:
    if r_recipe.get("r_defects") and _is_same(metric.value({**r_recipe, "r_defects": False}), r_value):
        r_recipe = {**r_recipe, "r_defects": False}
    named = named_readings(metric, metric.figures())
    matches, tried = [each for each in named if _is_same(each.value, value)], list(named)
    matches = sorted(matches, key=lambda each: each.label.count("+"))[:N_NAMED]
    for readings in widening(metric, [Reading(_R, (), r_recipe, metric.value(r_recipe))]):
        tried += readings
        matches = distinct([each for each in readings if _is_same(each.value, value)])[:N_NAMED] + matches
        if matches:
            break
    if not matches:
        nearest = min(tried, key=lambda each: abs(each.value - value))
        return [
            f"No convention or single switch gives {text.number(value)} as the {metric.name}, and nor does any "
            f"combination that was tried. The nearest of {len(tried):,} readings is {_name(nearest)}, "
            f"at {text.number(nearest.value)}.",
            *metric.remarks(),
        ]
    lines = [f"The {metric.name}, {text.number(value)}, is given by: {'; '.join(map(_name, matches))}."]
    if _is_same(metric.value(r_recipe), r_value):
        lines += text.step_lines(_R, _name(matches[0]), metric.steps(r_recipe, matches[0].recipe))
    return lines


def _name(reading: Reading) -> str:
    if reading.start != _R:
        return reading.label
    switches = (f"{name}={new!r}" for change in reading.changes for name, new in change.switches.items())
    return f"R's rules with {' and '.join(switches)}"


def _curve_diagnosis(case: Case, r: Outputs, other: Outputs) -> list[str]:
    """The whole curve must match, at the candidate's times or at the recipe's own."""
    metric, curve = KaplanMeierMetric(outcome_of(case.data["scored"]), 0), other.get("kaplan_meier")
    if curve is None or np.array_equal(curve, r["kaplan_meier"]):
        return list(metric.remarks())
    slips = (names for k in range(N_NAMED + 1) for names in itertools.combinations(metric.modifiers, k))
    for names, convention in itertools.product(slips, ("survival", "scikit-survival")):
        recipe = metric.recipe("+".join([convention, *names]))
        found = (metric.curve(recipe, times) for times in (other.get("times"), None))
        if any(each.shape == curve.shape and np.allclose(each, curve, _SAME, 2.0**-52) for each in found):
            causes = ["no times merged"] * (convention != "survival") + [metric.modifiers[k].meaning for k in names]
            cause = f"The curve differs from R's in this: {'; '.join(causes)}."
            return [cause if causes else "The curve is R's at each time that the candidate lists.", *metric.remarks()]
    return ["No convention or usual slip gives this curve.", *metric.remarks()]


def _is_same(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=_SAME, abs_tol=2.0**-52)
