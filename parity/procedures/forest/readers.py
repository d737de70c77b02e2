"""How each output is read from a survival forest or tree."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Array, Case
from parity.ground.frames import outcome_of
from parity.ground.signatures import accepted
from parity.procedures.model import AbsentError, Arguments, Fitted, Readers, columns_of
from parity.procedures.nodes import as_text


def imputes(arguments: Arguments) -> bool:
    return str(arguments.get("na_action")).endswith("impute")


def tree_readers(fitted: Fitted, case: Case) -> Readers:
    model, X = fitted.model, _as_r_sees_them(fitted.X, case.data["train"])
    shown = np.asarray(case.data.get("curve_rows", np.arange(len(X)) + 1)) - 1
    nodes, as_next_call = cache(lambda: model.nodes_), _as_next_call(fitted)
    in_one_pass = bool(fitted.stream and case.wanted)

    def predictions(prefix: str, rows: pd.DataFrame, curve_rows: Any) -> Readers:
        if in_one_pass and {f"{prefix}chf", f"{prefix}survival"} & set(case.wanted or ()):
            return _parts(cache(as_next_call(lambda: model.predict_all(rows))), prefix, curve_rows)
        return {name: as_next_call(read) for name, read in _predictions(model, prefix, rows, curve_rows).items()}

    def membership() -> Any:
        nodes()  # without these, a candidate's leaves need not have R's numbers
        return model.membership_.T if imputes(case.arguments) else model.apply(X).reshape(len(X), -1).T

    readers: Readers = {
        "rows_used": lambda: len(X) - model.n_dropped_,
        "times": lambda: model.unique_times_,
        "curve_rows": lambda: shown + 1,
        "nodes": lambda: _node_table(nodes()),
        "membership": membership,
        "leaf_mortality": lambda: columns_of(nodes(), "mortality")[nodes()["leaf"] > 0],
    }
    if "without_leaf_curves" not in case.data:
        readers |= {"leaf_chf": lambda: model.leaf_cumulative_hazard_, "leaf_survival": lambda: model.leaf_survival_}
    if imputes(case.arguments):  # the training rows had their own draws, which predicting them anew does not repeat
        readers |= _parts(cache(lambda: model.predict_training()[0]), "", shown)
    else:
        readers |= predictions("", X, shown if "curve_rows" in case.data else slice(None))
    if fitted.X_new is not None:
        lacks_outcome = _lacks_outcome(case.data["test"])
        new = predictions("new_", fitted.X_new, slice(None))
        readers |= {name: partial(_blanked, read, lacks_outcome) for name, read in new.items()}
    return readers


def _as_next_call(fitted: Fitted) -> Callable[[Callable[[], Any]], Callable[[], Any]]:
    """One call of R's predict is several of ours, and each must find the stream as that one did."""
    if (stream := fitted.stream) is None:
        return lambda read: read
    generator = stream.generator.bit_generator
    state = generator.state

    def from_that_state(read: Callable[[], Any]) -> Any:
        generator.state = state
        return read()

    return lambda read: partial(from_that_state, read)


def _parts(prediction: Callable[[], Any], prefix: str, shown: Any) -> Readers:
    return {
        f"{prefix}mortality": lambda: prediction().mortality,
        f"{prefix}chf": lambda: prediction().cumulative_hazard[shown],
        f"{prefix}survival": lambda: prediction().survival[shown],
    }


def further_readers(fitted: Fitted, case: Case) -> Readers:
    return {
        "leaves": lambda: fitted.model.leaf_counts_.mean(),
        "risk_by_size": lambda: fitted.model.predict_by_nodesize(fitted.X_new, case.arguments["nodesizes"]),
    }


def _lacks_outcome(frame: pd.DataFrame) -> Array:
    """R is given the outcomes too, and predicts nothing for a row that lacks one."""
    return (frame["time"].isna() | frame["event"].isna()).to_numpy()


def _as_r_sees_them(X: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    lacks_outcome = _lacks_outcome(frame)
    return X.mask(pd.Series(lacks_outcome, X.index), axis="index") if lacks_outcome.any() else X


def _blanked(read: Callable[[], Any], rows: Array) -> Any:
    """New rows are predicted first, since R looks at the labels of all of them."""
    values = read()
    return np.where(rows, np.nan, np.transpose(values)).T if rows.any() and len(values) == len(rows) else values


def _predictions(model: Any, prefix: str, X: pd.DataFrame, shown: Any) -> Readers:
    def curves(method: str) -> Any:
        predict = getattr(model, method)
        values = predict(X.iloc[shown], **accepted(predict, {"return_array": True}, {}))
        if not (len(values) and callable(first := next(iter(values)))):
            return values
        try:
            times = model.unique_times_
        except AbsentError:
            times = first.x
        return [curve(times) for curve in values]

    return {
        f"{prefix}mortality": lambda: model.predict(X),
        f"{prefix}chf": partial(curves, "predict_cumulative_hazard_function"),
        f"{prefix}survival": partial(curves, "predict_survival_function"),
    }


def forest_readers(fitted: Fitted, case: Case) -> Readers:
    model, readers = fitted.model, tree_readers(fitted, case)
    shown, as_next_call = readers["curve_rows"]() - 1, _as_next_call(fitted)
    readers |= {
        "inbag": lambda: model.inbag_.T,
        "oob_mortality": lambda: model.oob_prediction_,
        "oob_chf": lambda: model.oob_cumulative_hazard_function_[shown],
        "oob_survival": lambda: model.oob_survival_function_[shown],
        "oob_error": lambda: model.oob_error_,
    }
    if imputes(case.arguments):
        readers["imputed"] = lambda: _filled_in(model.imputed_data_, case.data["train"])
    if (X_new := fitted.X_new) is not None:
        readers["new_error"] = as_next_call(lambda: model.prediction_error(X_new, outcome_of(case.data["test"])))
        if imputes(case.arguments):
            readers["new_imputed"] = as_next_call(lambda: _filled_in(model.impute(X_new), case.data["test"]))
    return readers | {name: as_next_call(read) for name, read in _on_variables(model, case.arguments).items()}


def _filled_in(imputed: pd.DataFrame, given: pd.DataFrame) -> Array:
    """A value that was taken for an unseen label has not been imputed, and is left out."""
    filled = (column[given[name].isna().to_numpy()] for name, column in imputed.items())
    return np.concatenate(
        [each.dropna().cat.codes + 1.0 if each.dtype == "category" else each.to_numpy(float) for each in filled]
    )


def _on_variables(model: Any, arguments: Arguments) -> Readers:
    readers: Readers = {}
    if has_importance := arguments.get("importance") not in (None, False, "none"):
        readers["importance"] = lambda: model.feature_importances_
    if has_importance or arguments.get("block_size") is not None:
        errors = cache(lambda: model.error_by_trees())
        readers |= {"tree_counts": lambda: errors().index, "error_by_trees": errors}
    if kind := arguments.get("vimp"):
        readers["vimp"] = lambda: model.vimp(importance=kind, seed=arguments.get("vimp_seed"))
    if arguments.get("max_subtree"):
        depth = cache(lambda: model.minimal_depth())
        readers |= {
            "minimal_depth": lambda: depth().depths,
            "depth_threshold": lambda: [depth().threshold, model.minimal_depth(conservative=True).threshold],
            "selected": lambda: depth().depths.index.isin(depth().selected).astype(int),
        }
    return readers


def _node_table(nodes: pd.DataFrame) -> pd.DataFrame:
    """As R stores it, where an ordered factor has a cut and no level set."""
    table = as_text(nodes)[["tree", "variable", "cut", "levels", "size", "leaf"]]
    return table.assign(levels=table["levels"].where(table["cut"].isna(), ""))
