"""scikit-learn's own checks of every model."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils.estimator_checks import parametrize_with_checks

from pyimpl import (
    AdaBoost,
    ClassificationForest,
    ClassificationTree,
    CompetingRiskForest,
    RandomSurvivalForest,
    RegressionForest,
    RegressionTree,
    RpartClassifier,
    RpartRegressor,
    RpartSurvival,
    competing_outcome,
    survival_outcome,
)

WEIGHT_AS_COUNT = "check_sample_weight_equivalence_on_dense_data"
AS_A_CHANCE = {WEIGHT_AS_COUNT: "a weight is a chance of being drawn, and not a count"}
NOT_REPEATS = {WEIGHT_AS_COUNT: "as in R, minsplit and minbucket count rows, so a weight is not a repeated row"}
NO_COLUMN = {"check_supervised_y_2d": "it gives y as one column of numbers, which a survival outcome never is"}


class FromNumbers:
    """The checks make only plain outcomes, so these are turned into times."""

    def fit(self, X, y, sample_weight=None):
        if y is None:
            raise ValueError("It requires y to be passed, but the target y is None.")
        return super().fit(X, self._outcome_from(y), sample_weight)

    def score(self, X, y):
        return super().score(X, self._outcome_from(y))

    def _outcome_from(self, y):
        time = 1 + np.abs(np.real(np.ravel(np.asarray(y))).astype(float))
        status = (np.arange(len(time)) + 1) % 3
        return competing_outcome(time, status) if isinstance(self, Causes) else survival_outcome(time, status > 0)


# Each is a dataclass for an __init__ of its own, where Python 3.11.2 looks for the signature.
@dataclass(eq=False, repr=False)
class Causes(FromNumbers, CompetingRiskForest):
    pass


@dataclass(eq=False, repr=False)
class SurvivalByForest(FromNumbers, RandomSurvivalForest):
    pass


@dataclass(eq=False, repr=False)
class SurvivalByRpart(FromNumbers, RpartSurvival):
    pass


EXPECTED_FAILURES = {
    AdaBoost: {
        "check_classifiers_classes": "its 10-row bags are too small to split, so, as in R, a coin gives the class"
    },
    RegressionForest: AS_A_CHANCE,
    ClassificationForest: {
        **AS_A_CHANCE,
        "check_estimators_pickle": "it subtracts labels, and that of an incomplete row is None",
        "check_classifiers_one_label_sample_weights": "too few rows have a weight to fill a sample",
    },
    Causes: {
        **AS_A_CHANCE,
        "check_fit2d_1sample": "one row is refused for having one cause, in words that the check lacks",
    },
    SurvivalByForest: AS_A_CHANCE | NO_COLUMN,
    RpartClassifier: NOT_REPEATS,
    RpartRegressor: NOT_REPEATS,
    SurvivalByRpart: NOT_REPEATS | NO_COLUMN,
}


@parametrize_with_checks(
    [
        AdaBoost(),
        ClassificationTree(),
        ClassificationTree(prune="misclass"),
        RegressionTree(prune="deviance"),
        RegressionForest(10),
        ClassificationForest(41),
        Causes(5, nodesize=2),
        SurvivalByForest(5, nodesize=2),
        RpartClassifier(xval=2),
        RpartRegressor(xval=2),
        SurvivalByRpart(xval=2),
    ],
    expected_failed_checks=lambda estimator: EXPECTED_FAILURES.get(type(estimator), {}),
    xfail_strict=True,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)
