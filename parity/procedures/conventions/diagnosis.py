"""What a candidate did instead, when its C-index or Brier score is not R's."""

import math
from collections.abc import Iterator
from typing import get_args, get_type_hints

import numpy as np

from parity.ground.case import Case, Outputs
from parity.ground.frames import outcome_of
from parity.procedures.conventions import text
from parity.procedures.conventions.brier import BrierMetric
from parity.procedures.conventions.concordance import ConcordanceMetric
from parity.procedures.conventions.metric import N_NAMED, Metric, Recipe, changed
from pyimpl.metrics import BrierConvention, ConcordanceConvention

_SAME = 1e-10  # relative: room for another order of sums, and too little for a coincidence
_CHOICES = get_type_hints(ConcordanceConvention) | get_type_hints(BrierConvention)


def diagnose(case: Case, r_outputs: Outputs, other_outputs: Outputs) -> tuple[str, ...]:
    """Notes for the verdict on a case of the concordance or brier procedures."""
    try:
        r_value, value, at = _disputed(case, r_outputs, other_outputs)
        if not math.isfinite(value) or _is_same(r_value, value):
            return ()
        return tuple(_diagnosis(*_as_r_ran_it(case, at), r_value, value))
    except Exception as error:  # the verdict stands whatever a candidate returned, and must not be lost
        return (f"No diagnosis: {error}",)


def _disputed(case: Case, r: Outputs, other: Outputs) -> tuple[float, float, float | None]:
    """R's figure and the candidate's. Of a curve with no integral, those at the time where they are furthest apart."""
    output = "c_index" if case.procedure == "concordance" else "ibs"
    if output in r and output in other:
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
    if case.procedure == "concordance":
        metric = ConcordanceMetric(y, scored["risk"], train, switches.pop("tau", None), case.data.get("row_numbers"))
    else:
        covariates = scored.drop(columns=["time", "event"]) if case.procedure == "brier-cox" else None
        ends = {name: switches.pop(name, None) for name in ("start", "end")}
        span = ends if at is None else {"at": at}
        metric = BrierMetric(y, case.data["survival"], case.data["times"], train, covariates, **span)
    named = metric.recipe(switches.pop("convention"))
    return metric, {**named, **switches, "train_weights": train is not None, "r_defects": True}


def _diagnosis(metric: Metric, r_recipe: Recipe, r_value: float, value: float) -> list[str]:
    if _is_same(metric.value({**r_recipe, "r_defects": False}), r_value):
        r_recipe = {**r_recipe, "r_defects": False}
    recipes = {figure.label: metric.recipe(figure.label) for figure in metric.figures()}
    recipes |= dict(_one_switch_away(metric, r_recipe))
    values = {label: _value_or_nan(metric, recipe) for label, recipe in recipes.items()}
    matches = [label for label in recipes if _is_same(values[label], value)]
    if not matches:
        nearest = min((label for label in values if math.isfinite(values[label])), key=lambda k: abs(values[k] - value))
        return [
            f"No convention or single switch gives {text.number(value)} as the {metric.name}. "
            f"The nearest is {nearest}, at {text.number(values[nearest])}."
        ]
    matches.sort(key=lambda label: len(changed(r_recipe, recipes[label])))
    # Of the conventions that give it, the plainest; and any one switch that does.
    named = sorted((label for label in matches if not label.startswith("R's")), key=lambda label: label.count("+"))
    shown = [*(label for label in matches if label not in named), *named[:N_NAMED]]
    lines = [f"The {metric.name}, {text.number(value)}, is given by: {'; '.join(shown)}."]
    if _is_same(metric.value(r_recipe), r_value):
        lines += text.step_lines("R", matches[0], metric.steps(r_recipe, recipes[matches[0]]))
    return lines


def _one_switch_away(metric: Metric, recipe: Recipe) -> Iterator[tuple[str, Recipe]]:
    for switch, old in recipe.items():
        in_use = [convention[switch] for convention in metric.conventions.values()]
        others = [not old] if isinstance(old, bool) else [*get_args(_CHOICES.get(switch)), *in_use]
        yield from ((f"R's rules with {switch}={new!r}", {**recipe, switch: new}) for new in others if new != old)


def _value_or_nan(metric: Metric, recipe: Recipe) -> float:
    try:
        return metric.value(recipe)
    except ValueError:
        return math.nan


def _is_same(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=_SAME, abs_tol=2.0**-52)
