"""Kaplan-Meier, Nelson-Aalen and the log-rank test, against survival.

Data: `scored`, with columns time and event, and group for the test. `survival-interval` takes the arguments of
`SurvivalCurve.interval`. `logrank-in-full` takes rho, and there `scored` may also have strata.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from parity.ground.case import Case
from parity.ground.frames import outcome_of
from parity.ground.output import Output
from parity.ground.tolerances import DIFFERENCE, EXACT, ROUNDING, Tolerance
from parity.procedures.base import TIME, Prepared, Procedure, Request, counted, named
from parity.procedures.conventions.columns import scored_with_columns
from parity.procedures.conventions.diagnosis import diagnose
from parity.procedures.outcomes.survival import SURVIVAL
from pyimpl.metrics import SurvivalCurve, kaplan_meier, logrank, nelson_aalen


def _curves(case: Case, r_defects: bool) -> dict[str, Any]:
    y = outcome_of(case.data["scored"])
    curve = kaplan_meier(y)
    return {
        "times": curve.times,
        "at_risk": curve.at_risk,
        "events": curve.events,
        "kaplan_meier": curve.values,
        "nelson_aalen": nelson_aalen(y).values,
    }


def interval_outputs(curve: SurvivalCurve, **level: Any) -> dict[str, Any]:
    """On the scale of survival, as R gives them even for a cumulative hazard."""
    errors, (lower, upper) = curve.standard_errors, curve.interval(**level)
    if curve.start == 0:
        errors, lower, upper = errors * np.exp(-curve.values), np.exp(-upper), np.exp(-lower)
    medians = {"median": [curve.median], "median_limits": [curve.median_interval(**level)]}
    return {"standard_errors": errors, "lower": lower, "upper": upper, **medians}


def _interval(case: Case, r_defects: bool) -> dict[str, Any]:
    curve = kaplan_meier(outcome_of(case.data["scored"]))
    return {"times": curve.times, **interval_outputs(curve, **case.arguments)}


def _logrank(case: Case, r_defects: bool) -> dict[str, Any]:
    scored = case.data["scored"]
    test = logrank(outcome_of(scored), scored["group"], strata=scored.get("strata"), **case.arguments)
    more = ["p_value"] * (case.procedure == LOGRANK_IN_FULL.name)
    return {name: getattr(test, name) for name in ("observed", "expected", "variance", "statistic", *more)}


def _outcomes_alone(request: Request) -> Prepared:
    cohort = request.read(predictors=[])
    return Prepared(
        cohort, {"scored": cohort.frame}, request.arguments, procedure="survival-interval" if request.arguments else ""
    )


def _groups(request: Request) -> Prepared:
    return replace(scored_with_columns(request, "group"), procedure=LOGRANK_IN_FULL.name if request.arguments else "")


_GROUP, _CURVE = counted("group"), counted("curve")
_TIMES = Output("times", EXACT, (counted("position"),))
# Near 0 a p-value changes as the root of the statistic, and far from 0 it multiplies the statistic's rounding.
_P_VALUE = Tolerance("rounding of a p-value", 1e-9)

INTERVAL_OUTPUTS = (
    Output("standard_errors", ROUNDING, (TIME,)),
    Output("lower", DIFFERENCE, (TIME,)),
    Output("upper", DIFFERENCE, (TIME,)),
    Output("median", EXACT, (_CURVE,)),
    Output("median_limits", EXACT, (_CURVE, named("lower", "upper"))),
)
LOGRANK_IN_FULL = Procedure(
    "logrank-in-full",
    ("curves/curves.R",),
    "logrank_in_full",
    ("survival",),
    _logrank,
    (
        Output("observed", ROUNDING, (_GROUP,)),
        Output("expected", ROUNDING, (_GROUP,)),
        Output("variance", ROUNDING, (_GROUP, _GROUP)),
        Output("statistic", DIFFERENCE),
        Output("p_value", _P_VALUE),
    ),
    telling=("statistic",),
    outcome=SURVIVAL,
    diagnose=diagnose,
)

PROCEDURES = (
    Procedure(
        "survival-curve",
        ("curves/curves.R",),
        "survival_curves",
        ("survival",),
        _curves,
        (
            _TIMES,
            Output("at_risk", EXACT, (TIME,)),
            Output("events", EXACT, (TIME,)),
            Output("kaplan_meier", ROUNDING, (TIME,)),
            Output("nelson_aalen", ROUNDING, (TIME,)),
        ),
        telling=("kaplan_meier", "nelson_aalen"),
        outcome=SURVIVAL,
        prepare=_outcomes_alone,
        settings=("conf_type", "conf_int"),
        diagnose=diagnose,
    ),
    Procedure(
        "survival-interval",
        ("curves/curves.R",),
        "survival_interval",
        ("survival",),
        _interval,
        (_TIMES, *INTERVAL_OUTPUTS),
        telling=("lower", "upper"),
        outcome=SURVIVAL,
    ),
    Procedure(
        "logrank",
        ("curves/curves.R",),
        "logrank",
        ("survival",),
        _logrank,
        (
            Output("observed", EXACT, (_GROUP,)),
            Output("expected", ROUNDING, (_GROUP,)),
            Output("variance", ROUNDING, (_GROUP, _GROUP)),
            Output("statistic", ROUNDING),
        ),
        telling=("statistic",),
        outcome=SURVIVAL,
        prepare=_groups,
        settings=("strata", "rho"),
        diagnose=diagnose,
    ),
    LOGRANK_IN_FULL,
)
