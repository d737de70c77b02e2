"""Classification trees, against tree.

Data: `train`, with the outcome as a factor in the column y; optionally `test`.
Arguments: the estimator's, and `sample_kind`.
"""

from functools import cache
from typing import Any

import numpy as np

from parity.ground.case import Case, Outputs
from parity.ground.output import Output, Scale
from parity.ground.tolerances import EXACT, ROUNDING
from parity.procedures.base import NEXT_UNIFORM, Procedure, on_request
from parity.procedures.model import Fitted, Model, Readers, columns_of
from parity.procedures.nodes import TWO_WAY_NODES, locate_node
from parity.procedures.outcomes.classes import CLASS, CLASSES, LIKELIEST, NEW_CLASSES, classes_of, in_level_order
from parity.procedures.tree.shared import OF_ANY_TREE, SUMMARY, pruning_outputs, summary_readers, tree_readers
from pyimpl import ClassificationTree

_METHODS = ("misclass", "deviance")


def _readers(fitted: Fitted, case: Case) -> Readers:
    model, X_new, levels = fitted.model, fitted.X_new, case.data["train"]["y"].cat.categories
    nodes = cache(lambda: model.nodes_)
    readers = tree_readers(fitted, case, nodes, _METHODS) | {
        "node_label": lambda: columns_of(nodes(), "label").astype(str),
        "node_probability": lambda: in_level_order(model.node_proba_, classes_of(model, levels), levels),
    }
    if X_new is not None:
        readers |= {
            "new_probability": lambda: in_level_order(model.predict_proba(X_new), classes_of(model, levels), levels),
            "new_class": lambda: np.asarray(model.predict(X_new)).astype(str),
        }
    return readers | {"next_uniform": lambda: model.random_state.runif()}


def _further_readers(fitted: Fitted, case: Case) -> Readers:
    model, nodes = fitted.model, cache(lambda: fitted.model.nodes_)

    def misclassified() -> Any:
        right = np.round(nodes()["size"] * model.node_proba_.max(axis=1))
        return nodes()["size"].iloc[0] - right[nodes()["variable"].isna()].sum()

    labels: Readers = {"misclassified": misclassified, "new_label": lambda: model.predict(fitted.X_new).astype(str)}
    return summary_readers(nodes) | labels


def _labels_at_ties(case: Case, r: Outputs, other: Outputs) -> set[str]:
    """R labels a row by a draw if its classes tie."""
    is_likeliest = "new_class" in other and LIKELIEST.holds(r | {"new_class": other["new_class"]}, case).all()
    return {"new_class"} if is_likeliest else set()


TREE = Model(
    ClassificationTree,
    CLASSES,
    _readers,
    **OF_ANY_TREE,
    further_readers=_further_readers,
    summary=(*SUMMARY, "misclassified"),
    drawn_otherwise=_labels_at_ties,
    identities=(LIKELIEST,),
)
_OUTPUTS = (
    TWO_WAY_NODES,
    Output("node_label", EXACT, (locate_node,)),
    *(Output(name, ROUNDING, (locate_node,)) for name in ("node_deviance", "node_improve")),
    Output("node_probability", ROUNDING, (locate_node, CLASS), scale=Scale.PROBABILITY, by_node=True),
    *pruning_outputs(_METHODS),
    *NEW_CLASSES,
    NEXT_UNIFORM,
    *map(on_request, TREE.summary),
)
_TELLING = ("new_probability", "node_probability")

PROCEDURES = (
    Procedure.of_model(
        "tree", TREE, ("tree/tree.R", "tree/steps.R"), "classification_tree", ("tree",), _OUTPUTS, _TELLING
    ),
)
