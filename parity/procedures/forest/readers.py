"""How each output is read from a forest of any family, or from a survival tree."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Array, Case
from parity.ground.signatures import accepted
from parity.procedures.model import AbsentError, Arguments, Fitted, OutcomeKind, Readers
from parity.procedures.nodes import as_text
from pyimpl import RRandom

Reader = Callable[[], Any]


@dataclass(frozen=True)
class Quantity:
    """One thing that is predicted for each row.

    `method` predicts it, `field` holds it in a result of `predict_all`, if there are several, and `out_of_bag` is the
    fit's attribute. `as_in_r(values, model, train)` gives it R's form. One that `is_drawn` takes random numbers.
    """

    name: str
    method: str
    field: str
    out_of_bag: str
    is_curve: bool = False
    is_drawn: bool = False
    as_in_r: Callable[[Any, Any, pd.DataFrame], Any] = lambda values, model, train: values

    def part_of(self, prediction: Any) -> Any:
        return getattr(prediction, self.field) if self.field else prediction


@dataclass(frozen=True)
class Family:
    """What sets one family's outputs apart. `own_readers(model, nodes, case)` read its leaves, and anything else."""

    outcome: OutcomeKind
    quantities: tuple[Quantity, ...]
    own_readers: Callable[[Any, Reader, Case], Readers]

    @property
    def has_curves(self) -> bool:
        return any(each.is_curve for each in self.quantities)

    @property
    def predicts_all(self) -> str:
        """The method that stands for one call of R's predict."""
        return "predict_all" if len(self.quantities) > 1 else "predict"

    def lacks_outcome(self, frame: pd.DataFrame) -> Array:
        """R is given the outcomes too. Unless it imputes, it predicts nothing for a row that lacks one."""
        return frame[list(self.outcome.columns)].isna().any(axis="columns").to_numpy()


def imputes(arguments: Arguments) -> bool:
    return str(arguments.get("na_action")).endswith("impute")


def has_importance(arguments: Arguments) -> bool:
    return arguments.get("importance") not in (None, False, "none")


def as_next_call(stream: RRandom | None) -> Callable[[Reader], Reader]:
    """One call of R's predict is several of ours, and each must find the stream as that one did."""
    if stream is None:
        return lambda read: read
    generator = stream.generator.bit_generator
    state = generator.state

    def from_that_state(read: Reader) -> Any:
        generator.state = state
        return read()

    return lambda read: partial(from_that_state, read)


def tree_readers(family: Family, fitted: Fitted, case: Case) -> Readers:
    model, train = fitted.model, case.data["train"]
    X = fitted.X if imputes(case.arguments) else without_rows(fitted.X, family.lacks_outcome(train))
    nodes = cache(lambda: model.nodes_)

    def membership() -> Any:
        nodes()  # without these, a candidate's leaves need not have R's numbers
        return model.membership_.T if imputes(case.arguments) else model.apply(X).reshape(len(X), -1).T

    readers: Readers = {
        "rows_used": lambda: len(X) - model.n_dropped_,
        "nodes": lambda: _node_table(nodes()),
        "membership": membership,
        **family.own_readers(model, nodes, case),
    }
    if family.has_curves:
        readers |= {"times": lambda: model.unique_times_, "curve_rows": lambda: np.arange(len(X))[_shown(case)] + 1}
    held = cache(lambda: model.predict_training()[0])
    afresh = _predictions(family, fitted, case, "", X, _shown(case))
    for each in family.quantities:
        # The training rows had their own draws, which predicting them anew does not repeat.
        read = partial(_part, each, held, _shown(case)) if each.is_drawn or imputes(case.arguments) else afresh[each]
        readers[each.name] = partial(_in_rs_form, each, read, model, train)
    return readers | ({} if fitted.X_new is None else _on_new_rows(family, fitted, fitted.X_new, case))


def _shown(case: Case) -> Any:
    return np.asarray(case.data["curve_rows"]) - 1 if "curve_rows" in case.data else slice(None)


def _in_rs_form(quantity: Quantity, read: Reader, model: Any, train: pd.DataFrame) -> Any:
    return quantity.as_in_r(read(), model, train)


def _part(quantity: Quantity, prediction: Reader, shown: Any) -> Any:
    return quantity.part_of(prediction())[shown if quantity.is_curve else slice(None)]


def _predictions(
    family: Family, fitted: Fitted, case: Case, prefix: str, X: pd.DataFrame, shown: Any
) -> dict[Quantity, Reader]:
    model, in_step = fitted.model, as_next_call(fitted.stream)
    if fitted.stream and any(each.is_curve and prefix + each.name in (case.wanted or ()) for each in family.quantities):
        in_one_pass = cache(in_step(lambda: model.predict_all(X)))
        return {each: partial(_part, each, in_one_pass, shown) for each in family.quantities}
    return {each: in_step(partial(_predicted, each, model, X, shown)) for each in family.quantities}


def _predicted(quantity: Quantity, model: Any, X: pd.DataFrame, shown: Any) -> Any:
    predict = getattr(model, quantity.method)
    if not quantity.is_curve:
        return predict(X)
    values = predict(X.iloc[shown], **accepted(predict, {"return_array": True}, {}))
    if not (len(values) and callable(first := next(iter(values)))):
        return values
    try:
        times = model.unique_times_
    except AbsentError:
        times = first.x
    return [curve(times) for curve in values]


def _on_new_rows(family: Family, fitted: Fitted, X_new: pd.DataFrame, case: Case) -> Readers:
    """Rows that lack an outcome are predicted too, since R looks at their labels. But they take no draw."""
    unscored, readers = family.lacks_outcome(case.data["test"]), {}
    if imputes(case.arguments) and unscored.any():
        return _imputing_outcomes(family, fitted, case)
    of_all, of_scored = (
        _predictions(family, fitted, case, "new_", rows, slice(None)) for rows in (X_new, without_rows(X_new, unscored))
    )
    for each in family.quantities:
        read = partial(_blanked_later, (of_scored if each.is_drawn else of_all)[each], unscored, each.is_drawn)
        readers[f"new_{each.name}"] = partial(_in_rs_form, each, read, fitted.model, case.data["train"])
    return dict(readers)


def _imputing_outcomes(family: Family, fitted: Fitted, case: Case) -> Readers:
    """The draws for the outcomes of new rows move those for their predictors."""
    model, in_step = fitted.model, as_next_call(fitted.stream)
    predicted = in_step(lambda: getattr(model, family.predicts_all)(_new_rows(family, fitted, case)))
    parts = {each: partial(_part, each, predicted, slice(None)) for each in family.quantities}
    return {f"new_{each.name}": partial(_in_rs_form, each, parts[each], model, case.data["train"]) for each in parts}


def _new_rows(family: Family, fitted: Fitted, case: Case) -> Any:
    test = case.data["test"]
    return (
        fitted.model.with_outcome(fitted.X_new, family.outcome.y(test))
        if family.lacks_outcome(test).any()
        else fitted.X_new
    )


def without_rows(X: pd.DataFrame, rows: Array) -> pd.DataFrame:
    """They keep their places, with every value missing."""
    return X.mask(pd.Series(rows, X.index), axis="index") if rows.any() else X


def blanked(values: Any, rows: Array, is_label: bool = False) -> Any:
    """Labels too: beside an unseen label, R's defect takes even a row of missing values for one to predict."""
    if not (rows.any() and len(values) == len(rows)):
        return values
    values = np.asarray(values)
    return np.where(rows, np.nan, (values.astype(object) if is_label else values).T).T


def _blanked_later(read: Reader, rows: Array, is_label: bool = False) -> Any:
    return blanked(read(), rows, is_label)


def forest_readers(family: Family, fitted: Fitted, case: Case) -> Readers:
    model, readers, in_step = fitted.model, tree_readers(family, fitted, case), as_next_call(fitted.stream)

    def out_of_bag(quantity: Quantity) -> Any:
        values = getattr(model, quantity.out_of_bag)
        return quantity.as_in_r(values[_shown(case)] if quantity.is_curve else values, model, case.data["train"])

    readers |= {f"oob_{each.name}": partial(out_of_bag, each) for each in family.quantities}
    readers |= {"inbag": lambda: model.inbag_.T, "oob_error": lambda: model.oob_error_}
    train, test = case.data["train"], case.data.get("test")
    if imputes(case.arguments):
        filled_X = cache(lambda: model.imputed_data_)

        def used(rows: pd.DataFrame) -> pd.DataFrame:
            return rows if len(filled_X()) == len(rows) else rows.iloc[filled_X().index]

        readers["imputed"] = lambda: _filled_in(filled_X(), used(fitted.X))
        if family.lacks_outcome(train).any():
            readers["imputed_outcome"] = lambda: _outcome_filled_in(model.imputed_outcome_, family, used(train), train)
    if test is not None and (X_new := fitted.X_new) is not None:
        readers["new_error"] = in_step(lambda: model.prediction_error(X_new, family.outcome.y(test)))
        if imputes(case.arguments):
            readers["new_imputed"] = in_step(lambda: _filled_in(model.impute(_new_rows(family, fitted, case)), test))
        if imputes(case.arguments) and family.lacks_outcome(test).any():
            filled = in_step(lambda: model.impute_outcome(X_new, family.outcome.y(test)))
            readers["new_imputed_outcome"] = lambda: _outcome_filled_in(filled(), family, test, train)
    return readers | {name: in_step(read) for name, read in _on_variables(model, case.arguments).items()}


def _filled_in(imputed: pd.DataFrame, given: pd.DataFrame) -> Array:
    """A value that was taken for an unseen label has not been imputed, and is left out."""
    filled = (column[given[name].isna().to_numpy()] for name, column in imputed.items())
    return np.concatenate(
        [each.dropna().cat.codes + 1.0 if each.dtype == "category" else each.to_numpy(float) for each in filled]
    )


def _outcome_filled_in(y: Array, family: Family, given: pd.DataFrame, train: pd.DataFrame) -> Array:
    if y.dtype.names:
        return _filled_in(pd.DataFrame({"time": y["time"], "event": y[y.dtype.names[0]]}), given)
    (name,) = family.outcome.columns
    return _filled_in(
        pd.DataFrame({name: y}, dtype=train[name].dtype if train[name].dtype == "category" else None), given
    )


def _on_variables(model: Any, arguments: Arguments) -> Readers:
    readers: Readers = {}
    if has_importance(arguments):
        readers["importance"] = lambda: model.feature_importances_
    if has_importance(arguments) or arguments.get("block_size") is not None:
        errors = cache(lambda: model.error_by_trees())
        readers |= {"tree_counts": lambda: errors().index, "error_by_trees": lambda: np.asarray(errors())}
    if kind := arguments.get("vimp"):
        readers["vimp"] = lambda: np.asarray(model.vimp(importance=kind, seed=arguments.get("vimp_seed")))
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


def leaf_values(nodes: pd.DataFrame, start: str) -> Array:
    """Leaves x the columns whose names start so."""
    if not (names := [name for name in nodes if str(name).startswith(start)]):
        raise AbsentError
    return nodes.loc[nodes["leaf"] > 0, names].to_numpy()
