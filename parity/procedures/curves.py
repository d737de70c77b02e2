"""Kaplan-Meier, Nelson-Aalen and the log-rank test, against survival.

Data: `scored`, with columns time and event, and group for the test.
"""

from typing import Any

from parity.case import Case
from parity.frames import outcome_of
from parity.procedures.base import TIME, Output, Procedure, counted
from parity.tolerances import EXACT, ROUNDING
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


_GROUP = counted("group")

PROCEDURES = (
    Procedure(
        "survival-curve",
        "curves.R",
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
    ),
    Procedure(
        "logrank",
        "curves.R",
        "logrank",
        ("survival",),
        _logrank,
        (
            Output("observed", EXACT, (_GROUP,)),
            Output("expected", ROUNDING, (_GROUP,)),
            Output("variance", ROUNDING, (_GROUP, _GROUP)),
            Output("statistic", ROUNDING),
        ),
    ),
)
