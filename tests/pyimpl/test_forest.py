"""The forest's own behaviour. Its agreement with R on many cases is tested in tests/parity."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from parity import datasets, strategies
from parity.ground.frames import outcome_of, predictors_of
from pyimpl import DataWarning, RandomSurvivalForest, RRandom, survival_outcome

R_SCRIPT = Path(__file__).with_name("forest.R")


def small_forest(**arguments):
    return RandomSurvivalForest(**{"ntree": 7, "nodesize": 3, "random_state": 1} | arguments)


@pytest.mark.parametrize(("random_state", "seed"), [(1, -265509), (42, -914806), (123, -287578), (2015, -61120)])
def test_random_state_gives_the_seed_that_r_draws(veteran, random_state, seed):
    assert RandomSurvivalForest(1, random_state=random_state).fit(*veteran).seed_ == seed


def test_first_tree_on_veteran_is_rs(veteran):
    forest = RandomSurvivalForest(2, seed=-1).fit(*veteran)
    tree = forest.nodes_.query("tree == 1")
    splits = tree.query("leaf == 0")
    assert list(zip(splits["variable"], splits["cut"], strict=True)) == [
        ("celltype", 1),
        ("diagtime", 28),
        ("trt", 1),
        ("karno", 30),
        ("karno", 40),
    ]
    assert tree["size"].tolist() == [87, 23, 64, 63, 33, 4, 29, 30, 13, 17, 1]
    assert tree.query("leaf > 0")["leaf"].tolist() == [1, 2, 5, 4, 6, 3]
    assert forest.predict(veteran[0])[0] == 101.11920660291236


def test_error_rates_on_veteran_are_rs(veteran):
    def error(**arguments):
        return RandomSurvivalForest(100, seed=-1, **arguments).fit(*veteran).oob_error_

    assert error(r_defects=True) == pytest.approx(0.304688213876371, rel=1e-12)
    assert error(use_uno=False) == pytest.approx(0.30029401786724, rel=1e-12)
    assert round(error(), 4) == 0.3061


@pytest.mark.parametrize("name", ["veteran", "GBSG2", "cost", "WHAS500", "simulated-ties"])
def test_default_error_is_rs_with_the_weights_on_their_own_rows(r_session, name):
    data = datasets.load(name)
    expected = r_session.call("aligned_error", {"data": data, "ntree": 6, "seed": 2}, [R_SCRIPT])[0]
    forest = RandomSurvivalForest(6, random_state=2).fit(predictors_of(data), outcome_of(data))
    assert forest.oob_error_ == pytest.approx(expected, rel=1e-12)


def test_default_error_of_a_given_forest_does_not_depend_on_row_order(gbsg2):
    X, y = gbsg2
    samples = RandomSurvivalForest(20, random_state=1).fit(X, y).inbag_

    def errors(r_defects):
        for seed in range(4):
            order = np.random.default_rng(seed).permutation(len(y))
            forest = RandomSurvivalForest(bootstrap="by.user", samp=samples[order], seed=5, r_defects=r_defects)
            yield forest.fit(X.iloc[order], y[order]).oob_error_

    assert len(set(errors(r_defects=False))) == 1
    assert np.ptp(list(errors(r_defects=True))) > 0.01


def test_one_stream_follows_an_r_script(r_session):
    data = datasets.load("veteran")
    X, y, stream = predictors_of(data), outcome_of(data), RRandom(3)
    rows = stream.sample(len(data), 100) - 1
    first = RandomSurvivalForest(5, random_state=stream).fit(X.iloc[rows], y[rows]).predict(X.drop(index=rows))
    second = RandomSurvivalForest(5, random_state=stream).fit(X, y).oob_prediction_
    expected = r_session.call("script", {"data": data}, [R_SCRIPT])
    for ours, theirs in zip((first, second, stream.runif()), expected, strict=True):
        assert_array_equal(ours, theirs)


@given(strategies.cohorts(), st.sampled_from(["swor", "swr"]))
def test_curves_are_curves_and_every_route_to_them_agrees(data, samptype):
    X = predictors_of(data)
    forest = small_forest(samptype=samptype).fit(X, outcome_of(data))
    mortality, hazard, survival = every_tree = forest.predict_all(X)
    assert np.all(np.diff(survival) <= 0)
    assert np.all((survival >= 0) & (survival <= 1))
    assert np.all(np.diff(hazard, prepend=0) >= 0)
    assert_allclose(hazard.sum(axis=1), mortality, rtol=1e-12)
    separately = (
        forest.predict(X),
        forest.predict_cumulative_hazard_function(X, return_array=True),
        forest.predict_survival_function(X, return_array=True),
    )
    out_of_bag = (forest.oob_prediction_, forest.oob_cumulative_hazard_function_, forest.oob_survival_function_)
    np.testing.assert_equal(tuple(every_tree), separately)
    np.testing.assert_equal([tuple(each) for each in forest.predict_training()], [separately, out_of_bag])
    assert_array_equal(np.isnan(forest.oob_prediction_), (forest.inbag_ > 0).all(axis=1))


@given(strategies.cohorts(), st.integers(1, 40), st.integers(2, 5))
def test_threads_never_change_a_bit(data, ntree, n_jobs):
    X, y = predictors_of(data), outcome_of(data)
    one, many = (small_forest(ntree=ntree, n_jobs=jobs).fit(X, y) for jobs in (1, n_jobs))
    pd.testing.assert_frame_equal(one.nodes_, many.nodes_, check_exact=True)
    np.testing.assert_equal((one.oob_error_, one.oob_prediction_), (many.oob_error_, many.oob_prediction_))
    np.testing.assert_equal(one.predict_training(), many.predict_training())


@given(strategies.cohorts(kinds=("few values", "continuous", "binary")))
def test_only_the_order_of_a_predictors_values_matters(data):
    X, y = predictors_of(data), outcome_of(data)
    assert_array_equal(small_forest().fit(X, y).predict(X), small_forest().fit(X.rank(), y).predict(X.rank()))


@given(strategies.cohorts(), st.integers(1, 3))
def test_min_events_holds_in_every_leaf_below_the_root(data, min_events):
    nodes = small_forest(min_events=min_events, nodesize=1).fit(predictors_of(data), outcome_of(data)).nodes_
    assert (nodes.query("depth > 0")["events"] >= min_events).all()


def test_a_rows_prediction_does_not_depend_on_the_rows_beside_it(gbsg2):
    X, y = gbsg2
    forest = small_forest(ntree=30, ntime=20).fit(X, y)
    rows = np.random.default_rng(0).integers(0, len(X), 70_000)  # several blocks
    for whole, many, one in zip(*map(forest.predict_all, (X, X.iloc[rows], X[5:6])), strict=True):
        assert_array_equal(many, whole[rows])
        assert_array_equal(one, whole[5:6])
    assert forest.predict_survival_function(X[:0], return_array=True).shape == (0, 20)


def test_curves_can_be_read_at_any_times_in_any_order(veteran):
    X, y = veteran
    forest = small_forest().fit(X, y)
    on_grid = forest.predict_survival_function(X, return_array=True)
    grid = forest.unique_times_
    times = [1e6, grid[3], 0, grid[4] - 0.5]
    expected = np.column_stack([on_grid[:, -1], on_grid[:, 3], np.ones(len(X)), on_grid[:, 3]])
    assert_array_equal(forest.predict_survival_function(X, times=times), expected)
    assert_array_equal([curve(times) for curve in forest.predict_survival_function(X)], expected)
    assert forest.predict_cumulative_hazard_function(X)[0](0) == 0


def test_incomplete_rows_are_dropped_counted_and_kept_in_place(pbc):
    X, y = pbc
    complete = X.notna().all(axis=1).to_numpy()
    with pytest.warns(DataWarning, match="Dropped 142 of 418 rows"):
        forest = small_forest(ntree=30).fit(X, y)
    clean = small_forest(ntree=30).fit(X[complete], y[complete])
    assert (forest.n_dropped_, forest.oob_error_) == (142, clean.oob_error_)
    assert_array_equal(forest.oob_prediction_[complete], clean.oob_prediction_)
    assert np.isnan(forest.oob_prediction_[~complete]).all()
    with pytest.warns(DataWarning, match="142 of 418 rows"):
        survival = forest.predict_survival_function(X, times=[0, 500])
    assert_array_equal(np.isnan(survival).T, [~complete, ~complete])


def test_a_column_with_no_values_is_dropped_as_in_r(veteran):
    X, y = veteran
    with pytest.warns(DataWarning, match=r"no values.*empty"):
        forest = small_forest().fit(X.assign(empty=np.nan), y)
    assert_array_equal(forest.predict(X.assign(empty=np.nan)), small_forest().fit(X, y).predict(X))


def test_new_data_is_matched_by_column_name_and_by_label(gbsg2):
    X, y = gbsg2
    forest = small_forest().fit(X, y)
    reordered = X["tgrade"].cat.reorder_categories(["III", "I", "II"])
    rearranged = X.assign(tgrade=reordered, horTh=X["horTh"].astype(str), extra="x").iloc[:, ::-1]
    assert_array_equal(forest.predict(rearranged), forest.predict(X))
    with pytest.warns(DataWarning, match="'IV'"):
        forest.predict(X[:2].assign(tgrade=["IV", "I"]))


def test_arrays_frames_and_nullable_columns_give_one_model(veteran):
    X, y = veteran
    expected = small_forest().fit(X, y).predict(X)
    for form in (X.to_numpy(), np.asfortranarray(X, np.float32), X.to_numpy().tolist(), X.astype("Int64")):
        assert_array_equal(small_forest().fit(form, y[["time", "event"]]).predict(form), expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"ntree": 0}, "ntree must be a whole number from 1"),
        ({"mtry": "sqrt"}, "mtry must be a whole number"),
        ({"nodesize": 0}, "nodesize must be"),
        ({"nsplit": -1}, "nsplit must be"),
        ({"samptype": "bootstrap"}, "'swor', 'swr'"),
        ({"sampsize": 0.5}, "sampsize must be a whole number"),
        ({"ntime": [10, 5]}, "ascending"),
        ({"bootstrap": "by.user"}, "samp"),
        ({"bootstrap": "by.user", "samp": np.ones((3, 2))}, "137 complete rows"),
        ({"bootstrap": "by.user", "samp": np.tri(137, 2)}, "same positive total"),
        ({"importance": "gini"}, "importance must be one of"),
        ({"importance": True, "bootstrap": "none"}, "importance needs out-of-bag rows"),
        ({"block_size": 0}, "block_size must be"),
        ({"na_action": "random"}, "na_action must be one of"),
        ({"splitrule": "bs.gradient"}, "splitrule must be one of"),
        ({"splitrule": "random", "min_events": 1}, "min_events works only"),
        ({"case_wt": [1, 2]}, "each of the 137 rows"),
        ({"case_wt": np.arange(137) - 1}, "0 or more"),
        ({"case_wt": np.arange(137) < 20}, "only 20 rows, and each tree needs 87"),
        ({"case_wt": np.arange(137) * 1e6}, "Scale them down"),
        ({"case_wt": np.ones(137), "bootstrap": "none"}, "needs bootstrap='by.root'"),
        ({"xvar_wt": [0] * 6}, "not only zeros"),
        ({"xvar_wt": {"age": 1}}, "names in xvar_wt"),
        ({"nimpute": 0}, "nimpute must be a whole number from 1"),
        ({"split.wt": [1] * 6}, "split.wt is not supported"),
        ({"random_state": np.random.default_rng(1)}, "RRandom"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_arguments_are_named(veteran, arguments, message):
    with pytest.raises(ValueError, match=message):
        small_forest(**arguments).fit(*veteran)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, y: (X.assign(site="north"), y), "'site' holds text"),
        (lambda X, y: (X.assign(seen=pd.Timestamp("2020-01-01")), y), "'seen' must hold numbers"),
        (lambda X, y: (X.assign(arm=pd.Categorical(["NA"] * len(X))), y), "spelt 'NA'"),
        (lambda X, y: (X.rename(columns={"trt": "age"}), y), "named 'age'"),
        (lambda X, y: (X["age"], y), "2-dimensional"),
        (lambda X, y: (X[[]], y), "at least one predictor"),
        (lambda X, y: (X[:10], y), "10 rows, but y has 137"),
        (lambda X, y: (X, y["time"]), "survival_outcome"),
        (lambda X, y: (X, survival_outcome(y["time"], y["event"] + 1)), "position 0 is 2"),
        (lambda X, y: (X, survival_outcome(y["time"] - 2, y["event"])), "is -1"),
        (lambda X, y: (X, survival_outcome(y["time"], y["event"] * 0)), "no event"),
    ],
)
def test_bad_data_is_named(veteran, spoil, message):
    with pytest.raises(ValueError, match=message):
        small_forest().fit(*spoil(*veteran))


def test_an_identifier_is_refused_as_a_factor():
    X = pd.DataFrame({"patient": pd.Categorical(range(1001))})
    with pytest.raises(ValueError, match="'patient' has 1,001 levels"):
        small_forest().fit(X, survival_outcome(range(1001), [1] * 1001))


def test_bad_new_data_is_named(veteran):
    X, y = veteran
    forest = small_forest().fit(X, y)
    with pytest.raises(ValueError, match=r"lacks these columns.*age"):
        forest.predict(X.drop(columns="age"))
    with pytest.raises(ValueError, match="2 features, but RandomSurvivalForest is expecting 6"):
        forest.predict(np.ones((3, 2)))
    with pytest.raises(ValueError, match="'trt' held numbers"):
        forest.predict(X.astype({"trt": "category"}))


def test_curves_that_cannot_fit_are_refused_and_the_way_out_works(monkeypatch):
    data = datasets.load("veteran")
    X, y = data.drop(columns=["time", "event"]), survival_outcome(data["time"], data["event"])
    forest, times = RandomSurvivalForest(20, random_state=1).fit(X, y), [400, 0.5, 30, 5000]
    expected = [curve(times) for curve in forest.predict_survival_function(X)]
    monkeypatch.setattr("pyimpl.checks.MOST_VALUES", 1000)
    with pytest.raises(ValueError, match=r"137 x 97 values.*times="):
        forest.predict_survival_function(X)
    np.testing.assert_array_equal(forest.predict_survival_function(X, times=times), expected)
