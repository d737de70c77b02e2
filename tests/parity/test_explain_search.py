"""Figures that no convention gives as it stands, and figures that one gives by chance."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sksurv.compare import compare_survival
from sksurv.nonparametric import kaplan_meier_estimator

import parity
from parity import datasets
from parity.cli import main
from parity.explain import Match, explain_concordance
from parity.explain.coincidence import chance_of_match, digits_lacking
from parity.ground.case import Case
from parity.ground.frames import outcome_of
from parity.judging.engines import run_pyimpl
from parity.procedures.conventions.diagnosis import diagnose
from pyimpl.metrics import concordance
from tests.pyimpl.test_stratified import GRID, RISK, SURVIVAL, TIME, W, X, Y

ALIVE, IS_CASE = TIME[:, None] > GRID, (TIME[:, None] <= GRID) & Y["event"][:, None]
OTHER = SURVIVAL**2
FRAME = pd.DataFrame({"t": TIME, "d": Y["event"].astype(int), "r": RISK, "x": X, "w": W, "high": RISK > 4}).assign(
    site=np.array(["u", "v"])[X],
    in_sample=[9, 8, 7, 7, 1, 3, 6, 2, 1, 5, 0, 4],
    **{f"{name}_{time}": curves[:, time - 1] for name, curves in (("S", SURVIVAL), ("own", OTHER)) for time in GRID},
)
# G at the times 0 to 7: with events leaving before tied censorings, and as a plain curve of 1 - event.
G = np.cumprod([1, 1, 7 / 8, 5 / 6, 3 / 4, 1, 1, 0])
PLAIN_G = np.cumprod([1, 1, 10 / 11, 6 / 7, 4 / 5, 1, 1, 0])


def brier(survival, g=G):
    later = np.divide(ALIVE, g[1:], out=np.zeros(ALIVE.shape), where=ALIVE)
    return (IS_CASE * survival**2 / g[TIME - 1, None] + later * (1 - survival) ** 2).mean(axis=0)


def steps_from_zero(scores):
    return scores[:-1].sum() / 7


KAPLAN_MEIER = np.cumprod([11 / 12, 8 / 11, 6 / 7, 4 / 5, 2 / 3, 1 / 2, 1])


@pytest.fixture
def explain(capsys, tmp_path):
    def run(line, frame=FRAME):
        frame.to_csv(tmp_path / "data.csv", index=False)
        metric, *options = line.split()
        status = main(["explain", metric, str(tmp_path / "data.csv"), "--time", "t", "--event", "d", *options])
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("line", "value", "label"),
    [
        ("concordance --risk r", 0.8888888889, "Hmisc+outx"),
        ("concordance --risk r", 0.925, "survcomp"),
        ("concordance --risk r", 0.7525237203, "survAUC+r-defects"),
        ("concordance --risk r", 1 - 0.8020833333, "ranger+r-defects+complement"),
        ("concordance --risk r --strata site --weights w", 0.8, "harrell"),
        ("concordance --risk r --strata site,x", 0.8645833333, "harrell+pooled"),
        ("concordance --risk r", concordance(Y, RISK, strata=X).value, "harrell+strata=site"),
        ("concordance --risk r", concordance(Y, RISK, weights=W).value, "harrell+weights=w"),
        ("concordance --risk r", concordance(Y, FRAME["in_sample"], "uno").value, "uno+column=in_sample"),
        ("concordance --survival S_*", 0.8220338983, "pycox"),
        ("concordance --survival S_*", concordance(Y, RISK, "pec", tau=4).value, "pec+up-to=4"),
        ("brier --survival S_*", 0.2569302249, "ipred"),
        ("brier --survival S_*", steps_from_zero(brier(KAPLAN_MEIER)), "pec+reference"),
        ("brier --survival S_*", steps_from_zero(brier(SURVIVAL, PLAIN_G)), "pec+plain-weights"),
        ("brier --survival S_*", steps_from_zero(brier(OTHER)), "pec+column=own_*"),
        ("brier --survival S_*", brier(SURVIVAL).sum() / 8, "pec+mean"),
        ("brier --survival S_*", brier(SURVIVAL, PLAIN_G).mean(), "pec+from_zero=False+mean+plain-weights"),
        ("brier --survival S_4", brier(OTHER)[3], "pec+column=own_4"),
        ("auc --risk r --at 4", 0.8201754386, "riskRegression"),
        ("auc --risk r --at 4", 0.8611111111, "timeROC"),
        ("auc --risk r --at 2,4", 0.9041209806, "scikit-survival"),
        ("auc --risk r --at 4", roc_auc_score(IS_CASE[:, 3], RISK), "riskRegression+censored-as-controls"),
        ("auc --risk r --at 4", roc_auc_score(Y["event"], RISK), "riskRegression+any-time"),
        ("auc --risk in_sample --at 4", 0.8201754386, "riskRegression+column=r"),
        ("logrank --group high --strata x", 4.2043369475, "survival"),
        ("logrank --group high --strata x", 4.2043369475**0.5, "survival+root"),
        ("survival-curve --at 4", KAPLAN_MEIER[2], "survival+before"),
    ],
)
def test_the_cause_of_a_figure_is_named(explain, line, value, label):
    status, output = explain(f"{line} --value {value:.8f}")
    named = [set(each.split()[0].split("+")) for each in output.splitlines() if each.startswith("  ")]
    assert (status, set(label.split("+")) in named) == (0, True), output


def test_the_smallest_change_is_reported_and_can_be_followed():
    value = concordance(Y, RISK, "uno", tied_predictions_in=False, tied_outcome_in=True).value
    found = explain_concordance(Y, RISK, value=f"{value:.9f}")
    assert (found.status, found.matches[0]) == (Match.EXPLAINED, "uno+tied_outcome_in=True+outx")
    steps = explain_concordance(Y, RISK, between=("uno", found.matches[0])).steps
    assert (len(steps), steps[-1].after) == (2, pytest.approx(value))


def test_the_chance_is_that_of_the_most_crowded_stretch():
    assert chance_of_match([0.7, 0.7002, 0.9], 0.7, 0.001, 0.02) == 1 / 21
    assert chance_of_match([0.685, 0.7, 0.71, 0.719], 0.7, 0.001, 0.02) == 3 / 21
    assert digits_lacking([0.685, 0.7, 0.71, 0.719], 0.7, 0.001, 0.02) == 1


def test_three_digits_among_crowded_conventions_explain_nothing(explain):
    veteran = datasets.load("veteran")
    frame = pd.DataFrame({"t": veteran["time"], "d": veteran["event"], "r": -veteran["karno"]})
    status, output = explain("concordance --risk r --value 0.709", frame)
    assert (status, "harrell" in output, "more digit" in output, "readings were tried" in output) == (
        3,
        True,
        True,
        True,
    )
    assert explain("concordance --risk r --value 0.70928", frame)[0] == 0
    assert explain_concordance(outcome_of(veteran), frame["r"], value="<0.9").status == Match.INCONCLUSIVE


def test_rows_left_out_where_the_censoring_curve_is_0(explain, tmp_path):
    pd.DataFrame({"t": [1, 5], "d": [1, 0]}).to_csv(train := tmp_path / "train.csv", index=False)
    assert "is 0: 3 pairs, with the event in rows 11, 12." in explain(f"concordance --risk r --train {train}")[1]
    assert (
        "is 0: 3 rows from time 5, such as the event in rows 11, 12."
        in explain(f"brier --survival S_* --train {train}")[1]
    )
    assert "is 0: the event in row 11." in explain(f"auc --risk r --at 5 --train {train}")[1]
    assert "Left out" not in explain("concordance --risk r")[1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("concordance --risk r --at 4", "Give --survival"),
        ("concordance --survival S_* --at 4.5", "no curves with predictions at time 4.5"),
        ("concordance --risk r --weights site", "site"),
        ("auc --risk r --at 70", "no case or no control"),
        ("auc --risk r --at soon", "--at takes numbers"),
        ("survival-curve --at -1", "0 or more"),
    ],
)
def test_bad_input(explain, line, message):
    status, output = explain(line)
    assert (status, message in output) == (2, True), output


NEAR = pd.DataFrame({"time": [0.1 + 0.2, 0.3, 0.3, 0.5, 0.5, 0.9], "event": [1, 0, 1, 1, 0, 1], "group": [0, 1] * 3})


def diagnosis(procedure, **outputs):
    case = Case("near", procedure, {"scored": NEAR})
    return "\n".join(diagnose(case, run_pyimpl(case), {name: np.asarray(each) for name, each in outputs.items()}))


def test_a_verdict_says_that_r_merges_times():
    y, merged = outcome_of(NEAR), "merges with a nearly equal one, such as 0.30000000000000004 with 0.3"
    found = diagnosis("logrank", statistic=compare_survival(y, NEAR["group"])[0])
    assert ("given by: scikit-survival" in found, merged in found) == (True, True), found
    times, curve = kaplan_meier_estimator(y["event"], y["time"])
    found = diagnosis("survival-curve", times=times, kaplan_meier=curve)
    assert ("in this: no times merged." in found, merged in found) == (True, True), found
    assert "Nelson-Aalen" in diagnosis("survival-curve", kaplan_meier=np.exp(-np.cumsum([2 / 6, 1 / 3, 1])))
    assert diagnosis("survival-curve", kaplan_meier=[0.9, 0.8, 0.1]).startswith("No convention")


@pytest.mark.live
def test_strata_and_weights_are_compared_by_their_columns():
    columns = {"time": "t", "event": "d"}
    for procedure, own, settings, output, expected in [
        ("concordance", {"risk": "r"}, {"strata": "site", "weights": "w"}, "standard_error", 0.1913112647),
        ("logrank", {"group": "high"}, {"strata": "x"}, "statistic", 4.2043369475),
    ]:
        verdict = parity.compare(procedure, FRAME, **columns, **own, settings=settings)
        assert (verdict.status.agrees, verdict.sides.r[output]) == (True, pytest.approx(expected, abs=1e-10))
