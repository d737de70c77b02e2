"""RDS and RData, without R.

rdata parses the file. Its converter is given single vectors only: it fails on the functions and models that share a
workspace with the data, takes dates for numbers, and lets one of two columns with the same name overwrite the other.
"""

import warnings
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from rdata.conversion import SimpleConverter
from rdata.parser import RObject, RObjectType, parse_data

from parity.errors import InputError
from parity.reading.formats import labelled_factor
from parity.reading.names import find_table
from parity.reading.sheet import Sheet, numbered

_TIME_UNITS: dict[str, Literal["D", "s"]] = {"Date": "D", "POSIXct": "s"}
_VECTORS = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.STR)


def read_r(path: Path, table: str | None) -> Sheet:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # of file endings, and of classes that are dealt with here
        parsed = parse_data(path.read_bytes())
        reader = _Reader(parsed.extra.encoding or "utf-8")
        return reader.sheet(reader.chosen(parsed.object, table))


class _Reader:
    def __init__(self, encoding: str) -> None:
        self._convert = SimpleConverter({}, default_encoding=encoding).convert

    def chosen(self, top: RObject, table: str | None) -> RObject:
        """The data frame itself, or one from a workspace or a named list."""
        if "data.frame" in self._attribute(top, "class"):
            return top
        is_list = top.info.type is RObjectType.VEC
        objects = dict(zip(self._attribute(top, "names"), top.value, strict=False)) if is_list else self._pairs(top)
        frames = [name for name, each in objects.items() if "data.frame" in self._attribute(each, "class")]
        return objects[find_table(frames, table, "data frame")]

    def sheet(self, frame: RObject) -> Sheet:
        names = self._attribute(frame, "names")
        columns = [self._column(vector) for vector in frame.value]
        if all(column is None for column in columns):
            raise InputError("Its data frame has no plain columns. Check that it is the file you meant.")
        faults = {
            name: f"Column {name!r} is a matrix or a list. Make plain columns of it in R, or use --drop {name!r}."
            for name, column in zip(names, columns, strict=True)
            if column is None
        }
        return Sheet(numbered(pd.DataFrame(dict(enumerate(columns))).set_axis(names, axis="columns")), faults=faults)

    def _column(self, vector: RObject) -> Any:
        if vector.info.type not in _VECTORS or self._attribute(vector, "dim")[1:] not in ([], [1]):
            return None
        if vector.info.type is RObjectType.STR:
            return pd.Series([self._convert(text) for text in vector.value], dtype=object)
        values = np.ma.filled(vector.value.astype(float), np.nan)
        classes = self._attribute(vector, "class")
        if "factor" in classes:
            levels = self._attribute(vector, "levels")
            labels = pd.Series(levels, np.arange(1.0, len(levels) + 1), dtype=object)
            return pd.Categorical(labels.reindex(values), labels.dropna().tolist(), "ordered" in classes)
        if "integer64" in classes:  # bit64 keeps integers in the bits of doubles, and the lowest is its NA
            integers = values.view(np.int64)
            return np.where(integers == np.iinfo(np.int64).min, np.nan, integers)
        if units := [_TIME_UNITS[name] for name in classes if name in _TIME_UNITS]:
            return pd.to_datetime(np.where(np.isfinite(values), values, np.nan), unit=units[0], errors="coerce")
        if "haven_labelled" in classes and (codes := self._pairs(vector.attributes).get("labels")):
            meanings = dict(zip(codes.value.tolist(), self._attribute(codes, "names"), strict=True))
            if set(values[~np.isnan(values)]) <= set(meanings):
                return labelled_factor(values, meanings)
        # R's NA is a signalling NaN, which makes numpy warn.
        values = np.where(np.isnan(values), np.nan, values)
        return pd.array(values, dtype="boolean") if vector.info.type is RObjectType.LGL else values

    def _attribute(self, owner: RObject, name: str) -> list[Any]:
        found = self._pairs(owner.attributes).get(name)
        return [] if found is None else np.asarray(self._convert(found)).tolist()

    def _pairs(self, node: RObject | None) -> dict[str, RObject]:
        pairs = {}
        while node is not None and node.info.type is RObjectType.LIST and node.tag is not None:
            pairs[self._convert(node.tag)] = node.value[0]
            node = node.value[1]
        return pairs
