"""Kaplan-Meier, Nelson-Aalen and the log-rank test, against survival.

Data: `scored`, with columns time and event, and group for the test.
"""

from typing import Any

from parity.ground.case import Case
from parity.ground.frames import outcome_of
from parity.ground.output import Output
from parity.ground.tolerances import EXACT, ROUNDING
from parity.procedures.base import TIME, Prepared, Procedure, Request, counted
from parity.procedures.outcomes.survival import SURVIVAL
from pyimpl.metrics import kaplan_meier, logrank, nelson_aalen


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


def _logrank(case: Case, r_defects: bool) -> dict[str, Any]:
    test = logrank(outcome_of(case.data["scored"]), case.data["scored"]["group"])
    return {name: getattr(test, name) for name in ("observed", "expected", "variance", "statistic")}


def _outcomes_alone(request: Request) -> Prepared:
    cohort = request.read(predictors=[])
    return Prepared(cohort, {"scored": cohort.frame}, request.arguments)


_GROUP = counted("group")

PROCEDURES = (
    Procedure(
        "survival-curve",
        ("curves/curves.R",),
        "survival_curves",
        ("survival",),
        _curves,
        (
            Output("times", EXACT, (counted("position"),)),
            Output("at_risk", EXACT, (TIME,)),
            Output("events", EXACT, (TIME,)),
            Output("kaplan_meier", ROUNDING, (TIME,)),
            Output("nelson_aalen", ROUNDING, (TIME,)),
        ),
        telling=("kaplan_meier", "nelson_aalen"),
        outcome=SURVIVAL,
        prepare=_outcomes_alone,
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
        prepare=lambda request: request.scored("group", is_label=True),
    ),
)
