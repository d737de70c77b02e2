"""`parity trace` on the AUC, calibration and competing risks. test_auc.R gives each call's verdict."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from parity.ground.verdict import Status
from parity.procedures.calls import Call
from parity.trace.against.inputs import data_of, first_difference
from parity.trace.replay import Replay
from pyimpl import RRandom
from tests.parity.trace.test_scores import traced
from tests.pyimpl.scores_example import F_OTHER, RISK, STATUS, TIME, F

SCRIPT = Path(__file__).with_suffix(".R")


@pytest.mark.live
def test_each_call_gets_its_verdict():
    verdicts = traced(SCRIPT)
    for number, line in enumerate(SCRIPT.read_text().splitlines(), 1):
        if not (found := re.search(r"\) # (.*)", line)):
            continue
        verdict, expected = verdicts[number], found[1]
        if expected in ("agrees", "corrected"):
            assert verdict.status.agrees, verdict
            assert bool(verdict.corrections) == (expected == "corrected"), verdict
        else:
            assert verdict.status == Status.NOT_COVERED
            assert expected in verdict.reason


@pytest.mark.parametrize(("auc_2", "agrees"), [(667 / 801, True), (0.7453673105, False)])
def test_time_roc_which_the_pinned_r_lacks(tmp_path, auc_2, agrees):
    """timeROC prints 0.8888888889 and 0.8327091136, and adds the time 0 to a single time."""
    inputs = {"y": pd.DataFrame({"time": TIME, "event": STATUS}), "risk": RISK, "times": np.array([0, 4.0])}
    outputs, state = {"auc": [np.nan, 8 / 9], "auc_2": [np.nan, auc_2]}, RRandom(1).random_seed
    call = Call("timeROC::timeROC", "timeROC", "", "a.R", 1, {}, state, state, False, inputs, {"cause": 1}, outputs)
    verdict, _ = Replay(SCRIPT, tmp_path).judge(call, tmp_path / "call", None)
    assert (verdict.status.agrees, verdict.status.differs) == (agrees, not agrees)


def test_a_port_may_name_its_models_otherwise():
    r = data_of({"risks": {"coxph": F, "rfsrc": F_OTHER}})
    assert not first_difference(r, {"risks": {"cox": F, "forest": F_OTHER}})
    assert "In risks" in first_difference(r, {"risks": {"cox": 1 - F, "forest": F_OTHER}})
