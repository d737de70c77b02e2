"""Missing outcomes and several passes of imputation. Agreement with R in every family is in tests/parity."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pyimpl import DataWarning, RegressionForest, competing_outcome, survival_outcome
from pyimpl.metrics import concordance
from tests.pyimpl.test_forest import R_SCRIPT, small_forest


@pytest.fixture
def gappy(veteran):
    X, y = veteran
    data = X.assign(time=y["time"], event=y["event"].astype(float))
    return data.mask(np.random.default_rng(1).random(data.shape) < 0.15)


def parts(data):
    return data.drop(columns=["time", "event"]), survival_outcome(data["time"], data["event"])


@pytest.mark.parametrize(("make", "complete"), [(survival_outcome, np.bool_), (competing_outcome, np.int64)])
def test_an_outcome_says_which_half_is_missing(make, complete):
    y = make([1, np.nan, 3], [1, 0, None])
    assert_array_equal(y.tolist(), [(1, 1), (0, np.nan), (np.nan, 3)])
    assert make([1, np.nan], [1, 0]).dtype[0] == complete


@pytest.mark.parametrize("nimpute", [1, 3])
def test_imputed_outcomes_and_what_is_scored_against_them_are_rs(r_session, gappy, nimpute):
    train, test = gappy[:100], gappy[100:]
    r = r_session.call("imputed_outcomes", {"train": train, "test": test, "nimpute": nimpute}, [R_SCRIPT])
    arguments = {"na_action": "impute", "nimpute": nimpute, "block_size": 2, "use_uno": False, "r_defects": True}
    forest = small_forest(ntree=12, seed=-1, **arguments).fit(*parts(train))
    for ours, theirs in (
        (forest.imputed_outcome_, "outcome"),
        (forest.impute_outcome(*parts(test), seed=-2), "new_outcome"),
    ):
        assert_allclose(np.column_stack([ours["time"], ours["event"]]), r[theirs], rtol=1e-14)
    assert_array_equal(forest.oob_survival_function_, r["survival"])
    assert_array_equal(forest.predict(forest.with_outcome(*parts(test)), seed=-2), r["predicted"])
    assert_allclose(forest.error_by_trees(), r["errors"], atol=1e-12)
    assert_allclose(forest.vimp(importance="permute", block_size=5, seed=-3), r["importance"], atol=1e-12)
    assert_allclose(forest.prediction_error(*parts(test), seed=-2), r["new_error"], atol=1e-12)


@pytest.mark.parametrize("nimpute", [1, 2])
def test_only_observed_outcomes_are_scored(gappy, nimpute):
    X, y = parts(gappy)
    forest = small_forest(ntree=30, na_action="impute", nimpute=nimpute).fit(X, y)
    expected = 1 - concordance(y, forest.oob_prediction_, "randomForestSRC-uno").value
    assert forest.oob_error_ == pytest.approx(expected, abs=1e-12)


def test_rs_squared_error_shrinks_by_the_share_of_outcomes_that_are_missing(veteran, gappy):
    X, y = veteran[0], gappy["time"]
    right, rs = (RegressionForest(30, na_action="impute", seed=1, r_defects=each).fit(X, y) for each in (False, True))
    assert right.oob_error_ == pytest.approx(np.nanmean((y - right.oob_prediction_) ** 2))
    assert rs.oob_error_ == pytest.approx(right.oob_error_ * y.notna().mean())


def test_inbag_counts_only_the_pass_that_is_kept(gappy):
    for r_defects, total in (False, 87), (True, 3 * 87):
        forest = small_forest(na_action="impute", nimpute=3, r_defects=r_defects).fit(*parts(gappy))
        assert set(forest.inbag_.sum(axis=0)) == {total}


@pytest.mark.parametrize("nimpute", [1, 3])
def test_neither_threads_nor_batches_nor_a_pickle_change_a_bit(gappy, nimpute, monkeypatch):
    def results(n_jobs):
        forest = small_forest(ntree=9, na_action="impute", nimpute=nimpute, importance=True, block_size=4)
        forest = pickle.loads(pickle.dumps(forest.set_params(n_jobs=n_jobs).fit(*parts(gappy))))
        return forest.nodes_.to_csv(), forest.imputed_outcome_, forest.feature_importances_

    expected = results(1)
    monkeypatch.setattr("pyimpl.forest.batches._ROWS_PER_BATCH", 300)
    np.testing.assert_equal(results(3), expected)


def test_a_row_with_no_value_at_all_is_dropped(gappy):
    with pytest.warns(DataWarning, match="Dropped 1 of 138"):
        forest = small_forest(na_action="impute").fit(*parts(gappy.reindex(range(138))))
    assert len(forest.imputed_outcome_) == 137
    pd.testing.assert_index_equal(forest.imputed_data_.index, gappy.index, exact=False)


@pytest.mark.parametrize(
    ("n_known", "words"), [(0, "No row has a whole outcome"), (1, "no value at all of the outcome")]
)
def test_too_few_outcomes_are_refused(veteran, n_known, words):
    X, y = veteran
    time = np.where(np.arange(len(y)) < n_known, y["time"], np.nan)
    with pytest.raises(ValueError, match=words):
        small_forest(na_action="impute").fit(X, survival_outcome(time, y["event"]))
