import numpy as np
import pytest

from pyimpl import survival_outcome
from pyimpl.metrics import time_dependent_auc
from tests.pyimpl.scores_example import CAUSES, F_OTHER, RISK, TIME, TIMES, F, Y


@pytest.mark.parametrize(
    ("y", "time", "arguments", "value", "error"),
    [
        (Y, 4, {}, 0.8201754386, 0.1644803118),
        (Y, 4, {"convention": "timeROC"}, 0.8611111111, 0.1327249961),
        (Y, 4.5, {"convention": "timeROC"}, 0.8201754386, 0.1641199344),
        (Y, 4, {"convention": "scikit-survival"}, 0.8102372035, None),
        (CAUSES, 4, {}, 0.7453673105, 0.1622438984),
        (CAUSES, 4, {"convention": "timeROC"}, 0.8888888889, None),
        (CAUSES, 4, {"convention": "timeROC-2"}, 0.8327091136, None),
        (CAUSES, 4, {"cause": 2}, 0.6542995169, 0.2099724174),
        (CAUSES, 4, {"cause": 2, "r_defects": True}, 0.6542995169, 0.1703740981),
    ],
)
def test_worked_example(y, time, arguments, value, error):
    auc = time_dependent_auc(y, RISK, time, **arguments)
    assert float(auc) == pytest.approx(value, abs=1e-10)
    assert error is None or auc.standard_errors == pytest.approx([error], abs=1e-10)


def test_equals_scikit_survival_with_training_weights_and_near_ties():
    theirs = pytest.importorskip("sksurv.metrics").cumulative_dynamic_auc
    rng = np.random.default_rng(1)
    train, test = (survival_outcome(rng.integers(1, last, 200), rng.random(200) < 0.6) for last in (14, 12))
    times = [2, 5.5, 9]
    for risk in (rng.random((200, 3)), rng.integers(0, 40, 200) ** 2 * 3e-10):
        values, mean = theirs(train, test, risk, times)
        auc = time_dependent_auc(test, risk, times, "scikit-survival", train=train)
        assert [*auc.values, auc.mean] == pytest.approx([*values, mean], rel=1e-12)


def test_each_column_goes_with_its_own_time():
    risk = np.column_stack([F[:, 1], F_OTHER[:, 0]])
    assert time_dependent_auc(Y, risk, TIMES[::-1]).values[0] == pytest.approx(0.8201754386)
    assert time_dependent_auc(Y, risk, TIMES[::-1], r_defects=True).values[0] == pytest.approx(
        0.8201754386 - 0.1688596491
    )


def test_a_time_without_cases_or_controls_has_no_auc():
    auc = time_dependent_auc(Y, RISK, [0.5, 4, 7, 9])
    assert np.isnan(auc.values).tolist() == np.isnan(auc.standard_errors).tolist() == [True, False, True, True]
    assert (auc.cases.tolist(), auc.controls.tolist()) == ([0, 6, 8, 8], [12, 3, 0, 0])


def test_incomplete_rows_are_left_out_and_infinite_risks_rank():
    y = survival_outcome([*TIME, 3, np.nan], [*Y["event"], 1, 1])
    auc = time_dependent_auc(y, [*np.where(RISK >= 7, np.inf, RISK), np.nan, 2], 4)
    assert (float(auc), auc.rows_dropped) == (pytest.approx(0.8201754386), 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"risk": RISK[1:]}, "one value for each of the 12 rows"),
        ({"risk": F, "times": [1, 2, 3]}, "each of the 3 times"),
        ({"times": [np.nan]}, "finite times"),
        ({"cause": 3}, "cause must be one of 1, 2"),
        ({"convention": "uno"}, "convention must be one of"),
        ({"y": TIME}, "structured array"),
        ({"y": np.rec.fromarrays([TIME, CAUSES["status"]])}, "time before its status"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        time_dependent_auc(**{"y": CAUSES, "risk": RISK, "times": 4} | arguments)
