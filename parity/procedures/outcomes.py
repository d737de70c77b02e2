"""The kinds of outcome: how each is split and scored."""

from typing import Any

import numpy as np
import pandas as pd

from parity.case import Array, Case, Outputs
from parity.errors import NoAnswerError
from parity.frames import outcome_of
from parity.procedures.model import OutcomeKind
from pyimpl.metrics import concordance, integrated_brier_score
from pyimpl.steps import StepFunction

_LEAST_EVENTS = 10
_LEAST_IN_A_CLASS = 5
_N_TIMES = 20


def _too_few_events(held_out: pd.DataFrame, frame: pd.DataFrame) -> str:
    n_events = held_out["event"].sum()
    return f"{_LEAST_EVENTS} events, and has {n_events}" if n_events < _LEAST_EVENTS else ""


def _survival_scores(held_out: pd.DataFrame, outputs: Outputs) -> dict[tuple[str, str], float]:
    y, scores = outcome_of(held_out), {}
    last = np.quantile(y["time"], 0.9)  # later, a few rows would carry large weights
    if "new_mortality" in outputs:
        scores["C-index", "new_mortality"] = concordance(y, outputs["new_mortality"]).value
    if last == 0 or np.isnan(list(scores.values())).any():
        raise NoAnswerError("The held-out times hardly vary, so no C-index or IBS can be judged.")
    if "new_survival" in outputs:
        times = np.linspace(0, last, _N_TIMES + 1)[1:]
        survival = StepFunction(outputs["times"], outputs["new_survival"].clip(0, 1), 1.0)(times)
        scores["IBS", "new_survival"] = integrated_brier_score(y, survival, times).value
    return scores


SURVIVAL = OutcomeKind(
    "survival",
    columns=("time", "event"),
    roles=("time", "event"),
    y=outcome_of,
    strata=lambda frame: frame["event"],
    shortage=_too_few_events,
    scores=_survival_scores,
    decisive=("new_survival", "new_chf"),
    from_function=lambda values, case, on_new_rows: {"new_mortality" if on_new_rows else "mortality": values},
)


def _too_few_in_a_class(held_out: pd.DataFrame, frame: pd.DataFrame) -> str:
    rarest = held_out["y"].value_counts()[frame["y"].dropna().unique()].min()
    return f"{_LEAST_IN_A_CLASS} rows of each class, and has {rarest} of one" if rarest < _LEAST_IN_A_CLASS else ""


def class_codes(labels: Array, frame: pd.DataFrame) -> Array:
    """Each label's place among the levels, or -1."""
    return np.asarray(frame["y"].cat.categories.astype(str).get_indexer(pd.Index(labels)))


def _class_scores(held_out: pd.DataFrame, outputs: Outputs) -> dict[tuple[str, str], float]:
    levels, truth = held_out["y"].cat.categories, held_out["y"].cat.codes.to_numpy()
    if (source := "new_class") in outputs:
        called = class_codes(outputs[source], held_out)
    elif (source := "new_probability") in outputs:
        called = outputs[source].argmax(axis=1)
    else:
        source, called = "new_score", (outputs["new_score"] > 0).astype(np.intp)
    names = ["specificity", "sensitivity"] if len(levels) == 2 else [f"sensitivity for {level}" for level in levels]
    rates = {(names[code], source): float(np.mean(called[truth == code] == code)) for code in np.unique(truth)[::-1]}
    return {("error", source): float(np.mean(called != truth))} | rates


def in_level_order(probability: Any, classes: Any, levels: Any) -> Array:
    """scikit-learn orders columns by sorted label, and R by level. A class that is not listed has no chance."""
    table = pd.DataFrame(np.asarray(probability), columns=list(classes))
    return table.reindex(columns=list(levels), fill_value=0.0).to_numpy()


def towards_last_level(score: Any, classes: Any, levels: Any) -> Array:
    """scikit-learn's score is positive for its last class, and R's for its last level."""
    return 0.0 - np.asarray(score) if list(classes)[-1] == next(iter(levels)) else np.asarray(score)


def _class_predictions(values: Any, case: Case, on_new_rows: bool) -> dict[str, Any]:
    if not on_new_rows:
        return {}
    y = case.data["train"]["y"]
    levels, used = y.cat.categories, y.cat.remove_unused_categories().cat.categories
    if np.ndim(values) == 2:
        is_labelled = isinstance(values, pd.DataFrame) and set(values.columns) <= set(levels)
        classes = values.columns if is_labelled else sorted(used if np.shape(values)[1] == len(used) else levels)
        fits = np.shape(values)[1] == len(classes)
        return {"new_probability": in_level_order(values, classes, levels) if fits else np.asarray(values)}
    values = np.asarray(values)
    if values.dtype.kind == "f" and not np.isin(values, levels).all():
        return {"new_score": towards_last_level(values, sorted(used), used)}
    return {"new_class": values.astype(str)}


CLASSES = OutcomeKind(
    "classes",
    columns=("y",),
    roles=("outcome",),
    y=lambda frame: frame["y"],
    strata=lambda frame: frame["y"],
    shortage=_too_few_in_a_class,
    scores=_class_scores,
    decisive=("new_probability", "new_score", "new_class"),
    from_function=_class_predictions,
)
