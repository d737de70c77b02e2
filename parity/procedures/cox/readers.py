"""How each output is read from a Cox model."""

from functools import cache, partial
from typing import Any

import numpy as np

from parity.ground.case import Array, Case
from parity.ground.signatures import accepted
from parity.procedures.model import Fitted, Readers


def cox_readers(fitted: Fitted, case: Case) -> Readers:
    model, X_new = fitted.model, fitted.X_new
    readers: Readers = {
        "rows_used": lambda: len(fitted.X) - model.n_dropped_,
        "coefficients": lambda: model.coef_,
        "standard_errors": lambda: model.standard_errors_,
        "converged": lambda: int(model.converged_),
        "iterations": lambda: model.n_iter_,
        "log_likelihood": lambda: [model.null_log_likelihood_, model.log_likelihood_],
        "tests": lambda: model.tests_["statistic"],
        "residuals": lambda: model.martingale_residuals_,
        "mortality": lambda: model.predict(fitted.X),
    }
    if transform := case.arguments.get("transform"):
        readers["proportional_hazards"] = lambda: model.proportional_hazards_test(transform)["statistic"]
    if X_new is None:
        return readers
    given = case.data.get("times")
    times = cache(lambda: np.asarray(model.unique_times_ if given is None else given))

    def curves(method: str) -> Any:
        predict = getattr(model, method)
        values = predict(X_new, **accepted(predict, {}, {"times": times()}))
        return [curve(times()) for curve in values] if callable(next(iter(values), None)) else values

    def limits() -> Array:
        table = model.survival_table(X_new.iloc[:1])
        starts = {"standard_error": 0.0, "lower": 1.0, "upper": 1.0}
        at = np.searchsorted(table["time"], times(), "right")
        return np.column_stack([np.append(start, table[name])[at] for name, start in starts.items()])

    readers |= {
        "times": times,
        "new_mortality": lambda: model.predict(X_new),
        "new_chf": partial(curves, "predict_cumulative_hazard_function"),
        "new_survival": partial(curves, "predict_survival_function"),
    }
    return readers | ({"curve_limits": limits} if X_new.iloc[0].notna().all() else {})
