"""RDS and RData. rdata parses most files, and R itself the rest, such as those with a fitted model.

rdata's converter is given single vectors only: it fails on the functions and models that share a workspace with the
data, takes dates for numbers, and lets one of two columns with the same name overwrite the other.
"""

import re
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rdata.conversion import SimpleConverter
from rdata.parser import DEFAULT_ALTREP_MAP, RData, RObject, RObjectType, parse_data

from parity.errors import InputError, NoAnswerError
from parity.reading import limits
from parity.reading.labelled import DAY, as_dates, with_labels
from parity.reading.names import find_table, spaced
from parity.reading.packing import head_of
from parity.reading.sheet import Sheet, not_plain, numbered
from rbridge import RSession, RSetupError, RTimeoutError, RWarning

_SECONDS = {"Date": DAY, "POSIXct": 1}
_VECTORS = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.STR)
_START = re.compile(rb"(RD[ABX][23]\r?\n)?[ABX]\r?\n")
# How a data frame begins: a list with a class, its length, and the type and length of its first column.
_FRAME = re.compile(rb"\0\0\x03\x13(.{4})\0\0(?:[\0-\x03][\x0a\x0d\x0e\x10](.{4})|\0\xee)", re.DOTALL)
_FIRST_OBJECT_BYTES = 100


def read_r(path: Path, table: str | None) -> Sheet:
    head = head_of(path, _FIRST_OBJECT_BYTES)
    if not (start := _START.match(head)):
        raise ValueError("it does not begin as R's files do")
    if first := _FRAME.search(head):
        limits.check_shape(columns=int.from_bytes(first[1]))
        limits.check_shape(rows=int.from_bytes(first[2] or b""))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # of file endings, and of classes that are dealt with here
        parsed = _parsed(path)
        if parsed is None:
            parsed = parse_data(_saved_again_by_r(path, table, is_workspace=bool(start[1])))
        reader = _Reader(parsed.extra.encoding or "utf-8")
        return reader.sheet(reader.chosen(parsed.object, table))


def _parsed(path: Path) -> RData | None:
    """None for a file that is better left to R."""
    content, expanded = path.read_bytes(), 0
    if any(int.from_bytes(frame[1]) > limits.MOST_COLUMNS for frame in _FRAME.finditer(content)):
        return None

    def sequence(kind: bytes) -> Any:
        def expand(state: RObject) -> Any:  # 1:2e9 is saved in a few bytes
            nonlocal expanded
            expanded += state.value[0]
            limits.check_shape(rows=expanded)
            return DEFAULT_ALTREP_MAP[kind](state)

        return expand

    rules = {kind: sequence(kind) for kind in (b"compact_intseq", b"compact_realseq")}
    try:
        return parse_data(content, altrep_constructor_dict=DEFAULT_ALTREP_MAP | rules | {b"deferred_string": _numerals})
    except Exception:  # rdata fails in many ways on what it does not know
        return None


def _numerals(state: RObject) -> Any:
    """R may save as.character(x) as the numbers x. rdata spells only the plainest of them as R does."""
    numbers = np.ma.filled(state.value[0].value.astype(float), np.nan)
    if state.value[1].value[0] < 0 or not (np.all(np.abs(numbers) < 1e5) and np.all(numbers == numbers.round(3))):
        raise NotImplementedError
    return DEFAULT_ALTREP_MAP[b"deferred_string"](state)


def _saved_again_by_r(path: Path, table: str | None, is_workspace: bool) -> bytes:
    """The chosen data frame alone. A session of its own keeps the file's objects away from any comparison."""
    with tempfile.TemporaryDirectory(prefix="parity-") as folder, RSession() as session, warnings.catch_warnings():
        warnings.simplefilter("ignore", RWarning)  # of packages that the other objects came from
        arguments = {
            "path": str(path.absolute()),
            "folder": folder,
            "is_workspace": is_workspace,
            "most_rows": limits.MOST_ROWS,
            "most_columns": limits.MOST_COLUMNS,
            "most_cells": limits.MOST_BYTES // limits.CELL_BYTES,
        }
        try:
            frames = session.call("save_frames", arguments, [Path(__file__).with_suffix(".R")])
        except (RSetupError, RTimeoutError) as error:
            raise NoAnswerError(
                f"Only R can open this R file. {error}\nOr save the data frame alone, with saveRDS."
            ) from error
        names = list(frames["names"])
        at = 0 if names == ["table"] and not is_workspace else names.index(find_table(names, table, "data frame"))
        limits.check_shape(int(frames["rows"][at]), int(frames["columns"][at]))
        return Path(folder, f"{at + 1}.rds").read_bytes()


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
        sheet, names = Sheet(pd.DataFrame()), [name or "" for name in self._attribute(frame, "names")]
        names = names or [""] * len(frame.value)
        columns = [self._column(sheet, name, vector) for name, vector in zip(names, frame.value, strict=True)]
        if all(column is None for column in columns):
            raise InputError("Its data frame has no plain columns. Check that it is the file you meant.")
        for name, column in zip(map(spaced, names), columns, strict=True):
            if column is None:
                sheet.faults[name] = not_plain(name)
        sheet.frame = numbered(pd.DataFrame(dict(enumerate(columns))).set_axis(names, axis="columns"))
        return sheet

    def _column(self, sheet: Sheet, name: str, vector: RObject) -> Any:
        if vector.info.type not in _VECTORS or self._attribute(vector, "dim")[1:] not in ([], [1]):
            return None
        values, classes = self._values(vector), self._attribute(vector, "class")
        if "factor" in classes:
            levels = self._attribute(vector, "levels")
            labels = pd.Series(levels, np.arange(1.0, len(levels) + 1), dtype=object)
            return pd.Categorical(labels.reindex(values), labels.dropna().unique(), "ordered" in classes)
        if "integer64" in classes:  # bit64 keeps integers in the bits of doubles, and the lowest is its NA
            integers = vector.value.view(np.int64)
            return np.where(integers == np.iinfo(np.int64).min, np.nan, integers)
        if (units := [_SECONDS[each] for each in classes if each in _SECONDS]) and values.dtype == float:
            return as_dates(values, "1970-01-01", units[0])
        if any("labelled" in each for each in classes):
            return self._labelled(sheet, name, pd.Series(values), self._pairs(vector.attributes))
        return pd.array(values, dtype="boolean") if vector.info.type is RObjectType.LGL else values

    def _labelled(self, sheet: Sheet, name: str, codes: "pd.Series[Any]", attributes: dict[str, RObject]) -> Any:
        """haven leaves SPSS's user-missing values in the data, and lists them beside it."""
        given = {key: self._values(each) for key, each in attributes.items() if each.info.type in _VECTORS}
        codes = codes.mask(codes.isin(given.get("na_values", [])))
        if "na_range" in given:
            codes = codes.mask(codes.between(*given["na_range"]))
        if "labels" not in given:
            return codes
        labels = dict(zip(given["labels"].tolist(), self._attribute(attributes["labels"], "names"), strict=False))
        return with_labels(sheet, name, codes, labels)

    def _values(self, vector: RObject) -> Any:
        if vector.info.type is RObjectType.STR:
            return np.array([self._text(each) for each in vector.value], dtype=object)
        values = np.ma.filled(vector.value.astype(float), np.nan)
        return np.where(np.isnan(values), np.nan, values)  # R's NA is a signalling NaN, which makes numpy warn

    def _text(self, characters: RObject) -> Any:
        """Files from before R 3.5 do not name their encoding. As R does, show a byte that is not UTF-8 by its code."""
        text = self._convert(characters)
        return text.decode(errors="backslashreplace") if isinstance(text, bytes) else text

    def _attribute(self, owner: RObject, name: str) -> list[Any]:
        found = self._pairs(owner.attributes).get(name)
        return [] if found is None or found.info.type not in _VECTORS else self._values(found).tolist()

    def _pairs(self, node: RObject | None) -> dict[str, RObject]:
        pairs = {}
        while node is not None and node.info.type is RObjectType.LIST and node.tag is not None:
            pairs[self._convert(node.tag)] = node.value[0]
            node = node.value[1]
        return pairs
