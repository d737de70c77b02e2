"""The protocol of Yosefian et al. (2015): two trees and a forest under repeated cross-validation."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.ground.case import LARGEST_SEED, Case, Outputs
from parity.ground.output import Output
from parity.ground.tolerances import COMPLEMENT, COX_FIT, EXACT, ROUNDING
from parity.procedures.base import counted, named
from parity.procedures.model import Engine
from parity.procedures.nodes import locate_node, show_node
from parity.procedures.outcomes.survival import MOST_CELLS, brier, c_index
from parity.study.protocol import Protocol
from pyimpl import RRandom
from pyimpl.arrays import Floats, Ints
from pyimpl.checks import one_of, real_number, whole_number
from pyimpl.metrics import BRIER_CONVENTIONS, CONCORDANCE_CONVENTIONS
from pyimpl.steps import StepFunction

# The nearest that randomForestSRC 3.6.0 comes to its defaults of 2015.
FOREST = {"ntree": 1000, "samptype": "swr", "nodesize": 3, "nsplit": 0, "ntime": 0, "use_uno": False}
SETTABLE = ("ntree", "mtry", "nodesize", "nodedepth", "nsplit", "ntime", "samptype", "sampsize")
INNER_FOLDS = 5
METHODS = ("saturated tree", "pruned tree", "forest")
OPTIONAL_METHODS = ("rpart", "cox")
SETS = ("training", "test")

_NODE_SIZES = (1, 3, 5, 10, 15, 20, 30, 50, 75, 100, 150, 250, 500, 1000, 2500, 5000, 10_000)
_SMALLEST_CP = 0.001
_OF_NEW_ROWS = ("times", "new_mortality", "new_survival")
_SAME_ERROR = 1e-9
_CURVE_POINTS = 61
_R_CONCORDANCE = ("harrell", "uno", "randomForestSRC", "pec")
_R_BRIER = ("pec", "pec-cox", "randomForestSRC")


@dataclass(frozen=True, eq=False)
class SurvivalProtocol(Protocol):
    """A replicate is one fold of one repeat."""

    name = "survival"
    r_packages = ("randomForestSRC", "pec", "survival")

    folds: int
    forest: Mapping[str, Any]
    death_in_every_leaf: bool
    prune_on: str
    concordance: str
    brier: str
    horizon: float | None
    also: tuple[str, ...] | None = None  # None and not empty, as in a folder whose settings do not name it

    def __post_init__(self) -> None:
        super().__post_init__()
        n = len(self.frame)
        if n < 2 * max(whole_number("folds", self.folds, 2), INNER_FOLDS):
            raise InputError(f"{n} rows are too few for {self.folds} folds. Each needs two, and the study ten in all.")
        for method in self.also or ():
            one_of("also", method, OPTIONAL_METHODS)
        one_of("prune_on", self.prune_on, ("train", "test"))
        one_of("concordance", self.concordance, CONCORDANCE_CONVENTIONS)
        one_of("brier", self.brier, BRIER_CONVENTIONS)
        if self.horizon is not None:
            real_number("horizon", self.horizon, 0)
        n_times = self.frame["time"][self.frame["event"] == 1].nunique()
        if not self.forest["ntime"] and n * n_times > MOST_CELLS:
            raise InputError(
                f"Curves for {n:,} rows at all {n_times:,} event times pass the limit of {MOST_CELLS:,} values. "
                "Use fewer times, as with --set ntime=150."
            )

    def check_for_r(self) -> None:
        if self.death_in_every_leaf:
            raise InputError("randomForestSRC cannot demand a death in every leaf. Use --engine python for that.")
        for chosen, known in ((self.concordance, _R_CONCORDANCE), (self.brier, _R_BRIER)):
            if chosen not in known:
                raise InputError(f"R cannot score by {chosen!r}. Choose from {', '.join(known)}, or --engine python.")

    @property
    def n_replicates(self) -> int:
        return self.repeats * self.folds

    @property
    def methods(self) -> tuple[str, ...]:
        return (*METHODS, *(self.also or ()))

    @property
    def node_sizes(self) -> list[int]:
        """A node is split only if it holds twice the size, so these all allow a split or two."""
        return [size for size in _NODE_SIZES if size <= len(self.frame) / 4]

    @property
    def curve_times(self) -> Floats:
        return np.linspace(0, min(self.frame["time"].max(), self.horizon or math.inf), _CURVE_POINTS)

    def replicate(self, index: int, engine: Engine) -> Outputs:
        repeat, fold = divmod(index, self.folds)
        stream = self.stream(repeat)
        held_out = _fold_labels(stream, len(self.frame), self.folds) == fold
        seed = int(stream.sample(LARGEST_SEED, self.folds, replace=True)[fold])
        data = {"train": self.frame[~held_out], "test": self.frame[held_out]}
        errors = self._errors_by_node_size(data, seed, engine)
        nodesize = self._best_node_size(errors)
        shown = ("nodes", "leaf_mortality") if index == 0 else ()
        of_trees = (*_predictions(""), "leaves")
        saturated = engine(self._tree(data, seed, of_trees, nodesize=1))
        pruned = engine(self._tree(data, seed, (*of_trees, *shown), nodesize=nodesize))
        arguments = {**self.forest, **self._leaf_rule}
        forest = engine(Case("forest", "forest", data, arguments, seed, wanted=_predictions("oob_")))
        scores = [
            [self._scores(data[part], model, prefix, engine) for part, prefix in (("train", own), ("test", "new_"))]
            for model, own in ((saturated, ""), (pruned, ""), (forest, "oob_"))
        ]
        for method in self.also or ():
            case = _rpart(data["train"], seed, engine) if method == "rpart" else _cox(data["train"], saturated["times"])
            predicted = ((rows, _applied(case, rows, engine)) for rows in data.values())
            scores.append([self._scores(rows, model, "new_", engine) for rows, model in predicted])
        outputs = {name: np.array([[part[name] for part in model] for model in scores]) for name in scores[0][0]}
        leaves = np.array([saturated["leaves"], pruned["leaves"]], np.int64)
        sizes = {"node_size_errors": errors, "nodesize": np.array(nodesize), "leaves": leaves}
        return sizes | {name: pruned[name] for name in shown} | outputs

    @property
    def _leaf_rule(self) -> dict[str, int]:
        return {"min_events": 1} if self.death_in_every_leaf else {}

    def _tree(self, data: Mapping[str, pd.DataFrame], seed: int, wanted: tuple[str, ...], **arguments: Any) -> Case:
        arguments |= {"ntime": self.forest["ntime"], **self._leaf_rule}
        return Case("tree", "survival-tree", data, arguments, seed, wanted=wanted)

    def _errors_by_node_size(self, data: Mapping[str, pd.DataFrame], seed: int, engine: Engine) -> Floats:
        """1 - C, averaged over the splits that have a comparable pair."""
        errors = []
        for part in [data] if self.prune_on == "test" else _inner_splits(data["train"], seed):
            if part["train"]["event"].any():
                sizes = {"nodesize": max(self.node_sizes), "nodesizes": self.node_sizes}
                risks = engine(self._tree(part, seed, ("risk_by_size",), **sizes))["risk_by_size"]
                errors.append([1 - c_index(engine, part["test"], risk, self.concordance) for risk in risks])
        return np.asarray(pd.DataFrame(errors, columns=self.node_sizes, dtype=float).mean())

    def _best_node_size(self, errors: Floats) -> int:
        """A tie goes to the smaller tree, as does a curve with no known point."""
        known = np.nan_to_num(errors, nan=np.inf)
        return self.node_sizes[int(np.flatnonzero(known <= known.min() + _SAME_ERROR)[-1])]

    def _scores(self, rows: pd.DataFrame, model: Outputs, prefix: str, engine: Engine) -> dict[str, Any]:
        predicted = ~np.isnan(model[f"{prefix}mortality"])  # a small forest leaves some rows out of no bag
        rows, curves = rows[predicted], StepFunction(model["times"], model[f"{prefix}survival"][predicted], 1.0)
        scores = brier(engine, rows, curves, self.brier, self.horizon)
        curve = StepFunction(scores["times"], scores["brier"], 0.0)(self.curve_times)
        return {
            "c": c_index(engine, rows, model[f"{prefix}mortality"][predicted], self.concordance),
            "ibs": scores["ibs"],
            "curves": np.where(self.curve_times <= scores["times"][-1], curve, np.nan),
        }

    def outputs(self) -> tuple[Output, ...]:
        cell = named(*self.methods), named(*SETS)
        tolerance = COX_FIT if self.brier == "pec-cox" or "cox" in self.methods else ROUNDING
        return (
            Output("node_size_errors", COMPLEMENT, (named(*(f"node size {size}" for size in self.node_sizes)),)),
            Output("nodesize", EXACT),
            Output("leaves", EXACT, cell[:1]),
            Output("nodes", EXACT, (locate_node,), show=show_node),
            Output("leaf_mortality", ROUNDING, (counted("leaf"),)),
            Output("c", COMPLEMENT, cell),
            Output("curves", tolerance, (*cell, counted("point"))),
            Output("ibs", tolerance, cell),
        )


def _predictions(own: str) -> tuple[str, ...]:
    """`own` is the prefix of those for the training rows."""
    return ("times", *(f"{prefix}{name}" for prefix in (own, "new_") for name in ("mortality", "survival")))


def _rpart(train: pd.DataFrame, seed: int, engine: Engine) -> Case:
    """With the cp whose subtree has the least cross-validated error. A tie goes to the smaller tree."""
    table = engine(
        Case("rpart", "rpart-survival", {"train": train}, {"cp": _SMALLEST_CP}, seed, wanted=("cp", "xerror"))
    )
    best, listed = int(np.nan_to_num(table["xerror"], nan=np.inf).argmin()), np.nan_to_num(table["cp"])
    # Midway between two rows of the table, so that the last bits of neither matter.
    cp = float(f"{math.sqrt(listed[best] * listed[best - 1]):.9g}") if best else 1.0
    return Case("rpart", "rpart-survival", {"train": train}, {"cp": cp, "xval": 0}, seed, wanted=_OF_NEW_ROWS)


def _cox(train: pd.DataFrame, times: Floats) -> Case:
    return Case("cox", "cox", {"train": train, "times": times}, wanted=_OF_NEW_ROWS)


def _applied(case: Case, rows: pd.DataFrame, engine: Engine) -> Outputs:
    outputs = engine(replace(case, data={**case.data, "test": rows}))
    # pecRpart gives NA after a leaf's last time, and no score could be integrated over that.
    return outputs | {"new_survival": pd.DataFrame(outputs["new_survival"]).ffill(axis="columns").to_numpy()}


def _fold_labels(stream: RRandom, n: int, folds: int) -> Ints:
    """R's `sample(rep_len(1:folds, n))`, counted from 0."""
    return stream.sample(np.arange(n) % folds)


def _inner_splits(frame: pd.DataFrame, seed: int) -> Iterator[Mapping[str, pd.DataFrame]]:
    labels = _fold_labels(RRandom(seed), len(frame), INNER_FOLDS)
    return ({"train": frame[labels != fold], "test": frame[labels == fold]} for fold in range(INNER_FOLDS))
