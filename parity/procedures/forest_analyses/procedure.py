"""Partial dependence, the printed summary, tuning, subsampling and selection, against randomForestSRC.

Data: `train`, with the column y, or with time and event. The outcome decides the family.

Arguments: the forest's, and then each procedure's own. A predictor is named by its position from 1, and a level by its
code from 1, as in R.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import pyimpl
from parity.ground.case import Case
from parity.ground.output import Output
from parity.ground.tolerances import COMPLEMENT, DIFFERENCE, EXACT, ROUNDING
from parity.procedures.base import NEXT_UNIFORM, Procedure, counted
from parity.procedures.forest_analyses import readers
from parity.procedures.model import stream_of

_OF_TUNING = ("sampsize", "nsplit", "ntime")
_ROWS_SHOWN = 12
_SUMMARY = (
    *(Output(name, EXACT) for name in ("n_rows", "nodesize", "mtry", "sampsize")),
    *(Output(name, ROUNDING) for name in ("mean_leaves", "imbalance_ratio")),
    Output("error", COMPLEMENT, (readers.COLUMN,), has_defect=True),
    Output("r_squared", DIFFERENCE),
    *(Output(name, ROUNDING) for name in ("crps", "standardized_crps", "brier", "normalized_brier", "g_mean")),
    *(Output(name, COMPLEMENT, has_defect=True) for name in ("auc", "log_loss", "pr_auc")),
    Output("confusion", EXACT, (counted("true class"), counted("predicted class"))),
)
_SELECTION = (
    Output("ranking", EXACT, (counted("rank"),)),
    Output("depths", ROUNDING, (counted("rank"),)),
    Output("threshold", ROUNDING),
    Output("n_selected", EXACT),
)


@dataclass(frozen=True)
class _Job:
    """An unfitted forest, its data, and the arguments that are not the forest's."""

    forest: Any
    X: pd.DataFrame
    y: Any
    own: dict[str, Any]

    def fitted(self) -> Any:
        return self.forest.fit(self.X, self.y)

    def setting(self, position: int, values: Any) -> tuple[Any, Any]:
        column = self.X.iloc[:, position - 1]
        return column.name, column.cat.categories[np.subtract(values, 1)] if column.dtype == "category" else values


def _run(work: Callable[[_Job], dict[str, Any]], case: Case, r_defects: bool) -> dict[str, Any]:
    train, stream = case.data["train"], stream_of(case)
    estimator: Any
    if "y" in train:
        y = train["y"]
        estimator = pyimpl.ClassificationForest if y.dtype == "category" else pyimpl.RegressionForest
    elif train["event"].max() > 1:
        estimator, y = pyimpl.CompetingRiskForest, pyimpl.competing_outcome(train["time"], train["event"])
    else:
        estimator, y = pyimpl.RandomSurvivalForest, pyimpl.survival_outcome(train["time"], train["event"])
    own, names = dict(case.arguments), estimator().get_params().keys() - set(_OF_TUNING * ("tune" in case.arguments))
    forest = estimator(**{name: own.pop(name) for name in names & own.keys()}, r_defects=r_defects, random_state=stream)
    outputs = work(_Job(forest, train.drop(columns=["time", "event", "y"], errors="ignore"), y, own))
    return outputs | {"next_uniform": stream.runif()[0]}


def _partial(job: _Job) -> dict[str, Any]:
    forest, own = job.fitted(), job.own
    name, values = job.setting(own["xvar"], own["values"])
    fixed = dict(map(job.setting, own.get("xvar2", ()), own.get("values2", ())))
    ask = partial(forest.partial, name, values, type=own.get("type"), times=own.get("times"), fixed=fixed)
    by_row = readers.partial_by_row(ask(granule=True), forest)
    shown = np.unique(np.rint(np.linspace(1, len(by_row), min(len(by_row), _ROWS_SHOWN)))).astype(int) - 1
    mean = ask(target=own["target"], seed=1) if "target" in own else readers.by_level(ask(seed=1), forest)[..., 0]
    return {"by_row": by_row[shown], "partial": mean.reshape(len(values), -1)}


def _plot(job: _Job) -> dict[str, Any]:
    forest = job.fitted()
    return readers.plotted(forest.partial_effects(**job.own), forest)


def _summary(job: _Job) -> dict[str, Any]:
    summary = job.fitted().summary()
    found = {each.name: value for each in _SUMMARY if (value := getattr(summary, each.name)) is not None}
    return found | {name: np.atleast_1d(found[name]) for name in ("error", "confusion") if name in found}


def _tune(job: _Job) -> dict[str, Any]:
    method = job.own.pop("tune")
    return readers.tuned(getattr(job.forest, method)(job.X, job.y, **job.own), with_mtry=method == "tune")


def _subsample(job: _Job) -> dict[str, Any]:
    own = job.own
    alpha, column = own.pop("alpha", 0.05), own.pop("column", 0)
    found = job.fitted().subsample(importance=own.pop("kind", "anti"), block_size=own.pop("block", 1), **own)
    intervals = found.intervals(alpha, found.importance.columns[column])
    return readers.subsampled(found) | readers.intervals_of(intervals, found, column)


def _selection(job: _Job) -> dict[str, Any]:
    if job.own.pop("from_data", False):
        found = job.forest.var_select(job.X, job.y, ntree=job.forest.ntree, **job.own)
    else:
        found = job.fitted().var_select(**job.own)
    ranking, depths = job.X.columns.get_indexer(found.table.index) + 1, found.table["depth"]
    return {"ranking": ranking, "depths": depths, "threshold": found.threshold, "n_selected": len(found.selected)}


def _procedure(name: str, work: Callable[[_Job], dict[str, Any]], *outputs: Output) -> Procedure:
    r_side = ("forest_analyses/forest_analyses.R",), f"forest_{name}", ("randomForestSRC",)
    return Procedure(f"forest-{name}", *r_side, partial(_run, work), (*outputs, NEXT_UNIFORM))


PROCEDURES = (
    _procedure("partial", _partial, *readers.PARTIAL),
    _procedure("plot", _plot, *readers.PLOTTED),
    _procedure("summary", _summary, *_SUMMARY),
    _procedure("tune", _tune, *readers.TUNED),
    _procedure("subsample", _subsample, *readers.SUBSAMPLED, *readers.INTERVALS),
    _procedure("selection", _selection, *_SELECTION),
)
