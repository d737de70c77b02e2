"""AdaBoost, classification trees and classification tables, against ada, tree and binom.test.

Data: `train`, with the outcome as a factor in the column y; optionally `test`. Arguments: the estimator's,
and `sample_kind`. For the table: `scored`, with columns y and predicted.
With the entry `predictions_only`, ada gives only its scores and probabilities for `test`.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parity.case import Case
from parity.procedures.base import ROW, Output, Procedure, counted, named
from parity.procedures.nodes import as_text, locate_node, node_margin, show_both_ways, split_margin
from parity.tolerances import COMPLEMENT, EXACT, ROUNDING
from pyimpl import AdaBoost, ClassificationTree, RRandom
from pyimpl.metrics import classification_table

_RULE = ["variable", "left", "cut", "levels", "right_levels"]
RATES = ("misclassification", "sensitivity", "specificity", "ppv", "npv")


def fitted(estimator: Any, case: Case, r_defects: bool, **changes: Any) -> Any:
    arguments = dict(case.arguments) | changes
    stream = RRandom(case.seed, arguments.pop("sample_kind", "Rejection"))
    train = case.data["train"]
    return estimator(**arguments, r_defects=r_defects, random_state=stream).fit(train.drop(columns="y"), train["y"])


def by_level(model: Any, probability: Any) -> Any:
    """R has a column for every level in its own order, where the model has one for each of `classes_`."""
    return pd.DataFrame(probability, columns=model.classes_).reindex(columns=model.levels_, fill_value=0.0).to_numpy()


def for_second_level(model: Any, score: Any) -> Any:
    """R's score is positive for the second level."""
    return score if model.classes_[1] == model.levels_[1] else 0.0 - score


def _adaboost(case: Case, r_defects: bool) -> dict[str, Any]:
    model = fitted(AdaBoost, case, r_defects)
    outputs = {
        "alpha": model.alpha_,
        "train_score": for_second_level(model, model.train_score_),
        "weights": model.weights_,
    }
    if (test := case.data.get("test")) is not None:
        X = test.drop(columns="y")
        outputs |= {
            "new_score": for_second_level(model, model.decision_function(X)),
            "new_class": model.predict(X).astype(str),
            "new_probability": by_level(model, model.predict_proba(X)),
            "new_halfway_score": for_second_level(
                model, list(model.staged_decision_function(X))[math.ceil(model.iter / 2) - 1]
            ),
        }
        model.random_state.runif(np.count_nonzero(outputs["new_halfway_score"] == 0))  # R's coin flips
    # In this order, each is read before the next asks for more detail.
    nodes, importance, splits = as_text(model.nodes_), model.feature_importances_, as_text(model.splits_)
    curve = model.error_curve()
    return outputs | {
        "nodes": boosted_nodes(nodes),
        "node_risk": nodes["risk"],
        "node_estimate": nodes["estimate"],
        "node_improve": nodes["improve"],
        "splits": splits[["tree", "node", "role", *_RULE]],
        "split_improve": splits["improve"],
        "train_error": curve.error,
        "train_kappa": curve.kappa,
        "oob_error": model.oob_error_,
        "importance": importance,
        "varplot": model.varplot_scores(),
        "next_uniform": model.random_state.runif(),
    }


def _tree(case: Case, r_defects: bool) -> dict[str, Any]:
    model = fitted(ClassificationTree, case, r_defects)
    whole = fitted(ClassificationTree, case, r_defects, prune=None) if model.prune else model
    outputs: dict[str, Any] = {
        f"{method}.{part}": values
        for method in ("misclass", "deviance")
        for part, values in whole.prune_sequence(method)._asdict().items()
    }
    nodes = as_text(model.nodes_)
    outputs |= {
        "nodes": tree_nodes(nodes),
        "node_improve": node_improve(nodes),
        "node_label": nodes["label"].astype(str),
        "node_deviance": nodes["deviance"],
        "node_probability": by_level(model, model.node_proba_),
    }
    if model.prune:
        outputs["cv_dev"] = model.cv_.dev
    if (test := case.data.get("test")) is not None:
        X = test.drop(columns="y")
        outputs |= {
            "new_probability": by_level(model, model.predict_proba(X)),
            "new_class": model.predict(X).astype(str),
        }
    return outputs | {"next_uniform": model.random_state.runif()}


def boosted_nodes(nodes: pd.DataFrame) -> pd.DataFrame:
    return nodes[["tree", *_RULE, "size"]]


def tree_nodes(nodes: pd.DataFrame) -> pd.DataFrame:
    left = np.where(nodes["variable"] == "", "", np.where(nodes["cut"].isna(), "in", "<"))
    return boosted_nodes(nodes.assign(tree=1, left=left))


def node_improve(nodes: pd.DataFrame) -> Any:
    """rpart stores it. In a tree it is the fall in deviance."""
    if "improve" in nodes:
        return nodes["improve"]
    deviance = pd.Series(nodes["deviance"].to_numpy(), nodes["node"])
    children = deviance.reindex(2 * nodes["node"]).to_numpy() + deviance.reindex(2 * nodes["node"] + 1).to_numpy()
    return nodes["deviance"] - children


def _table(case: Case, r_defects: bool) -> dict[str, Any]:
    table = classification_table(case.data["scored"]["y"], case.data["scored"]["predicted"], **case.arguments)
    rates = [getattr(table, name) for name in RATES]
    return {
        "counts": table.counts,
        "rates": [[rate.value, rate.low, rate.high] for rate in rates],
        "kappa": table.kappa,
    }


def _split(index: int, outputs: Any) -> str:
    return "tree {}, node {}, {}".format(*outputs["splits"][index].tolist()[:3])


# An iteration gives its nodes, then their other splits, then its stage weight.
def _when_grown(index: int, outputs: Any) -> tuple[int, ...]:
    return outputs["nodes"]["tree"][index], 0, index


def _when_ranked(index: int, outputs: Any) -> tuple[int, ...]:
    return outputs["splits"]["tree"][index], 1, index


def _when_weighed(index: int, outputs: Any) -> tuple[int, ...]:
    return index + 1, 2


_ITERATION, _NEW_ROW, _PREDICTOR, _CLASS, _STEP = map(
    counted, ("iteration", "new row", "predictor", "class", "subtree")
)
_NODES = Output("nodes", EXACT, (locate_node,), show=show_both_ways, margin=node_margin)
_NEW_CLASSES = (
    Output("new_probability", ROUNDING, (_NEW_ROW, _CLASS), has_defect=True),
    Output("new_class", EXACT, (_NEW_ROW,), has_defect=True),
    Output("next_uniform", EXACT),
)

PROCEDURES = (
    Procedure(
        "adaboost",
        "classifiers.R",
        "adaboost",
        ("ada", "rpart"),
        _adaboost,
        (
            replace(_NODES, moment=_when_grown),
            *(
                Output(name, ROUNDING, (locate_node,), moment=_when_grown)
                for name in ("node_risk", "node_estimate", "node_improve")
            ),
            Output("splits", EXACT, (_split,), show=show_both_ways, margin=split_margin, moment=_when_ranked),
            Output("split_improve", ROUNDING, (_split,), moment=_when_ranked),
            Output("alpha", ROUNDING, (_ITERATION,), moment=_when_weighed),
            *(Output(name, ROUNDING, (ROW,)) for name in ("train_score", "weights")),
            *(
                Output(name, COMPLEMENT, (_ITERATION,), has_defect=True)
                for name in ("train_error", "train_kappa", "oob_error")
            ),
            *(Output(name, ROUNDING, (_PREDICTOR,)) for name in ("importance", "varplot")),
            Output("new_halfway_score", ROUNDING, (_NEW_ROW,)),
            Output("new_score", ROUNDING, (_NEW_ROW,), has_defect=True),
            *_NEW_CLASSES,
        ),
    ),
    Procedure(
        "tree",
        "classifiers.R",
        "classification_tree",
        ("tree",),
        _tree,
        (
            _NODES,
            Output("node_label", EXACT, (locate_node,)),
            *(Output(name, ROUNDING, (locate_node,)) for name in ("node_deviance", "node_improve")),
            Output("node_probability", ROUNDING, (locate_node, _CLASS)),
            *(
                Output(f"{method}.{part}", EXACT if part == "size" else ROUNDING, (_STEP,))
                for method in ("misclass", "deviance")
                for part in ("size", "dev", "k")
            ),
            Output("cv_dev", ROUNDING, (_STEP,)),
            *_NEW_CLASSES,
        ),
    ),
    Procedure(
        "classification-table",
        "classifiers.R",
        "classification_table",
        (),
        _table,
        (
            Output(
                "counts",
                EXACT,
                (named("predicted negative", "predicted positive"), named("truly negative", "truly positive")),
            ),
            Output("rates", ROUNDING, (named(*RATES), named("estimate", "lower limit", "upper limit"))),
            Output("kappa", ROUNDING),
        ),
    ),
)
