"""rpart's trees, against rpart and pec::pecRpart.

Data: `train`, with the outcome in `time` and `event`, or in y; optionally `test`, `weights`, `offset`, and `xval` with
each row's fold. Arguments: the estimator's, and `sample_kind`.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.ground.case import Case
from parity.ground.output import Output, Scale
from parity.ground.tolerances import EXACT, ROUNDING
from parity.procedures.base import NEW_ROW, NEXT_UNIFORM, ROW, TIME, Procedure, counted, on_request
from parity.procedures.model import Fitted, Model, OutcomeKind, Readers, columns_of
from parity.procedures.nodes import (
    RULE,
    TWO_WAY_NODES,
    as_text,
    locate_node,
    locate_split,
    show_both_ways,
    split_margin,
)
from parity.procedures.outcomes.classes import CLASS, CLASSES, NEW_CLASSES, classes_of, in_level_order
from parity.procedures.outcomes.numbers import NUMBERS
from parity.procedures.outcomes.survival import SURVIVAL
from pyimpl import RpartClassifier, RpartRegressor, RpartSurvival


def _tree_readers(fitted: Fitted) -> Readers:
    model = fitted.model
    nodes, splits = cache(lambda: as_text(model.nodes_)), cache(lambda: as_text(model.splits_))

    @cache
    def smaller() -> Any:
        listed = columns_of(model.cptable_, "CP").to_numpy()
        return model.pruned(listed[(len(listed) - 1) // 2]) if len(listed) > 1 else model

    def importance(tree: Any) -> Any:
        return tree.variable_importance_.reindex(getattr(tree, "feature_names_in_", fitted.X.columns), fill_value=0.0)

    def split_table() -> pd.DataFrame:
        place = pd.Index(columns_of(nodes(), "node")).get_indexer(columns_of(splits(), "node"))
        return columns_of(splits().assign(tree=1, node=place + 1), ["tree", "node", "role", *RULE])  # type: ignore[no-any-return]

    def column(table: Callable[[], pd.DataFrame], name: str) -> Callable[[], Any]:
        return lambda: columns_of(table(), name)

    return {
        "nodes": lambda: columns_of(nodes().assign(tree=1), ["tree", *RULE, "size"]),
        "node_number": column(nodes, "node"),
        **{f"node_{name}": column(nodes, name) for name in ("weight", "risk", "improve", "complexity")},
        "splits": split_table,
        "split_improve": column(splits, "improve"),
        "where": lambda: model.where_ + 1,
        "cp": column(lambda: model.cptable_, "CP"),
        **{name: column(lambda: model.cptable_, name) for name in ("nsplit", "rel_error")},
        "importance": lambda: importance(model),
        "pruned_nodes": column(lambda: smaller().nodes_, "node"),
        "pruned_cp": column(lambda: smaller().cptable_, "CP"),
        "pruned_importance": lambda: importance(smaller()),
        "pruned_where": lambda: smaller().where_ + 1,
    }


def _readers(own: Callable[[Fitted, Case], Readers]) -> Callable[[Fitted, Case], Readers]:
    def readers(fitted: Fitted, case: Case) -> Readers:
        model, xval = fitted.model, case.data.get("xval", case.arguments.get("xval", 10))
        found = _tree_readers(fitted) | own(fitted, case)
        if (len(np.unique(xval)) if np.ndim(xval) else xval) > 1:
            found |= {
                "xerror": lambda: columns_of(model.cptable_, "xerror"),
                "xstd": lambda: columns_of(model.cptable_, "xstd"),
            }

        def held_out() -> Any:
            if len(model.cptable_) == 1:  # R is not asked
                return np.empty((0, 0))
            return as_rs_values(model.cross_validated_predictions(np.arange(len(model.where_)) % 3 + 1), model)

        return found | {"next_uniform": lambda: model.random_state.runif(), "held_out": held_out}

    return readers


def as_rs_values(predictions: Any, model: Any) -> Any:
    """R gives a class as the number of its level."""
    if np.asarray(predictions).dtype.kind == "f" and not hasattr(type(model), "predict_proba"):
        return predictions
    return pd.Index(model.levels_).get_indexer(np.ravel(predictions)).reshape(np.shape(predictions)) + 1


def _of_numbers(fitted: Fitted, case: Case) -> Readers:
    model = fitted.model
    readers: Readers = {"node_estimate": lambda: columns_of(model.nodes_, "estimate")}
    if case.arguments.get("method") == "poisson":
        readers["node_events"] = lambda: model.node_events_
    return readers | ({} if fitted.X_new is None else {"new_prediction": lambda: model.predict(fitted.X_new)})


def _of_survival(fitted: Fitted, case: Case) -> Readers:
    model, X_new = fitted.model, fitted.X_new
    readers: Readers = {
        "node_estimate": lambda: columns_of(model.nodes_, "estimate"),
        "node_events": lambda: model.node_events_,
    }
    if X_new is not None:
        readers |= {
            "new_mortality": lambda: model.predict(X_new),
            "times": lambda: model.unique_times_,
            "new_survival": lambda: model.predict_survival_function(X_new, return_array=True),
        }
    return readers


def _of_classes(fitted: Fitted, case: Case) -> Readers:
    model, X_new, levels = fitted.model, fitted.X_new, case.data["train"]["y"].cat.categories

    def by_level(values: Any) -> Any:
        return in_level_order(values, classes_of(model, levels), levels)

    readers: Readers = {
        "node_label": lambda: columns_of(model.nodes_, "estimate").astype(str),
        "node_probability": lambda: by_level(model.node_proba_),
        "node_counts": lambda: by_level(model.node_counts_),
    }
    if X_new is not None:
        readers |= {
            "new_probability": lambda: by_level(model.predict_proba(X_new)),
            "new_class": lambda: np.asarray(model.predict(X_new)).astype(str),
        }
    return readers


def _further_readers(fitted: Fitted, case: Case) -> Readers:
    model = fitted.model
    return {
        "leaves": lambda: model.n_leaves_,
        "deviance": lambda: model.nodes_.query("variable.isna()", engine="python")["risk"].sum(),
        "new_label": lambda: model.predict(fitted.X_new).astype(str),
    }


def _cross_validate(fitted: Fitted, method: str) -> dict[str, Any]:
    table = fitted.earlier.setdefault("whole", fitted.model).cptable_[::-1]
    if "xerror" not in table:
        raise InputError("A cross_validate step needs a tree that was fitted with xval of 2 or more. Raise xval.")
    return {"sizes": table["nsplit"].to_numpy() + 1, "losses": table["xerror"].to_numpy()}


def _prune(fitted: Fitted, method: str, best: int | None) -> dict[str, Any]:
    whole = fitted.earlier.setdefault("whole", fitted.model)
    table = whole.cptable_
    row = min(int((table["nsplit"] + 1 < (best or 0)).sum()), len(table) - 1)
    fitted.model = whole.pruned(np.nan_to_num(table["CP"][row]) if best else whole.best_cp())
    return {}


_SUBTREE, _PREDICTOR = counted("subtree"), counted("predictor")
_SUMMARY = ("leaves", "deviance")
_BY_FOLDS = {"xerror", "xstd"}
_STRUCTURE = (
    TWO_WAY_NODES,
    Output("node_number", EXACT, (locate_node,)),
    *(Output(f"node_{name}", ROUNDING, (locate_node,)) for name in ("weight", "risk", "improve")),
)
_DETAILS = (
    Output("node_complexity", ROUNDING, (locate_node,)),
    Output("splits", EXACT, (locate_split,), show=show_both_ways, margin=split_margin),
    Output("split_improve", ROUNDING, (locate_split,)),
    Output("where", EXACT, (ROW,)),
    Output("cp", ROUNDING, (_SUBTREE,), scale=Scale.FIXED),
    Output("nsplit", EXACT, (_SUBTREE,), scale=Scale.FIXED),
    Output("rel_error", ROUNDING, (_SUBTREE,), has_defect=True),
    Output("importance", ROUNDING, (_PREDICTOR,), has_defect=True, scale=Scale.FIXED),
    Output("pruned_nodes", EXACT, (counted("position"),)),
    Output("pruned_cp", ROUNDING, (_SUBTREE,)),
    Output("pruned_importance", ROUNDING, (_PREDICTOR,)),
    Output("pruned_where", EXACT, (ROW,)),
)
_LAST = (
    *(Output(name, ROUNDING, (_SUBTREE,), has_defect=True, scale=Scale.NUMBER) for name in ("xerror", "xstd")),
    NEXT_UNIFORM,
    Output("held_out", ROUNDING, (ROW, _SUBTREE), has_defect=True),
    *map(on_request, _SUMMARY),
)
_VALUES = tuple(Output(name, ROUNDING, (locate_node,)) for name in ("node_estimate", "node_events"))


def _procedure(
    kind: str,
    estimator: Any,
    outcome: OutcomeKind,
    own: Callable[[Fitted, Case], Readers],
    of_nodes: tuple[Output, ...],
    predictions: tuple[Output, ...],
    telling: tuple[str, ...],
) -> Procedure:
    model = Model(
        estimator,
        outcome,
        _readers(own),
        is_random=lambda arguments: False,  # the folds never change the tree
        takes_incomplete_rows=lambda arguments: True,
        further_readers=_further_readers,
        summary=_SUMMARY,
        data_arguments=("weights", "offset", "xval"),
        not_settable=("weights", "offset"),
        drawn_otherwise=lambda case, r, other: _BY_FOLDS,
        steps={"cross_validate": _cross_validate, "prune": _prune},
    )
    outputs = (*_STRUCTURE, *of_nodes, *_DETAILS, *predictions, *_LAST)
    files, packages = ("rpart/tables.R", "rpart/rpart.R", "tree/steps.R"), ("rpart", *["pec"] * (outcome is SURVIVAL))
    return Procedure.of_model(f"rpart-{kind}", model, files, f"rpart_{kind}", packages, outputs, telling)


PROCEDURES = (
    _procedure(
        "survival",
        RpartSurvival,
        SURVIVAL,
        _of_survival,
        _VALUES,
        (
            Output("new_mortality", ROUNDING, (NEW_ROW,), scale=Scale.NUMBER),
            Output("times", EXACT, (counted("grid point"),), scale=Scale.FIXED),
            Output("new_survival", ROUNDING, (NEW_ROW, TIME), has_defect=True, scale=Scale.SURVIVAL),
        ),
        ("new_mortality", "new_survival", "node_estimate"),
    ),
    _procedure(
        "regression",
        RpartRegressor,
        NUMBERS,
        _of_numbers,
        _VALUES,
        (Output("new_prediction", ROUNDING, (NEW_ROW,), scale=Scale.NUMBER),),
        ("new_prediction", "node_estimate"),
    ),
    _procedure(
        "classification",
        RpartClassifier,
        CLASSES,
        _of_classes,
        (
            Output("node_label", EXACT, (locate_node,)),
            Output("node_counts", ROUNDING, (locate_node, CLASS)),
            Output(
                "node_probability",
                ROUNDING,
                (locate_node, CLASS),
                has_defect=True,
                scale=Scale.PROBABILITY,
                by_node=True,
            ),
        ),
        NEW_CLASSES,
        ("new_probability", "node_probability"),
    ),
)
