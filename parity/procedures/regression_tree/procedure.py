"""Regression trees, against tree.

Data: `train`, with the outcome as numbers in the column y; optionally `test`.
Arguments: the estimator's, and `sample_kind`.
"""

from functools import cache

from parity.ground.case import Case
from parity.ground.output import Output, Scale
from parity.ground.tolerances import ROUNDING
from parity.procedures.base import NEW_ROW, NEXT_UNIFORM, Procedure, on_request
from parity.procedures.model import Fitted, Model, Readers, columns_of
from parity.procedures.nodes import TWO_WAY_NODES, locate_node
from parity.procedures.outcomes.numbers import NUMBERS
from parity.procedures.tree.shared import OF_ANY_TREE, SUMMARY, pruning_outputs, summary_readers, tree_readers
from pyimpl import RegressionTree

_METHODS = ("deviance",)


def _readers(fitted: Fitted, case: Case) -> Readers:
    model, nodes = fitted.model, cache(lambda: fitted.model.nodes_)
    readers = tree_readers(fitted, case, nodes, _METHODS) | {"node_mean": lambda: columns_of(nodes(), "estimate")}
    if fitted.X_new is not None:
        readers["new_prediction"] = lambda: model.predict(fitted.X_new)
    return readers | {"next_uniform": lambda: model.random_state.runif()}


REGRESSION_TREE = Model(
    RegressionTree,
    NUMBERS,
    _readers,
    **OF_ANY_TREE,
    further_readers=lambda fitted, case: summary_readers(cache(lambda: fitted.model.nodes_)),
    summary=SUMMARY,
    step_defaults={"method": "deviance"},
)
_OUTPUTS = (
    TWO_WAY_NODES,
    *(Output(name, ROUNDING, (locate_node,)) for name in ("node_mean", "node_deviance", "node_improve")),
    *pruning_outputs(_METHODS),
    Output("new_prediction", ROUNDING, (NEW_ROW,), has_defect=True, scale=Scale.NUMBER),
    NEXT_UNIFORM,
    *map(on_request, SUMMARY),
)
_R_FILES = ("tree/tree.R", "tree/steps.R", "regression_tree/regression_tree.R")
_TELLING = ("new_prediction", "node_mean")

PROCEDURES = (
    Procedure.of_model("regression-tree", REGRESSION_TREE, _R_FILES, "regression_tree", ("tree",), _OUTPUTS, _TELLING),
)
