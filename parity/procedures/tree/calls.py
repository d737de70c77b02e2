"""A script's calls to tree, for either kind of outcome."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from parity.ground.case import Case
from parity.ground.output import Output
from parity.ground.tolerances import EXACT
from parity.procedures.base import NEW_ROW, counted
from parity.procedures.calls import Call, Step, fit_expression, keywords
from parity.procedures.model import Fitted
from parity.procedures.outcomes.classes import in_level_order
from parity.procedures.registry import BY_NAME, MODELS

_OUTPUTS = [
    *{each.name: each for name in ("tree", "regression-tree") for each in BY_NAME[name].outputs}.values(),
    Output("new_node", EXACT, (NEW_ROW,)),
    Output("node_misclassified", EXACT, (counted("node"),)),
]
_FOR_CLASSES, _FOR_NUMBERS = MODELS["tree"], MODELS["regression-tree"]


def _nodes(call: Call) -> Any:
    def read(result: Any, model: Any) -> dict[str, Any]:
        y = pd.Categorical([], getattr(result, "levels_", []))
        case = Case(call.written, "", {"train": pd.DataFrame({"y": y})}, wanted=tuple(call.outputs))
        own = _FOR_CLASSES if "node_label" in call.outputs else _FOR_NUMBERS
        return own.read(Fitted(result, pd.DataFrame(), None), case)

    return read


def _sequence(call: Call) -> Any:
    method = call.arguments["method"]
    return lambda result, model: {f"{method}.{part}": values for part, values in result._asdict().items()}


def _tree(call: Call) -> Step:
    own = _FOR_CLASSES if "node_label" in call.outputs else _FOR_NUMBERS
    return Step(fit_expression(own.estimator, call, '$y["y"]'), _nodes(call), _OUTPUTS, needs_stream=False)


# For each output of predict, the method that gives it and how its result is read.
_PREDICTIONS: dict[str, tuple[str, Callable[[Any, Any], Any]]] = {
    "new_node": ("apply", lambda result, model: result + 1),
    "new_class": ("predict", lambda result, model: result.astype(str)),
    "new_probability": ("predict_proba", lambda result, model: in_level_order(result, model.classes_, model.levels_)),
    "new_prediction": ("predict", lambda result, model: result),
}


def _predict(call: Call) -> Step:
    (name,), rows = call.outputs, "$X_new" if "X_new" in call.inputs else "$X_train"
    method, read = _PREDICTIONS[name]
    return Step(f"$model.{method}({rows})", lambda result, model: {name: read(result, model)}, _OUTPUTS)


def _cross_validate(call: Call) -> Step:
    folds, method = int(call.arguments["folds"]), call.arguments["method"]
    return Step(
        f"$model.set_params(folds={folds}).cross_validate({keywords({'method': method})})", _sequence(call), _OUTPUTS
    )


def _prune(call: Call) -> Step:
    if call.made:
        return Step(f"$model.pruned({keywords(call.arguments)})", _nodes(call), _OUTPUTS)
    new_rows = ("X=$X_new", 'y=$y_new["y"]') if "X_new" in call.inputs else ()
    return Step(f"$model.prune_sequence({keywords(call.arguments, *new_rows)})", _sequence(call), _OUTPUTS)


def _misclassified(call: Call) -> Step:
    if "node_misclassified" in call.outputs:
        by_node = '($model.nodes_["size"] * (1 - $model.node_proba_.max(axis=1))).round()'
        return Step(by_node, lambda result, model: {"node_misclassified": result}, _OUTPUTS)
    expression = '$model.prune_sequence(method="misclass").dev[0]'  # the first of the subtrees is the whole tree
    return Step(expression, lambda result, model: {"misclassified": result}, _OUTPUTS)


CALLS = {
    "tree::tree": _tree,
    "tree::predict.tree": _predict,
    "tree::cv.tree": _cross_validate,
    "tree::prune.tree": _prune,
    "tree::snip.tree": lambda call: Step(f"$model.snipped({call.arguments.get('nodes', [])})", _nodes(call), _OUTPUTS),
    "tree::misclass.tree": _misclassified,
}
