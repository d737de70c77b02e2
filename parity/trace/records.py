"""Reads what the watcher wrote."""

from pathlib import Path
from typing import Any

import numpy as np
from rdata.parser import RObject, RObjectType, parse_data

from parity.procedures.calls import Call
from rbridge.values import decode

_NA_INTEGER = -(2**31)
_KINDS = {RObjectType.REAL: "double", RObjectType.INT: "integer", RObjectType.LGL: "logical"}


def read_record(path: Path) -> dict[str, Any]:
    record: dict[str, Any] = decode(_encoded(parse_data(path.read_bytes(), extension=".rds").object))
    return record


def _encoded(node: RObject) -> Any:
    """As rbridge's worker would have sent it."""
    kind, attributes, pair = node.info.type, {}, node.attributes
    while pair is not None and pair.info.type == RObjectType.LIST:
        assert pair.tag
        name = (pair.tag.referenced_object or pair.tag).value.value.decode()
        if name in ("names", "dim", "levels", "class", "texts"):
            attributes[name] = _encoded(pair.value[0])
        pair = pair.value[1]
    if distinct := attributes.pop("texts", None):
        return "character", np.array(distinct[1], object)[np.asarray(node.value) - 1], attributes
    if kind == RObjectType.VEC:
        return "list", [_encoded(each) for each in node.value], attributes
    if kind == RObjectType.STR:
        texts = [None if each.value is None else _text(each) for each in node.value]
        return "character", texts, attributes
    if kind not in _KINDS:
        return None
    if kind == RObjectType.REAL:
        return "double", np.asarray(node.value, np.float64).tobytes(), attributes
    return _KINDS[kind], np.ma.filled(node.value.astype(np.int32), _NA_INTEGER).tobytes(), attributes


def _text(node: RObject) -> str:
    is_latin1 = node.info.gp & 4
    return str(node.value.decode("latin-1" if is_latin1 else "utf-8", "backslashreplace"))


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
