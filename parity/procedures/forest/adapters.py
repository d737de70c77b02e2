"""rfsrc's arguments in the terms of scikit-survival and scikit-learn."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from parity.procedures.adapter import Adapter, Shape, Translation


def _tree(r: Mapping[str, Any], shape: Shape) -> Translation:
    # nodesize is the half of a node that may still be split, and no limit on a leaf.
    return {
        "nodesize": {"min_samples_split": max(2, 2 * r["nodesize"]), "min_samples_leaf": 1},
        "nodedepth": {"max_depth": r["nodedepth"]},
    }


def _forest(r: Mapping[str, Any], shape: Shape, default_mtry: Callable[[int], float] = math.sqrt) -> Translation:
    mtry = min(r["mtry"] or math.ceil(default_mtry(shape.predictors)), shape.predictors)
    is_sampled = r["bootstrap"] == "by.root"
    translation = _tree(r, shape) | {
        "ntree": {"n_estimators": r["ntree"]},
        "mtry": {"max_features": round(mtry * shape.columns / shape.predictors)},
        "bootstrap": {"bootstrap": is_sampled},
    }
    # It can draw only with replacement, and tries every cut.
    if is_sampled and r["samptype"] == "swr":
        # A row drawn twice counts twice towards nodesize, and once towards min_samples_split.
        draws = (r["sampsize"] or shape.rows) / shape.rows
        translation["nodesize"]["min_samples_split"] = max(2, round(2 * r["nodesize"] * -math.expm1(-draws) / draws))
        translation |= {"samptype": {}, "sampsize": {"max_samples": r["sampsize"]}}
    if not is_sampled:
        translation["samptype"] = {}
    return translation | ({"nsplit": {}} if r["nsplit"] == 0 else {})


# scikit-survival's risk score sums the hazard over every event time, where R has a grid of at most ntime.
_SKSURV: dict[str, Any] = {"by_rank": ("mortality",), "refused": ("feature_importances_",)}
# Its importance is the fall in impurity, which R does not have.
_SKLEARN: dict[str, Any] = {"lacking": ("nsplit", "samptype"), "refused": ("feature_importances_",)}

ADAPTERS = (
    Adapter(
        "forest",
        "sksurv-forest",
        "sksurv.ensemble:RandomSurvivalForest",
        _forest,
        ("nsplit", "samptype", "ntime"),
        **_SKSURV,
    ),
    Adapter("survival-tree", "sksurv-tree", "sksurv.tree:SurvivalTree", _tree, ("ntime",), **_SKSURV),
    Adapter(
        "regression-forest",
        "sklearn-regression-forest",
        "sklearn.ensemble:RandomForestRegressor",
        partial(_forest, default_mtry=lambda p: p / 3),
        **_SKLEARN,
    ),
    Adapter(
        "classification-forest",
        "sklearn-classification-forest",
        "sklearn.ensemble:RandomForestClassifier",
        _forest,
        **_SKLEARN,
    ),
)
