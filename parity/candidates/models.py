"""Fits a candidate model and reads from it the outputs that it has."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from parity.candidates.adapters import adapter_for
from parity.candidates.building import MODELS, as_numbers, build, keywords_for, r_arguments
from parity.candidates.calling import Notes, accepted, is_required, parameters
from parity.case import Case
from parity.errors import InputError
from parity.frames import outcome_of
from parity.procedures import classifiers, forest
from parity.procedures.nodes import as_text
from pyimpl.estimator import Estimator

SURVIVAL = ("forest", "survival-tree")
Readers = dict[str, Callable[[], Any]]


def run_model(target: Any, case: Case, wanted: Collection[str], notes: Notes) -> dict[str, Any]:
    X, y = split(case.data["train"], case)
    X_new = split(case.data["test"], case)[0] if "test" in case.data else None
    if n_inputs := _data_parameters(target, case):
        keywords = keywords_for(target, case)
        notes.unused |= {name: value for name, value in r_arguments(case).items() if name not in keywords}
        inputs = (X, y, X.copy() if X_new is None else X_new)[:n_inputs]
        model = target(*(each.copy() for each in inputs), **keywords)
        if not hasattr(model, "predict"):
            return _predictions(model, case, on_new_rows=n_inputs == 3 and X_new is not None)
    else:
        model, X, X_new = _fit(target, case, X, y, X_new, notes)
    readers = (_survival_readers if case.procedure in SURVIVAL else _class_readers)(model, case, X, X_new)
    outputs = {}
    for name in filter(readers.__contains__, wanted):
        with suppress(_LackingError):
            outputs[name] = readers[name]()
    return outputs


def split(frame: pd.DataFrame, case: Case) -> tuple[pd.DataFrame, Any]:
    frame = frame.reset_index(drop=True)
    if case.procedure in SURVIVAL:
        return forest.rows_as_r_sees_them(frame), outcome_of(frame)
    return frame.drop(columns="y"), frame["y"]


def _data_parameters(target: Any, case: Case) -> int:
    """0 for an estimator or a factory, 2 for f(X, y) and 3 for f(X, y, X_new)."""
    if isinstance(target, type) or hasattr(target, "fit"):
        return 0
    settings = {*MODELS[case.procedure]().get_params(), "seed"}
    count = sum(is_required(each) and each.name not in settings for each in parameters(target))
    if count not in (0, 2, 3):
        raise InputError(f"A function for {case.procedure} takes (X, y, X_new), or (X, y), or no data at all.")
    return count


def _fit(target: Any, case: Case, X: pd.DataFrame, y: Any, X_new: Any, notes: Notes) -> tuple[Any, pd.DataFrame, Any]:
    """Also the predictors as the model took them: with their factors if it can, and otherwise as numbers."""
    model = build(target, case, X, notes)
    factors = ", ".join(map(str, X.select_dtypes("category")))
    if not (factors and adapter_for(type(model))):
        try:
            model.fit(X.copy(), y.copy())
            return model, X, X_new
        except (ValueError, TypeError):
            if not factors or isinstance(model, Estimator):
                raise
            model = build(target, case, X, Notes())
    notes.remarks.append(f"The candidate takes no factors, so it got codes or indicators for {factors}.")
    model.fit(as_numbers(X), y.copy())
    return model, as_numbers(X), None if X_new is None else as_numbers(X_new.astype(X.dtypes[X.dtypes == "category"]))


def _predictions(result: Any, case: Case, on_new_rows: bool) -> dict[str, Any]:
    """What a plain function returned: outputs by name, or its one prediction."""
    if isinstance(result, Mapping):
        return dict(result)
    values = np.asarray(result)
    if case.procedure in SURVIVAL:
        return {"new_mortality" if on_new_rows else "mortality": values}
    if not on_new_rows:
        return {}
    if values.ndim == 2:
        return {"new_probability": values}
    is_score = case.procedure == "adaboost" and values.dtype.kind == "f"
    return {"new_score": values} if is_score else {"new_class": values.astype(str)}


class _LackingError(Exception):
    """The model has no such attribute, which is no fault."""


def _part(model: Any, name: str) -> Any:
    try:
        return getattr(model, name)
    except AttributeError:
        raise _LackingError from None


def _survival_readers(model: Any, case: Case, X: pd.DataFrame, X_new: Any) -> Readers:
    shown = np.asarray(case.data.get("curve_rows", np.arange(len(X)) + 1)) - 1

    def curves(method: str, rows: pd.DataFrame) -> Any:
        predict = _part(model, f"predict_{method}_function")
        values = predict(rows, **accepted(predict, {"return_array": True}, {}))
        return [curve(model.unique_times_) for curve in values] if callable(values[0]) else values

    def predictions(prefix: str, rows: pd.DataFrame, curve_rows: Any) -> Readers:
        return {
            f"{prefix}mortality": lambda: _part(model, "predict")(rows),
            f"{prefix}chf": lambda: curves("cumulative_hazard", rows.iloc[curve_rows]),
            f"{prefix}survival": lambda: curves("survival", rows.iloc[curve_rows]),
        }

    def membership() -> Any:
        _part(model, "nodes_")  # without these, its leaves need not have R's numbers
        return _part(model, "apply")(X).reshape(len(X), -1).T

    readers: Readers = {
        "times": lambda: _part(model, "unique_times_"),
        "inbag": lambda: _part(model, "inbag_").T,
        "nodes": lambda: forest.node_table(_part(model, "nodes_")),
        "membership": membership,
        "leaf_chf": lambda: _part(model, "leaf_cumulative_hazard_"),
        "leaf_survival": lambda: _part(model, "leaf_survival_"),
        "oob_chf": lambda: _part(model, "oob_cumulative_hazard_function_")[shown],
        "oob_survival": lambda: _part(model, "oob_survival_function_")[shown],
        "oob_mortality": lambda: _part(model, "oob_prediction_"),
        "oob_error": lambda: _part(model, "oob_error_"),
        "importance": lambda: _part(model, "feature_importances_"),
    }
    if forest.imputes(case):
        readers["membership"] = lambda: _part(model, "membership_").T
        readers["mortality"] = lambda: _part(model, "predict_training")()[0].mortality
    else:
        readers |= predictions("", X, shown)
    return readers if X_new is None else readers | predictions("new_", X_new, slice(None))


def _class_readers(model: Any, case: Case, X: pd.DataFrame, X_new: Any) -> Readers:
    levels = list(case.data["train"]["y"].cat.categories)
    classes = list(getattr(model, "classes_", levels))

    def probability() -> Any:
        values = pd.DataFrame(np.asarray(_part(model, "predict_proba")(X_new)), columns=classes)
        return values.reindex(columns=levels, fill_value=0.0).to_numpy()

    nodes = classifiers.boosted_nodes if case.procedure == "adaboost" else classifiers.tree_nodes
    readers: Readers = {
        "nodes": lambda: nodes(as_text(_part(model, "nodes_"))),
        "node_probability": lambda: _part(model, "node_proba_"),
        "alpha": lambda: _part(model, "alpha_"),
        "train_score": lambda: _part(model, "train_score_"),
        "weights": lambda: _part(model, "weights_"),
    }
    if isinstance(model, Estimator):
        readers["node_improve"] = lambda: classifiers.node_improve(model.nodes_)
        readers["node_label"] = lambda: model.nodes_["label"].astype(str)
    if X_new is None:
        return readers
    return readers | {
        "new_score": lambda: np.asarray(_part(model, "decision_function")(X_new)) * (1 if classes == levels else -1),
        "new_probability": probability,
        "new_class": lambda: np.asarray(_part(model, "predict")(X_new)).astype(str),
    }
