"""The models that are scored: how each is fitted again, and how its curves are read."""

import copy
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from pyimpl.arrays import Floats, Ints
from pyimpl.cox.estimator import CoxPH
from pyimpl.estimator import Estimator
from pyimpl.frames import as_pandas
from pyimpl.metrics import kaplan_meier
from pyimpl.outcome import Outcome, require_rows, survival_outcome
from pyimpl.random import RRandom, as_stream
from pyimpl.steps import StepFunction

# Given times, the survival of each row at each, or one curve for all rows.
Curves = Callable[[Floats], Floats]


class Entries:
    """What the caller passed as the model: one, a list of them, or a mapping by name."""

    def __init__(self, given: Any, X: Any) -> None:
        self._given = given
        is_list = isinstance(given, list | tuple)
        self.models: dict[Any, Any] = dict(
            given if isinstance(given, Mapping) else enumerate(given if is_list else [given])
        )
        if not self.models:
            raise ValueError("There is no model to score. Pass one, or a dictionary of them.")
        if isinstance(X, Mapping) and not (isinstance(given, Mapping) and X.keys() <= given.keys()):
            raise ValueError("X may be a dictionary only if model is one, and then its keys must be the models' names.")
        self.X = {name: X.get(name) if isinstance(X, Mapping) else X for name in self.models}

    def stream(self, random_state: int | RRandom | None) -> RRandom:
        """By default that of the first of pyimpl's models that has one."""
        own = (part.random_state for model in self.models.values() for part in _own_parts(model))
        return as_stream(next((each for each in (random_state, *own) if each is not None), None))

    def like_given(self, results: list[Any]) -> Any:
        if isinstance(self._given, Mapping):
            return dict(zip(self.models, results, strict=True))
        return results if isinstance(self._given, list | tuple) else results[0]


@dataclass(frozen=True)
class KaplanMeier:
    outcome: Outcome
    r_defects: bool

    def refitted(self, train: Ints) -> Self:
        return replace(self, outcome=_rows_of(self.outcome, train))

    def curves(self, rows: Ints) -> Curves:
        curve = kaplan_meier(self.outcome, time_ties="exact")  # as prodlim's
        # prodlim has no estimate after its last time, whereas pec carries a forest's curve forward.
        return lambda times: np.where(self.r_defects & (times > curve.times[-1]), np.nan, curve(times))


@dataclass(frozen=True)
class FittedModel:
    """Our own copy of an estimator, whose parts from pyimpl draw from the `stream`."""

    model: Any
    X: Any
    outcome: Outcome
    stream: RRandom
    r_defects: bool

    @classmethod
    def of(cls, model: Any, X: Any, outcome: Outcome, stream: RRandom, r_defects: bool) -> Self:
        last = _last_step(model)
        if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(last, "predict_survival_function")):
            raise ValueError(
                f"model must be an estimator with fit and predict_survival_function, not {type(last).__name__}."
            )
        X, is_fitted = as_pandas(X), any(name.endswith("_") and not name.endswith("__") for name in _state_of(model))
        # pec repeats a model's own call, so its other columns play no part.
        if is_fitted and isinstance(X, pd.DataFrame) and hasattr(model, "feature_names_in_"):
            X = X[[name for name in model.feature_names_in_ if name in X.columns]]
        table, copied = (
            complete_table("X", X, outcome),
            (copy.copy if isinstance(model, Estimator) else copy.deepcopy)(model),
        )
        own = cls(copied, table if table is X else table.to_numpy(), outcome, stream, r_defects)
        return own._with(own.model) if is_fitted else own._fitted(np.arange(len(outcome.time)))

    def _with(self, model: Any) -> Self:
        for part in _own_parts(model):
            part.set_params(random_state=self.stream, r_defects=self.r_defects or part.r_defects)
        return replace(self, model=model)

    def _fitted(self, train: Ints) -> Self:
        fresh = self._with(
            copy.copy(self.model) if isinstance(self.model, Estimator) else clone(self.model, safe=False)
        )
        fresh.model.fit(self.X.take(train, axis=0), survival_outcome(*_rows_of(self.outcome, train)))
        return fresh

    def refitted(self, train: Ints) -> Self:
        try:
            return self._fitted(train)
        except ValueError as error:
            raise ValueError(f"The model cannot be refitted to a resample of {len(train)} rows. {error}") from None

    def curves(self, rows: Ints) -> Curves:
        if self.r_defects and isinstance(self.model, CoxPH) and np.isnan(self.model.coef_).any():
            return lambda times: np.full(len(times), np.nan)  # R refuses to predict with a missing coefficient
        return _curves_of(self.model, self.X.take(rows, axis=0))


def _curves_of(model: Any, X: Any) -> Curves:
    if isinstance(model, Pipeline):
        return _curves_of(model[-1], model[:-1].transform(X) if len(model) > 1 else X)
    if hasattr(model, "best_estimator_"):
        return _curves_of(model.best_estimator_, X)
    predict = model.predict_survival_function
    takes = inspect.signature(predict).parameters
    # A forest draws for each prediction, so it is asked just once. Others need not hold every time at once.
    if "times" in takes and "seed" not in takes:
        return lambda times: np.asarray(predict(X, times=times), np.float64)
    if "return_array" in takes and hasattr(model, "unique_times_"):
        return StepFunction(model.unique_times_, predict(X, return_array=True), 1.0)
    found = predict(X)
    if not all(callable(each) and hasattr(each, "x") for each in found):
        raise ValueError(
            f"The predict_survival_function of {type(model).__name__} must take times=, or give a step function "
            "for each row, as scikit-survival's do."
        )
    steps = [StepFunction(each.x, each(each.x), 1.0) for each in found]
    return lambda times: np.array([each(times) for each in steps])


def _last_step(model: Any) -> Any:
    """The estimator inside a pipeline or a search."""
    if isinstance(model, Pipeline):
        return _last_step(model[-1])
    is_search = hasattr(model, "estimator") and hasattr(model, "refit")
    return _last_step(getattr(model, "best_estimator_", model.estimator)) if is_search else model


def _state_of(model: Any) -> list[str]:
    return list(getattr(_last_step(model), "__dict__", ()))


def _own_parts(model: Any) -> list[Any]:
    return [last] if isinstance(last := _last_step(model), Estimator) else []


def _rows_of(outcome: Outcome, rows: Ints) -> Outcome:
    return Outcome(outcome.time[rows], outcome.event[rows])


def complete_table(name: str, values: Any, outcome: Outcome) -> pd.DataFrame:
    values = as_pandas(values)
    if np.ndim(values) != 2:
        raise ValueError(f"{name} must be a data frame or a matrix, with one row for each row of y.")
    table = values if isinstance(values, pd.DataFrame) else pd.DataFrame(values)
    require_rows(name, len(table), outcome)
    refuse_missing(name, table)
    return table


def refuse_missing(name: str, values: Any) -> None:
    if np.asarray(pd.isna(values)).any():
        raise ValueError(f"{name} has missing values, which pec refuses. Drop those rows or fill them in.")
