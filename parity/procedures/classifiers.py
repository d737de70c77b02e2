"""AdaBoost, classification trees and classification tables, against ada, tree and binom.test.

Data: `train`, with the outcome as a factor in the column y; optionally `test`. Arguments: the estimator's,
and `sample_kind`. For the table: `scored`, with columns y and predicted.
"""

import math
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from parity.case import Array, Case, Outputs
from parity.output import Scale
from parity.procedures.base import NEW_ROW, ROW, Output, Procedure, counted, named
from parity.procedures.model import SLACK, AbsentError, Fitted, Identity, Model, Readers, columns_of
from parity.procedures.nodes import as_text, locate_node, node_margin, show_both_ways, split_margin
from parity.procedures.outcomes import CLASSES, class_codes, in_level_order, towards_last_level
from parity.tolerances import COMPLEMENT, EXACT, ROUNDING
from pyimpl import AdaBoost, ClassificationTree
from pyimpl.metrics import classification_table

_RULE = ["variable", "left", "cut", "levels", "right_levels"]
RATES = ("misclassification", "sensitivity", "specificity", "ppv", "npv")


def _classes(model: Any, levels: Any) -> Any:
    try:
        return model.classes_
    except AbsentError:
        return sorted(levels)


def _adaboost_readers(fitted: Fitted, case: Case) -> Readers:
    model, X_new = fitted.model, fitted.X_new
    levels = case.data["train"]["y"].cat.remove_unused_categories().cat.categories

    def as_rs(score: Any) -> Array:
        return towards_last_level(score, _classes(model, levels), levels)

    def next_uniform() -> Any:
        if X_new is not None:
            model.random_state.runif(np.count_nonzero(halfway() == 0))  # R's coin flips
        return model.random_state.runif()

    n_halfway = math.ceil(ADABOOST.arguments(case)["iter"] / 2)
    halfway = cache(lambda: as_rs(list(islice(model.staged_decision_function(X_new), n_halfway))[-1]))
    nodes, splits = cache(lambda: as_text(model.nodes_)), cache(lambda: as_text(model.splits_))
    curve = cache(lambda: model.error_curve())
    readers: Readers = {
        "alpha": lambda: model.alpha_,
        "train_score": lambda: as_rs(model.train_score_),
        "weights": lambda: model.weights_,
    }
    if X_new is not None:
        readers |= {
            "new_score": lambda: as_rs(model.decision_function(X_new)),
            "new_class": lambda: np.asarray(model.predict(X_new)).astype(str),
            "new_probability": lambda: in_level_order(model.predict_proba(X_new), _classes(model, levels), levels),
            "new_halfway_score": halfway,
        }
    # In this order, each is read before the next asks for more detail.
    return readers | {
        "nodes": lambda: boosted_nodes(nodes()),
        "node_risk": lambda: columns_of(nodes(), "risk"),
        "node_estimate": lambda: columns_of(nodes(), "estimate"),
        "node_improve": lambda: columns_of(nodes(), "improve"),
        "importance": lambda: model.feature_importances_,
        "splits": lambda: splits()[["tree", "node", "role", *_RULE]],
        "split_improve": lambda: columns_of(splits(), "improve"),
        "train_error": lambda: curve().error,
        "train_kappa": lambda: curve().kappa,
        "oob_error": lambda: model.oob_error_,
        "varplot": lambda: model.varplot_scores(),
        "next_uniform": next_uniform,
    }


def _tree_readers(fitted: Fitted, case: Case) -> Readers:
    model, X_new, levels = fitted.model, fitted.X_new, case.data["train"]["y"].cat.categories
    is_pruned = case.arguments.get("prune") is not None
    whole = cache(lambda: fitted.refit(prune=None) if is_pruned else model)
    sequence = cache(lambda method: whole().prune_sequence(method))
    nodes = cache(lambda: as_text(model.nodes_))
    readers: Readers = {
        f"{method}.{part}": partial(lambda method, part: getattr(sequence(method), part), method, part)
        for method in ("misclass", "deviance")
        for part in ("size", "dev", "k")
    }
    readers |= {
        "nodes": lambda: tree_nodes(nodes()),
        "node_improve": lambda: _fall_in_deviance(columns_of(nodes(), ["node", "deviance"])),
        "node_label": lambda: columns_of(nodes(), "label").astype(str),
        "node_deviance": lambda: columns_of(nodes(), "deviance"),
        "node_probability": lambda: in_level_order(model.node_proba_, _classes(model, levels), levels),
    }
    if is_pruned:
        readers["cv_dev"] = lambda: model.cv_.dev
    if X_new is not None:
        readers["new_probability"] = lambda: in_level_order(model.predict_proba(X_new), _classes(model, levels), levels)
        readers["new_class"] = lambda: np.asarray(model.predict(X_new)).astype(str)
    return readers | {"next_uniform": lambda: model.random_state.runif()}


def _same_first_gain(r: Outputs, other: Outputs) -> str:
    """ada keeps no bags, but the gain at its first root depends on little else."""
    is_same = len(other.get("node_improve", ())) and np.isclose(r["node_improve"][0], other["node_improve"][0], 1e-9, 0)
    return "It draws R's rows" if is_same else ""


def _is_likeliest(outputs: Outputs, case: Case) -> Array:
    probability, called = outputs["new_probability"], class_codes(outputs["new_class"], case.data["train"])
    if probability.shape[1] != len(case.data["train"]["y"].cat.categories):  # ada leaves out a level that no row has
        return np.ones(1, bool)
    return np.asarray(probability[np.arange(len(called)), called] >= probability.max(axis=1) - SLACK)


def _follows_sign(outputs: Outputs, case: Case) -> Array:
    last = str(case.data["train"]["y"].cat.remove_unused_categories().cat.categories[-1])
    return np.asarray((outputs["new_score"] == 0) | ((outputs["new_score"] > 0) == (outputs["new_class"] == last)))


_LIKELIEST = Identity(("new_class", "new_probability"), _is_likeliest, "new_class is the likeliest in new_probability")

ADABOOST = Model(
    AdaBoost,
    CLASSES,
    _adaboost_readers,
    is_random=lambda arguments: 0 < arguments["bag_frac"] < 1,
    takes_incomplete_rows=lambda arguments: True,
    shares_stream=_same_first_gain,
    identities=(
        _LIKELIEST,
        Identity(("new_class", "new_score"), _follows_sign, "new_class follows the sign of new_score"),
        Identity(
            ("new_probability", "new_score"),
            lambda outputs, case: np.isclose(
                outputs["new_probability"][:, -1], expit(2 * outputs["new_score"]), 0, SLACK
            ),
            "new_probability is the logistic function of twice new_score",
        ),
    ),
)
TREE = Model(
    ClassificationTree,
    CLASSES,
    _tree_readers,
    is_random=lambda arguments: arguments["prune"] is not None,  # cross-validation draws its folds
    takes_incomplete_rows=lambda arguments: arguments["na_action"] == "pass",
    identities=(_LIKELIEST,),
)


def boosted_nodes(nodes: pd.DataFrame) -> pd.DataFrame:
    return nodes[["tree", *_RULE, "size"]]


def tree_nodes(nodes: pd.DataFrame) -> pd.DataFrame:
    left = np.where(nodes["variable"] == "", "", np.where(nodes["cut"].isna(), "in", "<"))
    return boosted_nodes(nodes.assign(tree=1, left=left))


def _fall_in_deviance(nodes: pd.DataFrame) -> Any:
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


_ITERATION, _PREDICTOR, _CLASS, _STEP = map(counted, ("iteration", "predictor", "class", "subtree"))
_NODES = Output("nodes", EXACT, (locate_node,), show=show_both_ways, margin=node_margin)
_NEW_CLASSES = (
    Output("new_probability", ROUNDING, (NEW_ROW, _CLASS), has_defect=True, scale=Scale.PROBABILITY),
    Output("new_class", EXACT, (NEW_ROW,), has_defect=True, scale=Scale.LABEL),
    Output("next_uniform", EXACT, is_bookkeeping=True),
)

PROCEDURES = (
    Procedure(
        "adaboost",
        "classifiers.R",
        "adaboost",
        ("ada", "rpart"),
        ADABOOST.in_pyimpl,
        (
            replace(_NODES, moment=_when_grown),
            *(
                Output(name, ROUNDING, (locate_node,), moment=_when_grown)
                for name in ("node_risk", "node_estimate", "node_improve")
            ),
            Output("splits", EXACT, (_split,), show=show_both_ways, margin=split_margin, moment=_when_ranked),
            Output("split_improve", ROUNDING, (_split,), moment=_when_ranked),
            Output("alpha", ROUNDING, (_ITERATION,), moment=_when_weighed, scale=Scale.NUMBER),
            *(Output(name, ROUNDING, (ROW,), scale=Scale.NUMBER) for name in ("train_score", "weights")),
            Output("train_error", COMPLEMENT, (_ITERATION,), has_defect=True, scale=Scale.ERROR_RATE),
            Output("train_kappa", COMPLEMENT, (_ITERATION,), has_defect=True, scale=Scale.NUMBER),
            Output("oob_error", COMPLEMENT, (_ITERATION,), has_defect=True, scale=Scale.ERROR_RATE),
            *(Output(name, ROUNDING, (_PREDICTOR,), scale=Scale.NUMBER) for name in ("importance", "varplot")),
            Output("new_halfway_score", ROUNDING, (NEW_ROW,), scale=Scale.NUMBER),
            Output("new_score", ROUNDING, (NEW_ROW,), has_defect=True, scale=Scale.NUMBER),
            *_NEW_CLASSES,
        ),
        model=ADABOOST,
    ),
    Procedure(
        "tree",
        "classifiers.R",
        "classification_tree",
        ("tree",),
        TREE.in_pyimpl,
        (
            _NODES,
            Output("node_label", EXACT, (locate_node,)),
            *(Output(name, ROUNDING, (locate_node,)) for name in ("node_deviance", "node_improve")),
            Output("node_probability", ROUNDING, (locate_node, _CLASS), scale=Scale.PROBABILITY, by_node=True),
            *(
                Output(f"{method}.{part}", EXACT if part == "size" else ROUNDING, (_STEP,), scale=Scale.FIXED)
                for method in ("misclass", "deviance")
                for part in ("size", "dev", "k")
            ),
            Output("cv_dev", ROUNDING, (_STEP,), scale=Scale.NUMBER),
            *_NEW_CLASSES,
        ),
        model=TREE,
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
