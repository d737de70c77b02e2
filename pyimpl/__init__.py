"""R's models in Python: the same data, arguments and seed give the same model, node for node."""

from typing import TYPE_CHECKING, Any

from pyimpl.housekeeping import import_quickly

if TYPE_CHECKING:
    from pyimpl.boost.estimator import AdaBoost
    from pyimpl.cart.classes.estimator import ClassificationTree
    from pyimpl.cart.numbers.estimator import RegressionTree
    from pyimpl.checks import DataWarning
    from pyimpl.cox.estimator import CoxPH
    from pyimpl.forest.classification.estimator import ClassificationForest
    from pyimpl.forest.competing.estimator import CompetingRiskForest
    from pyimpl.forest.regression.estimator import RegressionForest
    from pyimpl.forest.survival.estimator import RandomSurvivalForest
    from pyimpl.forest.survival.tree import SurvivalTree
    from pyimpl.outcome import competing_outcome, survival_outcome
    from pyimpl.random import RRandom
    from pyimpl.rpart.classifier import RpartClassifier
    from pyimpl.rpart.regressor import RpartRegressor
    from pyimpl.rpart.survival import RpartSurvival

__all__ = [
    "AdaBoost",
    "ClassificationForest",
    "ClassificationTree",
    "CompetingRiskForest",
    "CoxPH",
    "DataWarning",
    "RRandom",
    "RandomSurvivalForest",
    "RegressionForest",
    "RegressionTree",
    "RpartClassifier",
    "RpartRegressor",
    "RpartSurvival",
    "SurvivalTree",
    "competing_outcome",
    "survival_outcome",
]

# Each is imported on first use, so that one model does not load another.
_MODULES = {
    "AdaBoost": "boost.estimator",
    "ClassificationForest": "forest.classification.estimator",
    "ClassificationTree": "cart.classes.estimator",
    "CompetingRiskForest": "forest.competing.estimator",
    "DataWarning": "checks",
    "RRandom": "random",
    "RandomSurvivalForest": "forest.survival.estimator",
    "RegressionForest": "forest.regression.estimator",
    "RegressionTree": "cart.numbers.estimator",
    "SurvivalTree": "forest.survival.tree",
    "competing_outcome": "outcome",
    "survival_outcome": "outcome",
    "RpartClassifier": "rpart.classifier",
    "RpartRegressor": "rpart.regressor",
    "RpartSurvival": "rpart.survival",
    "CoxPH": "cox.estimator",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'pyimpl' has no attribute {name!r}")
    module = import_quickly(f"pyimpl.{_MODULES[name]}")
    return globals().setdefault(name, getattr(module, name))


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
