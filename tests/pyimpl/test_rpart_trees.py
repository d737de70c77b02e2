"""rpart's trees as estimators. Their agreement with R is tested in tests/parity."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from parity import datasets
from pyimpl import DataWarning, RpartClassifier, RpartRegressor, RpartSurvival, survival_outcome
from pyimpl.outcome import read_outcome
from pyimpl.rpart.exposure import rescaled_times


@pytest.fixture(scope="module")
def kyphosis():
    data = datasets.load("kyphosis")
    return data.drop(columns="y"), data["y"]


@pytest.fixture(scope="module")
def bilirubin():
    data = datasets.load("pbc")
    return data[["copper", "trig", "ascites"]].assign(constant=1.0), data["bili"].to_numpy()


def test_the_survival_tree_among_scikit_learns_tools(gbsg2):
    X, y = gbsg2
    search = GridSearchCV(RpartSurvival(xval=0), {"cp": [0.01, 1]}, cv=2, error_score="raise")
    best = search.fit(X, y, sample_weight=np.arange(len(y)) % 2 + 1.0).best_estimator_
    assert (search.best_params_, search.cv_results_["mean_test_score"][1]) == ({"cp": 0.01}, 0.5)
    assert best.nodes_["weight"][0] == 1.5 * len(y)
    assert str(pickle.loads(pickle.dumps(best))) == str(best) != str(clone(best))


def test_times_are_rescaled_to_a_hazard_of_1():
    outcome = read_outcome(survival_outcome([1, 2, 2, 3, 5, 8], [1, 0, 1, 0, 1, 0]))
    assert_allclose(30 * rescaled_times(outcome), [5, 11, 11, 14, 20, 29])


def test_a_curve_is_its_leafs_kaplan_meier_in_the_order_asked():
    X, y = np.repeat([[0], [1]], 3, axis=0), survival_outcome([1, 2, 3, 20, 30, 40], [1, 1, 0, 0, 1, 1])
    tree = RpartSurvival(minsplit=2, xval=0)
    assert_allclose(tree.fit(X, y).predict_survival_function([[0], [1]], times=[35, 1]), [[1 / 3, 2 / 3], [1 / 2, 1]])
    assert tree.predict_survival_function([[1]])[0](40) == 0
    in_r = tree.set_params(r_defects=True).fit(X, y).predict_survival_function([[0]], times=[35, 1])
    assert_allclose(in_r, [[2 / 3, np.nan]])


def test_xerror_is_the_loss_of_the_held_out_predictions(kyphosis):
    """R's own fold predictions cost 1.31, 0.69 and 0.52 here, and it reports 3.14, 1.58 and 1.125."""
    folds = np.arange(81) % 10 + 1
    tree = RpartClassifier(loss=[[0, 1], [4, 0]], xval=folds)
    assert_allclose(tree.fit(*kyphosis).cptable_["xerror"], [1.31, 0.69, 0.52], atol=0.005)
    assert_allclose(tree.set_params(r_defects=True).fit(*kyphosis).cptable_["xerror"], [3.14, 1.58, 1.125], atol=0.005)


def test_rows_left_in_a_node_count_in_both_errors(bilirubin):
    X, y = bilirubin
    folds = np.arange(len(y)) % 5
    tree, total = RpartRegressor(usesurrogate=0, xval=folds).fit(X, y), len(y) * y.var()
    for row in tree.cptable_.itertuples():
        assert row.rel_error == pytest.approx(((y - tree.pruned(row.CP).predict(X)) ** 2).sum() / total)
    errors = ((tree.cross_validated_predictions(folds) - y[:, np.newaxis]) ** 2).sum(axis=0)
    assert_allclose(tree.cptable_["xerror"], errors / total)


def test_a_lone_root_is_cross_validated():
    y = np.array([1.0, 2, 3, 6])
    table = RpartRegressor(xval=[0, 0, 7, 7]).fit(np.zeros((4, 1)), y).cptable_
    assert table["xerror"].tolist() == pytest.approx([(3.5**2 + 2.5**2 + 1.5**2 + 4.5**2) / 14])


def test_probabilities_do_not_depend_on_the_unit_of_weight(kyphosis):
    X, y = kyphosis
    assert_allclose(
        RpartClassifier().fit(X, y, np.full(81, 1 / 128)).node_proba_, RpartClassifier().fit(X, y).node_proba_
    )


def test_minbucket_0_grows_the_tree_that_r_means():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(50, 3)), rng.normal(size=50)
    assert_array_equal(RpartRegressor(cp=0, minsplit=1).fit(X, y).predict(X), y)


def test_pruning_and_snipping(kyphosis):
    """As R prints this tree, with the nodes 1 2 4 5 10 11 22 23 3."""
    tree = RpartClassifier(random_state=1).fit(*kyphosis)
    assert str(tree.pruned(0.05)).splitlines() == [
        "all rows: n = 81, absent (79%)",
        "  Start >= 8.5: n = 62, absent (90%) (leaf)",
        "  Start < 8.5: n = 19, present (58%) (leaf)",
    ]
    assert tree.snipped(5).nodes_["node"].tolist() == [1, 2, 4, 5, 3]
    assert tree.snipped(2).variable_importance_.equals(tree.pruned(0.05).variable_importance_)
    assert (tree.n_leaves_, tree.pruned(np.inf).n_leaves_) == (5, 1)


def test_the_one_standard_error_rule():
    """R's xerror is 1.14, 0.63 and 0.11, and the last has an xstd of 0.032."""
    iris = datasets.load("iris")
    tree = RpartClassifier(random_state=1).fit(iris.drop(columns="y"), iris["y"])
    assert [tree.best_cp(), tree.best_cp(16), tree.best_cp(17)] == pytest.approx([0.01, 0.01, 0.44])


def test_an_exposure_is_a_column_or_an_offset():
    X, exposure, counts = np.arange(40.0)[:, np.newaxis], np.tile([1.0, 3], 20), np.repeat([1, 8], 20)
    by_column = RpartRegressor(method="poisson", shrink=0).fit(X, np.column_stack([exposure, counts]))
    by_offset = RpartRegressor(method="poisson", shrink=0, offset=np.log(exposure)).fit(X, counts)
    assert_allclose([by_column.predict([[0], [39]]), by_offset.predict([[0], [39]])], [[0.5, 4]] * 2)


def test_a_row_with_no_predictor_is_dropped_unless_there_are_weights():
    X, y = [[1.0], [np.nan], [3]], [1, 2, 3]
    with pytest.warns(DataWarning, match="Dropped 1 of 3"):
        RpartRegressor().fit(X, y)
    assert RpartRegressor().fit(X, y, [1, 1, 1]).n_dropped_ == 0


TIMES = survival_outcome(np.arange(1, 31), np.ones(30))


@pytest.mark.parametrize(
    ("tree", "y", "message"),
    [
        (RpartSurvival(), survival_outcome(np.arange(30), np.ones(30)), "no time of 0"),
        (RpartSurvival(), survival_outcome(np.ones(30), np.zeros(30)), "No row has an event"),
        (RpartSurvival(shrink=0, weights=np.arange(30)), TIMES, "event of weight 0"),
        (RpartSurvival(xval=[1, 2]), TIMES, "for each of the 30 rows"),
        (RpartSurvival(cost={"absent": 2}), TIMES, "not a predictor"),
        (RpartSurvival(weights=-np.ones(30)), TIMES, "weights must give a number from 0"),
        (RpartRegressor(method="poisson"), -np.ones(30), "counts must be 0 or more"),
        (RpartClassifier(prior=[0.5, 0.6]), np.arange(30) % 2, "sum to 1"),
        (RpartClassifier(loss=[[1, 1], [1, 0]]), np.arange(30) % 2, "0 on its diagonal"),
        (RpartClassifier(), np.arange(30) % 3, "30 levels in use"),
    ],
)
def test_refusals(tree, y, message):
    with pytest.raises(ValueError, match=message):
        tree.fit(pd.DataFrame({"site": pd.Categorical(range(30))}), y)


@pytest.mark.parametrize("kind", ["numbers", "times", "gini", "information"])
def test_the_screen_finds_the_splits_of_the_exact_scans(kind):
    """Equal costs change no split, but they turn the screen off."""
    rng, n = np.random.default_rng(0), 3000
    X = pd.DataFrame(
        {"close": 1e9 + rng.normal(size=n), "tied": rng.integers(0, 9, n), "skewed": rng.normal(size=n) ** 9}
    )
    X = X.assign(
        site=pd.Categorical(rng.integers(0, 6, n)), gaps=np.where(rng.random(n) < 0.1, np.nan, X["close"] - 1e9)
    )
    number = X["tied"] / 4 * (X["close"] > 1e9) + X["site"].cat.codes % 2 + rng.normal(size=n)
    tree, y = {
        "numbers": (RpartRegressor(), number),
        "times": (RpartSurvival(), survival_outcome(np.exp(number), rng.random(n) < 0.7)),
    }.get(kind, (RpartClassifier(split=kind), np.digitize(number, [0, 1, 2])))
    tree.set_params(cp=0.001, xval=2, weights=rng.integers(0, 9, n) / 7, random_state=1)
    exact = clone(tree).set_params(cost=[2] * 5).fit(X, y)
    assert exact.n_leaves_ > 10
    assert_array_equal(tree.fit(X, y).cptable_, exact.cptable_)
    assert_array_equal(tree.predict(X), exact.predict(X))


@pytest.mark.parametrize("effect", [0.0, 1.0, 3.0])
@pytest.mark.parametrize("kind", ["rates", "information"])
def test_the_screen_holds_in_nodes_whose_rates_are_far_from_the_overall_one(kind, effect):
    rng, n = np.random.default_rng(1), 1500
    X = rng.normal(size=(n, 6))
    time, censoring = rng.exponential(np.exp(effect * X[:, 0])), rng.exponential(3, n)
    tree, y = RpartClassifier(split="information"), np.digitize(time, [0.2, 1.5])
    if kind == "rates":
        tree, y = RpartRegressor(method="poisson"), np.column_stack([np.minimum(time, censoring), time < censoring])
    tree.set_params(cp=0.0005, random_state=1)
    exact = clone(tree).set_params(cost=[2] * 6).fit(X, y)
    assert exact.n_leaves_ > 30
    assert_array_equal(tree.fit(X, y).cptable_, exact.cptable_)


@pytest.mark.parametrize("minbucket", [1, 7, 40])
@pytest.mark.parametrize("tree", [RpartRegressor(), RpartClassifier()])
def test_the_screen_finds_cuts_that_leave_just_minbucket_rows(tree, minbucket):
    """In noise with long tails, or with rare classes, the best cut is often the first or last that is allowed."""
    rng, n = np.random.default_rng(2), 4000
    X, y = rng.normal(size=(n, 6)), rng.standard_t(3, n)
    y = y if isinstance(tree, RpartRegressor) else np.digitize(y, [-1, 0.3])
    tree = clone(tree).set_params(cp=0.0002, minbucket=minbucket, random_state=1)
    exact = clone(tree).set_params(cost=[2] * 6).fit(X, y)
    assert (exact.nodes_["size"] == minbucket).any()
    assert_array_equal(tree.fit(X, y).cptable_, exact.cptable_)


def test_classes_that_have_no_mass_give_no_numerical_warning(recwarn):
    X, y = np.random.default_rng(0).normal(size=(60, 2)), np.arange(60) % 2
    RpartClassifier(weights=y * 1.0, prior=[1, 0]).fit(X, y)
    assert [str(each.message) for each in recwarn] == []
