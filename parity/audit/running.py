"""One run of an analysis: the figures that each step gives."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from parity.audit.analysis import Analysis, last_of
from parity.audit.script import Command, as_figures, run_in_python, run_in_r
from parity.ground.case import Case, Outputs
from parity.judging.engines import run_pyimpl
from parity.judging.shared_r import in_r
from parity.procedures.model import Engine, OutcomeKind
from parity.procedures.outcomes.survival import brier
from parity.procedures.registry import BY_NAME, MODELS
from parity.reading import find_column
from pyimpl.steps import StepFunction

SAMPLE_KINDS = {"Rejection": "the sampler of R 3.6 and later", "Rounding": "the sampler of R before 3.6"}

_SCORING = ("score", "brier", "pec")


@dataclass(frozen=True, eq=False)
class Runner:
    """A paper's figures are those that R printed, so by default pyimpl gives them with R's defects."""

    frame: pd.DataFrame
    outcome: OutcomeKind
    live: bool = False
    r_defects: bool = True

    @property
    def engine(self) -> Engine:
        return in_r if self.live else partial(run_pyimpl, r_defects=self.r_defects)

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
                names = self.outcome.predictors(self.frame).columns
                ranking = np.array(names[np.argsort(results[place]["depths"], kind="stable")], str)
                results[place] = {"top": ranking, "threshold": results[place]["threshold"]}
        return results

    def predictions(self, steps: list[Any], seed: int, sample_kind: str) -> list[Outputs]:
        """As `run`, but leaving the steps that score with nothing."""
        own = [step for step in steps if step.do not in _SCORING]
        commands = [self._command(step, any(each.do == "brier" for each in steps)) for step in own]
        run = run_in_r if self.live else partial(run_in_python, r_defects=self.r_defects)
        outputs = map(self._known_rows, own, run(commands, self.frame, seed, sample_kind) if commands else ())
        return [{} if step.do in _SCORING else next(outputs) for step in steps]

    def _command(self, step: Any, curves: bool) -> Command:
        if step.do == "split":
            return "split", {"size": step.rows_drawn(len(self.frame)), "drawn": step.drawn}
        if step.do == "fit":
            names = {"model": step.model, "r_function": BY_NAME[step.model].r_function}
            return "fit", names | {"settings": step.arguments(), "summary": MODELS[step.model].summary}
        if step.do == "predict":
            prefix = "oob_" if step.on == "oob" else "new_"
            wanted = (prefix + self.outcome.prediction, *(("times", f"{prefix}survival") if curves else ()))
            return "predict", {"on": "test" if step.on == "test" else "train", "wanted": wanted}
        arguments = step.model_dump(exclude={"do", "name"})
        return ("seed", arguments) if step.do == "seed" else ("later", {"step": step.do, "arguments": arguments})

    def _known_rows(self, step: Any, outputs: Outputs) -> Outputs:
        """A predict step's `predicted` and any `survival`, for the `rows` that the model could predict."""
        if step.do != "predict":
            return outputs
        outputs = {name.removeprefix("oob_").removeprefix("new_"): values for name, values in outputs.items()}
        outputs["predicted"] = outputs.pop(self.outcome.prediction)
        first = outputs["predicted"].reshape(len(outputs["predicted"]), -1)[:, 0]
        known = ~pd.isna(first) & (first.astype(str) != "")  # a row that has no label has an empty one
        return outputs | {name: outputs[name][known] for name in outputs.keys() & {"predicted", "survival", "rows"}}

    def rows(self, predicted: Outputs, which: str = "rows") -> pd.DataFrame:
        return self.frame.iloc[predicted[which] - 1]

    def score(self, step: Any, predicted: Outputs) -> Outputs:
        rows = self.rows(predicted)
        if step.do == "brier":
            curves = StepFunction(predicted["times"], predicted["survival"], 1.0)
            figures = {"ibs": brier(self.engine, rows, curves, step.convention, step.horizon)["ibs"]}
        else:
            figures = self.outcome.figures(self.engine, rows, predicted["predicted"], step.convention)
        return as_figures(figures)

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
        return as_figures(figures)
