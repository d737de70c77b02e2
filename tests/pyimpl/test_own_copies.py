"""Models work much out on first use, so none may hold a view of the arrays that it was fitted to."""

import inspect
import pickle

import numpy as np
import pandas as pd
import pytest

import pyimpl

N = 80
OUTCOMES = {
    "survival": lambda rng: pyimpl.survival_outcome(rng.exponential(size=N), rng.random(N) < 0.7),
    "causes": lambda rng: pyimpl.competing_outcome(rng.exponential(size=N), rng.integers(0, 3, N)),
    "numbers": lambda rng: rng.normal(size=N),
    "classes": lambda rng: rng.integers(0, 2, N),
}
MODELS = {
    "RandomSurvivalForest": "survival",
    "SurvivalTree": "survival",
    "RpartSurvival": "survival",
    "CoxPH": "survival",
    "CompetingRiskForest": "causes",
    "RegressionForest": "numbers",
    "RegressionTree": "numbers",
    "RpartRegressor": "numbers",
    "ClassificationForest": "classes",
    "ClassificationTree": "classes",
    "RpartClassifier": "classes",
    "AdaBoost": "classes",
}


@pytest.mark.parametrize("as_given", [lambda values: values, lambda values: pd.DataFrame(values, copy=False)])
@pytest.mark.parametrize("name", MODELS)
def test_a_model_is_untouched_when_its_data_change_after_the_fit(name, as_given):
    rng, model = np.random.default_rng(1), getattr(pyimpl, name)()
    X, y, weights = rng.normal(size=(3, N)).T, OUTCOMES[MODELS[name]](rng), rng.uniform(1, 2, N)
    takes_weights = "sample_weight" in inspect.signature(model.fit).parameters
    before = pickle.dumps(model.fit(as_given(X), y, **({"sample_weight": weights} if takes_weights else {})))
    for given in (X, y, weights):
        given[:] = given[::-1].copy()
    assert pickle.dumps(model) == before
