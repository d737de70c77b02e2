"""Reads what the watcher wrote."""

import struct
from pathlib import Path
from typing import Any

import numpy as np

from parity.procedures.calls import Call
from rbridge.values import Encoded, decode

_NA_INTEGER = -(2**31)
# R's numbers for its types, and the bits beside them, in the format of `serialize` (R Internals, section 1.8).
_NUMBERS = {10: ("logical", 4), 13: ("integer", 4), 14: ("double", 8)}
_TEXTS, _NULL, _SEEN_BEFORE = 16, 254, 255
_HAS_ATTRIBUTES, _IS_LATIN1 = 1 << 9, 1 << 14
_HEADER_BYTES = 14


def read_record(path: Path) -> dict[str, Any]:
    record: dict[str, Any] = decode(_Record(path.read_bytes()).value())
    return record


class _Record:
    """Takes only what `readable` in watch.R leaves, several times faster than a reader of all R objects."""

    def __init__(self, contents: bytes) -> None:
        self._contents, self._at = memoryview(contents), _HEADER_BYTES
        self._symbols: list[str | None] = []

    def value(self) -> Encoded:
        """As rbridge's worker would have sent it."""
        if (kind := (flags := self._integer()) & 0xFF) == _NULL:
            return None
        length = self._integer()
        if kind in _NUMBERS:
            name, width = _NUMBERS[kind]
            contents = self._bytes(length * width)
        elif kind == _TEXTS:
            name, contents = "character", [self._text() for _ in range(length)]
        else:
            name, contents = "list", [self.value() for _ in range(length)]
        attributes: dict[Any, Any] = {}
        while flags & _HAS_ATTRIBUTES and self._integer() != _NULL:
            symbol = self._symbol()
            attributes[symbol] = self.value()
        if distinct := attributes.pop("texts", None):
            return "character", np.array(distinct[1], object)[np.frombuffer(contents, np.int32) - 1], attributes
        return name, contents, attributes

    def _symbol(self) -> str | None:
        if (flags := self._integer()) & 0xFF == _SEEN_BEFORE:
            return self._symbols[(flags >> 8) - 1]
        self._symbols.append(self._text())
        return self._symbols[-1]

    def _text(self) -> str | None:
        encoding = "latin-1" if self._integer() & _IS_LATIN1 else "utf-8"
        return None if (length := self._integer()) < 0 else str(self._bytes(length), encoding, "backslashreplace")

    def _integer(self) -> int:
        return int(struct.unpack("i", self._bytes(4))[0])

    def _bytes(self, length: int) -> Any:
        self._at += length
        return self._contents[self._at - length : self._at]


def one(record: dict[str, Any], name: str, default: Any = "") -> Any:
    return np.asarray(record[name]).tolist()[0] if len(record.get(name, ())) else default


def state_of(record: dict[str, Any], name: str) -> Any:
    """One word of the generator's state may be R's NA."""
    words = record[name]
    return words if isinstance(words, np.ndarray) else words.to_numpy(np.int64, na_value=_NA_INTEGER)


def as_call(record: dict[str, Any], script: Path) -> Call:
    def named(part: str) -> dict[str, Any]:
        return {name: value for name, value in (record.get(part) or {}).items() if value is not None}

    return Call(
        **{name: one(record, name) for name in ("watched", "written", "text", "model", "made", "not_covered")},
        models=tuple(record.get("models", ())),
        not_judged=tuple(record.get("not_judged", ())),
        notes=tuple(record.get("notes", ())),
        file=file_of(record, script),
        line=int(one(record, "line", 1)),
        versions={package: version[0] for package, version in record["versions"].items()},
        state=state_of(record, "state"),
        end_state=state_of(record, "end_state"),
        drew=one(record, "drew"),
        inputs=named("inputs"),
        arguments={name.replace(".", "_"): _plain(value) for name, value in named("arguments").items()},
        outputs=named("outputs"),
        origin=named("origin"),
    )


def file_of(record: dict[str, Any], script: Path) -> str:
    """As seen from the script's folder, if it lies there."""
    path, folder = Path(one(record, "file", script.resolve())), script.resolve().parent
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def _plain(value: Any) -> Any:
    """A vector of one is a scalar, and a whole number an int, as a person would write them."""
    if isinstance(value, list):
        return [_plain(each) for each in value]
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    items = [int(each) if isinstance(each, float) and each.is_integer() else each for each in np.ravel(value).tolist()]
    return items[0] if len(items) == 1 else items
