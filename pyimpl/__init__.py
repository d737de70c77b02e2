"""R's models in Python: the same data, arguments and seed give the same model, node for node."""

from pyimpl.boost.estimator import AdaBoost
from pyimpl.cart.classes.estimator import ClassificationTree
from pyimpl.cart.numbers.estimator import RegressionTree
from pyimpl.checks import DataWarning
from pyimpl.forest.survival.estimator import RandomSurvivalForest
from pyimpl.forest.survival.tree import SurvivalTree
from pyimpl.outcome import survival_outcome
from pyimpl.random import RRandom

__all__ = [
    "AdaBoost",
    "ClassificationTree",
    "DataWarning",
    "RRandom",
    "RandomSurvivalForest",
    "RegressionTree",
    "SurvivalTree",
    "survival_outcome",
]
