"""Runs the steps of an analysis that draw from R's random stream, in pyimpl or in R. script.R is the other half."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parity.case import Outputs
from parity.errors import NoAnswerError
from parity.frames import outcome_of, predictors_of
from parity.procedures import BY_NAME, MODELS
from parity.scoring import r_session
from pyimpl import DataWarning, RRandom
from rbridge import RBridgeError, RWarning

R_PACKAGES = ("randomForestSRC", "pec", "survival", "ada", "rpart", "tree")

# A step's name, which is a method below and a function in script.R, and its arguments.
Command = tuple[str, dict[str, Any]]


def run_in_python(
    commands: list[Command], frame: pd.DataFrame, seed: int, sample_kind: str, r_defects: bool
) -> list[Outputs]:
    script = _Script(frame, RRandom(seed, sample_kind), r_defects)
    with warnings.catch_warnings(action="ignore", category=DataWarning):  # the cohort's statement has said it
        return [_as_arrays(getattr(script, name)(**arguments)) for name, arguments in commands]


def run_in_r(commands: list[Command], frame: pd.DataFrame, seed: int, sample_kind: str) -> list[Outputs]:
    steps = {f"step{place}": {"do": name, "arguments": arguments} for place, (name, arguments) in enumerate(commands)}
    request = {"steps": steps, "frame": frame, "seed": seed, "sample_kind": sample_kind, "packages": R_PACKAGES}
    scripts = [*BY_NAME["tree-predictions"].r_scripts, Path(__file__).with_suffix(".R")]
    try:
        with warnings.catch_warnings(action="ignore", category=RWarning):
            return [_as_arrays(outputs) for outputs in r_session().call("run_script", request, scripts).values()]
    except RBridgeError as error:
        raise NoAnswerError(str(error)) from error


def _as_arrays(outputs: Any) -> Outputs:
    return {name: np.atleast_1d(value) for name, value in (outputs or {}).items()}


class _Script:
    """Rows are positions in the whole frame. As R counts them, they are reported from 1."""

    def __init__(self, frame: pd.DataFrame, stream: RRandom, r_defects: bool) -> None:
        self._frame, self._stream, self._r_defects = frame, stream, r_defects
        self._is_survival = "y" not in frame
        self._X = predictors_of(frame) if self._is_survival else frame.drop(columns="y")
        self._rows = {"train": np.arange(len(frame))}

    def seed(self, seed: int) -> None:
        self._stream.set_seed(seed)

    def split(self, size: int, drawn: str) -> dict[str, Any]:
        picked = self._stream.sample(len(self._frame), size) - 1
        others = np.delete(np.arange(len(self._frame)), picked)
        self._rows = {"train": picked, "test": others} if drawn == "train" else {"train": others, "test": picked}
        return {f"{name}_rows": len(rows) for name, rows in self._rows.items()}

    def fit(self, model: str, settings: dict[str, Any]) -> dict[str, Any]:
        train, estimator = (
            self._frame.iloc[self._rows["train"]],
            MODELS[model].estimator(**settings, random_state=self._stream),
        )
        # The labels of ada's predictions are swapped back in R too, so that each is scored as what it is.
        estimator.set_params(**({"r_defects": self._r_defects} if model == "tree" else {}))
        y = outcome_of(train) if self._is_survival else train["y"]
        self._model = self._whole = estimator.fit(self._X.iloc[self._rows["train"]], y)
        if model == "tree":
            return self._tree_summary()
        return {"leaves": self._model.leaf_counts_.mean()} if self._is_survival else {}

    def _tree_summary(self) -> dict[str, Any]:
        nodes = self._model.nodes_
        is_leaf = nodes["variable"].isna().to_numpy()
        n, leaves = nodes["size"].iloc[0], nodes[is_leaf]
        right = np.round(leaves["size"] * self._model.node_proba_[is_leaf].max(axis=1)).sum()
        return {
            "leaves": len(leaves),
            "deviance": leaves["deviance"].sum(),
            "df": n - len(leaves),
            "misclassified": n - right,
        }

    def cross_validate(self, method: str) -> dict[str, Any]:
        self._cv = self._whole.cross_validate(method)
        return {"sizes": self._cv.size, "losses": self._cv.dev}

    def prune(self, method: str, best: int | None) -> dict[str, Any]:
        best = best or int(self._cv.size[self._cv.dev == self._cv.dev.min()].min())
        self._model = self._whole.pruned(best, method=method)
        return self._tree_summary()

    def minimal_depth(self) -> dict[str, Any]:
        depth = self._model.minimal_depth()
        return {"depths": depth.depths.to_numpy(), "threshold": depth.threshold}

    def predict(self, on: str, curves: bool) -> dict[str, Any]:
        rows, model = self._rows["test" if on == "test" else "train"], self._model
        if not self._is_survival:
            return {"rows": rows + 1, "class": model.predict(self._X.iloc[rows]).astype(str)}
        if on == "oob":
            risk, survival = model.oob_prediction_, model.oob_survival_function_ if curves else None
        elif curves:
            risk, _, survival = model.predict_all(self._X.iloc[rows])
        else:
            risk, survival = model.predict(self._X.iloc[rows]), None
        known = ~np.isnan(risk)
        outputs = {"rows": rows[known] + 1, "risk": risk[known], "train_rows": self._rows["train"] + 1}
        return outputs if survival is None else outputs | {"times": model.unique_times_, "survival": survival[known]}
