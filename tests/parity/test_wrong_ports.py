"""No wrong port may pass, whichever command meets it, and a right one must."""

import json
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from parity import datasets
from parity.cli import main
from parity.comparing.comparison import Comparison, Terms
from parity.ground.files import DATA_FOLDER
from parity.ground.verdict import Status
from parity.judging.candidates import load
from parity.views.terminal import describe
from pyimpl import AdaBoost, RandomSurvivalForest
from tests.parity import wrong_ports as ports

PORTS = ports.__name__
GBSG2, PIMA = datasets.load("GBSG2")[::2], datasets.load("Pima")
SURVIVAL, CLASSES = {"time": "time", "event": "event"}, {"outcome": "y"}
JOBS = {
    "forest": ("forest", GBSG2, SURVIVAL, {"ntree": 30}),
    "small nodes": ("forest", GBSG2, SURVIVAL, {"ntree": 30, "nodesize": 3}),
    "importance": ("forest", GBSG2, SURVIVAL, {"ntree": 30, "importance": "permute"}),
    "imputed": (
        "forest",
        GBSG2.assign(age=GBSG2["age"].mask(GBSG2.index % 10 == 0)),
        SURVIVAL,
        {"ntree": 30, "na_action": "impute"},
    ),
    "survival-tree": ("survival-tree", GBSG2, SURVIVAL, {"nodesize": 20}),
    "adaboost": ("adaboost", PIMA, CLASSES, {"iter": 12}),
    "incomplete": ("adaboost", PIMA.assign(glu=PIMA["glu"].mask(PIMA.index % 4 == 0)), CLASSES, {"iter": 12}),
    "tree": ("tree", PIMA, CLASSES, {}),
    "pruned": ("tree", PIMA, CLASSES, {"prune": "misclass"}),
}


class RememberedR:
    """R's runs serve every port of a job."""

    def __init__(self, live):
        self._live, self._answers = live, {}
        self.following = live.following

    def answer(self, case):
        key = case.input_hash(), case.wanted
        return self._answers.get(key) or self._answers.setdefault(key, self._live.answer(case))


@pytest.fixture(scope="module")
def judged(live_r):
    r = RememberedR(live_r)

    def judge(job, port, **terms):
        procedure, data, columns, settings = JOBS[job]
        return Comparison(procedure, data, columns, load(port), Terms(**{"settings": settings} | terms)).judge(r)

    return judge


@pytest.mark.parametrize("fault", ports.WRONG)
def test_a_wrong_port_differs(judged, fault):
    verdict = judged(*ports.WRONG[fault])
    assert verdict.status == Status.DIFFERS, describe(verdict)


@pytest.mark.parametrize(
    ("job", "port"),
    [
        ("forest", ports.Forest),
        ("imputed", ports.Bare),
        ("survival-tree", ports.Survival),
        ("incomplete", ports.BareBoost),
    ],
)
def test_a_right_port_on_other_seeds_agrees(judged, job, port):
    verdict = judged(job, port)
    assert verdict.status.agrees, describe(verdict)


def test_a_verdict_says_what_decided_it_and_what_it_left(judged):
    text = describe(judged(*ports.WRONG["incomplete rows reversed"]))
    assert "Decided by the per-row gap of new_probability (incomplete rows)" in text
    verdict = judged("forest", ports.Bare)
    assert {each.output for each in verdict.intervals} == {"survival", "new_survival"}
    assert all(name in " ".join(verdict.not_judged) for name in ("new_mortality", "oob_error", "missing values"))
    assert "inbag, nodes, membership" in " ".join(judged("forest", ports.Forest).not_judged)


def test_an_ignored_seed_is_named(judged):
    for terms in ({}, {"exact": True}):
        assert "it ignores the seed" in describe(judged("forest", ports.IgnoresSeed, **terms))
    fixed = judged("forest", lambda X, y, ntree: RandomSurvivalForest(ntree, random_state=5).fit(X, y), exact=True)
    assert "takes neither random_state nor seed" in describe(fixed)


@pytest.mark.parametrize("exact", [False, True])
def test_an_output_that_raises_has_failed(judged, exact):
    verdict = judged("forest", ports.BrokenProperty, exact=exact)
    assert (verdict.status, "in inbag, AttributeError" in verdict.reason) == (Status.DIFFERS, True)


def test_an_output_defined_otherwise_is_judged_by_rank(judged):
    for base, status in ((ports.Forest, Status.EQUIVALENT), (RandomSurvivalForest, Status.WITHIN_TOLERANCE)):
        port = ports.with_method(base, "predict", lambda self, risk: np.log1p(risk))
        assert judged("forest", port).status == Status.DIFFERS
        verdict = judged("forest", port, by_rank=["mortality"])
        assert (verdict.status, "ranks were judged" in describe(verdict)) == (status, True)
    reversed_risk = ports.with_method(RandomSurvivalForest, "predict", lambda self, risk: -risk)
    assert judged("forest", reversed_risk, by_rank=["mortality"]).status == Status.DIFFERS


@pytest.mark.parametrize(
    ("job", "port"),
    [
        ("forest", make_pipeline(RandomSurvivalForest(7, random_state=5))),
        ("forest", lambda: make_pipeline(FunctionTransformer(), make_pipeline(RandomSurvivalForest()))),
        ("forest", GridSearchCV(make_pipeline(RandomSurvivalForest()), {"randomsurvivalforest__nsplit": [10]}, cv=2)),
        ("adaboost", GridSearchCV(AdaBoost(), {"nu": [0.1]}, cv=2)),
    ],
)
def test_the_seed_and_settings_reach_a_wrapped_estimator(judged, job, port):
    verdict = judged(job, port)
    assert (verdict.status, "nodes" in verdict.sides.other) in [
        (Status.IDENTICAL, True),
        (Status.WITHIN_TOLERANCE, True),
    ]


def test_a_pipelines_own_steps_are_part_of_what_is_judged(judged):
    halves = FunctionTransformer(lambda X: X.assign(pnodes=X["pnodes"] // 2))
    assert judged("forest", make_pipeline(halves, RandomSurvivalForest())).status == Status.DIFFERS


def test_rs_side_can_be_set_alone(judged):
    terms = {"settings": {}, "r_settings": {"ntree": 30}, "exact": True}
    assert judged("forest", RandomSurvivalForest(30), **terms).status.agrees
    assert judged("forest", RandomSurvivalForest(31), **terms).status == Status.DIFFERS


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The exit status and the verdicts of a command, whose report replaces an earlier one."""
    monkeypatch.chdir(tmp_path)

    def command(*words):
        Path("report.json").write_text('{"verdicts": "an earlier run\'s"}')
        status = main([*map(str, words), "--json", "report.json"])
        return status, json.loads(Path("report.json").read_text())["verdicts"] if Path("report.json").exists() else None

    return command


@pytest.fixture
def with_r(r_session, monkeypatch):
    for module in ("rbridge", "parity.fuzzing.run"):
        monkeypatch.setattr(f"{module}.RSession", lambda timeout: nullcontext(r_session))


def test_a_crash_gets_a_verdict_in_compare(run, with_r):
    words = ["adaboost", DATA_FOLDER / "Pima.csv", "--outcome", "y", "--set", "iter=2"]
    status, (verdict,) = run("compare", *words, "--candidate", f"{PORTS}:Crashes")
    assert (status, "crashed (Segmentation fault)" in verdict["reason"]) == (1, True)


def test_a_hang_gets_a_verdict_in_check_and_is_not_waited_for_again(run):
    status, verdicts = run("check", "tree/kyphosis", "--candidate", f"{PORTS}:Hangs", "--timeout", 2)
    assert (status, "no answer within 2 s" in verdicts[0]["reason"]) == (1, True)
    assert [each["status"] for each in verdicts] == ["differs", "not run", "not run"]


def test_an_exit_on_import_gets_a_verdict(run):
    Path("script.py").write_text("import os\nprint('done')\nos._exit(0)")
    status, (verdict,) = run("check", "tree/kyphosis/default", "--candidate", "script.py:Tree")
    assert (status, "quit with status 0" in verdict["reason"]) == (1, True)


@pytest.mark.parametrize(
    ("procedure", "port", "words"),
    [
        ("forest", "Exits", "quit with status 0"),
        ("forest", "UnseenAsFirstLevel", "new_"),
        ("adaboost", "BoostUnseenAsFirstLevel", "new_score"),
        ("tree", "MissingAsZero", "new_probability"),
        ("survival-tree", "TreeRowsDropped", "mortality"),
    ],
)
def test_fuzzing_finds_a_fault_in_new_rows_or_an_exit(run, with_r, procedure, port, words):
    status, (verdict,) = run("fuzz", procedure, "--candidate", f"{PORTS}:{port}", "--seed", 1, "--shrink-seconds", 0)
    assert (status, words in f"{verdict['reason']} {verdict['divergence']}") == (1, True)


def test_no_earlier_report_outlasts_bad_input_or_an_internal_error(run, monkeypatch, capsys):
    assert run("check", "no-such-case") == (2, None)
    monkeypatch.setattr("parity.judging.exact.run_pyimpl", lambda case: 1 / 0)
    assert run("check", "logrank") == (3, None)
    assert "internal error" in (said := capsys.readouterr().err)
    assert "Traceback" not in said


def test_a_report_cannot_replace_the_data(run):
    assert run("compare", "tree", "report.json", "--outcome", "y") == (2, "an earlier run's")
