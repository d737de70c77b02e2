"""Python values to and from the worker's (type, contents, attributes) triples, without loss."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Encoded = tuple[str, Any, dict[str, Any]] | None

_NA_INTEGER = np.iinfo(np.int32).min
_NA_DOUBLE_BITS = 0x7FF00000000007A2
_LARGEST_EXACT_DOUBLE = 2**53


def encode(value: Any) -> Encoded:
    """Mappings become named lists, other sequences plain lists, arrays and scalars vectors."""
    if value is None:
        return None
    if isinstance(value, pd.DataFrame):
        return _encode_frame(value)
    if isinstance(value, pd.Series | pd.Categorical):
        return _encode_column(pd.Series(value))
    if isinstance(value, Mapping):
        return "list", [encode(item) for item in value.values()], {"names": _encode_text(list(value))}
    if isinstance(value, list | tuple):
        return "list", [encode(item) for item in value], {}
    if isinstance(value, str):
        return _encode_text([value])
    array = np.asarray(value)
    kind, contents, _ = _encode_column(pd.Series(array.ravel(order="F")), nan_is_missing=False)
    return kind, contents, {"dim": encode(np.array(array.shape))} if array.ndim > 1 else {}


def _encode_text(texts: list[Any]) -> tuple[str, Any, dict[str, Any]]:
    contents = [None if text is None else str(text) for text in texts]
    if any("\0" in text for text in contents if text):
        raise ValueError("R cannot hold text with a NUL character. Remove it first.")
    return "character", contents, {}


def _encode_frame(frame: pd.DataFrame) -> Encoded:
    names = pd.Index(frame.columns.map(str))
    if names.has_duplicates:
        raise ValueError(f"More than one column is named {names[names.duplicated()][0]!r}. Rename them.")
    attributes = {
        "names": _encode_text(list(names)),
        "class": encode("data.frame"),
        "row.names": encode(np.arange(1, len(frame) + 1)),
    }
    return "list", [_encode_column(column) for _, column in frame.items()], attributes


def _encode_column(column: "pd.Series[Any]", nan_is_missing: bool = True) -> tuple[str, Any, dict[str, Any]]:
    missing = column.isna().to_numpy()
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _encode_factor(column, missing)
    if column.dtype.kind == "b":
        return "logical", _int32_bytes(column.to_numpy(bool, na_value=False), missing), {}
    if column.dtype.kind in "iu":
        return _encode_integers(column, missing)
    if column.dtype.kind == "f":
        return "double", _double_bytes(column, missing & nan_is_missing), {}
    if all(isinstance(text, str) for text in column[~missing]):
        return _encode_text([None if absent else text for text, absent in zip(column, missing, strict=True)])
    raise TypeError(
        f"{_label(column)} has type {column.dtype}, which cannot be sent to R. "
        "Convert it to numbers, booleans, text or a categorical."
    )


def _label(column: "pd.Series[Any]") -> str:
    return "A value" if column.name is None else f"Column {column.name!r}"


def _encode_factor(column: "pd.Series[Any]", missing: NDArray[np.bool_]) -> tuple[str, Any, dict[str, Any]]:
    levels = _encode_text(list(column.cat.categories))
    if len(set(levels[1])) < len(levels[1]):
        raise ValueError(f"{_label(column)} has categories that read the same as text. Rename them.")
    classes = _encode_text(["ordered", "factor"] if column.cat.ordered else ["factor"])
    codes = column.cat.codes.to_numpy(np.int32) + 1
    return "integer", _int32_bytes(codes, missing), {"levels": levels, "class": classes}


def _encode_integers(column: "pd.Series[Any]", missing: NDArray[np.bool_]) -> tuple[str, Any, dict[str, Any]]:
    observed = column[~missing]
    largest = max(-int(observed.min()), int(observed.max())) if len(observed) else 0
    if largest < -_NA_INTEGER:
        return "integer", _int32_bytes(column.to_numpy(np.int32, na_value=0), missing), {}
    if largest > _LARGEST_EXACT_DOUBLE:
        raise ValueError(f"{_label(column)} holds integers past 2**53, which R would round. Send it as text.")
    return "double", _double_bytes(column, missing), {}


def _int32_bytes(numbers: NDArray[Any], missing: NDArray[np.bool_]) -> bytes:
    return np.where(missing, _NA_INTEGER, numbers).astype(np.int32).tobytes()


def _double_bytes(column: "pd.Series[Any]", missing: NDArray[np.bool_]) -> bytes:
    numbers = column.to_numpy(np.float64, copy=True)
    numbers.view(np.uint64)[missing] = _NA_DOUBLE_BITS
    return numbers.tobytes()


def decode(value: Encoded) -> Any:
    """Vectors become numpy arrays, or pandas' nullable arrays where numpy has no missing value."""
    if value is None:
        return None
    kind, contents, encoded_attributes = value
    attributes = {name: decode(item) for name, item in encoded_attributes.items()}
    classes = list(attributes.get("class", ()))
    if kind == "list":
        items = [decode(item) for item in contents]
        if "data.frame" in classes:
            return _decode_frame(items, list(attributes.get("names", ())))
        return dict(zip(attributes["names"], items, strict=True)) if "names" in attributes else items
    if "factor" in classes:
        codes = np.frombuffer(contents, np.int32).clip(min=0) - 1
        return pd.Categorical.from_codes(codes, pd.Index(list(attributes["levels"])), "ordered" in classes)
    vector = _decode_vector(kind, contents)
    if "dim" not in attributes:
        return vector
    array = vector if isinstance(vector, np.ndarray) else vector.to_numpy(np.float64, na_value=np.nan)
    return array.reshape(attributes["dim"], order="F")


def _decode_vector(kind: str, contents: Any) -> Any:
    if kind == "character":
        return np.array(contents, dtype=object)
    if kind == "double":
        return np.frombuffer(contents, np.float64).copy()
    integers = np.frombuffer(contents, np.int32)
    missing = integers == _NA_INTEGER
    if kind == "logical":
        return pd.arrays.BooleanArray(integers != 0, missing) if missing.any() else integers != 0
    integers = integers.astype(np.int64)
    return pd.arrays.IntegerArray(integers, missing) if missing.any() else integers


def _decode_frame(columns: list[Any], names: list[str]) -> pd.DataFrame:
    for column in columns:
        if isinstance(column, np.ndarray) and column.dtype.kind == "f":
            column[np.isnan(column)] = np.nan  # R's NA is a NaN with other bits
    if len(set(names)) == len(names):
        return pd.DataFrame(dict(zip(names, columns, strict=True)))
    return pd.DataFrame(dict(enumerate(columns))).set_axis(names, axis="columns")  # R allows a name twice
