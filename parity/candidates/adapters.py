"""R's arguments in the terms of scikit-survival and scikit-learn. docs/porting.md gives the reasons."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from scipy.stats import entropy
from sklearn.tree import DecisionTreeClassifier

from pyimpl import ClassificationTree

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
    """Of the training data: `columns` counts each indicator of a factor, and `classes` is a classifier's y."""

    rows: int
    predictors: int
    columns: int
    classes: Any


@dataclass(frozen=True)
class Adapter:
    """`translate` takes all of R's arguments. `lacking` are those that shape R's model even at their defaults.

    `by_rank` are the quantities that the library defines otherwise than R, and `refused` the attributes that it has
    only in order to raise an error.
    """

    procedure: str
    translate: Callable[[Mapping[str, Any], Shape], Translation]
    lacking: tuple[str, ...] = ()
    by_rank: tuple[str, ...] = ()
    refused: tuple[str, ...] = ()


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
    controls = ClassificationTree(r["mincut"], r["minsize"], r["mindev"])._controls()
    # Deviance is entropy times a constant, and mindev a share of the root's.
    at_root = float(entropy(shape.classes.value_counts(), base=2))
    return {
        "mincut": {"min_samples_leaf": controls.mincut},
        "minsize": {"min_samples_split": controls.minsize},
        "mindev": {"criterion": "entropy", "min_impurity_decrease": controls.mindev * at_root},
    }


# scikit-survival's risk score sums the hazard over every event time, where R has a grid of at most ntime.
_SKSURV: dict[str, Any] = {"by_rank": ("mortality",), "refused": ("feature_importances_",)}
_ADAPTERS = {
    ("sksurv", "RandomSurvivalForest"): Adapter("forest", _forest, ("nsplit", "samptype", "ntime"), **_SKSURV),
    ("sksurv", "SurvivalTree"): Adapter("survival-tree", _survival_tree, ("ntime",), **_SKSURV),
    # Its score is divided by the total stage weight, and its importance sums to 1.
    ("sklearn", "AdaBoostClassifier"): Adapter("adaboost", _adaboost, ("bag_frac", "cp"), ("score", "importance")),
    ("sklearn", "DecisionTreeClassifier"): Adapter("tree", _tree),
}


def adapter_for(kind: type) -> tuple[Adapter, type] | None:
    """The adapter of a class or of one that it derives from, and that class."""
    for parent in kind.__mro__:
        if adapter := _ADAPTERS.get((parent.__module__.partition(".")[0], parent.__name__)):
            return adapter, parent
    return None
