"""Holds rows out, and scores a run's predictions for them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from parity.candidates import CandidateError
from parity.candidates.models import SURVIVAL
from parity.case import Case, Outputs
from parity.errors import NoAnswerError
from parity.frames import outcome_of
from pyimpl.arrays import Array, Floats
from pyimpl.metrics import concordance, integrated_brier_score
from pyimpl.steps import StepFunction

PREDICTIONS = ("times", "new_mortality", "new_survival", "new_score", "new_probability", "new_class")
_MOST_HELD_OUT = 2000
_LEAST_HELD_OUT = 20
_LEAST_EVENTS = 10
_LEAST_IN_A_CLASS = 5
_N_TIMES = 20
_SLACK = 1e-9


@dataclass(frozen=True)
class Run:
    """`rows` holds predictions on a scale from 0 to 1, one row of them for each held-out row."""

    scores: dict[str, float]
    rows: Floats


def hold_out(case: Case) -> Case:
    """A third of each outcome's complete rows become the test set."""
    frame = case.data["train"].reset_index(drop=True)
    is_survival = case.procedure in SURVIVAL
    outcome = frame["event" if is_survival else "y"]
    complete = frame.notna().all(axis="columns")
    share = min(1 / 3, _MOST_HELD_OUT / max(complete.sum(), 1))
    chosen = outcome[complete].groupby(outcome, observed=True).sample(frac=share, random_state=case.seed % 2**32)
    test = frame.loc[chosen.index.sort_values()]
    if is_survival:
        rarest, least, what = chosen.sum(), _LEAST_EVENTS, "events"
    else:
        rarest, least, what = chosen.value_counts()[outcome.unique()].min(), _LEAST_IN_A_CLASS, "of each class"
    if len(test) < _LEAST_HELD_OUT or rarest < least:
        raise NoAnswerError(
            f"Too little data to judge statistically. The held-out third needs {_LEAST_HELD_OUT} complete rows and "
            f"{least} {what}, and has {len(test)} and {rarest}."
        )
    return replace(case, data={"train": frame.drop(index=test.index), "test": test, "predictions_only": np.ones(1)})


def score(case: Case, outputs: Outputs, is_detailed: bool) -> Run:
    """`is_detailed` asks for curves or probabilities. Without them, ranks of risk or labels are compared."""
    return (_score_survival if case.procedure in SURVIVAL else _score_classes)(case.data["test"], outputs, is_detailed)


def has_detail(outputs: Outputs) -> bool:
    return "new_probability" in outputs or {"times", "new_survival"} <= outputs.keys()


def _checked(outputs: Outputs, name: str, *shape: int) -> Array:
    if name not in outputs:
        raise NoAnswerError(f"The candidate gives no {name} for held-out rows, so it cannot be judged statistically.")
    values = outputs[name]
    if values.shape != shape:
        raise CandidateError(f"its {name} for held-out rows has the shape {values.shape}, and needs {shape}")
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        raise CandidateError(f"its {name} for held-out rows holds NaN or infinity")
    if name in ("new_survival", "new_probability") and (np.abs(values - 0.5) > 0.5 + _SLACK).any():
        raise CandidateError(f"its {name} for held-out rows is not between 0 and 1")
    return values


def _score_survival(test: pd.DataFrame, outputs: Outputs, is_detailed: bool) -> Run:
    y, risk = outcome_of(test), _checked(outputs, "new_mortality", len(test))
    scores = {"C-index": concordance(y, risk).value}
    last = np.quantile(y["time"], 0.9)  # later, a few rows would carry large weights
    if np.isnan(scores["C-index"]) or last == 0:
        raise NoAnswerError("The held-out times hardly vary, so no C-index or IBS can be judged.")
    if not is_detailed:
        return Run(scores, rankdata(risk)[:, None] / len(risk))
    own_times = _checked(outputs, "times", np.size(outputs.get("times", ())))
    times = np.linspace(0, last, _N_TIMES + 1)[1:]
    survival = StepFunction(own_times, _checked(outputs, "new_survival", len(test), len(own_times)), 1.0)(times)
    return Run(scores | {"IBS": integrated_brier_score(y, survival, times).value}, survival)


def _score_classes(test: pd.DataFrame, outputs: Outputs, is_detailed: bool) -> Run:
    levels, truth = test["y"].cat.categories.astype(str), test["y"].cat.codes.to_numpy()
    if "new_class" in outputs:
        called = levels.get_indexer(pd.Index(_checked(outputs, "new_class", len(test))))
        if (called < 0).any():
            raise CandidateError(f"it predicted {outputs['new_class'][called.argmin()]}, which is none of the classes")
    elif "new_score" in outputs:
        called = (_checked(outputs, "new_score", len(test)) > 0).astype(np.intp)
    else:
        called = _checked(outputs, "new_probability", len(test), len(levels)).argmax(axis=1)
    names = ["specificity", "sensitivity"] if len(levels) == 2 else [f"sensitivity for {level}" for level in levels]
    scores = {"error": float(np.mean(called != truth))}
    scores |= {names[code]: float(np.mean(called[truth == code] == code)) for code in np.unique(truth)[::-1]}
    if not is_detailed:
        return Run(scores, np.eye(len(levels))[called])
    return Run(scores, _checked(outputs, "new_probability", len(test), len(levels)))
