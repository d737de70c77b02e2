"""What the procedures of every family of forest share.

Data: `train`; optionally `test`, `samp`, `case_wt`, and `curve_rows`, the training rows (from 1) whose curves are
compared, which keeps a fixture small. The entry `without_leaf_curves` leaves those out.

Besides rfsrc's arguments, a forest takes those of later calls: `max_subtree=True` adds minimal depth, and
`vimp="permute"` or another kind adds a call of `vimp`, with `vimp_seed` if given.
"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Array, Case, Outputs
from parity.ground.output import Axis, Output, Scale
from parity.ground.tolerances import COMPLEMENT, DIFFERENCE, EXACT, ROUNDING
from parity.procedures.base import ROW, counted, labelled, named
from parity.procedures.forest.readers import Family, forest_readers, imputes
from parity.procedures.model import Arguments, Fitted, Identity, Model, Readers
from parity.procedures.nodes import locate_node, show_node
from pyimpl.forest.unsupported import refuse_unsupported

R_FILES = ("forest/forest.R",)
R_PACKAGES = ("randomForestSRC",)

_SAME_BAG = 0.8
_MOST_LEAF_VALUES = 20_000_000


def _shares_stream(r: Outputs, other: Outputs) -> str:
    if "inbag" in other and other["inbag"].shape[1:] == r["inbag"].shape[1:] and len(other["inbag"]):
        # Nearly the same is enough, since a port with a wrong sample size draws the same rows first.
        bags = r["inbag"][0], other["inbag"][0]
        if all(map(np.ptp, bags)) and np.corrcoef(*bags)[0, 1] > _SAME_BAG:
            return "It draws R's rows"
    if "membership" in other and np.array_equal(r["membership"], other["membership"]) and r["membership"].max() > 1:
        return "Its trees part the rows as R's do"
    return ""


def _smaller_answer(frame: pd.DataFrame, shown: Array, arguments: Arguments) -> dict[str, Any]:
    try:
        ntime, n_causes = arguments["ntime"], frame["event"][frame["event"] > 0].nunique()
        n_values = min(ntime if np.ndim(ntime) == 0 and ntime else len(frame), len(frame)) * n_causes
        is_large = arguments.get("ntree", 1) * len(frame) / arguments["nodesize"] * n_values > _MOST_LEAF_VALUES
    except (TypeError, ZeroDivisionError):  # pyimpl has the words for a bad value
        is_large = False
    return {"curve_rows": shown + 1} | ({"without_leaf_curves": np.ones(1)} if is_large else {})


def _minimal_depth(fitted: Fitted) -> dict[str, Any]:
    depth = fitted.model.minimal_depth()
    return {"depths": depth.depths.to_numpy(), "threshold": depth.threshold}


def _summary_readers(error: str, fitted: Fitted, case: Case) -> Readers:
    return {"leaves": lambda: fitted.model.leaf_counts_.mean(), error: lambda: fitted.model.oob_error_}


def _lacks_oob_if_always_drawn(name: str, outputs: Outputs, case: Case) -> Array:
    is_missing = np.isnan(outputs[name]).reshape(len(outputs[name]), -1).all(axis=1)
    return np.asarray(is_missing >= outputs["inbag"].all(axis=0))


def forest_model(estimator: Any, family: Family, identities: tuple[Identity, ...], error: str = "error") -> Model:
    """An audit's fit step reports the out-of-bag error under the name `error`."""
    oob, own = f"oob_{family.quantities[0].name}", estimator().get_params()
    never_left_out = Identity(
        ("inbag", oob), partial(_lacks_oob_if_always_drawn, oob), f"a row that every tree drew has no {oob}"
    )
    return Model(
        estimator,
        family.outcome,
        partial(forest_readers, family),
        is_random=lambda arguments: True,  # a tie between predictors goes to the one drawn first
        takes_incomplete_rows=imputes,
        further_readers=partial(_summary_readers, error),
        summary=("leaves", error),
        later_calls=("max_subtree", "vimp", "vimp_seed"),
        data_arguments=("samp", "case_wt"),
        not_settable=("samp", "min_events", "sample_kind"),
        null_means={"ntime": 0} if family.has_curves else {},
        refuse=lambda names: refuse_unsupported(name for name in names if name.replace(".", "_") not in own),
        smaller_answer=_smaller_answer if family.has_curves else lambda frame, shown, arguments: {},
        shares_stream=_shares_stream,
        identities=(*identities, never_left_out),
        steps={"minimal_depth": _minimal_depth},
    )


def rows_used(case: Case) -> Array:
    return np.asarray(imputes(case.arguments) | case.data["train"].notna().all(axis="columns").to_numpy())


def rows_with_curves(prefix: str, case: Case) -> Any:
    return np.asarray(case.data["curve_rows"]) - 1 if prefix != "new_" and "curve_rows" in case.data else slice(None)


def locate_leaf(index: int, outputs: Outputs) -> str:
    return locate_node(int(np.flatnonzero(outputs["nodes"]["leaf"])[index]), outputs)


_TREE = counted("tree")
_MISSING = counted("missing value")
PREDICTOR = counted("predictor")

ROWS_USED = Output("rows_used", EXACT, scale=Scale.FIXED)
TIMES = Output("times", EXACT, (counted("grid point"),))
CURVE_ROWS = Output("curve_rows", EXACT, (counted("position"),), is_bookkeeping=True)
STRUCTURE = (
    Output("inbag", EXACT, (_TREE, ROW), has_defect=True, scale=Scale.DRAWS),
    Output("nodes", EXACT, (locate_node,), show=show_node),
    Output("membership", EXACT, (_TREE, ROW)),
)
NEW_IMPUTED = tuple(
    Output(name, ROUNDING, (_MISSING,), has_defect=True, scale=Scale.NUMBER)
    for name in ("new_imputed", "new_imputed_outcome")
)


def error_output(name: str, *axes: Axis, scale: Scale = Scale.ERROR_RATE) -> Output:
    return Output(name, COMPLEMENT, axes, has_defect=True, scale=scale)


def importance_output(name: str, *axes: Axis) -> Output:
    return Output(name, DIFFERENCE, (PREDICTOR, *axes), has_defect=True, scale=Scale.NUMBER)


def from_training_rows(
    reported: tuple[Axis, ...] = (), columns: tuple[Axis, ...] = (), scale: Scale = Scale.ERROR_RATE
) -> tuple[Output, ...]:
    """`reported` is the axis of a fit's errors, if it has several, and `columns` that of R's tables of errors."""
    return (
        error_output("oob_error", *reported, scale=scale),
        Output("imputed", ROUNDING, (_MISSING,), scale=Scale.NUMBER),
        Output("imputed_outcome", ROUNDING, (_MISSING,), scale=Scale.NUMBER),
        Output("tree_counts", EXACT, (counted("block"),), scale=Scale.FIXED),
        error_output("error_by_trees", labelled("trees", "tree_counts"), *columns, scale=scale),
        importance_output("importance", *reported),
        importance_output("vimp", *columns),
        Output("minimal_depth", ROUNDING, (PREDICTOR,), scale=Scale.NUMBER),
        Output("depth_threshold", ROUNDING, (named("default", "conservative"),), has_defect=True, scale=Scale.NUMBER),
        Output("selected", EXACT, (PREDICTOR,), has_defect=True, scale=Scale.NUMBER),
    )
