"""parity compare, and its function."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pyimpl
from parity import compare, datasets
from parity.cli import main
from parity.comparing.comparison import Comparison, Terms
from parity.ground.files import DATA_FOLDER
from parity.ground.verdict import Status
from parity.judging.engines import LiveR
from pyimpl.metrics import concordance

VETERAN, PIMA = datasets.load("veteran"), datasets.load("Pima")
SURVIVAL = {"time": "time", "event": "event"}
FILE = [str(DATA_FOLDER / "veteran.csv"), "--time", "time", "--event", "event"]
SCORED = VETERAN.assign(S_50=VETERAN["karno"] / 100, S_200=VETERAN["karno"] / 300)


class OtherSeeds(pyimpl.RandomSurvivalForest):
    def fit(self, X, y):
        self.random_state += 1000
        return super().fit(X, y)


class LargerNodes(pyimpl.RandomSurvivalForest):
    def fit(self, X, y):
        self.nodesize += 1
        return super().fit(X, y)


def slightly_off(X, y, X_new, ntree, random_state):
    return pyimpl.RandomSurvivalForest(ntree, random_state=random_state).fit(X, y).predict(X_new) * 1.001


def forest(r_session, candidate, data=VETERAN, **options):
    return compare(
        "forest", data, **SURVIVAL, settings={"ntree": 20}, candidate=candidate, session=r_session, **options
    )


@pytest.mark.parametrize(
    ("procedure", "data", "options"),
    [
        ("forest", VETERAN, {"settings": {"ntree": 5, "ntime": None, "use.uno": False, "na.action": "na.omit"}}),
        ("survival-tree", VETERAN, {"factors": "celltype"}),
        ("forest-brier", VETERAN, {"settings": {"ntree": 5}}),
        ("forest-brier", datasets.load("pbc"), {"settings": {"ntree": 5, "na_action": "impute"}}),
        (
            "forest-brier",
            datasets.load("pbc"),
            {"settings": {"ntree": 5, "na_action": "impute", "convention": "randomForestSRC"}},
        ),
        ("concordance", VETERAN, {"risk": "karno", "settings": {"convention": "pec", "tiedOutcomeIn": False}}),
        ("brier", SCORED, {"survival": "S_*"}),
        ("brier", SCORED, {"survival": "S_50,S_200", "times": "50,200", "settings": {"convention": "pec-cox"}}),
        ("survival-curve", VETERAN, {}),
        ("logrank", VETERAN, {"group": "celltype"}),
        ("adaboost", datasets.load("biopsy"), {"outcome": "y", "settings": {"iter": 3, "bag.frac": 0.7}}),
        ("tree", PIMA, {"outcome": "y", "settings": {"prune": "misclass"}}),
        ("classification-table", VETERAN.assign(call=VETERAN["trt"] - 1), {"outcome": "event", "predicted": "call"}),
    ],
)
def test_pyimpl_agrees_in_every_procedure(r_session, procedure, data, options):
    verdict = compare(procedure, data, **({} if "outcome" in options else SURVIVAL), **options, session=r_session)
    assert verdict.status in (Status.IDENTICAL, Status.WITHIN_TOLERANCE), verdict
    assert str(len(data)) in verdict.notes[0]


def test_other_random_numbers_are_equivalent_unless_exactness_is_demanded(r_session):
    verdict = forest(r_session, OtherSeeds)
    assert verdict.status == Status.EQUIVALENT
    quantities = [f"{rows}{what}" for rows in ("", "oob_", "new_") for what in ("mortality", "chf", "survival")]
    assert {each.output for each in verdict.intervals} == {*quantities, "oob_error", "new_error"}
    assert "--exact" in verdict.notes[-1]
    assert forest(r_session, OtherSeeds, exact=True).divergence.output == "inbag"


@pytest.mark.parametrize(("candidate", "output"), [(LargerNodes, "nodes"), (slightly_off, "new_mortality")])
def test_a_port_with_rs_random_numbers_is_not_let_off(r_session, candidate, output):
    verdict = forest(r_session, candidate)
    assert (verdict.status, verdict.divergence.output, verdict.intervals) == (Status.DIFFERS, output, ())


def test_a_cut_that_parts_the_training_rows_alike_is_caught(r_session):
    def lower_cuts(X, y, X_new):
        return pyimpl.ClassificationTree().fit(X, y).predict_proba(X_new + 0.4)

    data = PIMA[["glu", "age", "bp", "y"]]  # whole numbers, so no training row is within 0.4 below a cut of its node
    assert compare("tree", data, outcome="y", candidate=lower_cuts, session=r_session).status.agrees

    def higher_cuts(X, y, X_new):
        return pyimpl.ClassificationTree().fit(X, y).predict_proba(X_new - 0.4)

    verdict = compare("tree", data, outcome="y", candidate=higher_cuts, session=r_session)
    assert verdict.status == Status.DIFFERS
    assert verdict.divergence.where.startswith("mixed row")


def test_rows_have_the_users_numbers(r_session):
    def wrong_in_third_row_used(X, y, X_new, ntree, random_state):
        values = pyimpl.RandomSurvivalForest(ntree, random_state=random_state).fit(X, y).predict(X_new)
        return values + (np.arange(len(values)) == 2)

    data = VETERAN.assign(age=VETERAN["age"].mask(VETERAN.index < 2))
    whole, used = (forest(r_session, wrong_in_third_row_used, each, exact=True) for each in (data, data.dropna()))
    assert (whole.divergence.where, used.divergence.where) == ("row 5", "row 3")


def test_large_forests_leave_out_leaf_curves_and_most_rows_curves(live_r):
    def made(ntree):
        return Comparison("forest", datasets.load("peakVO2"), SURVIVAL, None, Terms({"ntree": ntree, "nodesize": 1}))

    large = made(60)
    assert "without_leaf_curves" not in made(1).case.data
    large.case = replace(large.case, arguments={"ntree": 2})
    verdict = large.judge(live_r)
    assert verdict.status.agrees
    assert "leaf_chf" not in verdict.sides.r
    assert len(verdict.sides.r["chf"]) == 1000


def test_pecs_own_rounding_is_allowed_but_one_wrong_pair_is_not(r_session):
    time, risk, censoring = np.random.default_rng(1).exponential(size=(3, 12_000))
    data = pd.DataFrame({"time": np.minimum(time, censoring), "event": time < censoring, "risk": risk - time})

    def judged(candidate):
        settings = {"convention": "pec"}
        return compare(
            "concordance", data, **SURVIVAL, risk="risk", settings=settings, candidate=candidate, session=r_session
        )

    def one_pair_off(y, risk):
        result = concordance(y, risk, "pec")
        return result.value + 1 / result.comparable

    assert "rounding of pec's sum" in judged(None).notes[-1]
    assert judged(one_pair_off).status == Status.DIFFERS


@pytest.mark.live
def test_the_command_reports_a_statistical_verdict(tmp_path, capsys):
    reports = ["--json", str(tmp_path / "out.json"), "--html", str(tmp_path / "out.html")]
    data = [str(DATA_FOLDER / "Pima.csv"), "--outcome", "y", "--set", "iter=3", "--seeds", "5"]
    assert main(["compare", "adaboost", *data, "--candidate", "sklearn-adaboost", *reports]) == 1
    assert "given to R alone: bag_frac=0.5, cp=0.01" in capsys.readouterr().out
    (verdict,) = json.loads((tmp_path / "out.json").read_text())["verdicts"]
    assert {each["status"] for each in verdict["intervals"] if each["measure"] == "per-row gap"} == {"differs"}
    assert "Row by row" in (tmp_path / "out.html").read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["forest", *FILE, "--set", "ntrees=5"], "Did you mean ntree?"),
        (["forest", *FILE, "--set", "ntree=many"], "ntree"),
        (["forest", *FILE, "--set", "nodesize=0"], "nodesize"),
        (["forest", *FILE, "--seed", "3000000000"], "seed"),
        (["forest", *FILE, "--margin", "ibs=0"], "above 0"),
        (["forest", *FILE, "--set", "sampsize=2000000000", "--set", "samptype=swr"], "sampsize"),
        (["forest", *FILE, "--set", "ntree=5", "--set-r", "ntree=6"], "both for R alone"),
        (["forest", *FILE, "--set-r", "ntree=6"], "describe a candidate"),
        (["forest", *FILE, "--candidate", "sksurv-forest", "--by-rank", "survival"], "cannot be judged by rank"),
        (["forest", *FILE, "--seeds", "1"], "seeds"),
        (["forest", *FILE, "--candidate", "sklearn-tree"], "stands for tree"),
        (["forest-brier", *FILE, "--candidate", "sksurv-forest"], "takes no candidate"),
        (["concordance", *FILE, "--risk", "age", "--set", "convention=lifelines"], "R has no convention"),
        (["concordance", *FILE, "--risk", "age", "--set", "tiedMatchIn=FALSE"], "takes no tied_match_in"),
        (["concordance", *FILE, "--risk", "age,karno"], "one column"),
    ],
)
def test_bad_input_is_refused_before_r_starts(words, message, capsys, monkeypatch):
    monkeypatch.delattr(LiveR, "answer")
    assert main(["compare", *words]) == 2
    assert message in capsys.readouterr().err


def test_the_function_is_imported_only_when_asked_for():
    code = "import sys, parity.cli; parity.cli._parser(); assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
