"""One of some classes."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Array, Case, Outputs
from parity.ground.output import Output, Scale
from parity.ground.tolerances import EXACT, ROUNDING
from parity.procedures.base import NEW_ROW, counted, on_request
from parity.procedures.model import SLACK, AbsentError, Engine, Identity, OutcomeKind
from parity.procedures.usage import CLASS_ROLES
from parity.reading import class_cohort

RATES = ("misclassification", "sensitivity", "specificity", "ppv", "npv")
_SIGNS = pd.Index(["negative", "positive"])
_LEAST_IN_A_CLASS = 5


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
    if list(classes) == list(levels):
        return np.asarray(probability)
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


def classification(engine: Engine, is_positive: "Array | pd.Series[Any]", is_called_positive: Array) -> Outputs:
    columns = {"y": is_positive, "predicted": is_called_positive}
    scored = {name: pd.Categorical.from_codes(np.asarray(each, np.int8), _SIGNS) for name, each in columns.items()}
    return engine(Case("table", "classification-table", {"scored": pd.DataFrame(scored)}, {"positive": _SIGNS[1]}))


def table_figures(engine: Engine, rows: pd.DataFrame, called: Array, positive: int = 1) -> dict[str, Any]:
    y = rows["y"]
    wrong = y.astype(str).to_numpy() != called
    figures = {"misclassified": wrong.sum(), "misclassification": wrong.mean(), "accuracy": 1 - wrong.mean()}
    figures["n_scored"] = len(y)
    if len(y.cat.categories) == 2:
        label = y.cat.categories[positive]
        table = classification(engine, y == label, called == str(label))
        figures |= dict(zip(("tn", "fn", "fp", "tp"), table["counts"].ravel(), strict=True))
        figures |= dict(zip(RATES, table["rates"][:, 0], strict=True)) | {"kappa": table["kappa"]}
    return figures


def classes_of(model: Any, levels: Any) -> Any:
    """A candidate that does not say follows scikit-learn's rule."""
    try:
        return model.classes_
    except AbsentError:
        return sorted(levels)


def _is_likeliest(prefix: str, outputs: Outputs, case: Case) -> Array:
    probability, called = outputs[f"{prefix}probability"], class_codes(outputs[f"{prefix}class"], case.data["train"])
    if probability.shape[1] != len(case.data["train"]["y"].cat.categories):  # ada leaves out a level that no row has
        return np.ones(1, bool)
    return np.asarray(
        ~(probability[np.arange(len(called)), called] < probability.max(axis=1) - SLACK)
    )  # a row may be NaN


def likeliest(prefix: str) -> Identity:
    label, probability = f"{prefix}class", f"{prefix}probability"
    return Identity((label, probability), partial(_is_likeliest, prefix), f"{label} is the likeliest in {probability}")


LIKELIEST = likeliest("new_")
CLASS = counted("class")
NEW_CLASSES = (
    Output("new_probability", ROUNDING, (NEW_ROW, CLASS), has_defect=True, scale=Scale.PROBABILITY),
    Output("new_class", EXACT, (NEW_ROW,), has_defect=True, scale=Scale.LABEL),
    on_request("new_label", NEW_ROW, tolerance=EXACT),  # new_class, but never the wrong way round
)
CLASSES = OutcomeKind(
    "classes",
    columns=("y",),
    roles=CLASS_ROLES,
    cohort=class_cohort,
    y=lambda frame: frame["y"],
    strata=lambda frame: frame["y"],
    shortage=_too_few_in_a_class,
    scores=_class_scores,
    margins={"sensitivity": 0.05, "specificity": 0.05},
    decisive=("new_probability", "new_score", "new_class"),
    from_function=_class_predictions,
    prediction="label",
    figures=lambda engine, rows, called, convention: table_figures(engine, rows, called),
    is_event=lambda frame: frame["y"].cat.codes == len(frame["y"].cat.categories) - 1,
)
