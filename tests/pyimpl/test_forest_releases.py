"""Earlier releases of randomForestSRC. The answers recorded from them are built-in cases, judged in tests/parity."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

from pyimpl import RandomSurvivalForest, RegressionForest, SurvivalTree, survival_outcome
from pyimpl.forest.releases import CURRENT, RELEASES, Rules, release_named
from tests.pyimpl.test_forest import small_forest


def test_the_releases_are_in_order_and_todays_has_no_switch_on():
    numbers = [tuple(map(int, each.version.split("."))) for each in sorted(RELEASES, key=lambda each: each.date)]
    assert numbers == sorted(set(numbers))
    assert len(numbers) == 35
    assert release_named(CURRENT).rules(True) == release_named(CURRENT).rules(False) == Rules()


def test_only_an_argument_that_is_not_given_follows_the_release(veteran):
    def grown(forest):
        forest = pickle.loads(pickle.dumps(clone(forest))).fit(*veteran)
        return len(forest.leaf_counts_), forest.inbag_[:, 0].sum()

    forest = RandomSurvivalForest(nodedepth=0)
    assert (forest.ntree, forest.samptype, forest.ntime) == (500, "swor", 150)
    assert grown(forest) == (500, 87)
    assert grown(forest.set_params(version="2.8.0")) == (1000, 137)
    assert grown(forest.set_params(ntree=500, samptype="swor")) == (500, 87)


@pytest.mark.parametrize(("version", "n_times"), [("2.11.0", 300), ("2.12.1", 250), ("2.13.0", 150)])
def test_a_tree_has_its_releases_time_grid(version, n_times):
    time = np.arange(300.0)
    tree = SurvivalTree(nodedepth=0, version=version).fit(time[:, np.newaxis], survival_outcome(time, time >= 0))
    assert len(tree.unique_times_) == n_times


def test_the_earlier_threshold_of_minimal_depth_needs_r_defects(veteran):
    def threshold(version, r_defects):
        return RandomSurvivalForest(100, seed=-1, version=version, r_defects=r_defects).fit(*veteran).minimal_depth()

    assert threshold("3.4.5", True).threshold == pytest.approx(2.615867773, abs=1e-9)
    assert threshold("3.4.5", False).threshold == pytest.approx(2.841385769, abs=1e-9)


@pytest.mark.parametrize(("version", "openmp"), [("2.9.3", False), ("2.13.0", True), ("3.0.2", True)])
@pytest.mark.parametrize("na_action", ["omit", "impute"])
@pytest.mark.filterwarnings("ignore::pyimpl.DataWarning")
def test_neither_threads_nor_batches_change_a_bit(pbc, version, openmp, na_action, monkeypatch):
    def results(n_jobs):
        build = {"version": version, "openmp": openmp, "na_action": na_action, "n_jobs": n_jobs}
        forest = small_forest(ntree=9, importance=True, block_size=2, **build).fit(*pbc)
        return forest.nodes_.to_csv(), forest.feature_importances_, forest.predict_all(pbc[0]), forest.membership_

    expected = results(1)
    for name in ("batches._ROWS_PER_BATCH", "imputing._CELLS_PER_BATCH", "ensemble.ROUTES_PER_STEP"):
        monkeypatch.setattr(f"pyimpl.forest.{name}", 900)
    np.testing.assert_equal(results(3), expected)


def test_with_shared_streams_a_small_forest_is_the_start_of_a_larger_one(pbc):
    small, large = (small_forest(ntree=n, version="2.9.3", openmp=False, na_action="impute").fit(*pbc) for n in (3, 7))
    assert_array_equal(small.membership_, large.membership_[:, :3])
    assert_array_equal(small.inbag_, large.inbag_[:, :3])
    assert large.inbag_.max() == 1


def test_an_error_curve_starts_from_the_first_tree_up_to_3_0_2(veteran):
    few, many = (small_forest(ntree=n, version="2.13.0", openmp=False).fit(*veteran) for n in (3, 7))
    assert many.error_by_trees(3)[3] == few.oob_error_


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"version": "2.7.0"}, "from 2.8.0 to 3.6.1"),
        ({"version": 3.2}, "written as text"),
        ({"openmp": "yes"}, "openmp must be one of"),
        ({"version": "3.2.0", "xvar_wt": np.linspace(0, 1, 17)}, "fractional case_wt or xvar_wt"),
        ({"version": "2.11.0", "splitrule": "random"}, "splitrule='random' is not supported"),
        ({"version": "3.4.0", "nimpute": 2}, "nimpute above 1"),
    ],
)
def test_what_has_not_been_established_is_refused(pbc, arguments, words):
    with pytest.raises(ValueError, match=words):
        small_forest(na_action="impute", **arguments).fit(*pbc)


def test_other_families_refuse_a_version():
    with pytest.raises(ValueError, match="version is not supported for this kind of forest"):
        RegressionForest(version="3.2.2")
