"""Regression forests. Their frames have the outcome as numbers in the column y."""

import numpy as np

from parity.ground.case import Array, Case, Outputs
from parity.ground.output import Output, Scale
from parity.ground.tolerances import ROUNDING
from parity.procedures.base import NEW_ROW, ROW, Procedure, on_request
from parity.procedures.forest import shared
from parity.procedures.forest.readers import Family, Quantity, leaf_values
from parity.procedures.model import SLACK, Identity
from parity.procedures.outcomes.numbers import NUMBERS
from pyimpl import RegressionForest

FAMILY = Family(
    NUMBERS,
    (Quantity("prediction", "predict", "", "oob_prediction_"),),
    lambda model, nodes, case: {"leaf_mean": lambda: leaf_values(nodes(), "mean")[:, 0]},
)


def _is_squared_error(outputs: Outputs, case: Case) -> Array:
    squares = (case.data["train"]["y"].astype(float) - outputs["oob_prediction"]) ** 2
    return np.asarray(np.isclose(outputs["oob_error"], squares.mean(), 10 * SLACK, 0, equal_nan=True))


def _is_within_outcomes(name: str) -> Identity:
    def holds(outputs: Outputs, case: Case) -> Array:
        y = case.data["train"]["y"].astype(float)
        slack = SLACK * y.abs().max()
        return np.asarray(~((outputs[name] < y.min() - slack) | (outputs[name] > y.max() + slack)))

    return Identity((name,), holds, f"{name} is within the range of the training outcomes")


_PREDICTIONS = ("prediction", "new_prediction", "oob_prediction")
_IDENTITIES = (
    *map(_is_within_outcomes, _PREDICTIONS),
    Identity(("oob_error", "oob_prediction"), _is_squared_error, "oob_error is the mean squared error out of bag"),
)
_OUTPUTS = (
    shared.ROWS_USED,
    *shared.STRUCTURE,
    Output("leaf_mean", ROUNDING, (shared.locate_leaf,)),
    *(Output(name, ROUNDING, (ROW,), scale=Scale.NUMBER) for name in ("prediction", "oob_prediction")),
    *shared.from_training_rows(scale=Scale.NUMBER),
    Output("new_prediction", ROUNDING, (NEW_ROW,), has_defect=True, scale=Scale.NUMBER),
    *shared.NEW_IMPUTED,
    shared.error_output("new_error", scale=Scale.NUMBER),
    on_request("leaves"),
    on_request("mse"),
)
_MODEL = shared.forest_model(RegressionForest, FAMILY, _IDENTITIES, error="mse")

PROCEDURE = Procedure.of_model(
    "regression-forest", _MODEL, shared.R_FILES, "forest_of_y", shared.R_PACKAGES, _OUTPUTS, _PREDICTIONS
)
