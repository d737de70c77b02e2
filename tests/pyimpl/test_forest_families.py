"""The forests for competing risks, numbers and classes. The built-in cases set them against R node for node."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline

from parity import datasets
from pyimpl import ClassificationForest, CompetingRiskForest, DataWarning, RegressionForest, competing_outcome
from pyimpl.forest.competing.errors import CauseError
from pyimpl.outcome import Causes

FOLLIC, IRIS = datasets.load("follic"), datasets.load("iris")
PATIENTS, CAUSES = FOLLIC.drop(columns=["time", "event"]), competing_outcome(FOLLIC["time"], FOLLIC["event"])
FLOWERS, SPECIES = IRIS.drop(columns="y"), IRIS["y"]
DATA = {
    CompetingRiskForest: (PATIENTS, CAUSES),
    RegressionForest: (PATIENTS, FOLLIC["time"]),
    ClassificationForest: (FLOWERS, SPECIES),
}
each_family = pytest.mark.parametrize("family", DATA)


def test_figures_that_r_printed():
    """R's err.rate and importance with ntree = 100 and seed = -1."""
    causes = CompetingRiskForest(100, seed=-1, r_defects=True).fit(PATIENTS, CAUSES)
    assert_allclose(causes.oob_error_, [0.365922421191391, 0.252947916096685], rtol=1e-12)
    classes = ClassificationForest(100, seed=-1, importance=True, r_defects=True).fit(FLOWERS, SPECIES)
    assert_allclose([classes.oob_error_, *classes.oob_class_errors_], [7 / 150, 0.02, 0.06, 0.06], rtol=1e-12)
    assert_allclose(classes.class_importances_.loc["Petal.Length"], [0.48, 0.636, 0.41], rtol=1e-12)


@each_family
def test_threads_pickles_clones_and_pipelines_change_nothing(family):
    X, y = DATA[family]
    forest = family(9, importance="permute", random_state=1).fit(X, y)
    threaded = clone(forest).set_params(n_jobs=3)
    with pytest.raises(NotFittedError):
        threaded.predict_training()
    for twin in (threaded.fit(X, y), pickle.loads(pickle.dumps(forest)), make_pipeline(clone(forest)).fit(X, y)[-1]):
        assert_equal(twin.predict_training(), forest.predict_training())
        assert_array_equal(twin.predict(X), forest.predict(X))
        assert_array_equal(twin.feature_importances_, forest.feature_importances_)


def test_a_search_scores_causes_by_their_mean_concordance():
    train, test = next(KFold(3).split(PATIENTS))
    forest = CompetingRiskForest(5, random_state=1)
    search = GridSearchCV(forest, {"cause": [2]}, cv=[(train, test)], error_score="raise").fit(PATIENTS, CAUSES)
    forest.set_params(cause=2).fit(PATIENTS.iloc[train], CAUSES[train])
    assert search.best_score_ == 1 - forest.prediction_error(PATIENTS.iloc[test], CAUSES[test]).mean()


def test_one_leaf_holds_the_aalen_johansen_curves():
    """Four at risk at time 1, two at time 3 and one at time 4, with 3/4 and then 3/8 still free of both causes."""
    y = competing_outcome([1, 2, 3, 4], [5, 0, 3, 5])
    forest = CompetingRiskForest(1, bootstrap="none", nodedepth=0).fit(np.zeros((4, 1)), y)
    lost, incidence, hazard = (each[0] for each in forest.predict_all(np.zeros((1, 1))))
    assert (forest.causes_.tolist(), forest.unique_times_.tolist()) == ([3, 5], [1, 3, 4])
    assert_allclose(incidence.T, [[0, 3 / 8, 3 / 8], [1 / 4, 1 / 4, 5 / 8]])
    assert_allclose(hazard.T, [[0, 1 / 2, 1 / 2], [1 / 4, 1 / 4, 5 / 4]])
    assert_allclose(lost, [3 / 8, 3 / 4])
    assert_allclose(forest.predict_cumulative_incidence([[0]], times=[0.5, 9])[0], [[0, 0], [3 / 8, 5 / 8]])


def test_the_errors_do_not_depend_on_which_cause_has_the_code_1():
    exchanged = competing_outcome(FOLLIC["time"], FOLLIC["event"] * 2 % 3)
    for r_defects in (False, True):
        one, other = (
            CompetingRiskForest(5, seed=-1, r_defects=r_defects).fit(PATIENTS, y) for y in (CAUSES, exchanged)
        )
        assert np.allclose(one.oob_error_, other.oob_error_[::-1], 1e-12, 0) != r_defects


def test_a_new_cause_competes_with_the_known_ones():
    forest, status = CompetingRiskForest(5, random_state=1).fit(PATIENTS, CAUSES), FOLLIC["event"]
    errors = forest.prediction_error(PATIENTS, competing_outcome(FOLLIC["time"], status.replace(2, 7)))
    assert errors[0] == forest.prediction_error(PATIENTS, CAUSES)[0]
    assert np.isnan(errors[1])


def test_a_new_class_is_always_wrong():
    forest = ClassificationForest(9, random_state=1).fit(FLOWERS, SPECIES)
    assert forest.prediction_error(FLOWERS[:4], ["setosa"] * 3 + ["new"]) == 0.25
    with pytest.raises(ValueError, match="none of the classes"):
        forest.prediction_error(FLOWERS[:2], [0, 1])


def test_an_unused_level_has_no_column_and_no_error():
    levels = ["virginica", "none", "setosa", "versicolor"]
    forest = ClassificationForest(9, random_state=1).fit(FLOWERS, SPECIES.cat.set_categories(levels))
    assert (forest.levels_.tolist(), forest.classes_.tolist()) == (levels, ["setosa", "versicolor", "virginica"])
    assert_array_equal(forest.predict_proba(FLOWERS[:1]), [[1, 0, 0]])
    assert forest.oob_class_errors_.isna().tolist() == [False, True, False, False]


def test_a_logical_outcome_is_numbers_or_classes_as_the_forest_says():
    y = SPECIES == "virginica"
    numbers, classes = (
        family(9, random_state=1).fit(FLOWERS, y) for family in (RegressionForest, ClassificationForest)
    )
    assert_array_equal(numbers.predict(FLOWERS), clone(numbers).fit(FLOWERS, y * 1.0).predict(FLOWERS))
    assert classes.predict(FLOWERS.iloc[[0, 104]]).tolist() == [False, True]


def test_an_incomplete_row_has_no_label():
    forest = ClassificationForest(9, random_state=1).fit(FLOWERS, SPECIES)
    with pytest.warns(DataWarning, match="no prediction"):
        probability, label = forest.predict_all(FLOWERS[:2].assign(**{"Petal.Width": [0.2, np.nan]}))
    assert (label.tolist(), np.isnan(probability).all(axis=1).tolist()) == (["setosa", None], [False, True])


def test_an_outcome_too_small_to_split_is_pointed_out():
    with pytest.warns(DataWarning, match="Multiply y"):
        forest = RegressionForest(3, random_state=1).fit(PATIENTS, FOLLIC["time"] * 1e-6)
    assert forest.leaf_counts_.tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("family", "arguments", "y", "words"),
    [
        (CompetingRiskForest, {}, FOLLIC["time"], "competing_outcome"),
        (CompetingRiskForest, {}, competing_outcome(FOLLIC["time"], FOLLIC["event"] > 0), "RandomSurvivalForest"),
        (CompetingRiskForest, {}, CAUSES[1:], "541 rows, but y has 540"),
        (CompetingRiskForest, {"cause": 3}, None, "position among the causes"),
        (CompetingRiskForest, {"cause": [1, -1]}, None, "weight of 0 or more"),
        (CompetingRiskForest, {"cause": [1, 1, 1]}, None, "each of the 2 causes"),
        (CompetingRiskForest, {"splitrule": "logrankscore"}, None, "not 'logrankscore'"),
        (RegressionForest, {}, PATIENTS["ch"], "categories or text"),
        (RegressionForest, {}, FOLLIC["time"] / 0, "finite"),
        (RegressionForest, {}, FOLLIC[["time", "age"]], "1d array"),
        (RegressionForest, {"splitrule": "quantile.regr"}, None, "not 'quantile.regr'"),
        (RegressionForest, {"cause": 1}, None, "CompetingRiskForest"),
        (RegressionForest, {"ytry": 1}, None, "multivariate"),
        (ClassificationForest, {}, FLOWERS["Sepal.Length"], "continuous"),
        (ClassificationForest, {}, pd.Series(["a"] * 150), "only one class"),
        (ClassificationForest, {"perf_type": "gmean"}, None, "not 'gmean'"),
        (ClassificationForest, {"splitrule": "auc"}, None, "not 'auc'"),
        (ClassificationForest, {"rfq": True}, None, "imbalanced"),
    ],
)
def test_bad_input_is_refused_by_name(family, arguments, y, words):
    with pytest.raises(ValueError, match=words):
        family(2, **arguments).fit(DATA[family][0], DATA[family][1] if y is None else y)


@pytest.mark.parametrize("status", [-1, 1.5, 2**31])
def test_a_status_is_a_whole_number_from_0(status):
    with pytest.raises(ValueError, match="status at position 1"):
        competing_outcome([1, 2], [1, status])


def test_a_perfect_ranking_of_a_cause_has_no_error_whatever_the_weights():
    """Its only case comes last, so that all its pairs are with rows that had the other cause."""
    rng, outcome = np.random.default_rng(0), Causes(np.arange(30.0), np.append(np.full(29, 2), 1))
    for _ in range(20):
        error = CauseError(np.array([1]), outcome, 1 + rng.random(30))
        assert error.errors(np.append(rng.random(29), 2)[np.newaxis, np.newaxis]).item() == 0
