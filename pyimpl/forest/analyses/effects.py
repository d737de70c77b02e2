"""The figures behind a partial plot, as R's `plot.variable(partial=TRUE)` works them out.

Rules: docs/internals/forest-analyses.md, "Partial plots".
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.checks import count, one_of, real_number, whole_number
from pyimpl.forest.analyses.families import Fit
from pyimpl.forest.analyses.partial import Quantity, mean_of_known
from pyimpl.forest.base import seed_of_call

_MOST_POINTS = 10**4


@dataclass(frozen=True, eq=False)
class PartialEffect:
    """The partial dependence on one predictor, ready to plot.

    Attributes
    ----------
    values : ndarray of shape (n_values,)
        The numbers or labels that the predictor was set to. They are R's `x.uniq`.
    mean : ndarray of shape (n_values,)
        The mean prediction at each.
    standard_error : ndarray of shape (n_values,)
        The rows' standard deviation over the root of their number. For a probability p, R puts p(1 - p) in place of
        that deviation, and so does this. It says nothing of how the forest would vary with other data.
    boxes : ndarray of shape (n_rows, n_values) or None
        For a factor or a predictor with few values, the rows' predictions, shrunk towards their mean by the root of
        their number.
    observed : ndarray of shape (n_rows,)
        The predictor in the training rows, with missing values imputed.
    label : str
        What is predicted.
    """

    values: Array
    mean: Floats
    standard_error: Floats
    boxes: Floats | None
    observed: Array
    label: str


def partial_effects(
    fit: Fit,
    names: Any,
    kind: str | None,
    time: float | None,
    target: Any,
    npts: int,
    granule: int,
    nvar: int | None,
    is_sorted: bool,
    subset: Any,
) -> dict[Any, PartialEffect]:
    model, forest = fit.model, fit.model._forest
    is_relative = kind == "rel.freq" and fit.NAME == "surv"
    times = None if time is None else [real_number("time", time)]
    quantity = Quantity.read(fit, "mort" if is_relative else kind, times, out_of_bag=True)
    if quantity.times is not None and time is None:
        quantity = Quantity.read(fit, kind, np.median(quantity.times), out_of_bag=True)
    column, rows = 0 if target is None else fit.position_of(target), _rows(fit, subset)
    npts, granule = count("npts", npts, 1, _MOST_POINTS, round), whole_number("granule", granule, 0)
    variables = _ranked(fit, forest.variables_named(names), column, is_sorted)
    variables = variables[: None if nvar is None else whole_number("nvar", nvar, 1)]
    label = "Standardized mortality" if is_relative else fit.TYPES[quantity.kind]
    label += f" of {'cause ' * (fit.NAME == 'surv-CR')}{fit.targets[column]}" if fit.targets else ""
    label += "" if quantity.times is None else f" at time {quantity.times[0]:g}"

    training, stream, effects = fit.predictor_values(imputed=True)[:, rows], model._later_stream(), {}
    for variable in variables.tolist():
        seed_of_call(None, stream)  # R draws one for each predictor, and has no use for it
        predictor, observed = forest.coding.predictors[variable], training[variable]
        shown = taken = np.unique(observed) if predictor.levels is not None else _thinned(np.unique(observed), npts)
        if predictor.levels is not None and model.r_defects:
            taken = np.arange(len(shown), dtype=np.float64)  # R takes the first levels, whichever are in use
        found = np.column_stack([each[rows, 0, column] for each in quantity.by_row(variable, taken, {})])
        found = found / len(rows) if is_relative else found
        mean, n = mean_of_known(found), len(rows) if model.r_defects else max(1, np.sum(~np.isnan(found[:, 0])))
        spread = mean * (1 - mean) if fit.NAME == "class" else pd.DataFrame(found).std().to_numpy()
        is_discrete = predictor.levels is not None or len(shown) <= granule
        if predictor.levels is not None:
            shown, observed = (np.asarray(predictor.levels)[each.astype(np.int64)] for each in (shown, observed))
        boxes = mean + (found - mean) / np.sqrt(n) if is_discrete else None
        effects[predictor.name] = PartialEffect(shown, mean, spread / np.sqrt(n), boxes, observed, label)
    return effects


def _thinned(values: Floats, most: int) -> Floats:
    if len(values) <= most:
        return values
    return values[np.unique(np.linspace(1, len(values), most).astype(np.int64)) - 1]  # cut while counting from 1


def _rows(fit: Fit, subset: Any) -> Ints:
    """Positions among the rows used."""
    if subset is None:
        return np.arange(len(fit.rows))
    chosen, n = np.asarray(subset), fit.model._forest.n_input_rows
    if chosen.dtype != bool or chosen.shape != (n,) or not chosen[fit.rows].any():
        raise ValueError(f"subset must be True or False for each of the {n} training rows, and choose a complete one.")
    return np.flatnonzero(chosen[fit.rows])


def _ranked(fit: Fit, variables: Ints, column: int, is_sorted: bool) -> Ints:
    one_of("sorted", is_sorted, (True, False))
    if not (is_sorted and fit.model._importance_kind):
        return variables
    importance = fit.model._importances.to_numpy()[fit.model._forest.kept_columns, column + (fit.NAME == "class")]
    return variables[np.argsort(importance[variables], kind="stable")[::-1]]
