"""Survival forests and single survival trees, against randomForestSRC.

Data: `train`, with columns time and event; optionally `test`, `samp`, `case_wt`, and `curve_rows`, the training
rows (from 1) whose curves are compared, which keeps a fixture small. The entry `without_leaf_curves`
leaves those out, and with `predictions_only` R gives only the time grid and what it predicts for `test`.

Besides rfsrc's arguments, a forest takes those of `LATER_CALLS`: `max_subtree=True` adds minimal depth, and
`vimp="permute"` or another kind adds a call of `vimp`, with `vimp_seed` if given.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from parity.case import Case, Outputs
from parity.frames import outcome_of, predictors_of
from parity.procedures.base import ROW, TIME, Output, Procedure, counted, labelled, named
from parity.procedures.nodes import as_text, locate_node, show_node
from parity.tolerances import COMPLEMENT, DIFFERENCE, EXACT, ROUNDING
from pyimpl import RandomSurvivalForest, SurvivalTree
from pyimpl.arrays import Array
from pyimpl.metrics import integrated_brier_score, pec_grid

LATER_CALLS = ("max_subtree", "vimp", "vimp_seed")


def _forest(case: Case, r_defects: bool) -> dict[str, Any]:
    arguments = {name: value for name, value in case.arguments.items() if name not in LATER_CALLS}
    model = RandomSurvivalForest(**arguments, **own_draws(case), r_defects=r_defects)
    outputs = _fit_and_read(model, case)
    shown = outputs["curve_rows"] - 1
    outputs |= {
        "inbag": model.inbag_.T,
        "oob_mortality": model.oob_prediction_,
        "oob_chf": model.oob_cumulative_hazard_function_[shown],
        "oob_survival": model.oob_survival_function_[shown],
        "oob_error": model.oob_error_,
    }
    if (test := case.data.get("test")) is not None:
        outputs["new_error"] = model.prediction_error(predictors_of(test), outcome_of(test))
    if imputes(case):
        outputs["imputed"] = _filled_in(model.imputed_data_, case.data["train"])
        if test is not None:
            outputs["new_imputed"] = _filled_in(model.impute(predictors_of(test)), test)
    return outputs | _on_variables(model, case.arguments)


def own_draws(case: Case) -> dict[str, Any]:
    """The arguments that have a value for each row, and so travel as data."""
    return {name: case.data[name] for name in ("samp", "case_wt") if name in case.data}


def imputes(case: Case) -> bool:
    """If so, the training rows have their own draws, and predicting them anew does not give the fit's results."""
    return str(case.arguments.get("na_action")).endswith("impute")


def _filled_in(imputed: pd.DataFrame, given: pd.DataFrame) -> Array:
    numbers = (each.cat.codes + 1 if each.dtype == "category" else each for _, each in imputed.items())
    return np.concatenate(
        [each.to_numpy(float)[given[each_name].isna()] for each_name, each in zip(imputed, numbers, strict=True)]
    )


def _on_variables(model: RandomSurvivalForest, arguments: Mapping[str, Any]) -> dict[str, Any]:
    outputs: dict[str, Any] = {}
    if has_importance := hasattr(model, "feature_importances_"):
        outputs["importance"] = model.feature_importances_
    if has_importance or model.block_size is not None:
        errors = model.error_by_trees()
        outputs |= {"tree_counts": errors.index, "error_by_trees": errors}
    if kind := arguments.get("vimp"):
        outputs["vimp"] = model.vimp(importance=kind, seed=arguments.get("vimp_seed"))
    if arguments.get("max_subtree"):
        depth = model.minimal_depth()
        outputs |= {
            "minimal_depth": depth.depths,
            "depth_threshold": [depth.threshold, model.minimal_depth(conservative=True).threshold],
            "selected": depth.depths.index.isin(depth.selected).astype(int),
        }
    return outputs


def _survival_tree(case: Case, r_defects: bool) -> dict[str, Any]:
    return _fit_and_read(SurvivalTree(**case.arguments), case)


def _fit_and_read(model: RandomSurvivalForest | SurvivalTree, case: Case) -> dict[str, Any]:
    train = case.data["train"]
    model.set_params(random_state=case.seed).fit(predictors_of(train), outcome_of(train))
    X = rows_as_r_sees_them(train)
    nodes = model.nodes_
    shown = np.asarray(case.data.get("curve_rows", np.arange(len(X)) + 1))
    outputs = {
        "rows_used": len(X) - model.n_dropped_,
        "times": model.unique_times_,
        "curve_rows": shown,
        "nodes": node_table(nodes),
        "leaf_mortality": nodes["mortality"][nodes["leaf"] > 0],
    }
    if "without_leaf_curves" not in case.data:
        outputs |= {"leaf_chf": model.leaf_cumulative_hazard_, "leaf_survival": model.leaf_survival_}
    if imputes(case):
        mortality, chf, survival = model.predict_training()[0]
        outputs |= {"mortality": mortality, "chf": chf[shown - 1], "survival": survival[shown - 1]}
        outputs["membership"] = model.membership_.T
    else:
        outputs |= _predictions(model, "", X, shown - 1) | {"membership": model.apply(X).reshape(len(X), -1).T}
    if (test := case.data.get("test")) is not None:
        outputs |= _predictions(model, "new_", rows_as_r_sees_them(test), slice(None))
    return outputs


def rows_as_r_sees_them(frame: pd.DataFrame) -> pd.DataFrame:
    """R is given the outcomes too, and predicts nothing for a row that lacks one."""
    lacks_outcome = frame["time"].isna() | frame["event"].isna()
    return predictors_of(frame).mask(lacks_outcome, axis="index") if lacks_outcome.any() else predictors_of(frame)


def _predictions(model: RandomSurvivalForest | SurvivalTree, prefix: str, X: pd.DataFrame, shown: Any) -> Outputs:
    return {
        f"{prefix}mortality": model.predict(X),
        f"{prefix}chf": model.predict_cumulative_hazard_function(X.iloc[shown], return_array=True),
        f"{prefix}survival": model.predict_survival_function(X.iloc[shown], return_array=True),
    }


def node_table(nodes: pd.DataFrame) -> pd.DataFrame:
    """As R stores it, where an ordered factor has a cut and no level set."""
    table = as_text(nodes)[["tree", "variable", "cut", "levels", "size", "leaf"]]
    return table.assign(levels=table["levels"].where(table["cut"].isna(), ""))


def _leaf(index: int, outputs: Outputs) -> str:
    return locate_node(int(np.flatnonzero(outputs["nodes"]["leaf"])[index]), outputs)


_TREE = counted("tree")
_CURVE_ROW = labelled("row", "curve_rows")
_NEW_ROW = counted("new row")
_GAP = counted("missing value")
_PREDICTOR = counted("predictor")

_OUTPUTS = (
    Output("rows_used", EXACT),
    Output("times", EXACT, (counted("grid point"),)),
    Output("inbag", EXACT, (_TREE, ROW)),
    Output("nodes", EXACT, (locate_node,), show=show_node),
    Output("membership", EXACT, (_TREE, ROW)),
    Output("leaf_chf", ROUNDING, (_leaf, TIME)),
    Output("leaf_survival", ROUNDING, (_leaf, TIME)),
    Output("leaf_mortality", ROUNDING, (_leaf,)),
    Output("curve_rows", EXACT, (counted("position"),)),
    Output("chf", ROUNDING, (_CURVE_ROW, TIME)),
    Output("survival", ROUNDING, (_CURVE_ROW, TIME)),
    Output("mortality", ROUNDING, (ROW,)),
    Output("oob_chf", ROUNDING, (_CURVE_ROW, TIME)),
    Output("oob_survival", ROUNDING, (_CURVE_ROW, TIME)),
    Output("oob_mortality", ROUNDING, (ROW,)),
    Output("oob_error", COMPLEMENT, has_defect=True),
    Output("imputed", ROUNDING, (_GAP,)),
    Output("tree_counts", EXACT, (counted("block"),)),
    Output("error_by_trees", COMPLEMENT, (labelled("trees", "tree_counts"),), has_defect=True),
    Output("importance", DIFFERENCE, (_PREDICTOR,), has_defect=True),
    Output("vimp", DIFFERENCE, (_PREDICTOR,), has_defect=True),
    Output("minimal_depth", ROUNDING, (_PREDICTOR,)),
    Output("depth_threshold", ROUNDING, (named("default", "conservative"),)),
    Output("selected", EXACT, (_PREDICTOR,)),
    Output("new_chf", ROUNDING, (_NEW_ROW, TIME)),
    Output("new_survival", ROUNDING, (_NEW_ROW, TIME)),
    Output("new_mortality", ROUNDING, (_NEW_ROW,)),
    Output("new_imputed", ROUNDING, (_GAP,)),
    Output("new_error", COMPLEMENT, has_defect=True),
)


def _forest_brier(case: Case, r_defects: bool) -> dict[str, Any]:
    """The forest as each package scores it: pec with all its trees, randomForestSRC out of bag."""
    arguments = dict(case.arguments)
    convention, exact = arguments.pop("convention"), arguments.pop("exact", True)
    train = case.data["train"]
    test = case.data.get("test", train)
    model = RandomSurvivalForest(**arguments, random_state=case.seed).fit(predictors_of(train), outcome_of(train))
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


PROCEDURES = (
    Procedure("forest", "forest.R", "forest", ("randomForestSRC",), _forest, _OUTPUTS),
    Procedure("survival-tree", "forest.R", "survival_tree", ("randomForestSRC",), _survival_tree, _OUTPUTS),
    Procedure(
        "forest-brier",
        "forest.R",
        "forest_brier",
        ("randomForestSRC", "pec", "survival"),
        _forest_brier,
        (
            Output("times", EXACT, (counted("grid point"),)),
            Output("brier", ROUNDING, (TIME,)),
            Output("ibs", ROUNDING, has_defect=True),
        ),
    ),
)
