"""Competing risks: the cumulative incidence against survival and prodlim, and a cause's scores against pec.

Data: `scored`, with columns time and event, which codes the cause. The Brier score adds `risk` and `times`, and the
C-index a column risk. Arguments: those of pyimpl's functions.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from parity.ground.case import Case
from parity.ground.output import Output
from parity.ground.tolerances import DIFFERENCE, DOUBLE_SUM, EXACT, ROUNDING, VARIANCE
from parity.procedures.base import TIME, Prepared, Procedure, Request, counted
from parity.procedures.competing.inputs import outcomes_alone, risk_of, with_risks
from parity.procedures.outcomes.competing import COMPETING
from parity.reading.curves import exact_times
from pyimpl.metrics import (
    IncidenceCurve,
    aalen_johansen,
    competing_brier_score,
    competing_concordance,
    integrated_competing_brier_score,
)

_FILES = ("competing/competing.R",)


def incidence_outputs(curve: IncidenceCurve, is_prodlim: bool) -> dict[str, Any]:
    """prodlim has no variance once every row at risk has had an event."""
    return {
        "times": curve.times,
        "at_risk": curve.at_risk,
        "events": curve.events,
        "incidence": curve.values,
        "variance": np.where(is_prodlim & (curve.survival == 0), np.nan, curve.standard_errors**2),
    }


def _incidence(case: Case, r_defects: bool) -> dict[str, Any]:
    is_prodlim = case.arguments["convention"] == "prodlim"
    y, ties = COMPETING.y(case.data["scored"]), "exact" if is_prodlim else "survival"
    return incidence_outputs(aalen_johansen(y, case.arguments.get("cause"), time_ties=ties), is_prodlim)


def _brier(case: Case, r_defects: bool) -> dict[str, Any]:
    scored = COMPETING.y(case.data["scored"]), risk_of(case), case.data["times"]
    return {
        "times": case.data["times"],
        "brier": competing_brier_score(*scored, case.arguments.get("cause")).values,
        "ibs": integrated_competing_brier_score(*scored, **case.arguments, r_defects=r_defects).value,
    }


def _concordance(case: Case, r_defects: bool) -> dict[str, Any]:
    y = COMPETING.y(case.data["scored"])
    return {"c_index": competing_concordance(y, risk_of(case), **case.arguments, r_defects=r_defects).value}


def _with_risk(request: Request) -> Prepared:
    prepared = request.scored("risk")
    return replace(prepared, arguments=exact_times(prepared.cohort.frame["time"], [], request.arguments)[1])


INCIDENCE_OUTPUTS = (
    Output("times", EXACT, (counted("position"),)),
    Output("at_risk", EXACT, (TIME,)),
    Output("events", EXACT, (TIME,)),
    Output("incidence", ROUNDING, (TIME,)),
    Output("variance", VARIANCE, (TIME,)),
)

PROCEDURES = (
    Procedure(
        "incidence",
        _FILES,
        "cumulative_incidence",
        ("survival", "prodlim"),
        _incidence,
        INCIDENCE_OUTPUTS,
        telling=("incidence",),
        outcome=COMPETING,
        prepare=outcomes_alone,
        settings=("cause",),
        conventions={"survival": (), "prodlim": ()},
    ),
    Procedure(
        "competing-brier",
        _FILES,
        "competing_brier",
        ("survival", "prodlim", "pec"),
        _brier,
        (
            Output("times", EXACT, (counted("grid point"),)),
            Output("brier", DIFFERENCE, (TIME,)),
            Output("ibs", DIFFERENCE, has_defect=True),
        ),
        telling=("brier", "ibs"),
        outcome=COMPETING,
        prepare=with_risks,
        settings=("cause", "start", "end"),
    ),
    Procedure(
        "competing-concordance",
        _FILES,
        "competing_concordance",
        ("survival", "prodlim", "pec"),
        _concordance,
        (Output("c_index", DOUBLE_SUM, has_defect=True),),
        telling=("c_index",),
        outcome=COMPETING,
        prepare=_with_risk,
        settings=("cause", "tau", "tied_predictions_in"),
    ),
)
