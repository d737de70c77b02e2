"""Forests for competing risks. In their frames, the column event holds 0 for censoring or the code of a cause."""

from functools import partial
from typing import Any

import numpy as np

from parity.ground.case import Array, Case, Outputs
from parity.ground.output import Axis, Output, Scale
from parity.ground.tolerances import ROUNDING
from parity.procedures.base import CURVE_ROW, NEW_ROW, ROW, TIME, Procedure, on_request
from parity.procedures.forest import shared
from parity.procedures.forest.readers import Family, Quantity, Reader, leaf_values
from parity.procedures.forest.survival import HAZARD
from parity.procedures.model import SLACK, Identity, Readers
from parity.procedures.outcomes.competing import CAUSE, COMPETING
from pyimpl import CompetingRiskForest
from pyimpl.forest.competing.errors import CauseError
from pyimpl.forest.family import Scored
from pyimpl.forest.survival.errors import uno_weights
from pyimpl.outcome import Causes


def _leaf_readers(model: Any, nodes: Reader, case: Case) -> Readers:
    readers: Readers = {"leaf_time_lost": lambda: leaf_values(nodes(), "time_lost_")}
    if "without_leaf_curves" not in case.data:
        readers["leaf_chf"] = lambda: model.leaf_cumulative_hazard_
        readers["leaf_cif"] = lambda: model.leaf_cumulative_incidence_
    return readers


FAMILY = Family(
    COMPETING,
    (
        Quantity("time_lost", "predict", "time_lost", "oob_prediction_"),
        HAZARD,
        Quantity(
            "cif", "predict_cumulative_incidence", "cumulative_incidence", "oob_cumulative_incidence_", is_curve=True
        ),
    ),
    _leaf_readers,
)


def _is_area_under_incidence(prefix: str, outputs: Outputs, case: Case) -> Array:
    times, lost = outputs["times"], outputs[f"{prefix}time_lost"][shared.rows_with_curves(prefix, case)]
    area = np.einsum("itc,t->ic", outputs[f"{prefix}cif"][:, :-1], np.diff(times))
    return np.asarray(np.isclose(lost, area, SLACK, SLACK * np.ptp(times), equal_nan=True).all(axis=1))


def _is_error_of_time_lost(outputs: Outputs, case: Case) -> Array:
    used = shared.rows_used(case)
    outcome = case.data["train"].loc[used, ["time", "event"]].to_numpy(float).T
    y, lost = Causes.of(*outcome), outputs["oob_time_lost"][used].T[np.newaxis]
    scored = Scored(outcome=outcome, observed=outcome, order=np.arange(used.sum()), is_training=True)
    codes, is_weighted = np.unique(y.status[y.status > 0]), case.arguments.get("use_uno", True)
    weights = [uno_weights(scored, outcome, r_defects) for r_defects in (True, False)] if is_weighted else [None]
    errors = [CauseError(codes, y, each).errors(lost.astype(float))[0] for each in weights]
    return np.asarray(np.isclose(errors, outputs["oob_error"], 0, SLACK, equal_nan=True).all(axis=1).any())


_IDENTITIES = (
    *(
        Identity(
            (f"{prefix}time_lost", f"{prefix}cif"),
            partial(_is_area_under_incidence, prefix),
            f"{prefix}time_lost is the area under {prefix}cif over the time grid",
        )
        for prefix in ("", "oob_", "new_")
    ),
    Identity(("oob_error", "oob_time_lost"), _is_error_of_time_lost, "oob_error is 1 - C of oob_time_lost"),
)


def _ensemble_outputs(prefix: str, curve_row: Axis, row: Axis, has_defect: bool = False) -> tuple[Output, ...]:
    return (
        Output(f"{prefix}chf", ROUNDING, (curve_row, TIME, CAUSE), has_defect=has_defect, scale=Scale.HAZARD),
        Output(f"{prefix}cif", ROUNDING, (curve_row, TIME, CAUSE), has_defect=has_defect, scale=Scale.INCIDENCE),
        Output(f"{prefix}time_lost", ROUNDING, (row, CAUSE), has_defect=has_defect, scale=Scale.NUMBER),
    )


_OUTPUTS = (
    shared.ROWS_USED,
    shared.TIMES,
    *shared.STRUCTURE,
    Output("leaf_chf", ROUNDING, (shared.locate_leaf, TIME, CAUSE), scale=Scale.HAZARD, by_node=True),
    Output("leaf_cif", ROUNDING, (shared.locate_leaf, TIME, CAUSE), scale=Scale.INCIDENCE, by_node=True),
    Output("leaf_time_lost", ROUNDING, (shared.locate_leaf, CAUSE)),
    shared.CURVE_ROWS,
    *_ensemble_outputs("", CURVE_ROW, ROW),
    *_ensemble_outputs("oob_", CURVE_ROW, ROW),
    *shared.from_training_rows((CAUSE,), (CAUSE,)),
    *_ensemble_outputs("new_", NEW_ROW, NEW_ROW, has_defect=True),
    *shared.NEW_IMPUTED,
    shared.error_output("new_error", CAUSE),
    on_request("leaves"),
    on_request("error", CAUSE),
)
_TELLING = ("time_lost", "new_time_lost", "oob_time_lost", "cif", "new_cif", "chf", "new_chf")
_MODEL = shared.forest_model(CompetingRiskForest, FAMILY, _IDENTITIES)

PROCEDURE = Procedure.of_model(
    "competing-forest", _MODEL, shared.R_FILES, "forest", shared.R_PACKAGES, _OUTPUTS, _TELLING
)
