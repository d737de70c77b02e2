"""Models with only the outputs that the studies score, so that R is not made to work out the rest.

Data: `train` and `test`, complete. Arguments: the estimator's, and `wanted`, a list of outputs to add; or `nodesizes`.
"""

from dataclasses import replace
from typing import Any

from parity.case import Case
from parity.frames import outcome_of, predictors_of
from parity.procedures.base import ROW, TIME, Output, Procedure, counted
from parity.procedures.classifiers import ADABOOST, TREE, tree_nodes
from parity.procedures.forest import node_table
from parity.procedures.nodes import as_text, locate_node, show_node
from parity.procedures.outcomes import in_level_order
from parity.tolerances import COMPLEMENT, EXACT, ROUNDING
from pyimpl import RandomSurvivalForest, SurvivalTree

_ITERATION, _NEW_ROW = counted("iteration"), counted("new row")


def _taken_apart(case: Case) -> tuple[Case, list[str]]:
    arguments = dict(case.arguments)
    wanted = arguments.pop("wanted", [])
    return replace(case, arguments=arguments), wanted


def _forest(case: Case, r_defects: bool) -> dict[str, Any]:
    train = case.data["train"]
    model = RandomSurvivalForest(**case.arguments, random_state=case.seed).fit(predictors_of(train), outcome_of(train))
    new = model.predict_all(predictors_of(case.data["test"]))
    return {
        "times": model.unique_times_,
        "risk": model.oob_prediction_,
        "survival": model.oob_survival_function_,
        "new_risk": new.mortality,
        "new_survival": new.survival,
    }


def _survival_tree(case: Case, r_defects: bool) -> dict[str, Any]:
    case, wanted = _taken_apart(case)
    X, X_new = predictors_of(case.data["train"]), predictors_of(case.data["test"])
    model = SurvivalTree(**case.arguments, random_state=case.seed).fit(X, outcome_of(case.data["train"]))
    own, new = model.predict_all(X), model.predict_all(X_new)
    outputs = {"times": model.unique_times_, "leaves": model.n_leaves_, "risk": own.mortality, "survival": own.survival}
    if "nodes" in wanted:
        nodes = model.nodes_
        outputs |= {"nodes": node_table(nodes), "leaf_mortality": nodes["mortality"][nodes["leaf"] > 0]}
    return outputs | {"new_risk": new.mortality, "new_survival": new.survival}


def _node_sizes(case: Case, r_defects: bool) -> dict[str, Any]:
    arguments, train = dict(case.arguments), case.data["train"]
    sizes = arguments.pop("nodesizes")
    model = SurvivalTree(max(sizes), **arguments, random_state=case.seed).fit(predictors_of(train), outcome_of(train))
    return {"risk_by_size": model.predict_by_nodesize(predictors_of(case.data["test"]), sizes)}


def _adaboost(case: Case, r_defects: bool) -> dict[str, Any]:
    case, wanted = _taken_apart(case)
    model, X_new = ADABOOST.fit(case, r_defects=False), case.data["test"].drop(columns="y")
    outputs = {"new_class": model.predict(X_new).astype(str)}
    if "history" in wanted:
        outputs["error"] = model.error_curve().error
        outputs["new_error"] = model.error_curve(X_new, case.data["test"]["y"]).error
        outputs["importance"] = model.feature_importances_
    return outputs


def _pruned_tree(case: Case, r_defects: bool) -> dict[str, Any]:
    case, wanted = _taken_apart(case)
    model = TREE.fit(case, r_defects, prune="misclass")
    outputs = {"leaves": model.n_leaves_, "new_class": model.predict(case.data["test"].drop(columns="y")).astype(str)}
    if "nodes" in wanted:
        nodes = as_text(model.nodes_)
        outputs |= {
            "nodes": tree_nodes(nodes),
            "node_probability": in_level_order(model.node_proba_, model.classes_, model.levels_),
        }
    return outputs


_NODES, _LEAVES = Output("nodes", EXACT, (locate_node,), show=show_node), Output("leaves", EXACT)
_SURVIVAL = (
    Output("times", EXACT, (counted("grid point"),)),
    _NODES,
    _LEAVES,
    Output("leaf_mortality", ROUNDING, (counted("leaf"),)),
    Output("risk", ROUNDING, (ROW,)),
    Output("survival", ROUNDING, (ROW, TIME)),
    Output("new_risk", ROUNDING, (_NEW_ROW,)),
    Output("new_survival", ROUNDING, (_NEW_ROW, TIME)),
)
_BY_SIZE = (Output("risk_by_size", ROUNDING, (counted("size"), _NEW_ROW)),)
_CLASSES = (
    _NODES,
    _LEAVES,
    Output("node_probability", ROUNDING, (locate_node, counted("class"))),
    Output("error", COMPLEMENT, (_ITERATION,)),
    Output("new_error", COMPLEMENT, (_ITERATION,)),
    Output("importance", ROUNDING, (counted("predictor"),)),
    Output("new_class", EXACT, (_NEW_ROW,), has_defect=True),
)

PROCEDURES = tuple(
    Procedure(
        f"{model}-predictions",
        "predictions.R",
        f"{model.replace('-', '_')}_predictions",
        packages,
        python,
        outputs,
        r_helpers=("forest.R", "classifiers.R"),
    )
    for model, packages, python, outputs in (
        ("forest", ("randomForestSRC",), _forest, _SURVIVAL),
        ("survival-tree", ("randomForestSRC",), _survival_tree, _SURVIVAL),
        ("node-size", ("randomForestSRC",), _node_sizes, _BY_SIZE),
        ("adaboost", ("ada", "rpart"), _adaboost, _CLASSES),
        ("tree", ("tree",), _pruned_tree, _CLASSES),
    )
)
