import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv.linear_model import CoxPHSurvivalAnalysis

from parity import datasets
from pyimpl import AdaBoost, CoxPH, RandomSurvivalForest, RRandom, survival_outcome
from pyimpl.metrics import brier_score, concordance
from pyimpl.resampling import cindex, prediction_error, scoring


def load(name):
    data = datasets.load(name)
    return data.drop(columns=["time", "event"]), survival_outcome(data["time"], data["event"])


X, Y = load("veteran")


def as_summary_prints(curve):
    """Least, first quartile, median, mean, third quartile, greatest, and the number of NA."""
    least, lower, median, upper, most = np.nanquantile(curve, [0, 0.25, 0.5, 0.75, 1])
    return [*np.round([least, lower, median, np.nanmean(curve), upper, most], 4), np.isnan(curve).sum()]


def test_the_kaplan_meier_figures_published_with_pec_in_2013():
    """pec 2.2.9's tests set seed 17 and score a Cox model on `cost`, with the formula Surv(time, status) ~ 1,
    splitMethod "Boot632plus", B 11 and M 350. The weights are therefore marginal, and the Cox model draws nothing.
    """
    stream = RRandom(17, "Rounding")
    error = prediction_error(None, *load("cost"), "Boot632plus", B=11, M=350, random_state=stream, r_defects=True)
    assert as_summary_prints(error.apparent) == [0, 0.1716, 0.1889, 0.1861, 0.2352, 0.25, 0]
    assert as_summary_prints(error.estimate) == [0, 0.1659, 0.1891, 0.1855, 0.2346, 0.25, 2]
    assert error.defined_until == 4257


def test_kaplan_meier_is_carried_past_the_last_training_time():
    # Left out in turn, the rows are predicted 1, 1/2, 1/2 at time 1, then 1/2, 1/2, 0, and 0 at time 3.
    y = survival_outcome([1, 2, 3], [1, 1, 1])
    ours, theirs = (prediction_error(None, None, y, "loocv", r_defects=defects) for defects in (False, True))
    losses = [[0, 0, 0], [1, 1 / 4, 1 / 4], [1 / 4, 1 / 4, 1], [0, 0, 0]]
    assert ours.estimate == pytest.approx(np.mean(losses, axis=1))
    np.testing.assert_array_equal(theirs.estimate, [*ours.estimate[:3], np.nan])


def test_one_undefined_time_spoils_only_the_ibs_of_r():
    ours, theirs = (
        prediction_error(None, X, Y, "BootCv", B=20, random_state=1, r_defects=defects) for defects in (False, True)
    )
    assert np.isnan(float(theirs))
    assert np.isfinite(float(ours))
    assert ours.integrated(end=theirs.defined_until) == theirs.integrated(end=theirs.defined_until)


def test_a_sample_that_leaves_no_row_out_is_skipped():
    y = survival_outcome([1, 2], [1, 1])
    # Whichever row is left out, the other predicts it wholly wrong at time 1.
    assert prediction_error(None, None, y, "BootCv", B=20, random_state=1).estimate[1] == 1


def test_no_information_is_every_prediction_against_every_outcome(monkeypatch):
    monkeypatch.setattr(scoring, "_CELLS_IN_A_BLOCK", 2 * len(Y))
    forest = RandomSurvivalForest(5, random_state=1).fit(X, Y)
    weights = {"covariates": X[["age", "karno"]]}
    error = prediction_error(
        forest, X, Y, ".632+", B=1, cens_model="cox", times=[9, 50, 99, 300], exact=False, **weights
    )
    survival = forest.predict_survival_function(X, times=error.times)
    scores = [brier_score(Y, np.roll(survival, k, 0), error.times, "pec-cox", **weights).values for k in range(len(Y))]
    assert error.apparent == pytest.approx(scores[0], rel=1e-12)
    assert error.no_information == pytest.approx(np.mean(scores, axis=0), rel=1e-12)


def test_a_fitted_model_is_scored_as_it_stands_and_left_alone():
    in_one_call = prediction_error(RandomSurvivalForest(5), X, Y, "cv3", random_state=4)
    forest = RandomSurvivalForest(5, random_state=RRandom(4)).fit(X, Y)
    nodes = forest.nodes_
    np.testing.assert_array_equal(prediction_error(forest, X, Y, "cv3").estimate, in_one_call.estimate)
    assert forest.nodes_.equals(nodes)


def test_other_estimators_are_scored_like_our_own():
    # Under Breslow's rule scikit-survival's Cox model is R's, and scaling changes no prediction.
    models = {
        "ours": CoxPH("breslow"),
        "theirs": CoxPHSurvivalAnalysis(),
        "piped": make_pipeline(StandardScaler(), CoxPH("breslow")),
    }
    ours, theirs, piped = prediction_error(models, X, Y, ".632+", B=2, exact=False, random_state=1).values()
    assert theirs.estimate == pytest.approx(ours.estimate, rel=1e-6)
    assert piped.estimate == pytest.approx(ours.estimate, rel=1e-9)
    assert not hasattr(models["piped"][-1], "coef_")


def test_a_forest_in_a_pipeline_draws_from_the_shared_stream():
    forest = RandomSurvivalForest(3)
    bare, piped = (prediction_error(each, X, Y, "cv2", random_state=1) for each in (forest, make_pipeline(forest)))
    np.testing.assert_array_equal(bare.estimate, piped.estimate)


def test_each_model_keeps_to_its_own_columns():
    few = X[["karno", "age"]]
    alone = prediction_error(CoxPH(), few, Y, "cv3", random_state=1)
    models = {"fitted": CoxPH().fit(few, Y), "unfitted": CoxPH()}
    for each in prediction_error(models, {"fitted": X, "unfitted": few}, Y, "cv3", random_state=1).values():
        np.testing.assert_array_equal(each.estimate, alone.estimate)


def test_the_bootstrap_c_index_has_the_right_weights():
    """The rows left out are scored by `concordance`, with its weights fitted on all rows."""
    rows, y = load("GBSG2")
    order, few = np.lexsort((~y["event"], y["time"])), rows[["pnodes", "age"]]
    drawn = np.sort(RRandom(1).sample(len(y), len(y), replace=True)) - 1
    train, test = order[drawn], np.delete(order, drawn)
    risk = CoxPH().fit(few.iloc[train], y[train]).predict(few.iloc[test])
    ours, theirs = (
        cindex(CoxPH(), few, y, "BootCv", B=1, eval_times=2000, random_state=1, r_defects=each)
        for each in (False, True)
    )
    assert float(ours) == pytest.approx(concordance(y[test], risk, "pec", train=y, tau=2000).value, rel=1e-12)
    assert abs(float(theirs) - float(ours)) > 1e-3


def test_the_c_index_of_curves_is_that_of_their_model():
    model, times = CoxPH().fit(X, Y), [300, 30]
    of_model, of_curves = cindex([model, model.predict_survival_function(X, times=times)], X, Y, eval_times=times)
    np.testing.assert_array_equal(of_model.estimate, of_curves.estimate)
    with pytest.raises(ValueError, match="Curves cannot be refitted"):
        cindex(np.ones(len(Y)), None, Y, "BootCv")
    with pytest.raises(ValueError, match="no C-index by 'cv5'"):
        cindex(model, X, Y, "cv5")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"split_method": "10fold"}, "no split_method '10fold'"),
        ({"split_method": "cv1"}, "number of folds"),
        ({"split_method": "BootCv", "M": 138}, "M must be"),
        ({"split_method": "BootCv", "B": 0}, "B must be"),
        ({"cens_model": "aalen"}, "cens_model must be"),
        ({"covariates": X}, "Marginal weights use no covariates"),
        ({"times": [1, np.nan]}, "times must be"),
        ({"model": {}}, "no model"),
        ({"model": CoxPH(), "X": {"cox": X}}, "only if model is one"),
        ({"model": AdaBoost()}, "not AdaBoost"),
        ({"model": RandomSurvivalForest(1), "X": X.assign(age=np.nan)}, "X has missing values"),
        ({"model": RandomSurvivalForest(1), "X": X[1:]}, "X has 136 rows"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        prediction_error(**{"model": None, "X": X, "y": Y} | arguments)
