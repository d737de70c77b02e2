"""rpart's arguments in the terms of scikit-learn."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from parity.procedures.adapter import Adapter, Shape, Translation
from pyimpl.rpart.controls import Controls


def _sizes(r: Mapping[str, Any]) -> Translation:
    controls = Controls.of(SimpleNamespace(**r))
    return {
        "minsplit": {"min_samples_split": max(2, controls.minsplit)},
        "minbucket": {"min_samples_leaf": max(1, controls.minbucket)},
        "maxdepth": {"max_depth": controls.maxdepth},
        "xval": {},  # it never changes the tree
    }


def _regression(r: Mapping[str, Any], shape: Shape) -> Translation:
    if r["method"] != "anova":
        return _sizes(r) | {"method": {"criterion": "poisson"}}
    return _sizes(r) | {"method": {}, "cp": {"ccp_alpha": max(0, r["cp"]) * float(np.nanvar(shape.train["y"]))}}


def _classification(r: Mapping[str, Any], shape: Shape) -> Translation:
    """scikit-learn prunes by impurity and rpart by misclassification, so only no pruning at all carries over."""
    criterion = "entropy" if r["split"] == "information" else "gini"
    return _sizes(r) | {"split": {"criterion": criterion}} | ({"cp": {}} if r["cp"] < 0 else {})


ADAPTERS = (
    Adapter("rpart-regression", "sklearn-rpart-regression", "sklearn.tree:DecisionTreeRegressor", _regression, ("cp",)),
    Adapter(
        "rpart-classification",
        "sklearn-rpart-classification",
        "sklearn.tree:DecisionTreeClassifier",
        _classification,
        ("cp",),
    ),
)
