"""Runs the steps of an analysis that draw from R's random stream, in pyimpl or in R. script.R is the other half."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parity.errors import NoAnswerError
from parity.ground.case import Case, Outputs
from parity.judging.shared_r import r_session
from parity.procedures.base import BASE_SCRIPT
from parity.procedures.registry import BY_NAME, MODELS
from pyimpl import DataWarning, RRandom
from rbridge import RBridgeError, RWarning

R_PACKAGES = ("randomForestSRC", "pec", "survival", "ada", "rpart", "tree")

# A step's name, which is a method below and, after run_, a function in script.R, and its arguments.
Command = tuple[str, dict[str, Any]]


def run_in_python(
    commands: list[Command], frame: pd.DataFrame, seed: int, sample_kind: str, r_defects: bool
) -> list[Outputs]:
    script = _Script(frame, RRandom(seed, sample_kind), r_defects)
    with warnings.catch_warnings(action="ignore", category=DataWarning):  # the cohort's statement has said it
        return [as_figures(getattr(script, name)(**arguments)) for name, arguments in commands]


def run_in_r(commands: list[Command], frame: pd.DataFrame, seed: int, sample_kind: str) -> list[Outputs]:
    steps = {f"step{place}": {"do": name, "arguments": arguments} for place, (name, arguments) in enumerate(commands)}
    request = {"steps": steps, "frame": frame, "seed": seed, "sample_kind": sample_kind, "packages": R_PACKAGES}
    models = [BY_NAME[arguments["model"]] for name, arguments in commands if name == "fit"]
    own = (path for procedure in models for path in procedure.r_scripts)
    scripts = [*dict.fromkeys([BASE_SCRIPT, *own]), Path(__file__).with_suffix(".R")]
    try:
        with warnings.catch_warnings(action="ignore", category=RWarning):
            return [as_figures(outputs) for outputs in r_session().call("run_script", request, scripts).values()]
    except RBridgeError as error:
        raise NoAnswerError(str(error)) from error


def as_figures(outputs: Any) -> Outputs:
    return {name: np.atleast_1d(value) for name, value in (outputs or {}).items()}


class _Script:
    """Rows are positions in the whole frame. As R counts them, they are reported from 1."""

    def __init__(self, frame: pd.DataFrame, stream: RRandom, r_defects: bool) -> None:
        self._frame, self._stream, self._r_defects = frame, stream, r_defects
        self._rows = {"train": np.arange(len(frame))}

    def seed(self, seed: int) -> None:
        self._stream.set_seed(seed)

    def split(self, size: int, drawn: str) -> dict[str, Any]:
        picked = self._stream.sample(len(self._frame), size) - 1
        others = np.delete(np.arange(len(self._frame)), picked)
        self._rows = {"train": picked, "test": others} if drawn == "train" else {"train": others, "test": picked}
        return {f"{name}_rows": len(rows) for name, rows in self._rows.items()}

    def fit(self, model: str, r_function: str, settings: dict[str, Any], summary: tuple[str, ...]) -> dict[str, Any]:
        self._model = MODELS[model]
        self._case = Case("fit", model, {"train": self._frame.iloc[self._rows["train"]]}, settings, wanted=summary)
        self._fitted = self._model.fit(self._case, self._r_defects, self._stream)
        return self._model.read(self._fitted, self._case)

    def later(self, step: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """A step with no figures of its own has changed the model, and reports it as a fit does."""
        return self._model.steps[step](self._fitted, **arguments) or self._model.read(self._fitted, self._case)

    def predict(self, on: str, wanted: tuple[str, ...]) -> dict[str, Any]:
        rows = self._rows[on]
        test = self._frame.iloc[rows]
        case = replace(self._case, data={**self._case.data, "test": test}, wanted=wanted)
        outputs = self._model.read(replace(self._fitted, X_new=self._model.outcome.predictors(test)), case)
        return outputs | {"rows": rows + 1, "train_rows": self._rows["train"] + 1}
