"""Survival forests and single survival trees. Their frames have the columns time and event."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from parity.ground.case import Array, Case, Outputs
from parity.ground.frames import outcome_of, predictors_of
from parity.ground.output import Axis, Output, Scale
from parity.ground.tolerances import ROUNDING
from parity.procedures.base import (
    CURVE_ROW,
    NEW_ROW,
    ROW,
    TIME,
    Prepared,
    Procedure,
    Request,
    cohort_for,
    counted,
    on_request,
)
from parity.procedures.forest import shared
from parity.procedures.forest.readers import Family, Quantity, Reader, tree_readers
from parity.procedures.model import SLACK, Fitted, Identity, OtherDefaults, Readers, columns_of
from parity.procedures.outcomes.survival import SURVIVAL
from pyimpl import RandomSurvivalForest, SurvivalTree
from pyimpl.metrics import concordance, integrated_brier_score, pec_grid

# randomForestSRC's earlier defaults, each with the last year in which it was one.
_EARLIER_DEFAULTS = {
    "nsplit": (0, 2018),
    "nodesize": (3, 2019),
    "samptype": ("swr", 2019),
    "ntree": (1000, 2021),
    "ntime": (0, 2021),
}


def _leaf_readers(model: Any, nodes: Reader, case: Case) -> Readers:
    readers: Readers = {"leaf_mortality": lambda: columns_of(nodes(), "mortality")[nodes()["leaf"] > 0]}
    if "without_leaf_curves" not in case.data:
        readers |= {"leaf_chf": lambda: model.leaf_cumulative_hazard_, "leaf_survival": lambda: model.leaf_survival_}
    return readers


HAZARD = Quantity(
    "chf", "predict_cumulative_hazard_function", "cumulative_hazard", "oob_cumulative_hazard_function_", is_curve=True
)
FAMILY = Family(
    SURVIVAL,
    (
        Quantity("mortality", "predict", "mortality", "oob_prediction_"),
        HAZARD,
        Quantity("survival", "predict_survival_function", "survival", "oob_survival_function_", is_curve=True),
    ),
    _leaf_readers,
)


def _further_tree_readers(fitted: Fitted, case: Case) -> Readers:
    return {
        "leaves": lambda: fitted.model.leaf_counts_.mean(),
        "risk_by_size": lambda: fitted.model.predict_by_nodesize(fitted.X_new, case.arguments["nodesizes"]),
    }


def _is_summed_hazard(prefix: str, outputs: Outputs, case: Case) -> Array:
    rows = shared.rows_with_curves(prefix, case)
    total = outputs[f"{prefix}chf"].sum(axis=1)
    return np.asarray(np.isclose(outputs[f"{prefix}mortality"][rows], total, SLACK, SLACK, equal_nan=True))


def _is_error_of_mortality(outputs: Outputs, case: Case) -> Array:
    risk = outputs["oob_mortality"]
    is_used = shared.rows_used(case)
    if np.isnan(risk[is_used]).all():
        return np.asarray(np.isnan(outputs["oob_error"]))
    y = outcome_of(case.data["train"][is_used])
    convention = "randomForestSRC-uno" if case.arguments.get("use_uno", True) else "randomForestSRC"
    errors = [1 - concordance(y, risk[is_used], convention, train=y, r_defects=each).value for each in (True, False)]
    return np.asarray(np.isclose(errors, outputs["oob_error"], 0, SLACK, equal_nan=True).any())


_IDENTITIES = (
    *(
        Identity(
            (f"{prefix}mortality", f"{prefix}chf"),
            partial(_is_summed_hazard, prefix),
            f"{prefix}mortality is {prefix}chf summed over the time grid",
        )
        for prefix in ("", "oob_", "new_")
    ),
    Identity(("oob_error", "oob_mortality"), _is_error_of_mortality, "oob_error is 1 - C of oob_mortality"),
)


def _defaults_of(year: int) -> OtherDefaults:
    older = {name: value for name, (value, until) in _EARLIER_DEFAULTS.items() if year <= until}
    return OtherDefaults(f"randomForestSRC's defaults of {year}", older, another_release=True)


FOREST = replace(shared.forest_model(RandomSurvivalForest, FAMILY, _IDENTITIES), other_defaults=_defaults_of)
SURVIVAL_TREE = replace(
    FOREST,
    estimator=SurvivalTree,
    readers=partial(tree_readers, FAMILY),
    further_readers=_further_tree_readers,
    summary=("leaves",),
    later_calls=("nodesizes",),
    data_arguments=(),
    steps={},
    other_defaults=None,
)


def _ensemble_outputs(prefix: str, curve_row: Axis, row: Axis, has_defect: bool = False) -> tuple[Output, ...]:
    return (
        Output(f"{prefix}chf", ROUNDING, (curve_row, TIME), has_defect=has_defect, scale=Scale.HAZARD),
        Output(f"{prefix}survival", ROUNDING, (curve_row, TIME), has_defect=has_defect, scale=Scale.SURVIVAL),
        Output(f"{prefix}mortality", ROUNDING, (row,), has_defect=has_defect, scale=Scale.NUMBER),
    )


_OUTPUTS = (
    shared.ROWS_USED,
    shared.TIMES,
    *shared.STRUCTURE,
    Output("leaf_chf", ROUNDING, (shared.locate_leaf, TIME), scale=Scale.HAZARD, by_node=True),
    Output("leaf_survival", ROUNDING, (shared.locate_leaf, TIME), scale=Scale.SURVIVAL, by_node=True),
    Output("leaf_mortality", ROUNDING, (shared.locate_leaf,)),
    shared.CURVE_ROWS,
    *_ensemble_outputs("", CURVE_ROW, ROW),
    *_ensemble_outputs("oob_", CURVE_ROW, ROW),
    *shared.from_training_rows(),
    *_ensemble_outputs("new_", NEW_ROW, NEW_ROW, has_defect=True),
    *shared.NEW_IMPUTED,
    shared.error_output("new_error"),
    on_request("leaves"),
    on_request("error"),
    on_request("risk_by_size", counted("size"), NEW_ROW),
)
_TELLING = ("mortality", "new_mortality", "oob_mortality", "survival", "new_survival", "chf", "new_chf")


def _forest_brier(case: Case, r_defects: bool) -> dict[str, Any]:
    """The forest as each package scores it: pec with all its trees, randomForestSRC out of bag."""
    arguments = dict(case.arguments)
    convention, exact = arguments.pop("convention"), arguments.pop("exact", True)
    train = case.data["train"]
    test = case.data.get("test", train)
    model = FOREST.fit(replace(case, arguments=arguments), r_defects).model
    if convention == "pec":
        times, fitted_on = pec_grid(outcome_of(test), exact), None
    else:
        times, fitted_on = model.unique_times_, outcome_of(train)
    if convention == "randomForestSRC" and "test" not in case.data:
        survival = model.oob_survival_function_
    else:
        survival = model.predict_survival_function(predictors_of(test), times=times)
    score = integrated_brier_score(outcome_of(test), survival, times, convention, train=fitted_on, r_defects=r_defects)
    return {"times": times, "brier": score.curve.values, "ibs": score.value}


def _prepare_for_brier(request: Request) -> Prepared:
    cohort = cohort_for(FOREST, request)
    complete = cohort.frame.dropna()
    if request.arguments["convention"] != "pec" or len(complete) == len(cohort.frame):
        return Prepared(cohort, {"train": cohort.frame}, request.arguments)
    not_judged = ("the score of the incomplete rows, which pec cannot predict",)
    return Prepared(cohort, {"train": cohort.frame, "test": complete}, request.arguments, not_judged)


PROCEDURES = (
    Procedure.of_model("forest", FOREST, shared.R_FILES, "forest", shared.R_PACKAGES, _OUTPUTS, _TELLING),
    Procedure.of_model(
        "survival-tree", SURVIVAL_TREE, shared.R_FILES, "survival_tree", shared.R_PACKAGES, _OUTPUTS, _TELLING
    ),
    Procedure(
        "forest-brier",
        shared.R_FILES,
        "forest_brier",
        ("randomForestSRC", "pec", "survival"),
        _forest_brier,
        (
            shared.TIMES,
            Output("brier", ROUNDING, (TIME,)),
            Output("ibs", ROUNDING, has_defect=True),
        ),
        outcome=SURVIVAL,
        prepare=_prepare_for_brier,
        conventions={"pec": ("exact",), "randomForestSRC": ()},
        fits=FOREST,
    ),
)
