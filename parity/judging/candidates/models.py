"""Fits a candidate model and reads from it the outputs that it has."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

import pandas as pd

from parity.errors import InputError
from parity.ground.case import Case
from parity.ground.signatures import is_required, parameters
from parity.judging.candidates.adapters import adapter_for
from parity.judging.candidates.building import as_numbers, build, keywords_for, passed_on, takes_seed
from parity.judging.candidates.calling import Notes, blamed_on_candidate
from parity.judging.candidates.wrappers import Offered, innermost
from parity.procedures.model import AbsentError, Fitted
from parity.procedures.registry import MODELS
from pyimpl.estimator import Estimator


def run_model(
    target: Any, case: Case, wanted: Collection[str], notes: Notes, withheld: Collection[str]
) -> dict[str, Any]:
    kind = MODELS[case.procedure]
    X, X_new = (None if each is None else each.reset_index(drop=True) for each in kind.predictors_of(case))
    assert X is not None
    y = kind.outcome.y(case.data["train"].reset_index(drop=True))
    if n_inputs := _data_parameters(target, case):
        keywords = keywords_for(target, case, withheld)
        notes.unused |= {name: value for name, value in passed_on(case, withheld).items() if name not in keywords}
        notes.is_seeded = takes_seed(keywords)
        inputs = (X, y, X if X_new is None else X_new)[:n_inputs]
        model = target(*(each.copy() for each in inputs), **keywords)
        if isinstance(model, Mapping):
            return dict(model)
        if not hasattr(model, "predict"):
            return kind.outcome.from_function(model, case, n_inputs == 3 and X_new is not None)
    else:
        model, X, X_new = _fit(target, case, X, y, X_new, notes, withheld)
    found = adapter_for(type(innermost(model)), case.procedure)
    notes.by_rank |= set(found[0].by_rank if found else ())
    outputs = {}
    fitted = Fitted(Offered(model, found[0].refused if found else ()), X, X_new)
    for name, reader in kind.readers(fitted, case).items():
        if name in wanted:
            with blamed_on_candidate(f"in {name}"), suppress(AbsentError):
                outputs[name] = reader()
    return outputs


def _data_parameters(target: Any, case: Case) -> int:
    """0 for an estimator or a factory, 2 for f(X, y) and 3 for f(X, y, X_new)."""
    if isinstance(target, type) or hasattr(target, "fit"):
        return 0
    settings = {*MODELS[case.procedure].defaults, "seed"}
    count = sum(is_required(each) and each.name not in settings for each in parameters(target))
    if count not in (0, 2, 3):
        raise InputError(f"A function for {case.procedure} takes (X, y, X_new), or (X, y), or no data at all.")
    return count


def _fit(
    target: Any, case: Case, X: pd.DataFrame, y: Any, X_new: Any, notes: Notes, withheld: Collection[str]
) -> tuple[Any, pd.DataFrame, Any]:
    """Also the predictors as the model took them: with their factors if it can, and otherwise as numbers."""
    model = build(target, case, X, notes, withheld)
    if (found := adapter_for(type(model))) and found[0].wrap:
        return found[0].wrap(model, MODELS[case.procedure].arguments(case)).fit(X.copy(), y.copy()), X, X_new
    factors = ", ".join(map(str, X.select_dtypes("category")))
    if not (factors and adapter_for(type(model))):
        try:
            model.fit(X.copy(), y.copy())
            return model, X, X_new
        except (ValueError, TypeError):
            if not factors or isinstance(model, Estimator):
                raise
            model = build(target, case, X, Notes(), withheld)
    notes.remarks.append(f"The candidate takes no factors, so it got codes or indicators for {factors}.")
    model.fit(as_numbers(X), y.copy())
    return model, as_numbers(X), None if X_new is None else as_numbers(_with_levels_of(X, X_new))


def _with_levels_of(X: pd.DataFrame, X_new: pd.DataFrame) -> pd.DataFrame:
    X_new = X_new.copy()
    for name, factor in X.select_dtypes("category").items():
        X_new[name] = X_new[name].astype("category").cat.set_categories(factor.cat.categories, factor.cat.ordered)
    return X_new
