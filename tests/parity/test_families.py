"""The forests for competing risks, numbers and classes in data files, comparisons and audits."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from parity import compare, datasets
from parity.audit import audit
from parity.checking.cases import check
from parity.comparing.statistical import judge_statistically
from parity.comparing.statistical.impossible import impossibility
from parity.errors import InputError
from parity.ground.case import Case
from parity.ground.verdict import Status
from parity.judging.engines import LiveR, run_pyimpl
from parity.judging.exact import judge_pyimpl
from parity.procedures import catalog
from parity.reading import competing_cohort
from pyimpl import CompetingRiskForest
from rbridge import RSession
from tests.live import assert_agrees

FOLLIC = datasets.load("follic")
TRAIN = {
    "competing-forest": FOLLIC[::2],
    "regression-forest": datasets.load("Carseats").rename(columns={"Sales": "y"})[:200],
    "classification-forest": datasets.load("iris"),
}
SETTINGS = {"competing-forest": {"ntime": 10}}


def cohort_of(status, **choices):
    return competing_cohort(pd.DataFrame({"t": range(len(status)), "s": status, "x": 1}), "t", "s", **choices)


def test_numbers_are_statuses_as_they_stand():
    cohort = cohort_of([0, 5, 2, None, 2.0])
    assert cohort.frame["event"].tolist() == [0, 5, 2, 2]
    assert "Cause 1: 2, where s is 2. Cause 2: 1, where s is 5. Censored: 1, where it is 0." in cohort.statement


def test_causes_are_numbered_in_the_order_named():
    cohort = cohort_of(["dead", "well", "relapse", "lost"], event_value="Relapse,dead")
    assert cohort.frame["event"].tolist() == [2, 0, 1, 0]
    assert cohort_of([1, 2, 3], event_value=[3, 2]).frame["event"].tolist() == [0, 2, 1]


@pytest.mark.parametrize(("event_value", "status"), [(None, [0, 1, 2]), ("2,relapse", [0, 2, 1])])
def test_labelled_codes_are_statuses(tmp_path, event_value, status):
    labels = {"s": {0: "well", 1: "relapse", 2: "dead"}}
    frame = pd.DataFrame({"t": [1, 2, 3], "s": [0, 1, 2], "x": 1})
    frame.to_stata(tmp_path / "a.dta", write_index=False, value_labels=labels)
    assert competing_cohort(tmp_path / "a.dta", "t", "s", event_value=event_value).frame["event"].tolist() == status


@pytest.mark.parametrize(
    ("status", "event_value", "words"),
    [
        (["dead", "well", "relapse"], None, "List the causes in order"),
        ([0, 1, -2], None, "row 3 has '-2'"),
        ([0, 1, 1.5], None, "row 3 has '1.5'"),
        ([0, 1, 1], None, "has 1 cause"),
        ([0, 1, 2], "2", "has 1 cause"),
        ([0, 1, 2], "1,1", "twice"),
        ([0, 1, 2], "1,3", "never holds '3'"),
    ],
)
def test_a_doubtful_status_is_refused(status, event_value, words):
    with pytest.raises(InputError, match=words):
        cohort_of(status, event_value=event_value)


def case_of(procedure, seed=1):
    train = TRAIN[procedure]
    return Case("", procedure, {"train": train, "test": train[:9]}, {"ntree": 20} | SETTINGS.get(procedure, {}), seed)


@pytest.mark.parametrize(
    ("procedure", "name", "change", "words"),
    [
        ("competing-forest", "new_cif", lambda right: 1 - np.exp(-3 * right["new_chf"]), "more than 1 over the causes"),
        ("competing-forest", "new_cif", lambda right: right["new_cif"][:, ::-1], "falls with time"),
        ("competing-forest", "new_cif", lambda right: right["new_cif"].transpose(0, 2, 1), "has the shape"),
        ("competing-forest", "new_time_lost", lambda right: right["new_cif"].sum(axis=1), "area under"),
        ("competing-forest", "oob_error", lambda right: right["oob_error"][::-1], "1 - C"),
        ("regression-forest", "oob_error", lambda right: np.sqrt(right["oob_error"]), "mean squared error"),
        ("regression-forest", "new_prediction", lambda right: right["new_prediction"] * 20, "within the range"),
        ("classification-forest", "oob_class", lambda right: right["oob_class"][::-1], "likeliest"),
        ("classification-forest", "oob_class_error", lambda right: 1 - right["oob_class_error"], "the error of"),
    ],
)
def test_what_no_seed_could_give_is_found_in_one_run(procedure, name, change, words):
    case = case_of(procedure)
    r, right = run_pyimpl(case), run_pyimpl(case_of(procedure, seed=2), r_defects=False)
    assert not impossibility(case, r, right)
    assert words in impossibility(case, r, right | {name: change(right)})


def with_arguments(**changes):
    return lambda case: run_pyimpl(replace(case, arguments=case.arguments | changes))


def with_less_of_the_rare_cause(case):
    outputs = run_pyimpl(case)
    return outputs | {name: outputs[name] * [1, 0.85] for name in ("new_cif", "new_time_lost")}


@pytest.mark.parametrize(
    ("procedure", "port", "status"),
    [
        *((procedure, run_pyimpl, Status.EQUIVALENT) for procedure in TRAIN),
        ("competing-forest", with_arguments(splitrule="logrank"), Status.DIFFERS),
        ("competing-forest", with_arguments(cause=1), Status.DIFFERS),
        ("competing-forest", with_less_of_the_rare_cause, Status.DIFFERS),
        ("regression-forest", with_arguments(nodesize=10), Status.DIFFERS),
        ("regression-forest", with_arguments(mtry=2), Status.DIFFERS),
        ("classification-forest", with_arguments(nodesize=10), Status.DIFFERS),
    ],
)
def test_the_statistical_judge(procedure, port, status):
    """pyimpl stands in for R, whose model it gives. The judge has other seeds for each side."""
    wanted = ("new_cif", "new_time_lost", "new_prediction", "new_probability")
    assert judge_statistically(replace(case_of(procedure), wanted=wanted), run_pyimpl, port).status == status


@pytest.mark.live
def test_a_class_as_candidate_gets_rs_arguments(r_session):
    options = {"settings": {"ntree": 3, "cause": 2, "ntime": 5}, "session": r_session, "candidate": CompetingRiskForest}
    assert compare("competing-forest", FOLLIC[::4], time="time", event="event", **options).status.agrees


@pytest.mark.live
@pytest.mark.parametrize(
    ("kind", "model", "mtry"), [("regression", RandomForestRegressor, 5), ("classification", RandomForestClassifier, 2)]
)
def test_scikit_learns_forests_get_rs_arguments(r_session, kind, model, mtry):
    """Carseats' 10 predictors make 12 columns, so R's 4 of them become 5."""
    options = {"settings": {"ntree": 3}, "seeds": 5, "session": r_session, "outcome": "y"}
    verdict = compare(f"{kind}-forest", TRAIN[f"{kind}-forest"], candidate=model, **options)
    assert verdict.intervals
    assert f"n_estimators=3, max_features={mtry}" in "".join(verdict.notes)


CLAIMS = """
data = {{ name = "{}", {} }}
claim = [{{ kind = "result", {} }}]
[[analysis]]
name = "forest"
steps = [
  {{ do = "seed", seed = 1 }}, {{ do = "split", share = "2/3" }},
  {{ do = "fit", model = "{}-forest", settings = {{ ntree = 4 }} }},
  {{ do = "predict", on = "test" }}, {{ do = "predict", on = "oob" }}, {{ do = "score" }},
]
"""


@pytest.mark.live
@pytest.mark.parametrize(
    "parts",
    [
        ("follic", 'time = "time", event = "event"', 'c_index = ["0.555555", "0.555555"]', "competing"),
        ("Carseats", 'outcome = "Sales"', 'mse = "5.555555"', "regression"),
        ("Pima", 'outcome = "y"', 'accuracy = "0.555555"', "classification"),
    ],
    ids=lambda parts: parts[-1],
)
def test_an_audit_reruns_them_as_r_does(tmp_path, monkeypatch, parts):
    monkeypatch.setattr("parity.audit.rerun.explain", lambda *arguments: [])  # which would try 20 other seeds
    (tmp_path / "claims.toml").write_text(CLAIMS.format(*parts))
    ours, theirs = (audit(tmp_path / "claims.toml", live=live).verdicts[0].notes[0] for live in (False, True))
    assert ours == theirs
    assert "nan" not in ours


@pytest.mark.parametrize("pattern", ["forest/GBSG2/default", "forest/veteran/three-passes", "regression-forest/"])
def test_codes_held_by_row_give_rs_forest(monkeypatch, pattern):
    """Only long data have that second copy, and R's answers for those are too large to ship."""
    monkeypatch.setattr("pyimpl.forest.preparing._MANY_ROWS", 0)
    assert [each.case for each in check(catalog.select(pattern)) if not each.status.agrees] == []


@pytest.mark.live
def test_a_new_row_without_its_class_gets_no_label_beside_an_unseen_level():
    levels = ["a", "b", "unseen"]
    train = pd.DataFrame({"x": pd.Categorical(list("ab") * 15), "y": pd.Categorical(list("pq") * 15)})
    test = pd.DataFrame({"x": pd.Categorical(levels, levels), "y": pd.Categorical([None, "q", "q"], list("pq"))})
    case = Case("unseen", "classification-forest", {"train": train, "test": test}, {"ntree": 5})
    with RSession() as session:
        answer = LiveR(session).answer(case)
    assert answer.outputs["new_class"][0] == ""
    assert judge_pyimpl(case, answer).status.agrees


@pytest.mark.live
@pytest.mark.parametrize(
    ("procedure", "known", "new", "bootstrap"),
    [
        ("forest", {"time": range(1, 31), "event": 1}, {"time": 2, "event": 0}, "by.root"),
        ("competing-forest", {"time": range(1, 31), "event": [1, 2] * 15}, {"time": 2, "event": 0}, "by.root"),
        ("classification-forest", {"y": pd.Categorical(list("pq") * 15)}, {"y": pd.Categorical(list("pqq"))}, "none"),
    ],
)
def test_new_rows_that_r_neither_scores_nor_imputes(live_r, procedure, known, new, bootstrap):
    train = pd.DataFrame({"x": pd.Categorical(list("ab") * 15), **known})
    test = pd.DataFrame({"x": pd.Categorical(["a", "unseen", None]), **new})
    arguments = {"ntree": 5, "na_action": "impute", "bootstrap": bootstrap}
    case = Case("unscored", procedure, {"train": train, "test": test}, arguments)
    assert_agrees(live_r, case)
