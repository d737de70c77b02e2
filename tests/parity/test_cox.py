"""Other Cox models are told apart from R's, with the cause."""

import numpy as np
import pytest
from sksurv.linear_model import CoxPHSurvivalAnalysis

import parity
from parity import datasets
from parity.ground.verdict import Status
from parity.judging.engines import run_pyimpl
from parity.procedures import catalog
from parity.procedures.registry import BY_NAME
from pyimpl import CoxPH, survival_outcome


@pytest.mark.live
@pytest.mark.parametrize(
    ("candidate", "settings", "cause"),
    [
        (CoxPHSurvivalAnalysis, {}, "its baseline hazard is Breslow's"),
        (CoxPHSurvivalAnalysis(), {}, "it treats tied events by Breslow's rule"),
        (CoxPH(eps=1e-4), {}, "it stops iterating at another point"),
        (CoxPHSurvivalAnalysis, {"ties": "breslow"}, ""),
    ],
)
def test_the_cause_is_named(r_session, candidate, settings, cause):
    data = datasets.load("GBSG2")[:200].assign(time=lambda frame: frame["time"] // 100 + 1)
    verdict = parity.compare(
        "cox", data, time="time", event="event", candidate=candidate, settings=settings, session=r_session
    )
    causes = [note for note in verdict.notes if note.startswith("Cause")]
    assert verdict.status == (Status.DIFFERS if cause else Status.WITHIN_TOLERANCE)
    assert causes[0].startswith(f"Cause: {cause}") if cause else not causes


def test_interpolated_curves_are_named_and_other_faults_are_not_guessed_at():
    (case,) = catalog.select("cox/veteran/default")
    r, train, diagnose = run_pyimpl(case), case.data["train"], BY_NAME["cox"].diagnose
    model = CoxPH().fit(train.drop(columns=["time", "event"]), survival_outcome(train["time"], train["event"]))
    lines = [
        np.interp(r["times"], each.x, each.y) for each in model.predict_cumulative_hazard_function(case.data["test"])
    ]
    (note,) = diagnose(case, r, r | {"new_survival": np.exp(-np.array(lines))})
    assert "straight lines" in note
    assert (
        diagnose(case, r, r | {"coefficients": r["coefficients"] * 1.2, "new_survival": r["new_survival"] ** 2}) == ()
    )
