"""Survival forests and single survival trees, against randomForestSRC.

Data: `train`, with columns time and event; optionally `test`, `samp`, `case_wt`, and `curve_rows`, the training
rows (from 1) whose curves are compared, which keeps a fixture small. The entry `without_leaf_curves`
leaves those out.

Besides rfsrc's arguments, a forest takes those of later calls: `max_subtree=True` adds minimal depth, and
`vimp="permute"` or another kind adds a call of `vimp`, with `vimp_seed` if given.
"""

from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from parity.case import Case, Outputs
from parity.frames import outcome_of, predictors_of
from parity.output import Scale
from parity.procedures.base import CURVE_ROW, NEW_ROW, ROW, TIME, Output, Procedure, counted, labelled, named
from parity.procedures.model import SLACK, AbsentError, Arguments, Fitted, Identity, Model, Readers, columns_of
from parity.procedures.nodes import as_text, locate_node, show_node
from parity.procedures.outcomes import SURVIVAL
from parity.signatures import accepted
from parity.tolerances import COMPLEMENT, DIFFERENCE, EXACT, ROUNDING
from pyimpl import RandomSurvivalForest, SurvivalTree
from pyimpl.arrays import Array
from pyimpl.metrics import concordance, integrated_brier_score, pec_grid

_SAME_BAG = 0.8


def _imputes(arguments: Arguments) -> bool:
    return str(arguments.get("na_action")).endswith("impute")


def _tree_readers(fitted: Fitted, case: Case) -> Readers:
    model, X = fitted.model, _as_r_sees_them(fitted.X, case.data["train"])
    shown = np.asarray(case.data.get("curve_rows", np.arange(len(X)) + 1)) - 1
    nodes = cache(lambda: model.nodes_)

    def membership() -> Any:
        nodes()  # without these, a candidate's leaves need not have R's numbers
        return model.membership_.T if _imputes(case.arguments) else model.apply(X).reshape(len(X), -1).T

    readers: Readers = {
        "rows_used": lambda: len(X) - model.n_dropped_,
        "times": lambda: model.unique_times_,
        "curve_rows": lambda: shown + 1,
        "nodes": lambda: node_table(nodes()),
        "membership": membership,
        "leaf_mortality": lambda: columns_of(nodes(), "mortality")[nodes()["leaf"] > 0],
    }
    if "without_leaf_curves" not in case.data:
        readers |= {"leaf_chf": lambda: model.leaf_cumulative_hazard_, "leaf_survival": lambda: model.leaf_survival_}
    if _imputes(case.arguments):  # the training rows had their own draws, which predicting them anew does not repeat
        own = cache(lambda: model.predict_training()[0])
        readers["mortality"] = lambda: own()[0]
        readers |= {"chf": lambda: own()[1][shown], "survival": lambda: own()[2][shown]}
    else:
        readers |= _predictions(model, "", X, shown)
    if fitted.X_new is not None:
        readers |= _predictions(model, "new_", _as_r_sees_them(fitted.X_new, case.data["test"]), slice(None))
    return readers


def _as_r_sees_them(X: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    """R is given the outcomes too, and predicts nothing for a row that lacks one."""
    lacks_outcome = (frame["time"].isna() | frame["event"].isna()).to_numpy()
    return X.mask(pd.Series(lacks_outcome, X.index), axis="index") if lacks_outcome.any() else X


def _predictions(model: Any, prefix: str, X: pd.DataFrame, shown: Any) -> Readers:
    def curves(method: str) -> Any:
        predict = getattr(model, method)
        values = predict(X.iloc[shown], **accepted(predict, {"return_array": True}, {}))
        if not (len(values) and callable(first := next(iter(values)))):
            return values
        try:
            times = model.unique_times_
        except AbsentError:
            times = first.x
        return [curve(times) for curve in values]

    return {
        f"{prefix}mortality": lambda: model.predict(X),
        f"{prefix}chf": partial(curves, "predict_cumulative_hazard_function"),
        f"{prefix}survival": partial(curves, "predict_survival_function"),
    }


def _forest_readers(fitted: Fitted, case: Case) -> Readers:
    model, readers = fitted.model, _tree_readers(fitted, case)
    shown = readers["curve_rows"]() - 1
    readers |= {
        "inbag": lambda: model.inbag_.T,
        "oob_mortality": lambda: model.oob_prediction_,
        "oob_chf": lambda: model.oob_cumulative_hazard_function_[shown],
        "oob_survival": lambda: model.oob_survival_function_[shown],
        "oob_error": lambda: model.oob_error_,
    }
    if _imputes(case.arguments):
        readers["imputed"] = lambda: _filled_in(model.imputed_data_, case.data["train"])
    if (X_new := fitted.X_new) is not None:
        readers["new_error"] = lambda: model.prediction_error(X_new, outcome_of(case.data["test"]))
        if _imputes(case.arguments):
            readers["new_imputed"] = lambda: _filled_in(model.impute(X_new), case.data["test"])
    return readers | _on_variables(model, case.arguments)


def _filled_in(imputed: pd.DataFrame, given: pd.DataFrame) -> Array:
    numbers = (each.cat.codes + 1 if each.dtype == "category" else each for _, each in imputed.items())
    return np.concatenate(
        [each.to_numpy(float)[given[name].isna().to_numpy()] for name, each in zip(imputed, numbers, strict=True)]
    )


def _on_variables(model: Any, arguments: Arguments) -> Readers:
    readers: Readers = {}
    if has_importance := arguments.get("importance") not in (None, False, "none"):
        readers["importance"] = lambda: model.feature_importances_
    if has_importance or arguments.get("block_size") is not None:
        errors = cache(lambda: model.error_by_trees())
        readers |= {"tree_counts": lambda: errors().index, "error_by_trees": errors}
    if kind := arguments.get("vimp"):
        readers["vimp"] = lambda: model.vimp(importance=kind, seed=arguments.get("vimp_seed"))
    if arguments.get("max_subtree"):
        depth = cache(lambda: model.minimal_depth())
        readers |= {
            "minimal_depth": lambda: depth().depths,
            "depth_threshold": lambda: [depth().threshold, model.minimal_depth(conservative=True).threshold],
            "selected": lambda: depth().depths.index.isin(depth().selected).astype(int),
        }
    return readers


def node_table(nodes: pd.DataFrame) -> pd.DataFrame:
    """As R stores it, where an ordered factor has a cut and no level set."""
    table = as_text(nodes)[["tree", "variable", "cut", "levels", "size", "leaf"]]
    return table.assign(levels=table["levels"].where(table["cut"].isna(), ""))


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

FOREST = Model(
    RandomSurvivalForest,
    SURVIVAL,
    _forest_readers,
    is_random=lambda arguments: True,
    takes_incomplete_rows=_imputes,
    shares_stream=_shares_stream,
    identities=_IDENTITIES,
    later_calls=("max_subtree", "vimp", "vimp_seed"),
    data_arguments=("samp", "case_wt"),
    has_one_stream=False,
)
SURVIVAL_TREE = Model(
    SurvivalTree,
    SURVIVAL,
    _tree_readers,
    is_random=lambda arguments: True,  # a tie between predictors goes to the one drawn first
    takes_incomplete_rows=lambda arguments: False,
    shares_stream=_shares_stream,
    identities=_IDENTITIES,
    has_one_stream=False,
)


def _leaf(index: int, outputs: Outputs) -> str:
    return locate_node(int(np.flatnonzero(outputs["nodes"]["leaf"])[index]), outputs)


def _ensemble_outputs(prefix: str, curve_row: Any, row: Any) -> tuple[Output, ...]:
    return (
        Output(f"{prefix}chf", ROUNDING, (curve_row, TIME), scale=Scale.HAZARD),
        Output(f"{prefix}survival", ROUNDING, (curve_row, TIME), scale=Scale.SURVIVAL),
        Output(f"{prefix}mortality", ROUNDING, (row,), scale=Scale.NUMBER),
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
    *_ensemble_outputs("new_", NEW_ROW, NEW_ROW),
    Output("new_imputed", ROUNDING, (_MISSING,), scale=Scale.NUMBER),
    Output("new_error", COMPLEMENT, has_defect=True, scale=Scale.ERROR_RATE),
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
    Procedure("forest", "forest.R", "forest", ("randomForestSRC",), FOREST.in_pyimpl, _OUTPUTS, model=FOREST),
    Procedure(
        "survival-tree",
        "forest.R",
        "survival_tree",
        ("randomForestSRC",),
        SURVIVAL_TREE.in_pyimpl,
        _OUTPUTS,
        model=SURVIVAL_TREE,
    ),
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
