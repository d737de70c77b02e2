"""The AUC, the tables of scores and calibration, against riskRegression and pec.

Data: `times`, and `scored`, with columns time and event, which may code a cause. The predictions are its column risk,
or else the matrix `risk`. The tables may have a second model's in `rival`. Arguments: those of pyimpl's functions.
"""

from functools import partial
from typing import Any

import numpy as np

from parity.errors import InputError
from parity.ground.case import Case, Outputs
from parity.procedures.base import Prepared, Procedure, Request
from parity.procedures.competing.inputs import risk_of, with_causes_if_named, with_risks
from parity.procedures.outcomes.competing import COMPETING
from parity.procedures.outcomes.survival import SURVIVAL
from parity.procedures.scores.outputs import AUC_OUTPUTS, CALIBRATION_OUTPUTS, SCORE_OUTPUTS, read_scores
from pyimpl.metrics import AUC_CONVENTIONS, calibration, score_models, time_dependent_auc

_PACKAGES = ("survival", "prodlim", "riskRegression")


def models_of(case: Case) -> dict[str, Any]:
    return {"model": risk_of(case), **({"rival": case.data["rival"]} if "rival" in case.data else {})}


def _auc(case: Case, r_defects: bool, convention: str = "riskRegression") -> dict[str, Any]:
    scored = COMPETING.y(case.data["scored"]), risk_of(case), case.data["times"]
    auc = time_dependent_auc(*scored, convention, **case.arguments, r_defects=r_defects)
    return {"times": auc.times, "auc": auc.values, "auc_standard_error": auc.standard_errors}


def _whose_auc(case: Case, r: Outputs, other: Outputs) -> tuple[str, ...]:
    """Names the conventions that give the other side's figures."""

    def gives(convention: str, r_defects: bool = True) -> bool:
        found = _auc(case, r_defects, convention)
        given = [
            name
            for name in ("auc", "auc_standard_error")
            if not np.array_equal(other.get(name, r[name]), r[name], True)
        ]
        return all(
            other[name].shape == r[name].shape and np.allclose(other[name], found[name], 1e-9, 0, True)
            for name in given
        )

    if gives("riskRegression", r_defects=False):
        return ("It gives the right standard errors. R's are wrong here, by a known defect of Score's.",)
    matching = [name for name in AUC_CONVENTIONS if gives(name)]
    return (f"It follows the convention of {' and '.join(matching)}, not of riskRegression.",) if matching else ()


def _score(case: Case, r_defects: bool) -> dict[str, Any]:
    scored = COMPETING.y(case.data["scored"]), models_of(case), case.data["times"]
    return read_scores(score_models(*scored, **case.arguments, r_defects=r_defects))


def _calibration(case: Case, r_defects: bool) -> dict[str, Any]:
    """calPlot is given survival unless there are competing risks. Its groups are turned round here."""
    y, risk, (time,) = COMPETING.y(case.data["scored"]), risk_of(case), case.data["times"]
    if case.arguments["convention"] == "pec" and "cause" not in case.arguments:
        found = calibration(y, 1 - risk, time, **case.arguments, scale="survival", r_defects=r_defects)
        return {"predicted": 1 - found.predicted[::-1], "observed": 1 - found.observed[::-1]}
    found = calibration(y, risk, time, **case.arguments, r_defects=r_defects)
    return {"predicted": found.predicted, "observed": found.observed}


def _within_follow_up(request: Request) -> Prepared:
    prepared = with_risks(with_causes_if_named(request))
    if (time := prepared.data["times"][-1]) > (last := prepared.cohort.frame["time"].max()):
        raise InputError(f"R scores no time after the last observed one, {last:g}. Leave out {time:g}.")
    return prepared


def _at_one_time(request: Request) -> Prepared:
    prepared = _within_follow_up(request)
    if len(prepared.data["times"]) > 1:
        raise InputError("Calibration is for one time. Name one column with --risk, and its time with --times.")
    return prepared


_procedure = partial(Procedure, r_files=("scores/scores.R",), outcome=SURVIVAL)

PROCEDURES = (
    _procedure(
        name="auc",
        r_function="time_dependent_auc",
        r_packages=_PACKAGES,
        python=_auc,
        outputs=AUC_OUTPUTS,
        telling=("auc",),
        prepare=_within_follow_up,
        settings=("cause",),
        diagnose=_whose_auc,
    ),
    _procedure(
        name="score",
        r_function="score_tables",
        r_packages=_PACKAGES,
        python=_score,
        outputs=SCORE_OUTPUTS,
        telling=("auc", "brier", "ipa"),
        prepare=_within_follow_up,
        settings=("cause", "null_model", "conservative", "conf_int"),
    ),
    _procedure(
        name="calibration",
        r_function="calibration_groups",
        r_packages=(*_PACKAGES, "pec"),
        python=_calibration,
        outputs=CALIBRATION_OUTPUTS,
        telling=("observed",),
        prepare=_at_one_time,
        settings=("cause", "q"),
        conventions={"riskRegression": (), "pec": ("pseudo",)},
    ),
)
