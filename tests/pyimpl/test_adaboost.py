"""AdaBoost's own behaviour. Its agreement with R on many cases is tested in tests/parity."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import cohen_kappa_score
from sklearn.tree import DecisionTreeClassifier

from parity import datasets, strategies
from pyimpl import AdaBoost, DataWarning, RRandom
from pyimpl.rpart.trees import DECISIONS, EVERYTHING, LEAF

R_SCRIPT = Path(__file__).with_name("classifiers.R")


def test_m1_on_kyphosis_is_rs(kyphosis):
    model = AdaBoost.m1(maxdepth=1, iter=3).fit(*kyphosis)
    assert model.alpha_.tolist() == [0.78281764488785377, 0.43230936066491699, 0.37737565264656109]
    roots = model.nodes_.query("depth == 0")
    assert list(zip(roots["variable"], roots["cut"], strict=True)) == [("Start", 8.5), ("Age", 39.5), ("Age", 39.5)]
    assert_allclose(model.varplot_scores(), [0.03919892916, 0.26805668177, 0.04419793065], rtol=0, atol=5e-12)
    # Number is never split on, although varplot puts it first.
    assert_allclose(model.feature_importances_[1:], [0, 0.08348555505**2 / 3], rtol=1e-9)


def test_defaults_on_kyphosis_are_rs_and_leave_the_stream_where_r_does(kyphosis):
    stream = RRandom(1)
    model = AdaBoost(3, random_state=stream).fit(*kyphosis)
    assert model.alpha_.tolist() == [0.078281764488785377, 0.064426831995230194, 0.077982475902081932]
    assert stream.runif()[0] == 0.86480755032971501


@pytest.mark.parametrize("depth", [1, 2])
def test_m1_is_scikit_learns_with_half_the_stage_weights(depth):
    rng = np.random.default_rng(depth)
    X = rng.normal(size=(3000, 5)).astype(np.float32)  # scikit-learn works in float32
    y = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=3000) > 0.5
    ours = AdaBoost.m1(depth, 30).fit(X, y)
    theirs = AdaBoostClassifier(DecisionTreeClassifier(max_depth=depth), n_estimators=30, random_state=0).fit(X, y)
    assert_allclose(2 * ours.alpha_, theirs.estimator_weights_, rtol=1e-9)
    assert_array_equal(ours.predict(X), theirs.predict(X))


def decisions(trees, *figures):
    nodes = trees.nodes
    splits = trees.splits[nodes["split"][nodes["split"] != LEAF]]
    return [nodes[name].tolist() for name in ("right", "size", *figures)], splits["variable"].tolist()


@given(
    st.integers(10, 1500).flatmap(strategies.labelled_rows),
    st.sampled_from(["discrete", "real", "gentle"]),
    st.sampled_from([0.5, 1]),
    st.sampled_from([0, 20]),
)
def test_the_screen_never_changes_a_tree(data, kind, bag_frac, minsplit):
    """Boosting again with every predictor scored exactly at every node gives the same trees and cuts."""
    X = data.drop(columns="y")
    model = AdaBoost(6, type=kind, bag_frac=bag_frac, maxdepth=5, cp=-1, minsplit=minsplit, random_state=1)
    try:
        model.set_params(minbucket=1 if kind == "gentle" else None).fit(X, data["y"])
    except ValueError as error:
        assume("where ada fails too" not in str(error))  # there are no trees to compare
        raise
    quickest, score = model._ensemble.fit(), model.decision_function(X)
    screened, exact = model._ensemble.fit(DECISIONS), model._ensemble.fit(EVERYTHING)
    assert_equal(decisions(quickest.trees, "value"), decisions(exact.trees, "value"))  # an empty node's is NaN
    assert decisions(screened.trees, "risk") == decisions(exact.trees, "risk")
    assert_array_equal(quickest.score, exact.score)
    assert_array_equal(screened.score, exact.score)
    assert_array_equal(score, model.decision_function(X))


def test_staged_scores_end_at_the_score_and_give_the_error_curve(pima):
    X, y = pima
    model = AdaBoost(12, random_state=1).fit(X[:120], y[:120])
    X, y = X[120:], y[120:]
    assert_array_equal(list(model.staged_decision_function(X))[-1], model.decision_function(X))
    stages, curve = list(model.staged_predict(X)), model.error_curve(X, y)
    assert_allclose(curve.error, [np.mean(stage != y) for stage in stages], rtol=1e-12)
    assert_allclose(curve.kappa, [cohen_kappa_score(y, stage) for stage in stages], rtol=1e-12)


def test_error_curve_on_new_rows_is_rs(r_session):
    data = datasets.load("Pima")
    expected = r_session.call("test_errors", {"train": data[:120], "test": data[120:]}, [R_SCRIPT])
    X, y = data.drop(columns="y"), data["y"]
    model = AdaBoost(15, r_defects=True, random_state=1).fit(X[:120], y[:120])
    assert_allclose(np.transpose(model.error_curve(X[120:], y[120:])), expected, rtol=1e-12)


def test_out_of_bag_error_after_one_tree_is_its_error_on_the_rows_left_out(pima):
    X, y = pima
    stream = RRandom(1)
    bag = [stream.sample(np.flatnonzero(y == label), 1)[0] for label in ("Yes", "No")]
    bag += stream.sample(np.setdiff1d(range(200), bag), 98).tolist()
    model = AdaBoost(1, random_state=1).fit(X, y)
    assert model.oob_error_[0] == np.mean(model.predict(X.drop(index=bag)) != y.drop(index=bag))


def test_rows_with_no_predictor_are_dropped_as_in_rs_formula_call(r_session):
    data = datasets.load("Pima").astype({"npreg": float})
    X = data.drop(columns="y").mask(pd.Series(np.arange(200) % 40 == 3), axis="index")
    expected = r_session.call("by_formula", {"data": X.assign(y=data["y"])}, [R_SCRIPT])
    with pytest.warns(DataWarning, match="Dropped 5 of 200"):
        model = AdaBoost(8, random_state=1).fit(X, data["y"])
    assert_array_equal(model.alpha_, expected["alpha"])
    assert_array_equal(np.delete(model.train_score_, np.s_[3::40]), expected["score"])
    assert np.isnan(model.train_score_[3::40]).all()


def test_a_score_of_zero_is_settled_by_a_repeatable_coin():
    X, y = np.zeros((30, 1)), [0, 1] * 15
    model = AdaBoost(2, type="gentle", bag_frac=1, xval=0, random_state=42).fit(X, y)
    flips = RRandom(42).sample([-1, 1], 60, replace=True, prob=[0.5, 0.5])
    assert_array_equal(model.train_score_, flips[:30])
    for _ in range(2):
        assert_array_equal(model.predict(X), flips[30:] > 0)


def test_a_pickled_model_can_still_work_out_its_surrogates(pima):
    X, y = pima
    model = AdaBoost(5, random_state=1).fit(X, y)
    twin = pickle.loads(pickle.dumps(model))
    assert_array_equal(twin.decision_function(X.assign(glu=np.nan)), model.decision_function(X.assign(glu=np.nan)))


def test_separable_classes_end_in_a_message_when_the_weights_underflow():
    with pytest.raises(ValueError, match=r"iteration 162.*separable"):
        AdaBoost.m1(1, 200).fit(np.arange(20.0)[:, np.newaxis], np.arange(20) > 9)


@pytest.mark.parametrize(
    ("arguments", "labels", "message"),
    [
        ({}, ["a"] * 81, "only one class, 'a'"),
        ({}, list("abc") * 27, "3 classes"),
        ({}, ["a", "b"], "each of the 2 values of y"),
        ({"loss": "exp"}, None, "'exponential', 'logistic'"),
        ({"type": "modest"}, None, "'discrete', 'real', 'gentle'"),
        ({"maxdepth": 31}, None, "from 1 to 30"),
        ({"bag_frac": 0.99}, None, "share of rows left out"),
        ({"nu": -1}, None, "nu must be"),
    ],
)
def test_bad_input_is_named(kyphosis, arguments, labels, message):
    X, y = kyphosis
    with pytest.raises(ValueError, match=message):
        AdaBoost(**arguments).fit(X, y if labels is None else labels)


def test_gentle_boosting_warns_of_minbucket_0_and_m1_avoids_it(kyphosis):
    with pytest.warns(DataWarning, match="minbucket to 1"):
        AdaBoost(1, type="gentle", minsplit=0).fit(*kyphosis)
    assert AdaBoost.m1(type="gentle").minbucket == 1
