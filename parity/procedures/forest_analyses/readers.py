"""The outputs of each follow-on function, and how they are read from pyimpl's results."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.output import Output
from parity.ground.tolerances import COMPLEMENT, DIFFERENCE, EXACT, ROUNDING, SMALL_RATIO
from parity.procedures.base import ROW, counted, named
from pyimpl.arrays import Floats

_DECIDED_BY_ROUNDING = 1e-10
VALUE, TIME, TARGET, POINT = counted("value"), counted("time"), counted("cause or class"), counted("point")
PREDICTOR, COLUMN, CLASS, SETTING = counted("predictor"), counted("column"), counted("class"), counted("setting")
_PAIR, _LIMIT = named("nodesize", "mtry"), named("lower limit", "estimate", "upper limit")

PARTIAL = (
    Output("by_row", ROUNDING, (ROW, VALUE, TIME, TARGET), has_defect=True),
    Output("partial", ROUNDING, (VALUE, TIME), has_defect=True),
)
PLOTTED = (
    Output("panels", EXACT, (counted("panel"),), has_defect=True),
    Output("values", ROUNDING, (POINT,)),
    Output("mean", ROUNDING, (POINT,), has_defect=True),
    Output("standard_error", DIFFERENCE, (POINT,), has_defect=True),
    Output("boxes", DIFFERENCE, (POINT,), has_defect=True),
)
TUNED = (
    Output("settings", EXACT, (SETTING, _PAIR), has_defect=True),
    Output("trial_errors", COMPLEMENT, (SETTING,), has_defect=True),
    Output("best", EXACT, (_PAIR,), has_defect=True),
    Output("best_leaves", EXACT, (counted("tree"),)),
    Output("best_error", COMPLEMENT, (COLUMN,), has_defect=True),
)
SUBSAMPLED = (
    Output("importance", DIFFERENCE, (PREDICTOR, COLUMN), has_defect=True),
    Output("replicates", DIFFERENCE, (counted("subsample"), PREDICTOR, COLUMN), has_defect=True),
)
INTERVALS = (
    *(Output(name, DIFFERENCE, (PREDICTOR,), has_defect=True) for name in ("standard_error", "jackknife_error")),
    *(
        output
        for name in ("normal", "jackknife", "nonparametric")
        for output in (
            Output(name, DIFFERENCE, (PREDICTOR, _LIMIT), has_defect=True),
            Output(f"{name}_p", SMALL_RATIO, (PREDICTOR,), has_defect=True),
        )
    ),
)


def used_rows(model: Any) -> Any:
    return model.imputed_data_.index.to_numpy()


def by_level(values: Floats, model: Any) -> Floats:
    """R has a last axis for every family, and in it a class for each level, whether or not a row has it."""
    if not hasattr(model, "levels_"):
        return values if hasattr(model, "causes_") else values[..., np.newaxis]
    positions = pd.Index(model.classes_).get_indexer(pd.Index(model.levels_))
    return np.asarray(values[..., positions] * (positions >= 0))


def partial_by_row(granules: Floats, model: Any) -> Floats:
    """Rows used x values x times x causes or classes."""
    values = by_level(granules[used_rows(model)], model)
    return values.reshape(*values.shape[:2], -1, values.shape[-1])


def plotted(effects: Mapping[Any, Any], model: Any) -> dict[str, Any]:
    columns = model.imputed_data_.dtypes
    panels = {name: columns.index.get_loc(name) + 1 for name in effects}
    parts: dict[str, list[Any]] = {}
    for name in sorted(effects, key=panels.__getitem__):
        effect = effects[name]
        own = {} if columns[name] == "category" else {"values": effect.values}
        if effect.boxes is None:
            own |= {"mean": effect.mean, "standard_error": effect.standard_error}
        else:
            own["boxes"] = pd.DataFrame(effect.boxes).quantile([0, 0.5, 1]).T
        for part, values in own.items():
            parts.setdefault(part, []).extend(np.ravel(values))
    return {"panels": list(panels.values()), **parts}


def tuned(tuning: Any, with_mtry: bool) -> dict[str, Any]:
    names = ["nodesize", "mtry"][: 1 + with_mtry]
    outputs = {"settings": tuning.results[names].to_numpy(), "trial_errors": tuning.results["error"]}
    outputs["best"] = [getattr(tuning, name) for name in names]
    if (forest := tuning.forest) is not None:
        errors = np.append(forest.oob_error_, getattr(forest, "oob_class_errors_", []))
        outputs |= {"best_leaves": forest.leaf_counts_, "best_error": errors}
    return outputs


def subsampled(found: Any) -> dict[str, Any]:
    return {"importance": found.importance.to_numpy(), "replicates": found.replicates}


def intervals_of(intervals: Any, found: Any, column: int) -> dict[str, Any]:
    """A p-value is left out, in both languages, where rounding alone decides it."""
    own = found.importance.iloc[:, column].to_numpy()
    gaps = np.abs(found.replicates[:, :, column] - own / found.subratio**0.5)
    margins = {
        "normal": intervals.normal["standard_error"],
        "jackknife": intervals.jackknife["standard_error"],
        "nonparametric": np.fmin.reduce(gaps),
    }
    outputs = {"standard_error": margins["normal"], "jackknife_error": margins["jackknife"]}
    for name, margin in margins.items():
        table = getattr(intervals, name)
        outputs[name] = table[["lower", "estimate", "upper"]].to_numpy()
        outputs[f"{name}_p"] = table["p_value"].where(margin > _DECIDED_BY_ROUNDING)
    return outputs
