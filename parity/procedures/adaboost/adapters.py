"""ada's arguments in the terms of scikit-learn."""

from collections.abc import Mapping
from typing import Any

from sklearn.tree import DecisionTreeClassifier

from parity.procedures.adaboost.procedure import minbucket_of
from parity.procedures.adapter import Adapter, Shape, Translation


def _adaboost(r: Mapping[str, Any], shape: Shape) -> Translation:
    translation: Translation = {
        "iter": {"n_estimators": r["iter"]},
        "nu": {"learning_rate": r["nu"]},
        "maxdepth": {"estimator": DecisionTreeClassifier(), "estimator__max_depth": r["maxdepth"]},
        "minsplit": {"estimator__min_samples_split": max(2, r["minsplit"])},
        "minbucket": {"estimator__min_samples_leaf": max(1, minbucket_of(r))},
    }
    already_so = {
        "bag_frac": r["bag_frac"] == 1,
        "cp": r["cp"] < 0,
        "xval": r["xval"] == 0,
        "type": r["type"] == "discrete",
        "loss": r["loss"] == "exponential",
    }
    return translation | {name: {} for name, holds in already_so.items() if holds}


# Its score is divided by the total stage weight, and its importance sums to 1.
ADAPTERS = (
    Adapter(
        "adaboost",
        "sklearn-adaboost",
        "sklearn.ensemble:AdaBoostClassifier",
        _adaboost,
        ("bag_frac", "cp"),
        ("score", "importance"),
    ),
)
