"""The result of R code: as code.R spells it out, as a fixture stores it, and as Python values."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Array, Outputs

# R's NA is the NaN whose low word is 1954. This form of it is quiet, so numpy handles it without a warning.
NA = np.uint64(0x7FF80000000007A2).view(np.float64)
_LAYOUT = "layout"

Labels = list[str] | None


@dataclass(frozen=True)
class Result:
    """`kind` is number, logical or text, with `values`; list or frame, with `items`; or null.

    `labels` has the names along each axis. Logicals are held as numbers, and a factor is text with `levels`.
    """

    kind: str
    values: Array
    items: list["Result"]
    labels: list[Labels]
    levels: Labels


def is_na(numbers: Array) -> Array:
    return np.asarray(np.isnan(numbers) & (numbers.view(np.uint64) & 0xFFFFFFFF == 1954))


def canonical(numbers: Array) -> Array:
    """One bit pattern for NA and one for NaN, where platforms have several."""
    return np.where(is_na(numbers), NA, np.where(np.isnan(numbers), np.nan, numbers))


def pack(spelled_out: Any) -> Outputs:
    """Each vector of numbers becomes an array, and all the rest one JSON text that refers to them."""
    arrays: Outputs = {}

    def store(vector: Array) -> Any:
        if vector.dtype.kind != "f":
            return vector.tolist()
        name = f"numbers{len(arrays)}"
        arrays[name] = canonical(vector)
        return name

    return {_LAYOUT: np.frombuffer(json.dumps(spelled_out, default=store).encode(), np.uint8), **arrays}


def unpack(outputs: Outputs) -> Result:
    def build(part: dict[str, Any]) -> Result:
        stored = part.get("values", [])
        values = outputs[stored] if isinstance(stored, str) else np.array(stored, object)
        values = values.reshape([size for (size,) in part.get("shape", [[0]])], order="F")
        labels = [_labels(names) for names in part.get("labels") or [None] * values.ndim]
        return Result(part["kind"][0], values, part.get("items", []), labels, _labels(part.get("levels")))

    result: Result = json.loads(outputs[_LAYOUT].tobytes(), object_hook=build)
    return result


def _labels(names: list[str | None] | None) -> Labels:
    return None if names is None else ["NA" if name is None else name for name in names]


def same_layout(one: Outputs, other: Outputs) -> bool:
    """Whether all but the numbers is the same."""
    return np.array_equal(one[_LAYOUT], other[_LAYOUT])


def as_python(result: Result) -> Any:
    if result.kind == "null":
        return None
    if result.kind in ("list", "frame"):
        return _collection(result)
    values = _elements(result)
    if values.ndim <= 2 and any(result.labels):
        return (pd.Series if values.ndim == 1 else pd.DataFrame)(values, *result.labels)
    return values.item() if values.shape == (1,) and result.levels is None else values


def _elements(result: Result) -> Any:
    if result.levels is not None and result.values.ndim == 1:
        return pd.Categorical(result.values, result.levels)
    if result.kind != "logical":
        return result.values.copy()
    missing, truths = np.isnan(result.values), result.values == 1
    return np.where(missing, np.array(None), truths) if missing.any() else truths


def _collection(result: Result) -> Any:
    names = result.labels[-1]
    if result.kind == "frame" and all(item.kind != "list" and item.values.ndim == 1 for item in result.items):
        columns = {j: _elements(item) for j, item in enumerate(result.items)}
        return pd.DataFrame(columns, result.labels[0]).set_axis(names or [], axis="columns")
    items = [as_python(item) for item in result.items]
    return dict(zip(names, items, strict=True)) if names and len(set(names)) == len(names) else items
