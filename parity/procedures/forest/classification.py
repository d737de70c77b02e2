"""Classification forests. Their frames have the outcome as a factor in the column y."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Array, Case, Outputs
from parity.ground.output import Output, Scale
from parity.ground.tolerances import EXACT, ROUNDING
from parity.procedures.base import NEXT_UNIFORM, ROW, Procedure, on_request
from parity.procedures.forest import shared
from parity.procedures.forest.readers import Family, Quantity, Reader, forest_readers, has_importance, leaf_values
from parity.procedures.model import SLACK, Fitted, Identity, Readers
from parity.procedures.outcomes.classes import (
    CLASS,
    CLASSES,
    NEW_CLASSES,
    class_codes,
    classes_of,
    in_level_order,
    likeliest,
)
from pyimpl import ClassificationForest
from pyimpl.forest.classification.family import ClassError


def _by_level(probability: Any, model: Any, train: pd.DataFrame) -> Array:
    levels = train["y"].cat.categories
    shares = in_level_order(probability, classes_of(model, levels), levels)
    return np.where(np.isnan(shares).any(axis=-1, keepdims=True), np.nan, shares)  # for a level that no row has too


def _as_text(labels: Any, model: Any, train: pd.DataFrame) -> Array:
    """Empty for a row that has no prediction."""
    return np.where(pd.isna(np.asarray(labels)), "", np.asarray(labels).astype(str))


def _own_readers(model: Any, nodes: Reader, case: Case) -> Readers:
    readers: Readers = {
        "leaf_probability": lambda: leaf_values(nodes(), "share_"),
        "oob_class_error": lambda: model.oob_class_errors_,
    }
    if has_importance(case.arguments):
        readers["class_importance"] = lambda: np.asarray(model.class_importances_)
    return readers


FAMILY = Family(
    CLASSES,
    (
        Quantity("probability", "predict_proba", "probability", "oob_prediction_", as_in_r=_by_level),
        Quantity("class", "predict", "label", "oob_class_", is_drawn=True, as_in_r=_as_text),
    ),
    _own_readers,
)


def _readers(fitted: Fitted, case: Case) -> Readers:
    readers, stream = forest_readers(FAMILY, fitted, case), fitted.stream
    if stream is None or "new_class" not in readers:
        return readers

    def after_prediction() -> Any:
        readers["new_class"]()
        return stream.runif()

    labels = {f"{prefix}label": readers[f"{prefix}class"] for prefix in ("new_", "oob_")}
    return readers | {"next_uniform": after_prediction} | (labels if case.wanted else {})


def _is_error_of_probability(name: str, outputs: Outputs, case: Case) -> Array:
    used = shared.rows_used(case)
    classes, shares = case.data["train"]["y"].cat.codes.to_numpy()[used], outputs["oob_probability"][used]
    rules = (ClassError(classes, case.arguments.get("perf_type") == "brier", each) for each in (True, False))
    errors = np.array([rule.errors(shares.T[np.newaxis])[0] for rule in rules])
    own = errors[:, :1] if name == "oob_error" else errors[:, 1:]
    return np.asarray(np.isclose(own, outputs[name], 0, SLACK, equal_nan=True).all(axis=1).any())


def _labels_each_predicted_row(prefix: str, outputs: Outputs, case: Case) -> Array:
    has_label = class_codes(outputs[f"{prefix}class"], case.data["train"]) >= 0
    return np.asarray(has_label != np.isnan(outputs[f"{prefix}probability"]).any(axis=1))


_IDENTITIES = (
    *(likeliest(prefix) for prefix in ("", "oob_", "new_")),
    *(
        Identity(
            (f"{prefix}class", f"{prefix}probability"),
            partial(_labels_each_predicted_row, prefix),
            f"a row has a {prefix}class just when it has a {prefix}probability",
        )
        for prefix in ("", "oob_")
    ),
    *(
        Identity(
            (name, "oob_probability"),
            partial(_is_error_of_probability, name),
            f"{name} is the error of oob_probability, with a tie going to the last level",
        )
        for name in ("oob_error", "oob_class_error")
    ),
)


def _column(index: int, outputs: Outputs) -> str:
    """R's tables of errors start with that of all rows."""
    return CLASS(index - 1, outputs) if index else "all classes"


_INBAG, *_TREES = shared.STRUCTURE
# R's squared counts overflow in a large node, and then everything that follows from its trees is wrong.
_FROM_TREES = (
    *_TREES,
    Output("leaf_probability", ROUNDING, (shared.locate_leaf, CLASS), scale=Scale.PROBABILITY, by_node=True),
    Output("probability", ROUNDING, (ROW, CLASS), scale=Scale.PROBABILITY),
    Output("oob_probability", ROUNDING, (ROW, CLASS), scale=Scale.PROBABILITY),
    *(Output(name, EXACT, (ROW,)) for name in ("class", "oob_class")),
    shared.error_output("oob_class_error", CLASS, scale=Scale.NUMBER),  # a Brier score of one class can pass 1
    *shared.from_training_rows(columns=(_column,), scale=Scale.NUMBER),
    shared.importance_output("class_importance", CLASS),
)
_OUTPUTS = (
    shared.ROWS_USED,
    _INBAG,
    *(replace(each, has_defect=True) for each in _FROM_TREES),
    *NEW_CLASSES,
    *shared.NEW_IMPUTED,
    shared.error_output("new_error", scale=Scale.NUMBER),
    NEXT_UNIFORM,
    on_request("oob_label", ROW, tolerance=EXACT),
    on_request("leaves"),
    on_request("error"),
)
_TELLING = ("probability", "new_probability", "oob_probability")
_MODEL = replace(shared.forest_model(ClassificationForest, FAMILY, _IDENTITIES), readers=_readers)

PROCEDURE = Procedure.of_model(
    "classification-forest", _MODEL, shared.R_FILES, "forest_of_y", shared.R_PACKAGES, _OUTPUTS, _TELLING
)
