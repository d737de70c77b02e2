"""Why another Cox model differs from coxph: each usual cause is computed, and named if it gives the other's figures."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from parity.ground.case import Array, Case, Outputs
from parity.ground.frames import outcome_of
from parity.ground.tolerances import NEWTON_STEPS
from parity.procedures.model import Model
from pyimpl.cox.baseline import Baseline
from pyimpl.cox.terms import Terms
from pyimpl.metrics.cox import scaled_design
from pyimpl.metrics.partial_likelihood import RiskSets
from pyimpl.outcome import read_outcome
from pyimpl.predictors import Predictors

_EARLY_STOP = 0.01  # of a standard error
_SAME_CURVE = 1e-7
_OTHER_RULE = {"efron": "breslow", "breslow": "efron"}
_READINGS = {
    "steps": "",
    "lines": "It joins the cumulative hazard by straight lines between the observed times, where R's curve has steps.",
    "before": "It reads the curve just before each time, where R's includes the events at that time.",
}


def diagnose(model: Model, case: Case, r: Outputs, other: Outputs) -> tuple[str, ...]:
    if "coefficients" not in r or "coefficients" not in other:
        return ()
    if (theirs := other["coefficients"]).shape != r["coefficients"].shape:
        return (
            f"Cause: it has {theirs.size} coefficients, and R has {r['coefficients'].size}. R gives a factor a column "
            "for each level but the first, and a stratum none.",
        )
    with warnings.catch_warnings(action="ignore"):
        causes = [*_of_coefficients(model, case, r, theirs), *_of_curves(model, case, r, other)]
    return tuple(f"Cause: {cause[0].lower()}{cause[1:]}" for cause in causes)


def _of_coefficients(model: Model, case: Case, r: Outputs, theirs: Array) -> Iterator[str]:
    if np.allclose(theirs, r["coefficients"], NEWTON_STEPS.relative, NEWTON_STEPS.absolute, equal_nan=True):
        return
    ties = model.arguments(case)["ties"]
    refit = model.fit(replace(case, arguments={**case.arguments, "ties": _OTHER_RULE[ties]}), r_defects=False).model
    is_fitted = refit.standard_errors_ > 0
    to_r, to_refit = (
        (np.abs(theirs - each) / refit.standard_errors_)[is_fitted].max(initial=0)
        for each in (r["coefficients"], refit.coef_)
    )
    if to_refit < min(to_r / 10, _EARLY_STOP):
        yield (
            f"It treats tied events by {_OTHER_RULE[ties].title()}'s rule, and R by {ties.title()}'s. "
            f"R gives its coefficients with ties={_OTHER_RULE[ties]}."
        )
    elif 0 < to_r < _EARLY_STOP:
        yield (
            f"It stops iterating at another point than R. The coefficients are at most {to_r:.0e} of a standard error "
            "apart."
        )


def _of_curves(model: Model, case: Case, r: Outputs, other: Outputs) -> Iterator[str]:
    """With its own coefficients, so that only the baseline and the way it is read are in question."""
    if (
        "new_survival" not in r
        or (theirs := other.get("new_survival", r["new_survival"])).shape != r["new_survival"].shape
    ):
        return
    is_known, arguments, train = ~np.isnan(r["new_survival"]), model.arguments(case), case.data["train"].dropna()
    if (gap := np.abs(theirs - r["new_survival"])[is_known].max(initial=0)) <= _SAME_CURVE:
        return
    predictors, values = Predictors.learn(model.outcome.predictors(train), "the Cox model")
    terms, coef = Terms.learn(predictors, values, arguments["strata"]), np.nan_to_num(other["coefficients"])
    (columns, stratum), (new_columns, new_stratum) = terms.coded(values), terms.read(model.predictors_of(case)[1])
    for rule, reading in product((arguments["ties"], _OTHER_RULE[arguments["ties"]]), _READINGS):
        sets = RiskSets(read_outcome(outcome_of(train)), stratum, np.ones(len(train)), rule == "efron", timefix=False)
        baseline = Baseline(sets, design := scaled_design(columns, sets), coef)
        hazard = np.array([_read(baseline, each, r["times"], reading) for each in new_stratum])
        survival = np.exp(-hazard * np.exp((new_columns.T - design.means) @ coef)[:, np.newaxis])
        if np.abs(theirs - survival)[is_known].max() <= _SAME_CURVE:
            if rule != arguments["ties"]:
                yield (
                    f"Its baseline hazard is {rule.title()}'s, and R's is {arguments['ties'].title()}'s, like R's "
                    f"coefficients. The survival curves are up to {gap:.2g} apart."
                )
            yield from filter(None, [_READINGS[reading]])
            return


def _read(baseline: Baseline, stratum: int, times: Array, reading: str) -> Array:
    curve, observed = baseline.of_stratum(stratum), np.unique(baseline.times)
    if reading == "lines":
        return np.asarray(np.interp(times, observed, curve(observed)))
    return np.asarray(curve.before(times) if reading == "before" else curve(times))
