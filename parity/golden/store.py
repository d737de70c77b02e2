"""One test's fixtures: where they are, and when they are read and written."""

import hashlib
import itertools
import os
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest

from parity.errors import NoAnswerError
from parity.golden.flags import ACCEPT, LIVE, RECORD, WRITTEN
from parity.ground.case import Case
from parity.ground.fixture import Answer, read_fixture, write_fixture

FOLDER = "parity-fixtures"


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

    def fetch(self, case: Case, ask: Callable[[], Answer], agree: Callable[[Answer, Answer], bool]) -> Found:
        """The answer for the test's next call. `agree` says whether a fixture is still R's answer."""
        path, option = self._next_path(), self._test.config.getoption
        may_write = option(RECORD) or option(ACCEPT)
        try:
            recorded = read_fixture(path)
            if recorded.input_hash != case.input_hash():
                raise NoAnswerError(f"The fixture at {path} is stale: the code, data or seed has changed.")
        except NoAnswerError as error:
            if not may_write:
                raise NoAnswerError(f"{error}\nTo have R record it: {self._command(RECORD)}") from None
            return self._write(path, case, ask())
        if not (may_write or option(LIVE)):
            return Found(recorded)
        answer = ask()
        if option(ACCEPT) and not agree(answer, recorded):
            return self._write(path, case, answer)
        return Found(answer, recorded, self._command(ACCEPT))

    def _next_path(self) -> Path:
        """The digest keeps apart the names that a file system would not."""
        readable = re.sub(r"[^a-z0-9_]+", "-", self._name.lower())[:60].strip("-")
        digest = hashlib.sha256(self._name.encode(errors="backslashreplace")).hexdigest()[:10]
        return self._test.path.parent / FOLDER / self._test.path.stem / f"{readable}.{digest}.{next(self._calls)}.npz"

    def _write(self, path: Path, case: Case, answer: Answer) -> Found:
        write_fixture(path, case, answer)
        self._test.user_properties.append((WRITTEN, self._as_typed(path)))
        return Found(answer)

    def _command(self, option: str) -> str:
        return shlex.join(["pytest", f"{self._as_typed(self._test.path)}::{self._name}", option])

    def _as_typed(self, path: Path) -> str:
        return os.path.relpath(path, self._test.config.invocation_params.dir)
