"""A user's R code and data as a case, and R's answer to it."""

import hashlib
import json
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parity.errors import InputError, NoAnswerError
from parity.golden.file_log import dependencies
from parity.golden.files import AnswerWithFiles, files_of, path_hash
from parity.golden.result import canonical, pack
from parity.ground.case import Case, checked_seed
from parity.ground.fixture import Answer
from parity.ground.verdict import Evidence
from rbridge import RError, RSession
from rbridge.fresh import FreshSessions
from rbridge.values import Encoded, encode

_SCRIPTS = [Path(__file__).with_name(name) for name in ("code.R", "file_log.R")]
_PACKAGE = re.compile(r"""\b(?:library|require)\(\s*["']?([\w.]+)["']?\s*\)|([A-Za-z][\w.]*)::""")
# With these, code can change how a package loads, or see whether it has.
_AROUND_LOADING = re.compile(
    r"libPaths|lib\.loc|options|Sys\.set|Renviron|setHook|Namespace|source|renv|sessionInfo|S3method"
)


def fresh_sessions() -> FreshSessions:
    return FreshSessions(lambda session: session.call("prepare_for_code", {}, _SCRIPTS))


class RCode:
    """`case` stands for the data by a digest, so a fixture can hold all of it.

    `folders` are those from which a fixture names the files that the code reads.
    """

    def __init__(
        self, parts: Sequence[str | PathLike[str]], data: Mapping[str, Any], seed: int, test_file: Path | None = None
    ) -> None:
        if not parts or not all(isinstance(part, str | PathLike) for part in parts):
            raise InputError('Give R code first, and then the data by name: parity.r("mean(x)", x=values).')
        texts = [part if isinstance(part, str) else _read_script(Path(part)) for part in parts]
        self._code = "\n".join(texts)
        # R goes to each script's folder at its first line. Text before the first script runs in that one's too.
        self._moves: dict[int, Path] = {}
        for j, part in enumerate(parts):
            if not isinstance(part, str):
                line = 1 + sum(text.count("\n") + 1 for text in texts[:j]) if self._moves else 1
                self._moves[line] = _located(part).parent
        self._given: list[Path] = []
        self._data = {name: _with_vectors(_with_paths(data[name], self._give)) for name in sorted(data)}
        digests = {name: _digest(name, value) for name, value in data.items()}
        self.case = Case("", "r-code", {}, {"code": self._code, "data": digests}, checked_seed(seed))
        self.folders = {
            **{f"script {n}": folder for n, folder in enumerate(self._moves.values(), 1)},
            **{f"data {n}": path if path.is_dir() else path.parent for n, path in enumerate(self._given, 1)},
            **({"test": _located(test_file).parent} if test_file else {}),
        }

    @property
    def packages(self) -> list[str]:
        """Those that the code names, in its order, if loading them ahead of it changes nothing."""
        code = re.sub(r"(?m)^\s*#.*", "", self._code)
        return [] if _AROUND_LOADING.search(code) else [*dict.fromkeys(a or b for a, b in _PACKAGE.findall(code))]

    def answer(self, session: RSession) -> Answer:
        moves = {"lines": np.array(list(self._moves), int), "folders": np.array(list(map(str, self._moves.values())))}
        with tempfile.TemporaryDirectory(prefix="parity-files-") as scratch:
            (log := Path(scratch, "log")).touch()
            request = {"code": self._code, "data": self._data, "seed": self.case.seed, "log": str(log), **moves}
            try:
                reply = session.call("run_code", request, _SCRIPTS)
            except RError as error:
                if self._moves or "cannot open" not in str(error):
                    raise
                advice = "Code given as text runs in an empty folder. Give the script, or each file, as a Path."
                raise NoAnswerError(f"{error}\n{advice}") from None
            files = dependencies(log, self.folders, self._given)
        versions = session.versions(reply["packages"])
        platform = versions.pop("platform")
        evidence = Evidence("live", self._code, versions, platform)
        return AnswerWithFiles(pack(reply["result"]), evidence, self.case.input_hash(), files)

    def source(self, answer: Answer) -> str:
        """The code, with that of the R files that it was given or has read."""
        paths = [*self._given, *(self.folders[each.start] / each.name for each in files_of(answer))]
        scripts = (path for path in paths if path.suffix.lower() == ".r" and path.is_file())
        return "\n".join([self._code, *(path.read_text("utf-8", "replace") for path in scripts)])

    def _give(self, path: Path) -> str:
        self._given.append(path)
        return path.as_posix()


def _read_script(path: Path) -> str:
    try:
        return path.read_text("utf-8")
    except OSError as error:
        raise InputError(f"Cannot read the R script {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"The R script {path} is not UTF-8. Save it in that encoding.") from None


def _located(path: PathLike[str]) -> Path:
    """Its folder is spelled as R's getwd() spells it. A link to a file keeps its own name and folder."""
    whole = Path(path).expanduser().absolute()
    return whole.resolve() if whole.is_dir() else whole.parent.resolve() / whole.name


def _with_paths(value: Any, convert: Callable[[Path], str]) -> Any:
    if isinstance(value, PathLike):
        return convert(_located(value))
    if isinstance(value, Mapping):
        return {name: _with_paths(item, convert) for name, item in value.items()}
    return [_with_paths(item, convert) for item in value] if isinstance(value, list | tuple) else value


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
    """Of the value as R receives it, with a hash for each Path. Fixtures store this, so it is part of their format."""
    value = _with_vectors(_with_paths(value, path_hash))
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
