"""Importance, minimal depth, imputation, weights and plots. Agreement with R on many cases is in tests/parity."""

import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from parity.errors import InputError
from parity.ground.case import Case
from parity.ground.settings import parse_settings
from parity.procedures.registry import BY_NAME
from pyimpl import DataWarning, RandomSurvivalForest, RRandom, plots
from pyimpl.forest.ordering import PENDING_SIZE, package_order
from pyimpl.forest.survival.errors import ConcordanceError
from pyimpl.forest.unsupported import UNSUPPORTED
from pyimpl.metrics import concordance
from pyimpl.outcome import read_outcome
from tests.live import assert_agrees
from tests.pyimpl.test_forest import R_SCRIPT, small_forest


def test_permutation_importance_on_veteran_is_rs(veteran):
    X, y = veteran
    forest = RandomSurvivalForest(100, seed=-1, importance="permute", r_defects=True).fit(X, y)
    assert forest.feature_importances_[X.columns.get_loc("karno")] == pytest.approx(0.125480395950726, rel=1e-12)
    assert not hasattr(forest.set_params(importance=None).fit(X, y), "feature_importances_")


def test_default_importance_of_a_given_forest_does_not_depend_on_row_order(gbsg2):
    X, y = gbsg2
    samples, order = small_forest().fit(X, y).inbag_, np.random.default_rng(0).permutation(len(y))

    def gap(r_defects):
        forests = [
            small_forest(bootstrap="by.user", samp=samples[rows], importance=True, r_defects=r_defects).fit(
                X.iloc[rows], y[rows]
            )
            for rows in (slice(None), order)
        ]
        return np.abs(forests[0].feature_importances_ - forests[1].feature_importances_).max()

    assert gap(r_defects=False) < 1e-12
    assert gap(r_defects=True) > 1e-3


def test_errors_of_many_risks_are_those_of_the_concordance(veteran):
    y = veteran[1]
    risks = np.random.default_rng(0).integers(0, [[3], [40], [10**6]], (3, len(y))) / 7
    risks[:, ::9] = np.nan
    expected = [concordance(y, risk, "randomForestSRC-uno") for risk in risks]
    scoring = ConcordanceError(read_outcome(y), np.nan_to_num(expected[0].weights))
    assert_allclose(scoring.errors(risks[:, np.newaxis])[:, 0], [1 - each.value for each in expected], rtol=1e-12)


def test_vimp_of_chosen_predictors_is_rs(r_session, veteran):
    X, y = veteran
    names, data = ["karno", "celltype"], X.assign(time=y["time"], event=y["event"].astype(int))
    expected = r_session.call("chosen_importance", {"data": data, "names": names}, [R_SCRIPT])
    forest = RandomSurvivalForest(12, use_uno=False, random_state=RRandom(3)).fit(X, y)
    importance = forest.vimp(names, importance="permute", block_size=4)
    assert importance.index.tolist() == names
    assert_allclose(importance, expected, atol=1e-12)
    with pytest.raises(ValueError, match="'weight'"):
        forest.vimp(["weight"])


def test_minimal_depth_of_a_worked_tree(veteran):
    forest = RandomSurvivalForest(1, nodedepth=1, xvar_wt=veteran[0].columns == "karno", seed=1).fit(*veteran)
    depth = forest.minimal_depth()
    assert depth.depths.to_dict() == dict.fromkeys(veteran[0], 1) | {"karno": 0}
    assert (depth.threshold, depth.selected) == (pytest.approx(5 / 6), ["karno"])
    assert small_forest(nodedepth=0).fit(*veteran).minimal_depth().selected == []


def test_ties_are_sorted_as_in_r():
    order = np.empty(12, np.uint32)
    package_order(np.array([2, 1, 2, 3, 1, 2, 1, 3, 2, 1, 3, 2], np.uint32), order, np.empty(PENDING_SIZE, np.int64))
    assert (order + 1).tolist() == [7, 10, 5, 2, 1, 9, 6, 3, 12, 8, 4, 11]


@pytest.mark.parametrize("splitrule", ["logrank", "logrankscore", "random"])
def test_neither_threads_nor_batches_nor_a_pickle_change_a_bit(pbc, splitrule, monkeypatch):
    X, y = pbc
    weights = {"case_wt": np.arange(len(X)) % 3 + 1, "xvar_wt": np.linspace(0, 1, X.shape[1])}
    forest = small_forest(
        ntree=9, splitrule=splitrule, na_action="impute", importance="random", block_size=2, **weights
    )

    def results(model):
        tables = (model.nodes_, model.imputed_data_, model.impute(X), model.error_by_trees())
        return [table.to_csv() for table in tables], model.feature_importances_, model.predict_all(X), model.membership_

    expected = results(clone(forest).fit(X, y))
    for name in ("imputing._CELLS_PER_BATCH", "importance._VALUES_PER_STEP", "ensemble._ROWS_PER_BLOCK"):
        monkeypatch.setattr(f"pyimpl.forest.{name}", 100)
    np.testing.assert_equal(results(pickle.loads(pickle.dumps(forest.set_params(n_jobs=4).fit(X, y)))), expected)


def test_imputing_keeps_every_row_and_every_observed_value(pbc):
    X, y = pbc
    forest = small_forest(ntree=30, na_action="impute").fit(X, y)
    assert forest.n_dropped_ == 0
    assert not np.isnan([forest.oob_prediction_, forest.predict(X)]).any()
    for filled in (forest.imputed_data_, forest.impute(X)):
        assert filled.notna().all(axis=None)
        pd.testing.assert_frame_equal(filled.mask(X.isna()), X, check_dtype=False)
    assert not np.array_equal(forest.predict(X, seed=1), forest.predict(X, seed=2))


def test_case_weights_follow_their_rows_when_some_are_dropped(pbc):
    X, y = pbc
    weights, complete = np.arange(len(X)) % 4, X.notna().all(axis=1).to_numpy()
    with pytest.warns(DataWarning):
        by_input, by_complete = (small_forest(case_wt=each).fit(X, y).inbag_ for each in (weights, weights[complete]))
    assert_array_equal(by_input, by_complete)
    assert not by_input[weights == 0].any()


def test_variable_weights_are_matched_by_name(veteran):
    weights = pd.Series(0.0, veteran[0].columns[::-1])
    weights[["trt", "age"]] = 0.5, 2
    assert set(small_forest(xvar_wt=weights).fit(*veteran).nodes_["variable"].dropna()) == {"trt", "age"}


def test_each_argument_of_rfsrc_is_taken_or_refused_by_name(r_session):
    names = {name.replace(".", "_") for name in r_session.call("rfsrc_arguments", {}, [R_SCRIPT])}
    names.add("rfq")  # which R takes among its dots
    assert names - RandomSurvivalForest().get_params().keys() == UNSUPPORTED.keys()


def test_refusals_give_the_reason():
    with pytest.raises(ValueError, match="proximity is not supported"):
        RandomSurvivalForest().set_params(proximity=True)
    with pytest.raises(InputError, match=r"split\.wt is not supported"):
        BY_NAME["forest"].known(parse_settings(["split.wt=c(1,2)"]))
    with pytest.raises(TypeError, match="n_estimators"):
        RandomSurvivalForest(n_estimators=5)


def test_plots_draw_the_forests_figures(veteran):
    X, y = veteran
    forest = small_forest(importance=True, block_size=2).fit(X, y)
    curves, bars, errors = Figure().subplots(3)
    assert plots.plot_survival(forest, X[:2], curves) is curves
    assert_array_equal(curves.lines[1].get_ydata()[1:], forest.predict_survival_function(X, return_array=True)[1])
    plots.plot_importance(forest, bars, top=2)
    assert [bar.get_width() for bar in bars.patches] == sorted(forest.feature_importances_)[-2:]
    assert bars.get_yticklabels()[-1].get_text() == X.columns[forest.feature_importances_.argmax()]
    trees, error = plots.plot_error(forest, errors).lines[0].get_data()
    assert (list(trees), error[-1]) == ([2, 4, 6, 7], forest.oob_error_)
    with pytest.raises(ValueError, match="no importance"):
        plots.plot_importance(small_forest().fit(X, y))


def test_imputing_and_permuting_past_one_word_of_columns_and_one_block_of_rows(live_r):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(900, 70))).add_prefix("x").mask(rng.random((900, 70)) < 0.05)
    frame = frame.assign(time=rng.integers(1, 50, 900), event=rng.integers(0, 2, 900))
    arguments = {"ntree": 3, "na_action": "impute", "importance": "permute"}
    case = Case("wide", "forest", {"train": frame[:800], "test": frame[800:]}, arguments)
    assert_agrees(live_r, case)
