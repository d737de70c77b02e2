"""The figures that a claim can state of one call in a script, from what R returned."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Outputs

# For each figure, the outputs that are that figure. The first that a call has is taken.
_SAME_AS = {
    "error": ("oob_error", "new_error", "error"),
    "c_index": ("c_index",),
    "ibs": ("ibs", "crps_std"),
    "threshold": ("threshold",),
    "misclassified": ("misclassified",),
    "sizes": ("misclass.size", "deviance.size"),
    "losses": ("misclass.dev", "deviance.dev", "xerror"),
}
_RANKINGS = {"minimal_depth": 1, "importance": -1, "vimp": -1}


def figures_of(outputs: Mapping[str, Any], inputs: Mapping[str, Any], predictors: Sequence[str]) -> Outputs:
    """`predictors` are those that the call ranks, if it does."""
    figures = {
        figure: next(outputs[name] for name in names if name in outputs)
        for figure, names in _SAME_AS.items()
        if outputs.keys() & names
    }
    if "error" in figures and outputs.keys() & {"times", "error"}:  # a survival forest's, which is 1 - C
        figures.setdefault("c_index", 1 - np.asarray(figures["error"]))
    figures |= {
        name: len(inputs[part]) for name, part in (("train_rows", "X"), ("test_rows", "X_new")) if part in inputs
    }
    figures |= dict(_of_nodes(outputs)) if "nodes" in outputs else {}
    numbers = {name: np.ravel(np.asarray(values, np.float64)) for name, values in figures.items()}
    for name, sign in _RANKINGS.items():
        if name in outputs and len(outputs[name]) == len(predictors):
            first_column = np.reshape(np.asarray(outputs[name]), (len(predictors), -1))[:, 0]
            return numbers | {"top": np.array(predictors, str)[np.argsort(sign * first_column, kind="stable")]}
    return numbers


def _of_nodes(outputs: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    nodes = pd.DataFrame(outputs["nodes"])
    is_leaf, size = (nodes["variable"] == "").to_numpy(), nodes["size"].to_numpy()
    yield "leaves", is_leaf.sum() / nodes["tree"].nunique()
    if "nsplit" in outputs:
        yield "sizes", np.asarray(outputs["nsplit"]) + 1
    if "node_deviance" in outputs:
        yield "deviance", outputs["node_deviance"][is_leaf].sum()
        yield "df", size[0] - is_leaf.sum()
        if "node_probability" in outputs:
            yield "misclassified", size[0] - np.round(size * outputs["node_probability"].max(axis=1))[is_leaf].sum()


def numbers_of(outputs: Mapping[str, Any]) -> Outputs:
    """Every output that holds numbers, in R's order of a matrix's cells."""
    arrays = {name: np.asarray(values) for name, values in outputs.items() if not isinstance(values, pd.DataFrame)}
    return {name: array.ravel("F").astype(np.float64) for name, array in arrays.items() if array.dtype.kind in "fiub"}
