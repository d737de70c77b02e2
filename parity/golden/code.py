"""A user's R code and data as a case, and R's answer to it."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.golden.result import canonical, pack
from parity.ground.case import Case, checked_seed
from parity.ground.fixture import Answer
from parity.ground.verdict import Evidence
from rbridge import RSession
from rbridge.values import Encoded, encode

_SCRIPT = Path(__file__).with_name("code.R")


class RCode:
    """`case` stands for the data by a digest, so a fixture can hold all of it."""

    def __init__(self, parts: Sequence[str | PathLike[str]], data: Mapping[str, Any], seed: int) -> None:
        if not parts or not all(isinstance(part, str | PathLike) for part in parts):
            raise InputError('Give R code first, and then the data by name: parity.r("mean(x)", x=values).')
        self._code = "\n".join(part if isinstance(part, str) else Path(part).read_text("utf-8") for part in parts)
        self._data = {name: _with_vectors(value) for name, value in data.items()}
        digests = {name: _digest(name, value) for name, value in self._data.items()}
        self.case = Case("", "r-code", {}, {"code": self._code, "data": digests}, checked_seed(seed))

    def answer(self, session: RSession) -> Answer:
        reply = session.call("run_code", {"code": self._code, "data": self._data, "seed": self.case.seed}, [_SCRIPT])
        versions = session.versions(reply["packages"])
        platform = versions.pop("platform")
        return Answer(pack(reply["result"]), Evidence("live", self._code, versions, platform), self.case.input_hash())


def _with_vectors(value: Any) -> Any:
    """A list of numbers, of booleans or of text is meant as a vector, in which None is NA."""
    if isinstance(value, Mapping):
        return {name: _with_vectors(item) for name, item in value.items()}
    if not isinstance(value, list | tuple | range):
        return value
    present = [item for item in value if item is not None and item is not pd.NA]
    kinds = set(map(_kind, present))
    if len(kinds) > 1 or None in kinds:
        return [_with_vectors(item) for item in value]
    if len(present) == len(value):
        return np.array(value, object if kinds == {str} else None)
    items: Any = list(value)
    return pd.Series(pd.array(items) if present else pd.array(items, "boolean"))


def _kind(item: Any) -> type | None:
    return bool if isinstance(item, bool | np.bool_) else next((k for k in (Real, str) if isinstance(item, k)), None)


def _digest(name: str, value: Any) -> str:
    """Of the value as R receives it. Fixtures store this, so the recipe is part of their format."""
    try:
        return hashlib.sha256(json.dumps(_fingerprint(encode(value)), sort_keys=True).encode()).hexdigest()
    except (TypeError, ValueError) as error:
        raise InputError(f"Cannot send {name} to R. {error}") from None


def _fingerprint(value: Encoded) -> Any:
    if value is None:
        return None
    kind, contents, attributes = value
    if kind == "list":
        contents = [_fingerprint(item) for item in contents]
    elif kind != "character":
        contents = canonical(np.frombuffer(contents)).tobytes() if kind == "double" else contents
        contents = hashlib.sha256(contents).hexdigest()
    return [kind, contents, {name: _fingerprint(item) for name, item in attributes.items()}]
