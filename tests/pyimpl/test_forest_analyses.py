"""The follow-on functions' right figures, refusals and plots. Agreement with R is in tests/parity."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score

from parity import datasets
from pyimpl import (
    ClassificationForest,
    CompetingRiskForest,
    DataWarning,
    RandomSurvivalForest,
    RegressionForest,
    RRandom,
    competing_outcome,
    plots,
    survival_outcome,
)
from pyimpl.forest.analyses.subsampling import Subsample
from pyimpl.metrics import class_scores, confusion_matrix, two_class_scores

R_SCRIPT = Path(__file__).with_name("forest.R")
VETERAN = datasets.load("veteran")
X = VETERAN.drop(columns=["time", "event"]).assign(
    celltype=pd.Categorical.from_codes(VETERAN["celltype"].astype(int), ["none", "a", "b", "c", "d"])
)
OUTCOMES = {
    RandomSurvivalForest: survival_outcome(VETERAN["time"], VETERAN["event"]),
    CompetingRiskForest: competing_outcome(VETERAN["time"], VETERAN["event"] * np.resize([5, 2, 2], len(X))),
    RegressionForest: np.log(VETERAN["time"]),
    ClassificationForest: pd.cut(VETERAN["time"], [0, 30, 120, 1000], labels=["short", "middle", "long"]),
}
each_family = pytest.mark.parametrize("family", OUTCOMES)


def fitted(family, rows=X, **settings):
    return family(**{"ntree": 10, "nodesize": 4, "random_state": 1} | settings).fit(rows, OUTCOMES[family])


@each_family
def test_partial_over_all_trees_is_the_mean_prediction_for_the_altered_rows(family):
    forest = fitted(family)
    predict = getattr(forest, "predict_proba", forest.predict)
    expected = [predict(X.assign(age=age, celltype="c")).mean(axis=0) for age in (66, 41.5)]
    np.testing.assert_allclose(forest.partial("age", [66, 41.5], fixed={"celltype": "c"}, oob=False), expected)


@each_family
def test_partial_leaves_out_rows_that_were_never_out_of_bag(family):
    forest = fitted(family, X.assign(constant=1), ntree=3)
    assert np.isnan(forest.oob_prediction_).any()
    np.testing.assert_allclose(forest.partial("constant", 7)[0], np.nanmean(forest.oob_prediction_, axis=0))


def test_granules_have_a_row_for_each_input_row():
    with pytest.warns(DataWarning):
        forest = fitted(RegressionForest, X.assign(constant=[np.nan] + [1] * (len(X) - 1)))
    np.testing.assert_array_equal(forest.partial("constant", [0], granule=True)[:, 0], forest.oob_prediction_)


def test_a_target_is_the_cause_with_that_code_and_a_curve_has_its_start():
    forest = fitted(CompetingRiskForest)
    both = forest.partial("age", [50], times=[0, 90])
    assert (both[0, 0] == 0).all()
    np.testing.assert_array_equal(forest.partial("age", [50], times=[0, 90], target=2), both[..., 0])
    assert fitted(RandomSurvivalForest).partial("age", [50], times=0).item() == 1


def test_a_box_is_for_the_level_that_labels_it():
    forest = fitted(RegressionForest, mtry=6)
    effect = forest.partial_effects(["celltype"])["celltype"]
    assert effect.values.tolist() == list("abcd")
    np.testing.assert_allclose(effect.mean, forest.partial("celltype", list("abcd")))


def test_scores_of_classes_leave_out_only_the_rows_without_probabilities():
    y, p = list("aaabbb"), np.array([0.9, 0.4, np.nan, 0.4, 0.2, 1.0])
    shares = np.column_stack([p, 1 - p])
    right, in_r = (class_scores(y, shares, r_defects=each) for each in (False, True))
    assert (right.auc, in_r.auc) == pytest.approx((3.5 / 6, 3.5 / 9))
    assert (right.log_loss, in_r.log_loss) == pytest.approx((math.inf, -math.log(0.9 * 0.4 * 0.6 * 0.8) / 4))
    assert class_scores(y, pd.DataFrame({"b": 1 - p, "a": p})).auc == right.auc
    # The second row is found at a precision of t/(t + 1), and the tied pair at t/2t.
    assert two_class_scores(y, shares).pr_auc == pytest.approx((1 - math.log(2) + 0.5) / 2)
    table = confusion_matrix(y, ["a", "c", None, "b", "b", "a"])
    assert table.counts.to_numpy().tolist() == [[1, 0, 1], [1, 2, 0], [0, 0, 0]]
    assert table.misclassification == 0.4


def test_the_summary_has_the_auc_of_the_rows_that_were_out_of_bag():
    forest = fitted(ClassificationForest, ntree=3)
    known = ~np.isnan(forest.oob_prediction_[:, 0])
    y = OUTCOMES[ClassificationForest].astype(str)[known]
    assert forest.summary().auc == pytest.approx(roc_auc_score(y, forest.oob_prediction_[known], multi_class="ovo"))
    assert f"Rows by class: short = {sum(VETERAN['time'] <= 30)}, middle = " in str(forest.summary())
    assert fitted(RandomSurvivalForest, bootstrap="none").summary().error is None
    assert fitted(RandomSurvivalForest, ntime=1).summary().crps is None


def test_the_jackknife_over_every_subsample_gives_the_usual_standard_error_of_a_mean():
    values = np.array([1.0, 4, 6, 13])
    means = np.array([(a + b) / 2 for i, a in enumerate(values) for b in values[:i]])
    found = Subsample(pd.DataFrame([values.mean()]), means.reshape(-1, 1, 1), 0.5, 1.0, False)
    assert found.intervals().jackknife["standard_error"].item() == pytest.approx(values.std(ddof=1) / 2)


def test_tuning_changes_neither_the_forest_nor_its_stream_and_its_best_can_be_fitted_again():
    stream, y = RRandom(3), OUTCOMES[RegressionForest]
    forest = RegressionForest(ntree=5, random_state=stream)
    best = forest.tune(X, y, nodesize_try=[3], ntree_try=3).forest
    assert stream.runif() == RRandom(3).runif()
    assert not hasattr(forest, "oob_error_")
    assert best.oob_error_ == best.fit(X, y).oob_error_


def test_selection_starts_with_what_is_always_used():
    forest = fitted(RandomSurvivalForest)
    found = forest.var_select(always_use=["prior"])
    assert found.selected[0] == "prior"
    assert set(found.selected) == {"prior", *forest.minimal_depth().selected}


def test_a_depth_that_ties_with_the_threshold_is_selected_as_in_r(r_session):
    data = pd.DataFrame(np.random.default_rng(1).normal(size=(60, 11)), columns=[*"abcdefghij", "y"])
    stumps = [(p, ntree, 1) for p in range(2, 11) for ntree in (p, 2 * p)]
    settings = pd.DataFrame([*stumps, (2, 5, 9), (3, 9, 2), (7, 20, 9)], columns=["p", "ntree", "nodedepth"])
    answers = r_session.call("selected_by_depth", {"data": data, "settings": settings}, [R_SCRIPT])
    n_ties = 0
    for k, ((p, ntree, nodedepth), r) in enumerate(zip(settings.to_numpy(), answers, strict=True), 1):
        forest = RegressionForest(ntree, nodedepth=nodedepth, splitrule="random", seed=-k).fit(data.iloc[:, :p], data.y)
        thresholds = [forest.var_select(conservative=each).threshold for each in ("medium", "high", "low")]
        assert thresholds == list(r["thresholds"])
        found = forest.minimal_depth()
        assert list(data.columns.get_indexer(found.selected) + 1) == list(r["selected"])
        n_ties += np.isclose(found.depths, found.threshold, rtol=1e-14).any()
    assert n_ties > 10


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda forest: forest.partial("height", [1]), "not a predictor"),
        (lambda forest: forest.partial("celltype", [2]), "has no level 2"),
        (lambda forest: forest.partial("age", []), "one or more values"),
        (lambda forest: forest.partial("age", [1], fixed={"age": 2}), "both vary and be fixed"),
        (lambda forest: forest.partial("age", [1], type="mort", times=[5]), "not a curve"),
        (lambda forest: forest.partial("age", [1], target=1), "has neither"),
        (lambda forest: forest.var_select(method="vh"), "Variable hunting"),
        (lambda forest: forest.set_params(version="2.9.3").subsample(), "not 2.9.3"),
        (lambda forest: forest.var_select(always_use=3), "must name predictors"),
        (lambda forest: forest.subsample(2).intervals(target=[1]), "target must be one of"),
        (lambda forest: forest.subsample(joint=True), "does not support joint"),
        (lambda forest: forest.subsample(subratio=0.001), "A subsample of 0 rows"),
        (lambda forest: forest.tune(X, OUTCOMES[type(forest)], nodesize_try=[99]), "at most 43"),
        (lambda forest: forest.set_params(case_wt=X["age"]).tune(X, OUTCOMES[type(forest)]), "leave out"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call(fitted(RandomSurvivalForest))


def test_an_unfitted_forest_says_so():
    with pytest.raises(NotFittedError):
        RegressionForest().summary()


@each_family
def test_every_family_can_be_plotted(family):
    forest = fitted(family, importance=True, block_size=5)
    line, boxes, bars, errors = Figure().subplots(4)
    drawn, effect = plots.plot_partial(forest, "age", line).lines[0], forest.partial_effects(["age"])["age"]
    np.testing.assert_array_equal(drawn.get_xydata().T, [effect.values, effect.mean])
    labels = plots.plot_partial(forest, "celltype", boxes).get_xticklabels()
    assert [each.get_text() for each in labels] == list("abcd")
    importance = pd.DataFrame(forest.vimp(block_size=5))
    widths = [each.get_width() for each in plots.plot_importance(forest, bars).patches]
    assert sorted(widths) == sorted(importance.to_numpy().ravel())
    assert len(plots.plot_error(forest, errors).lines) == importance.shape[1]


def test_the_curves_of_competing_risks_are_incidences():
    forest = fitted(CompetingRiskForest)
    (line,) = plots.plot_survival(forest, X[:1], Figure().subplots(), target=5).lines
    assert line.get_ydata().tolist() == [0, *forest.predict_cumulative_incidence(X[:1])[0, :, 1]]
    with pytest.raises(ValueError, match="no curves"):
        plots.plot_survival(fitted(RegressionForest), X)
