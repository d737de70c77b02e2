"""`parity compare` on the AUC, calibration and the scores for competing risks, with a user's own function."""

import pandas as pd
import pytest

from parity.comparing.comparison import Comparison, Terms
from parity.errors import InputError
from parity.judging.candidates import load
from pyimpl import metrics, survival_outcome
from tests.pyimpl.scores_example import RISK, STATUS, TIME, F

TABLE = pd.DataFrame({"days": TIME, "status": STATUS, "marker": RISK, "F_4": F[:, 1], "F_2": F[:, 0]})
NAMED = TABLE.assign(status=TABLE["status"].map({0: "alive", 1: "relapse", 2: "death"}))
ANY_EVENT = {"event_value": "1,2"}


def comparison(procedure, function=None, data=TABLE, settings=None, **columns):
    columns |= {"time": "days", "event": "status"}
    return Comparison(procedure, data, columns, function and load(function), Terms(settings or {}))


@pytest.mark.parametrize(
    ("procedure", "function", "columns"),
    [
        ("auc", metrics.time_dependent_auc, {"risk": "marker", "times": "4,2", "settings": {"cause": 2}}),
        ("score", metrics.score_models, {"risk": "F_*", **ANY_EVENT}),
        (
            "calibration",
            lambda y, risk, times, q: metrics.calibration(y, risk, *times, q=q),
            {"risk": "F_4", "times": 4, "settings": {"q": 2}, **ANY_EVENT},
        ),
        ("incidence", metrics.aalen_johansen, {"data": NAMED, "event_value": "death,relapse"}),
        ("competing-brier", metrics.competing_brier_score, {"risk": "F_*", "settings": {"cause": 2}}),
        ("competing-concordance", metrics.competing_concordance, {"risk": "marker"}),
    ],
)
def test_a_right_function_agrees(live_r, procedure, function, columns):
    verdict = comparison(procedure, function, **columns).judge(live_r)
    assert verdict.status.agrees, verdict


def test_another_convention_is_named(live_r):
    verdict = comparison("auc", "sksurv-auc", risk="marker", times="2,4", **ANY_EVENT).judge(live_r)
    assert verdict.status.differs
    assert "convention of scikit-survival" in verdict.notes[0]


def test_other_causes_taken_for_censoring_differ(live_r):
    def naive(time, event):
        return 1 - metrics.kaplan_meier(survival_outcome(time, event == 1)).values

    assert comparison("incidence", naive).judge(live_r).divergence.output == "incidence"


@pytest.mark.parametrize(
    ("procedure", "columns", "message"),
    [
        ("auc", {"risk": "marker"}, "with --times"),
        ("auc", {"risk": "F_*", "times": "1,2,3"}, "one for each time"),
        ("auc", {"risk": "marker", "times": "9"}, "Leave out 9"),
        ("calibration", {"risk": "F_*"}, "for one time"),
        ("score", {"risk": "marker", "times": "4"}, "outside 0 to 1"),
    ],
)
def test_bad_input(procedure, columns, message):
    with pytest.raises(InputError, match=message):
        comparison(procedure, **columns, **ANY_EVENT)
