"""Survival forests and single survival trees, against randomForestSRC.

Data: `train`, with columns time and event; optionally `test`, `samp`, `case_wt`, and `curve_rows`, the training
rows (from 1) whose curves are compared, which keeps a fixture small. The entry `without_leaf_curves`
leaves those out.

Besides rfsrc's arguments, a forest takes those of later calls: `max_subtree=True` adds minimal depth, and
`vimp="permute"` or another kind adds a call of `vimp`, with `vimp_seed` if given.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Case, Outputs
from parity.ground.frames import outcome_of, predictors_of
from parity.ground.output import Output, Scale
from parity.ground.tolerances import COMPLEMENT, DIFFERENCE, EXACT, ROUNDING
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
    labelled,
    named,
    on_request,
)
from parity.procedures.forest.readers import forest_readers, further_readers, imputes, tree_readers
from parity.procedures.model import (
    SLACK,
    Arguments,
    Fitted,
    Identity,
    Model,
    OtherDefaults,
)
from parity.procedures.nodes import locate_node, show_node
from parity.procedures.outcomes.survival import SURVIVAL
from pyimpl import RandomSurvivalForest, SurvivalTree
from pyimpl.arrays import Array
from pyimpl.forest.unsupported import refuse_unsupported
from pyimpl.metrics import concordance, integrated_brier_score, pec_grid

_SAME_BAG = 0.8
_MOST_LEAF_VALUES = 20_000_000
# randomForestSRC's earlier defaults, each with the last year in which it was one.
_EARLIER_DEFAULTS = {
    "nsplit": (0, 2018),
    "nodesize": (3, 2019),
    "samptype": ("swr", 2019),
    "ntree": (1000, 2021),
    "ntime": (0, 2021),
}


def _shares_stream(r: Outputs, other: Outputs) -> str:
    if "inbag" in other and other["inbag"].shape[1:] == r["inbag"].shape[1:] and len(other["inbag"]):
        # Nearly the same is enough, since a port with a wrong sample size draws the same rows first.
        bags = r["inbag"][0], other["inbag"][0]
        if all(map(np.ptp, bags)) and np.corrcoef(*bags)[0, 1] > _SAME_BAG:
            return "It draws R's rows"
    if "membership" in other and np.array_equal(r["membership"], other["membership"]) and r["membership"].max() > 1:
        return "Its trees part the rows as R's do"
    return ""


def _is_summed_hazard(prefix: str, outputs: Outputs, case: Case) -> Array:
    rows = np.asarray(case.data["curve_rows"]) - 1 if prefix != "new_" and "curve_rows" in case.data else slice(None)
    total = outputs[f"{prefix}chf"].sum(axis=1)
    return np.asarray(np.isclose(outputs[f"{prefix}mortality"][rows], total, SLACK, SLACK, equal_nan=True))


def _is_error_of_mortality(outputs: Outputs, case: Case) -> Array:
    risk = outputs["oob_mortality"]
    is_used = FOREST.takes_incomplete_rows(case.arguments) | case.data["train"].notna().all(axis="columns").to_numpy()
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
    Identity(
        ("inbag", "oob_mortality"),
        lambda outputs, case: np.isnan(outputs["oob_mortality"]) >= outputs["inbag"].all(axis=0),
        "a row that every tree drew has no oob_mortality",
    ),
)


def _smaller_answer(frame: pd.DataFrame, shown: Array, arguments: Arguments) -> dict[str, Any]:
    try:
        ntime = arguments["ntime"]
        n_times = min(ntime if np.ndim(ntime) == 0 and ntime else len(frame), len(frame))
        is_large = arguments.get("ntree", 1) * len(frame) / arguments["nodesize"] * n_times > _MOST_LEAF_VALUES
    except (TypeError, ZeroDivisionError):  # pyimpl has the words for a bad value
        is_large = False
    return {"curve_rows": shown + 1} | ({"without_leaf_curves": np.ones(1)} if is_large else {})


def _minimal_depth(fitted: Fitted) -> dict[str, Any]:
    depth = fitted.model.minimal_depth()
    return {"depths": depth.depths.to_numpy(), "threshold": depth.threshold}


def _defaults_of(year: int) -> OtherDefaults:
    older = {name: value for name, (value, until) in _EARLIER_DEFAULTS.items() if year <= until}
    return OtherDefaults(f"randomForestSRC's defaults of {year}", older, another_release=True)


SURVIVAL_TREE = Model(
    SurvivalTree,
    SURVIVAL,
    tree_readers,
    is_random=lambda arguments: True,  # a tie between predictors goes to the one drawn first
    takes_incomplete_rows=imputes,
    further_readers=further_readers,
    summary=("leaves",),
    later_calls=("nodesizes",),
    not_settable=("samp", "min_events", "sample_kind"),
    null_means={"ntime": 0},
    refuse=refuse_unsupported,
    smaller_answer=_smaller_answer,
    shares_stream=_shares_stream,
    identities=_IDENTITIES,
)
FOREST = replace(
    SURVIVAL_TREE,
    estimator=RandomSurvivalForest,
    readers=forest_readers,
    later_calls=("max_subtree", "vimp", "vimp_seed"),
    data_arguments=("samp", "case_wt"),
    steps={"minimal_depth": _minimal_depth},
    other_defaults=_defaults_of,
)


def _leaf(index: int, outputs: Outputs) -> str:
    return locate_node(int(np.flatnonzero(outputs["nodes"]["leaf"])[index]), outputs)


def _ensemble_outputs(prefix: str, curve_row: Any, row: Any, has_defect: bool = False) -> tuple[Output, ...]:
    return (
        Output(f"{prefix}chf", ROUNDING, (curve_row, TIME), has_defect=has_defect, scale=Scale.HAZARD),
        Output(f"{prefix}survival", ROUNDING, (curve_row, TIME), has_defect=has_defect, scale=Scale.SURVIVAL),
        Output(f"{prefix}mortality", ROUNDING, (row,), has_defect=has_defect, scale=Scale.NUMBER),
    )


_TREE = counted("tree")
_MISSING = counted("missing value")
_PREDICTOR = counted("predictor")

_OUTPUTS = (
    Output("rows_used", EXACT, scale=Scale.FIXED),
    Output("times", EXACT, (counted("grid point"),)),
    Output("inbag", EXACT, (_TREE, ROW), scale=Scale.DRAWS),
    Output("nodes", EXACT, (locate_node,), show=show_node),
    Output("membership", EXACT, (_TREE, ROW)),
    Output("leaf_chf", ROUNDING, (_leaf, TIME), scale=Scale.HAZARD, by_node=True),
    Output("leaf_survival", ROUNDING, (_leaf, TIME), scale=Scale.SURVIVAL, by_node=True),
    Output("leaf_mortality", ROUNDING, (_leaf,)),
    Output("curve_rows", EXACT, (counted("position"),), is_bookkeeping=True),
    *_ensemble_outputs("", CURVE_ROW, ROW),
    *_ensemble_outputs("oob_", CURVE_ROW, ROW),
    Output("oob_error", COMPLEMENT, has_defect=True, scale=Scale.ERROR_RATE),
    Output("imputed", ROUNDING, (_MISSING,), scale=Scale.NUMBER),
    Output("tree_counts", EXACT, (counted("block"),), scale=Scale.FIXED),
    Output("error_by_trees", COMPLEMENT, (labelled("trees", "tree_counts"),), has_defect=True, scale=Scale.ERROR_RATE),
    Output("importance", DIFFERENCE, (_PREDICTOR,), has_defect=True, scale=Scale.NUMBER),
    Output("vimp", DIFFERENCE, (_PREDICTOR,), has_defect=True, scale=Scale.NUMBER),
    Output("minimal_depth", ROUNDING, (_PREDICTOR,), scale=Scale.NUMBER),
    Output("depth_threshold", ROUNDING, (named("default", "conservative"),), scale=Scale.NUMBER),
    Output("selected", EXACT, (_PREDICTOR,), scale=Scale.NUMBER),
    *_ensemble_outputs("new_", NEW_ROW, NEW_ROW, has_defect=True),
    Output("new_imputed", ROUNDING, (_MISSING,), has_defect=True, scale=Scale.NUMBER),
    Output("new_error", COMPLEMENT, has_defect=True, scale=Scale.ERROR_RATE),
    on_request("leaves"),
    on_request("risk_by_size", counted("size"), NEW_ROW),
)
_TELLING = ("mortality", "new_mortality", "oob_mortality", "survival", "new_survival", "chf", "new_chf")
_R_FILES = ("forest/forest.R",)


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
    Procedure.of_model("forest", FOREST, _R_FILES, "forest", ("randomForestSRC",), _OUTPUTS, _TELLING),
    Procedure.of_model(
        "survival-tree", SURVIVAL_TREE, _R_FILES, "survival_tree", ("randomForestSRC",), _OUTPUTS, _TELLING
    ),
    Procedure(
        "forest-brier",
        _R_FILES,
        "forest_brier",
        ("randomForestSRC", "pec", "survival"),
        _forest_brier,
        (
            Output("times", EXACT, (counted("grid point"),)),
            Output("brier", ROUNDING, (TIME,)),
            Output("ibs", ROUNDING, has_defect=True),
        ),
        outcome=SURVIVAL,
        prepare=_prepare_for_brier,
        conventions={"pec": ("exact",), "randomForestSRC": ()},
        fits=FOREST,
    ),
)
