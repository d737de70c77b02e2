"""Candidates against R's recorded answers."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier, ExtraTreesClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sksurv.ensemble import RandomSurvivalForest as TheirForest

import pyimpl
from parity.errors import InputError
from parity.ground.files import ANSWERS_FOLDER
from parity.ground.frames import predictors_of
from parity.ground.settings import known_settings, parse_settings
from parity.ground.verdict import Status
from parity.judging.candidates import judge_candidate, load
from parity.judging.candidates.building import build
from parity.judging.candidates.calling import Notes
from parity.judging.candidates.wrappers import innermost
from parity.judging.engines import RecordedR
from parity.procedures import catalog
from pyimpl.metrics import concordance, integrated_brier_score, kaplan_meier, logrank

STUMPS, HARRELL = "forest/veteran/stumps", "concordance/veteran/harrell"


def case_named(name):
    return next(case for case in catalog.select(name) if case.name == name)


def judged(name, candidate):
    case = case_named(name)
    return judge_candidate(case, RecordedR(ANSWERS_FOLDER).answer(case), load(candidate))


def fitted(X, y, **arguments):
    return pyimpl.RandomSurvivalForest(**arguments).fit(X, y)


def mortality(X, y, X_new, **arguments):
    return fitted(X, y, **arguments).predict(X_new)


@pytest.mark.parametrize(
    ("name", "candidate"),
    [
        (STUMPS, "pyimpl:RandomSurvivalForest"),
        (STUMPS, pyimpl.RandomSurvivalForest(random_state=99)),
        (STUMPS, lambda: pyimpl.RandomSurvivalForest()),
        (STUMPS, lambda ntree, random_state: pyimpl.RandomSurvivalForest(ntree, random_state=random_state)),
        (STUMPS, fitted),
        (STUMPS, mortality),
        ("survival-tree/veteran/saturated", "pyimpl:SurvivalTree"),
        ("adaboost/kyphosis/default", "pyimpl:AdaBoost"),
        ("tree/kyphosis/default", "pyimpl:ClassificationTree"),
        ("tree/kyphosis/default", "sklearn-tree"),
        (HARRELL, lambda y, risk: concordance(y, risk)),
        (HARRELL, lambda a, b, /: concordance(a, b).value),
        (HARRELL, lambda *data: {"c_index": concordance(*data).value}),
        (HARRELL, lambda t, d, r: concordance(pyimpl.survival_outcome(t, d), r).value),
        (HARRELL, lambda score, status, time: concordance(pyimpl.survival_outcome(time, status), score).value),
        (HARRELL, "sksurv.metrics:concordance_index_censored"),
        ("brier-cox/veteran/pec", "pyimpl.metrics:integrated_brier_score"),
        ("survival-curve/veteran/all-rows", "sksurv-curve"),
        ("logrank/veteran/celltype", "sksurv-logrank"),
    ],
)
def test_a_right_candidate_agrees_in_every_form(name, candidate):
    verdict = judged(name, candidate)
    assert verdict.status in (Status.IDENTICAL, Status.WITHIN_TOLERANCE), verdict


def test_the_first_wrong_node_is_named():
    class Midpoints(pyimpl.RandomSurvivalForest):
        @property
        def nodes_(self):
            return super().nodes_.assign(cut=lambda nodes: nodes["cut"] + 0.5 * (nodes["tree"] == 2))

    divergence = judged(STUMPS, Midpoints).divergence
    assert (divergence.output, divergence.where) == ("nodes", "tree 2, node 1 (root)")


@pytest.mark.parametrize(
    ("name", "candidate", "words"),
    [
        (HARRELL, lambda y, risk: 1 / 0, "ZeroDivisionError: division by zero (test_candidates.py, line"),
        (HARRELL, lambda y, risk: sys.exit(0), "SystemExit"),
        (HARRELL, lambda y, risk: None, "NoneType"),
        (HARRELL, lambda y, risk: "0.7", "numbers are needed"),
        (HARRELL, lambda y, risk: {"cindex": 0.7}, "'cindex'"),
        (HARRELL, lambda y, risk: np.nan, "NA"),
        (HARRELL, lambda y, risk: risk, "shape"),
        (STUMPS, lambda X, y, X_new: np.ones(3)[:, None], "shape"),
        (STUMPS, lambda: 5, "no fit method"),
    ],
)
def test_a_broken_candidate_differs(name, candidate, words):
    verdict = judged(name, candidate)
    assert verdict.status == Status.DIFFERS
    assert words in f"{verdict.reason} {verdict.divergence}"


@pytest.mark.parametrize("result", [lambda model: {}, lambda model: {"times": model.unique_times_}])
def test_too_few_outputs_are_no_pass(result):
    assert judged(STUMPS, lambda X, y, **arguments: result(fitted(X, y, **arguments))).status == Status.INCONCLUSIVE


def test_a_wrong_metric_comes_with_its_diagnosis():
    def weights_after_the_event(y, survival, times):
        return pyimpl.metrics.brier_score(y, survival, times, event_weight="G(T)").values

    assert "harrell+complement" in judged(HARRELL, lambda y, risk: 1 - concordance(y, risk).value).notes[0]
    assert "G(T)" in " ".join(judged("brier/simulated-ties/pec-event-times", weights_after_the_event).notes)


def limits(y, conf_type="log", conf_int=0.95):
    return kaplan_meier(y).interval(conf_type, conf_int)


@pytest.mark.parametrize(
    ("procedure", "right", "wrong"),
    [
        ("concordance-in-full", concordance, lambda y, risk: concordance(y, risk)),
        ("logrank-in-full", logrank, lambda y, group: logrank(y, group)),
        ("survival-interval", limits, lambda y: kaplan_meier(y).interval("log", 0.951)),
        ("brier-forest", integrated_brier_score, lambda y, survival, times: integrated_brier_score(y, survival, times)),
    ],
)
def test_a_metric_is_given_all_that_r_was(procedure, right, wrong):
    names = [case.name for case in catalog.all_cases() if case.procedure == procedure]
    assert [judged(name, right).status.agrees for name in names] == [True] * len(names)
    assert judged(names[1], wrong).status == Status.DIFFERS


def test_a_candidate_cannot_change_the_case():
    case = case_named(HARRELL)
    before = case.input_hash()
    load(lambda y, risk: risk.fill(0) or 0.5).run(case)
    assert case.input_hash() == before


def test_factors_become_numbers_and_unused_arguments_are_named():
    case = case_named("adaboost/Carseats/real-logistic")
    outputs, notes = load(ExtraTreesClassifier(3)).run(type(case)("", "adaboost", case.data, {"nu": 0.5}))
    assert outputs["new_probability"].shape == (len(case.data["test"]), 2)
    assert "ShelveLoc" in notes.remarks[0]
    assert notes.unused == {"nu": 0.5}


def test_adapters_translate_rs_defaults_for_a_class_but_leave_an_instance_its_own():
    case = case_named("forest/veteran/default")
    X, notes = predictors_of(case.data["train"]), Notes()
    model = build(TheirForest, case, X, notes)
    assert (model.n_estimators, model.min_samples_split, model.min_samples_leaf, model.max_features) == (500, 30, 1, 3)
    assert model.random_state == case.seed
    assert notes.unused == {"nsplit": 10, "samptype": "swor", "ntime": 150}
    assert build(TheirForest(7), case, X, Notes()).n_estimators == 7


def test_adaboosts_controls_reach_its_trees():
    case = case_named("adaboost/kyphosis/default")
    model = build(AdaBoostClassifier, case, case.data["train"].drop(columns="y"), Notes())
    assert (model.learning_rate, model.estimator.max_depth, model.estimator.min_samples_leaf) == (0.1, 30, 7)


@pytest.mark.parametrize(
    "target", [DecisionTreeClassifier, DecisionTreeClassifier(), make_pipeline(DecisionTreeClassifier())]
)
@pytest.mark.parametrize(("arguments", "sizes"), [({"minsize": 4}, (2, 4)), ({"mincut": 8}, (8, 16))])
def test_an_adapter_follows_an_argument_that_r_moves(target, arguments, sizes):
    # tree.control(200, minsize = 4)$mincut is 2, and tree.control(200, mincut = 8)$minsize is 16.
    case = replace(case_named("tree/kyphosis/default"), arguments=arguments)
    model = innermost(build(target, case, case.data["train"].drop(columns="y"), Notes()))
    assert (model.min_samples_leaf, model.min_samples_split) == sizes


@pytest.mark.parametrize("name", ["adaboost/kyphosis/levels-reversed", "adaboost/kyphosis/default"])
def test_a_functions_classes_are_in_sorted_order(name):
    def fit(X, y, **arguments):
        return pyimpl.AdaBoost(**arguments).fit(X, y)

    for method in ("predict_proba", "decision_function"):
        assert judged(
            name, lambda X, y, X_new, method=method, **given: getattr(fit(X, y, **given), method)(X_new)
        ).status.agrees
    assert judged(name, lambda X, y, X_new, **given: fit(X, y, **given).predict_proba(X_new)[:, ::-1]).status.differs


def test_a_candidate_is_found_in_the_current_folder_or_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name in ("a_port.py", "json.py"):
        (tmp_path / name).write_text("def c_index(y, risk):\n    return 0.25\n")
    for text in ("a_port:c_index", f"{tmp_path}/json.py:c_index"):
        assert load(text).run(case_named(HARRELL))[0] == {"c_index": 0.25}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("pyimpl", "MODULE:NAME"),
        ("no_such_port:f", "cannot be imported"),
        ("no_such_port.py:f", "no file"),
        ("pyimpl:Forest", "nothing called Forest"),
        ("math:pi", "is a float"),
        ("sklearn-tree", "stands for tree"),
        ("pyimpl:AdaBoost", "is a function"),
        (lambda a, b, c, d: 0, r"called as f\(y, risk\)"),
    ],
)
def test_a_bad_candidate_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        judged(HARRELL, text)


def test_settings_take_rs_spelling():
    texts = ["bag.frac=0.7", "iter = 1e2", "useUno=FALSE", "mtry=NULL", "ntime=c(1, 2.5)", 'type="real"', "cp=-1L"]
    known = ["bag_frac", "iter", "use_uno", "mtry", "ntime", "type", "cp"]
    assert known_settings(parse_settings(texts), known) == dict(
        zip(known, [0.7, 100, False, None, [1, 2.5], "real", -1], strict=True)
    )
    with pytest.raises(InputError, match=r"'itre'\. Did you mean iter"):
        known_settings(parse_settings(["itre=1"]), known)
    with pytest.raises(InputError, match="NAME=VALUE"):
        parse_settings(["iter"])
