"""Selection of predictors by minimal depth, as `var.select` made it until randomForestSRC 3.4.0 dropped it.

Rules: docs/internals/forest-analyses.md, "Selection by minimal depth".
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyimpl.forest.analyses.families import Fit, changed
from pyimpl.forest.depth import minimal_depth, threshold_error
from pyimpl.predictors import Predictors


@dataclass(frozen=True, eq=False)
class Selection:
    """The predictors that split near the root.

    Attributes
    ----------
    selected : list
        Any that are always to be used, and then those within the threshold, shallowest first. It is R's `topvars`.
    table : DataFrame
        Every predictor's `depth`, shallowest first, beside its importance if the forest has any. It is R's `varselect`.
    threshold : float
        The greatest depth that is selected. It is NaN, and nothing is selected by depth, if no tree has a split.
    forest : forest
        The forest that was measured.
    """

    selected: list[Any]
    table: pd.DataFrame
    threshold: float
    forest: Any


def forest_for_selection(model: Any, X: Any, y: Any, ntree: int, mtry: int | None, nodesize: int) -> Any:
    if mtry is None:  # a third of the columns of R's data frame
        n_outcome_columns = 2 if "ntime" in model.get_params() else 1
        mtry = math.ceil((len(Predictors.learn(X, type(model).__name__)[0].columns) + n_outcome_columns) / 3)
    cause = 1 if getattr(model, "cause", None) is None else model.cause
    own = {"importance": model.importance or True, "cause": cause, "random_state": model.random_state}
    return changed(model, ntree=ntree, mtry=mtry, nodesize=nodesize, **own).fit(X, y)


def select(fit: Fit, conservative: str, always_use: Any) -> Selection:
    model, forest = fit.model, fit.model._forest
    kept = [] if always_use is None else list(always_use) if pd.api.types.is_list_like(always_use) else [always_use]
    if unknown := [name for name in kept if name not in forest.predictors.names]:
        raise ValueError(f"always_use must name predictors of the forest, not {unknown}.")
    found = minimal_depth(forest, conservative == "high", model.r_defects)
    threshold = found.threshold + (threshold_error(forest, model.r_defects) if conservative == "low" else 0)
    table = found.depths.to_frame()
    if model._importance_kind:
        names = [f"importance_{name}" for name in model._importances] if fit.targets else ["importance"]
        table[names] = model._importances.to_numpy()
    table = table.iloc[np.argsort(found.depths.to_numpy(), kind="stable")]
    return Selection(list(dict.fromkeys([*kept, *table.index[table["depth"] <= threshold]])), table, threshold, model)
