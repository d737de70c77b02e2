"""One run of an analysis: the figures that each step gives."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from parity import scoring
from parity.audit.analysis import Analysis, last_of
from parity.audit.script import Command, run_in_python, run_in_r
from parity.case import Case, Outputs
from parity.engines import run_pyimpl
from parity.procedures.classifiers import RATES
from parity.reading import find_column
from pyimpl.steps import StepFunction

SAMPLE_KINDS = {"Rejection": "the sampler of R 3.6 and later", "Rounding": "the sampler of R before 3.6"}

_SCORING = ("score", "brier", "pec")


@dataclass(frozen=True, eq=False)
class Runner:
    """A paper's figures are those that R printed, so by default pyimpl gives them with R's defects."""

    frame: pd.DataFrame
    live: bool = False
    r_defects: bool = True

    @property
    def engine(self) -> scoring.Engine:
        return scoring.in_r if self.live else partial(run_pyimpl, r_defects=self.r_defects)

    def run(self, analysis: Analysis, seed: int, sample_kind: str) -> list[Outputs]:
        """`seed` starts the stream, until a step sets another."""
        steps, results = analysis.steps, self.predictions(analysis.steps, seed, sample_kind)
        for place, step in enumerate(steps):
            if step.do == "seed":
                seed = step.seed
            elif step.do == "pec":
                results[place] = self._pec(step, seed, sample_kind)
            elif step.do in _SCORING:
                results[place] = self.score(step, results[last_of(steps[:place], "predict")])
            elif step.do == "minimal_depth":
                names = self.frame.columns.drop(["time", "event"])
                ranking = np.array(names[np.argsort(results[place]["depths"], kind="stable")], str)
                results[place] = {"top": ranking, "threshold": results[place]["threshold"]}
        return results

    def predictions(self, steps: list[Any], seed: int, sample_kind: str) -> list[Outputs]:
        """As `run`, but leaving the steps that score with nothing."""
        curves = any(step.do == "brier" for step in steps)
        commands = [self._command(step, curves) for step in steps if step.do not in _SCORING]
        run = run_in_r if self.live else partial(run_in_python, r_defects=self.r_defects)
        outputs = iter(run(commands, self.frame, seed, sample_kind) if commands else ())
        return [{} if step.do in _SCORING else next(outputs) for step in steps]

    def _command(self, step: Any, curves: bool) -> Command:
        if step.do == "split":
            return "split", {"size": step.rows_drawn(len(self.frame)), "drawn": step.drawn}
        if step.do == "fit":
            return "fit", {"model": step.model, "settings": step.arguments()}
        return step.do, step.model_dump(exclude={"do", "name"}) | ({"curves": curves} if step.do == "predict" else {})

    def rows(self, predicted: Outputs, which: str = "rows") -> pd.DataFrame:
        return self.frame.iloc[predicted[which] - 1]

    def score(self, step: Any, predicted: Outputs) -> Outputs:
        rows = self.rows(predicted)
        if step.do == "brier":
            curves = StepFunction(predicted["times"], predicted["survival"], 1.0)
            return {
                "ibs": np.atleast_1d(scoring.brier(self.engine, rows, curves, step.convention, step.horizon)["ibs"])
            }
        if "risk" in predicted:
            return c_figures(scoring.c_index(self.engine, rows, predicted["risk"], step.convention))
        return self.table(predicted, positive=1)

    def table(self, predicted: Outputs, positive: int) -> Outputs:
        y = self.rows(predicted)["y"]
        wrong = y.astype(str).to_numpy() != predicted["class"]
        figures = {"misclassified": wrong.sum(), "misclassification": wrong.mean(), "accuracy": 1 - wrong.mean()}
        figures["n_scored"] = len(y)
        if len(y.cat.categories) == 2:
            label = y.cat.categories[positive]
            table = scoring.classification(self.engine, y == label, predicted["class"] == str(label))
            figures |= dict(zip(("tn", "fn", "fp", "tp"), table["counts"].ravel(), strict=True))
            figures |= dict(zip(RATES, table["rates"][:, 0], strict=True)) | {"kappa": table["kappa"]}
        return {name: np.atleast_1d(value) for name, value in figures.items()}

    def _pec(self, step: Any, seed: int, sample_kind: str) -> Outputs:
        arguments = step.model_dump(include={"model", "split_method", "B", "M", "exact"}, exclude_none=True)
        arguments |= {"model_arguments": step.arguments(), "sample_kind": sample_kind, "end": step.horizon}
        if step.covariates:
            arguments |= {
                "cens_model": "cox",
                "covariates": [find_column(self.frame, name) for name in step.covariates],
            }
        outputs = self.engine(
            Case("pec", "pec-cox" if step.covariates else "pec", {"train": self.frame}, arguments, seed)
        )
        curve = outputs["estimate"]
        figures = {"ibs": outputs["ibs"], "mean": np.nanmean(curve), "undefined": np.isnan(curve).sum()}
        figures["quartiles"] = np.nanquantile(curve, [0.25, 0.5, 0.75])
        return {name: np.atleast_1d(value) for name, value in figures.items()}


def c_figures(c_index: float) -> Outputs:
    return {"c_index": np.array([c_index]), "error": np.array([1 - c_index])}
