"""R's models in Python: the same data, arguments and seed give the same model, node for node."""

from pyimpl.boost.estimator import AdaBoost
from pyimpl.cart.classes.estimator import ClassificationTree
from pyimpl.cart.numbers.estimator import RegressionTree
from pyimpl.checks import DataWarning
from pyimpl.forest.classification.estimator import ClassificationForest
from pyimpl.forest.competing.estimator import CompetingRiskForest
from pyimpl.forest.regression.estimator import RegressionForest
from pyimpl.forest.survival.estimator import RandomSurvivalForest
from pyimpl.forest.survival.tree import SurvivalTree
from pyimpl.outcome import competing_outcome, survival_outcome
from pyimpl.random import RRandom

__all__ = [
    "AdaBoost",
    "ClassificationForest",
    "ClassificationTree",
    "CompetingRiskForest",
    "DataWarning",
    "RRandom",
    "RandomSurvivalForest",
    "RegressionForest",
    "RegressionTree",
    "SurvivalTree",
    "competing_outcome",
    "survival_outcome",
]
