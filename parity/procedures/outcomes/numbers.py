"""A measured number."""

import math
from typing import Any, cast

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.ground.case import Array, Outputs
from parity.procedures.model import Engine, OutcomeKind
from parity.procedures.usage import NUMBER_ROLES
from parity.reading import Cohort
from parity.reading.cohort import Choices, Selection
from parity.reading.columns import as_numbers


def _cohort(data: Any, outcome: str, **choices: Any) -> Cohort:
    if choices.get("event_value") is not None:
        raise InputError("A numeric outcome has no event. Leave out --event-value.")
    selection = Selection(data, [outcome], cast(Choices, choices))
    (column,) = selection.outcomes
    if column.name in selection.factors:
        raise InputError(f"Column {column.name!r} is the number to predict, so it cannot be among --factors.")
    frame = selection.frame({"y": as_numbers(column)})
    return selection.cohort(frame, f"{column.name}: mean {frame['y'].mean():.6g}, SD {frame['y'].std():.6g}.")


def _squared_error(rows: pd.DataFrame, predicted: Array) -> float:
    return float(np.mean((rows["y"].to_numpy() - predicted) ** 2))


def _scores(held_out: pd.DataFrame, outputs: Outputs) -> dict[tuple[str, str], float]:
    """R squared has no unit, so one margin suits every outcome."""
    variance = float(np.var(held_out["y"].to_numpy()))
    return {("R squared", "new_prediction"): 1 - _squared_error(held_out, outputs["new_prediction"]) / variance}


def _figures(engine: Engine, rows: pd.DataFrame, predicted: Array, convention: str) -> dict[str, Any]:
    error = _squared_error(rows, predicted)
    return {"mse": error, "rmse": math.sqrt(error)}


NUMBERS = OutcomeKind(
    "numbers",
    columns=("y",),
    roles=NUMBER_ROLES,
    cohort=_cohort,
    y=lambda frame: frame["y"],
    strata=lambda frame: (4 * frame["y"].rank() - 1) // len(frame),
    shortage=lambda held_out, frame: "an outcome that varies" * (held_out["y"].nunique() < 2),
    scores=_scores,
    margins={"r_squared": 0.02},
    decisive=("new_prediction",),
    from_function=lambda values, case, on_new_rows: {"new_prediction": values} if on_new_rows else {},
    prediction="prediction",
    figures=_figures,
    own_figures=("mse", "rmse"),
)
