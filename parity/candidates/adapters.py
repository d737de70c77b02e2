"""R's arguments in the terms of scikit-survival and scikit-learn. docs/porting.md gives the reasons."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sklearn.tree import DecisionTreeClassifier

# For each of R's arguments that has a counterpart, the parameters that stand for it.
Translation = dict[str, dict[str, Any]]

SHORT_NAMES = {
    "sksurv-forest": "sksurv.ensemble:RandomSurvivalForest",
    "sksurv-tree": "sksurv.tree:SurvivalTree",
    "sksurv-concordance": "sksurv.metrics:concordance_index_censored",
    "sksurv-ipcw": "sksurv.metrics:concordance_index_ipcw",
    "sksurv-brier": "sksurv.metrics:brier_score",
    "sksurv-ibs": "sksurv.metrics:integrated_brier_score",
    "sksurv-curve": "sksurv.nonparametric:kaplan_meier_estimator",
    "sksurv-logrank": "sksurv.compare:compare_survival",
    "sklearn-adaboost": "sklearn.ensemble:AdaBoostClassifier",
    "sklearn-tree": "sklearn.tree:DecisionTreeClassifier",
}
CONVENTIONS = {SHORT_NAMES["sksurv-ipcw"]: "uno"}


@dataclass(frozen=True)
class Shape:
    """Of the training data: `columns` counts each indicator of a factor, and `entropy` is the outcome's, in bits."""

    rows: int
    predictors: int
    columns: int
    entropy: float


@dataclass(frozen=True)
class Adapter:
    """`translate` takes all of R's arguments. `lacking` are those that shape R's model even at their defaults."""

    procedure: str
    translate: Callable[[Mapping[str, Any], Shape], Translation]
    lacking: tuple[str, ...] = ()


def _survival_tree(r: Mapping[str, Any], shape: Shape) -> Translation:
    # nodesize is the half of a node that may still be split, and no limit on a leaf.
    return {
        "nodesize": {"min_samples_split": max(2, 2 * r["nodesize"]), "min_samples_leaf": 1},
        "nodedepth": {"max_depth": r["nodedepth"]},
    }


def _forest(r: Mapping[str, Any], shape: Shape) -> Translation:
    mtry = min(r["mtry"] or math.ceil(math.sqrt(shape.predictors)), shape.predictors)
    is_sampled = r["bootstrap"] == "by.root"
    translation = _survival_tree(r, shape) | {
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


def _adaboost(r: Mapping[str, Any], shape: Shape) -> Translation:
    minbucket = round(r["minsplit"] / 3) if r["minbucket"] is None else r["minbucket"]
    translation: Translation = {
        "iter": {"n_estimators": r["iter"]},
        "nu": {"learning_rate": r["nu"]},
        "maxdepth": {"estimator": DecisionTreeClassifier(), "estimator__max_depth": r["maxdepth"]},
        "minsplit": {"estimator__min_samples_split": max(2, r["minsplit"])},
        "minbucket": {"estimator__min_samples_leaf": max(1, minbucket)},
    }
    already_so = {
        "bag_frac": r["bag_frac"] == 1,
        "cp": r["cp"] < 0,
        "xval": r["xval"] == 0,
        "type": r["type"] == "discrete",
        "loss": r["loss"] == "exponential",
    }
    return translation | {name: {} for name, holds in already_so.items() if holds}


def _tree(r: Mapping[str, Any], shape: Shape) -> Translation:
    # Deviance is entropy times a constant, and mindev a share of the root's.
    return {
        "mincut": {"min_samples_leaf": max(1, r["mincut"])},
        "minsize": {"min_samples_split": max(2, r["minsize"])},
        "mindev": {"criterion": "entropy", "min_impurity_decrease": max(0, r["mindev"]) * shape.entropy},
    }


_ADAPTERS = {
    ("sksurv", "RandomSurvivalForest"): Adapter("forest", _forest, ("nsplit", "samptype", "ntime")),
    ("sksurv", "SurvivalTree"): Adapter("survival-tree", _survival_tree, ("ntime",)),
    ("sklearn", "AdaBoostClassifier"): Adapter("adaboost", _adaboost, ("bag_frac", "cp")),
    ("sklearn", "DecisionTreeClassifier"): Adapter("tree", _tree),
}


def adapter_for(kind: type) -> tuple[Adapter, type] | None:
    """The adapter of a class or of one that it derives from, and that class."""
    for parent in kind.__mro__:
        if adapter := _ADAPTERS.get((parent.__module__.partition(".")[0], parent.__name__)):
            return adapter, parent
    return None
