import numpy as np
import pytest

from parity import datasets
from parity.errors import InputError
from parity.ground.verdict import Status
from parity.study import protocol
from tests.parity.study import small


def test_a_fold_is_what_an_r_script_gives(by_hand):
    row = small.survival(repeats=2, seed=7).replicates.iloc[4]
    assert (row["repeat"], row["fold"]) == (2, 2)
    settings = {"seed": 7, "number": 2, "folds": 3, "fold": 2, "ntree": 30, "nodesize": int(row["pruned_nodesize"])}
    expected = by_hand("survival_fold", data=datasets.load("veteran"), **settings)
    assert len(expected) == 6
    for name, value in expected.items():
        assert row[name] == pytest.approx(value[0], rel=1e-12), name


def test_a_split_is_what_an_r_script_gives(by_hand):
    row = small.boosting(seed=5).replicates.iloc[2]
    expected = by_hand("boosting_split", data=datasets.load("TRACE"), seed=5, number=3, iter=10)
    assert row[["depth3_tn", "depth3_fn", "depth3_fp", "depth3_tp"]].tolist() == expected.tolist()


@pytest.mark.live
@pytest.mark.parametrize(
    ("run", "changes"),
    [
        (small.survival, {"folds": 2, "also": "cox,rpart"}),
        (small.survival, {"folds": 2, "prune_on": "test", "concordance": "pec", "brier": "pec-cox", "horizon": 200}),
        (small.survival, {"folds": 2, "prune_on": "test", "concordance": "uno", "brier": "randomForestSRC"}),
        (small.boosting, {"repeats": 2}),
    ],
)
def test_both_engines_agree_in_every_cell(run, changes):
    study = run(engine="both", **changes)
    assert [verdict.status.agrees for verdict in study.verdicts] == [True, True]
    assert study.replicates_r.columns.equals(study.replicates.columns)


@pytest.mark.live
def test_an_engine_that_strays_is_caught(monkeypatch):
    def stray(case, right=protocol.ENGINES["python"]):
        outputs = right(case)
        return outputs | {"new_class": outputs["new_class"][::-1]} if case.arguments.get("maxdepth") == 2 else outputs

    for name in ("python", "python with R's defects"):
        monkeypatch.setitem(protocol.ENGINES, name, stray)
    (verdict,) = small.boosting(engine="both", repeats=1).verdicts
    assert verdict.status == Status.DIFFERS
    assert verdict.divergence.where.startswith("boosting, depth 2")


@pytest.mark.parametrize(("prune_on", "sees_the_test_fold"), [("train", False), ("test", True)])
def test_only_the_papers_pruning_looks_at_the_test_fold(monkeypatch, prune_on, sees_the_test_fold):
    cases = []

    def watched(case, right=protocol.ENGINES["python"]):
        cases.append(case)
        return right(case)

    monkeypatch.setitem(protocol.ENGINES, "python", watched)
    small.survival(folds=2, prune_on=prune_on)
    forest = next(index for index, case in enumerate(cases) if case.procedure == "forest")
    trials = [case for case in cases[:forest] if "nodesizes" in case.arguments]
    seen = {row for case in trials for frame in case.data.values() for row in frame.index}
    assert seen >= set(cases[forest].data["train"].index)
    assert (not seen.isdisjoint(cases[forest].data["test"].index)) == sees_the_test_fold


def test_the_summary_and_the_choice_of_size_follow_from_the_replicates():
    study = small.survival(folds=5)
    rows, summary = study.replicates, study.summary.set_index(["measure", "method"])
    tree = summary.loc["IBS", "saturated tree"]
    assert tree["optimism"] == pytest.approx((rows["saturated_test_ibs"] - rows["saturated_training_ibs"]).mean())
    assert [tree["test_low"], tree["test_high"]] == pytest.approx(
        np.percentile(rows["saturated_test_ibs"], [2.5, 97.5])
    )
    assert summary.loc["C-index", "saturated tree"]["optimism"] > 0.2
    assert study.node_sizes["times_chosen"].sum() == 5


def test_a_fold_without_a_comparable_pair_is_counted():
    data = datasets.load("simulated-censored")[:60]
    study = small.survival(data, folds=12)
    undefined = study.replicates["forest_test_c"].isna().sum()
    assert undefined >= 12 - data["event"].sum() > 0
    assert f"{undefined} of 12 test folds have no comparable pair" in "".join(study.notes)
    assert study.summary["test"].notna().all()


def test_a_death_in_every_leaf_bounds_the_number_of_leaves():
    data = datasets.load("simulated-censored")
    ruled, free = (small.survival(data, folds=2, death_in_every_leaf=rule).replicates for rule in (True, False))
    assert ruled["saturated_leaves"].sum() <= data["event"].sum() < free["saturated_leaves"].sum()


def test_an_undefined_ppv_is_counted_and_not_taken_as_zero():
    data = datasets.load("TRACE")[["sex", "diabetes", "y"]]
    ppv = small.boosting(data).variability.set_index(["measure", "method"]).loc["ppv", "pruned tree"]
    assert ppv["undefined"] == 3
    assert np.isnan(ppv["median"])


def test_a_split_that_cannot_be_fitted_is_reported():
    data = datasets.load("TRACE")[:40].assign(y=[1] + [0] * 39)
    study = small.boosting(data, repeats=8, settings={"iter": 2})
    assert study.n_failed == (study.replicates["failure"].str.contains("only one class")).sum() > 0
    assert "replicates failed" in study.notes[-1]


@pytest.mark.parametrize(
    ("run", "changes", "message"),
    [
        (small.survival, {"folds": 100}, "too few for 100 folds"),
        (small.survival, {"repeats": 0}, "repeats"),
        (small.survival, {"repeats": 10**6}, "up to 100,000 replicates"),
        (small.survival, {"settings": {"ntrees": 5}}, "Did you mean ntree"),
        (small.survival, {"settings": {"ntree": 0}}, "ntree"),
        (small.survival, {"concordance": "best"}, "harrell"),
        (small.survival, {"engine": "r", "death_in_every_leaf": True}, "--engine python"),
        (small.survival, {"engine": "both", "brier": "scikit-survival"}, "R cannot score"),
        (small.boosting, {"data": datasets.load("iris")}, "3 classes"),
        (small.boosting, {"jobs": 0}, "jobs"),
    ],
)
def test_bad_settings_are_refused_and_leave_nothing(tmp_path, run, changes, message):
    with pytest.raises(InputError, match=message):
        run(out=tmp_path, **changes)
    assert not any(tmp_path.iterdir())


def test_the_simulated_cohorts_have_the_published_margins():
    first, second = datasets.load("simulated-survival-cohort"), datasets.load("simulated-boosting-cohort")
    assert (*first.shape, first["event"].sum()) == (607, 13, 204)
    assert first["age"].agg(["mean", "std"]).round(2).tolist() == [61.34, 13.46]
    assert second.shape == (9484, 34)
    table = small.boosting(second, repeats=1, settings={"iter": 1}).baseline.set_index("variable")
    assert table.loc["age", ["outcome no", "outcome yes"]].tolist() == ["68 (56 to 77)", "80 (73 to 86)"]
    assert table.loc["shock", ["outcome no", "outcome yes"]].tolist() == ["51 (0.6%)", "99 (9.3%)"]
