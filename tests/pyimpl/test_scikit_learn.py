"""The estimators among scikit-learn's and scikit-survival's tools."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.inspection import PartialDependenceDisplay, partial_dependence
from sklearn.model_selection import GridSearchCV, KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv import metrics

from pyimpl import AdaBoost, ClassificationTree, RandomSurvivalForest, RRandom, SurvivalTree


@pytest.fixture(params=[RandomSurvivalForest(20, random_state=1), SurvivalTree(20, random_state=1)], ids=repr)
def model(request):
    return clone(request.param)


def test_clone_and_pickle(model, gbsg2):
    X, y = gbsg2
    unfitted = clone(model.fit(X, y))
    with pytest.raises(NotFittedError):
        unfitted.predict(X)
    for twin in (unfitted.fit(X, y), pickle.loads(pickle.dumps(model))):
        np.testing.assert_equal(twin.predict_all(X), model.predict_all(X))
    assert model.feature_names_in_.tolist() == X.columns.tolist()


def test_a_clone_has_its_own_copy_of_a_stream(model, veteran):
    model.set_params(random_state=RRandom(42))
    assert clone(model).fit(*veteran).seed_ == model.fit(*veteran).seed_ == -914806


def test_pipeline(model, veteran):
    X, y = veteran
    assert_array_equal(make_pipeline(StandardScaler(), clone(model)).fit(X, y).predict(X), model.fit(X, y).predict(X))


def test_grid_search_scores_by_harrells_c(model, gbsg2):
    X, y = gbsg2
    train, test = next(KFold(3).split(X))
    search = GridSearchCV(model, {"nodesize": [10, 60]}, cv=[(train, test)], error_score="raise").fit(X, y)
    risk = clone(model).set_params(**search.best_params_).fit(X.iloc[train], y[train]).predict(X.iloc[test])
    expected = metrics.concordance_index_censored(y["event"][test], y["time"][test], risk)[0]
    assert search.best_score_ == pytest.approx(expected, rel=1e-12)


def test_scikit_survivals_scorers(model, gbsg2):
    X, y = gbsg2
    times = np.array([300.0, 900, 1500])
    model.fit(X, y)
    expected = {
        metrics.as_concordance_index_ipcw_scorer(clone(model), tau=1500): (
            metrics.concordance_index_ipcw(y, y, model.predict(X), 1500)[0]
        ),
        metrics.as_integrated_brier_score_scorer(clone(model), times): (
            -metrics.integrated_brier_score(y, y, model.predict_survival_function(X, times=times), times)
        ),
        metrics.as_cumulative_dynamic_auc_scorer(clone(model), times): (
            metrics.cumulative_dynamic_auc(y, y, model.predict(X), times)[1]
        ),
    }
    for scorer, score in expected.items():
        assert scorer.fit(X, y).score(X, y) == score


@pytest.fixture(
    params=[
        RandomSurvivalForest(10, random_state=1),
        SurvivalTree(20, random_state=1),
        AdaBoost(10, random_state=1),
        ClassificationTree(mindev=0.001, random_state=1),
    ],
    ids=lambda model: type(model).__name__,
)
def any_model(request, gbsg2):
    """Each estimator with data that it takes. The classes' levels are not in sorted order."""
    X, y = gbsg2
    if isinstance(request.param, AdaBoost | ClassificationTree):
        y = pd.Series(pd.Categorical.from_codes(y["event"].astype(int), ["well", "relapsed"]))
    return clone(request.param), X.astype(dict.fromkeys(X.select_dtypes("number"), float)), y


@pytest.mark.parametrize("name", ["pnodes", "tgrade"])
def test_partial_dependence_is_the_mean_prediction_with_a_column_held(any_model, name):
    model, X, y = any_model
    model.fit(X, y)
    options = {"categorical_features": ["tgrade"], "grid_resolution": 3}
    result = partial_dependence(model, X, [name], **options)
    predict = (lambda rows: model.predict_proba(rows)[:, 1]) if hasattr(model, "classes_") else model.predict
    expected = [predict(X.assign(**{name: value})).mean() for value in result["grid_values"][0]]
    assert np.ptp(expected) > 0
    assert_allclose(result["average"][0], expected, rtol=1e-12)
    display = PartialDependenceDisplay.from_estimator(model, X, [name], ax=Figure().add_subplot(), **options)
    assert_allclose(display.pd_results[0]["average"][0], expected, rtol=1e-12)


def test_weights_are_routed_to_the_score(any_model):
    model, X, y = any_model
    X, weights = X.select_dtypes("number"), np.arange(len(X)) % 3
    train, test = next(KFold(3).split(X))
    fitted = make_pipeline(StandardScaler(), clone(model)).fit(X.iloc[train], y[train])
    plain, weighted = (fitted.score(X.iloc[test], y[test], sample_weight=each) for each in (None, weights[test]))
    assert plain != weighted
    with config_context(enable_metadata_routing=True):
        assert fitted.score(X.iloc[test], y[test]) == plain
        if isinstance(model, RandomSurvivalForest):
            model.set_fit_request(sample_weight=False)
        scaler = StandardScaler().set_fit_request(sample_weight=False)
        pipeline, cv = make_pipeline(scaler, model.set_score_request(sample_weight=True)), [(train, test)]
        assert cross_validate(pipeline, X, y, cv=cv, params={"sample_weight": weights})["test_score"] == [weighted]
        assert GridSearchCV(pipeline, {}, cv=cv).fit(X, y, sample_weight=weights).best_score_ == weighted


def test_weights_routed_to_a_forests_fit_are_its_case_weights(veteran):
    X, y = veteran
    weights, (train, test) = 1 + np.arange(len(X)) % 3, next(KFold(3).split(X))
    expected = RandomSurvivalForest(10, case_wt=weights[train], random_state=1).fit(X.iloc[train], y[train])
    with config_context(enable_metadata_routing=True):
        forest = RandomSurvivalForest(10, random_state=1).set_fit_request(sample_weight=True)
        forest.set_score_request(sample_weight=False)
        result = cross_validate(
            forest, X, y, cv=[(train, test)], params={"sample_weight": weights}, return_estimator=True
        )
    assert_array_equal(result["estimator"][0].inbag_, expected.inbag_)
    with pytest.raises(ValueError, match="only one of them"):
        expected.fit(X.iloc[train], y[train], sample_weight=weights[train])


def test_a_weighted_score_is_rs_concordance(r_session, veteran):
    X, y = veteran
    tree, weights = SurvivalTree(10, random_state=1).fit(X, y), np.random.default_rng(0).integers(1, 9, len(X)) / 3
    data = pd.DataFrame({"time": y["time"], "event": y["event"], "risk": tree.predict(X), "weight": weights})
    expected = r_session.call("weighted_c", {"data": data}, [Path(__file__).with_name("forest.R")])
    assert_allclose(tree.score(X, y, weights), expected, rtol=1e-12)
    with pytest.raises(ValueError, match="weight of 0 or more"):
        tree.score(X, y, -weights)
