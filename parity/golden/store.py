"""One test's fixtures: where they are, and when they are read and written."""

import hashlib
import itertools
import os
import re
import shlex
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pytest

from parity.errors import NoAnswerError
from parity.golden.files import AnswerWithFiles, Dependency, Folders, files_of
from parity.golden.flags import ACCEPT, FOLDER, LIVE, RECORD, WRITTEN, R
from parity.ground.case import Case
from parity.ground.fixture import Answer, read_whole, write_fixture


class FixtureError(NoAnswerError):
    """The fixture is missing, damaged or stale."""


@dataclass(frozen=True)
class Found:
    """`recorded` is the fixture's answer to the same inputs, where R was asked again. `accept` would replace it."""

    answer: Answer
    recorded: Answer | None = None
    accept: str = ""


class FixtureStore:
    def __init__(self, test: pytest.Item) -> None:
        self._test = test
        self._calls = itertools.count(1)
        # Not the node id, which changes with the root folder and with xdist's groups.
        inner = itertools.takewhile(lambda node: not isinstance(node, pytest.File), reversed(test.listchain()))
        self._name = "::".join(reversed([node.name for node in inner]))

    def fetch(
        self, case: Case, ask: Callable[[], Answer], agree: Callable[[Answer, Answer], bool], folders: Folders
    ) -> Found:
        """The answer for the test's next call. `agree` says whether a fixture is still R's answer."""
        path, option = self._next_path(), self._test.config.getoption
        may_write = option(RECORD) or option(ACCEPT)
        try:
            recorded = _read_current(path, case, folders)
        except NoAnswerError as error:
            if not may_write:
                message = str(error).replace(str(path), self._as_typed(path))
                raise FixtureError(f"{message}\nTo have R record it: {self._command(RECORD)}") from None
            return self._write(path, case, ask())
        if not (may_write or option(LIVE)):
            return Found(recorded)
        answer = ask()
        # The same answer is written again if the fixture does not list the files that R has just read.
        if may_write and (files_of(answer) != files_of(recorded) if agree(answer, recorded) else option(ACCEPT)):
            return self._write(path, case, answer)
        return Found(answer, recorded, self._command(ACCEPT))

    def _next_path(self) -> Path:
        """The digest keeps apart the names that a file system would not."""
        readable = re.sub(r"[^a-z0-9_]+", "-", self._name.lower())[:60].strip("-")
        digest = hashlib.sha256(self._name.encode(errors="backslashreplace")).hexdigest()[:10]
        return self._test.path.parent / FOLDER / self._test.path.stem / f"{readable}.{digest}.{next(self._calls)}.npz"

    def _write(self, path: Path, case: Case, answer: Answer) -> Found:
        files = [asdict(each) for each in files_of(answer)]
        write_fixture(path, case, answer, **({"files": files} if files else {}))
        self._test.user_properties.append((WRITTEN, self._as_typed(path)))
        return Found(answer)

    def _command(self, option: str) -> str:
        same_r = [f"{R}={r}"] if (r := self._test.config.getoption(R)) else []
        return shlex.join(["pytest", f"{self._as_typed(self._test.path)}::{self._name}", option, *same_r])

    def _as_typed(self, path: Path) -> str:
        return os.path.relpath(path, self._test.config.invocation_params.dir)


def _read_current(path: Path, case: Case, folders: Folders) -> Answer:
    answer, about = read_whole(path)
    if answer.input_hash != case.input_hash():
        raise NoAnswerError(f"The fixture at {path} is stale: {_changed_input(case, about)} has changed.")
    try:
        files = tuple(Dependency(**each) for each in about.get("files", ()))
        changes = [change for each in files if (change := each.change(folders))]
    except (KeyError, TypeError, re.error) as error:
        raise NoAnswerError(f"The fixture at {path} cannot be read: its list of files has {error!r}.") from None
    if changes:
        raise NoAnswerError(f"The fixture at {path} is stale: {'; '.join(changes)}.")
    return AnswerWithFiles(answer.outputs, answer.evidence, answer.input_hash, files)


def _changed_input(case: Case, about: dict[str, Any]) -> str:
    before = about.get("arguments", {}).get("data", {})
    names = [name for name, digest in case.arguments.get("data", {}).items() if before.get(name, digest) != digest]
    return f"the data in {', '.join(names)}" if names else "the code, data or seed"
