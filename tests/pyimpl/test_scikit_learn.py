"""Both estimators among scikit-learn's and scikit-survival's tools."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv import metrics

from pyimpl import RandomSurvivalForest, RRandom, SurvivalTree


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
