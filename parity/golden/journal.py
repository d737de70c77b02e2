"""The golden comparisons of a run, on their way from each test to the reviewer's page. This loads no numpy."""

import json
import shlex
from collections.abc import Generator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pytest

from parity.errors import InputError
from parity.golden.comparisons import Comparison, GoldenTest
from parity.golden.flags import HTML
from parity.ground.files import is_device, write_atomically
from parity.ground.verdict import Evidence


def clear_page(typed: str, config: pytest.Config) -> Path:
    """However this run ends, an earlier run's page must not be read as its own."""
    path = config.invocation_params.dir / Path(typed).expanduser()
    try:
        if path.is_dir():
            raise pytest.UsageError(f"{HTML} {typed} is a folder. Name a file, such as parity.html.")
        if path.is_file() and not is_device(path):
            # With the name left out, the option takes the test file that follows it.
            if path.suffix.lower() not in (".html", ".htm") and path.read_bytes()[:15] not in (b"", b"<!doctype html>"):
                raise pytest.UsageError(f"{HTML} {typed} would replace a file that is not a page. Name another file.")
            path.resolve().unlink(missing_ok=True)
    except OSError as error:
        raise pytest.UsageError(
            f"Cannot replace {typed}: {error.strerror}. Name a file that you can write to."
        ) from None
    return path


class Journal:
    """A pytest plugin. The tests add to `pending`. An xdist worker has no `page`, and only passes them on."""

    def __init__(self, page: Path | None) -> None:
        self.pending: list[Comparison] = []
        self._page = page
        self._tests: list[GoldenTest] = []
        self._outcomes: dict[str, str] = {}
        self._closing = ""

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        is_golden = {"parity", "parity_live"} & set(getattr(item, "fixturenames", ()))
        if report.when == "teardown" and (self.pending or is_golden):
            # Not among user_properties, which would put it in JUnit files. xdist sends every attribute.
            vars(report)["parity_comparisons"] = json.dumps([asdict(each) for each in self.pending])
            self.pending.clear()
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        name = report.nodeid
        if not report.passed and self._outcomes.get(name) != "failed":
            self._outcomes[name] = "failed as expected" if hasattr(report, "wasxfail") else report.outcome
        if report.when not in ("setup", "call", "teardown"):
            lost = Comparison(details=["Its process crashed, so any comparison that it made is lost."])
            self._tests.append(GoldenTest(name, report.outcome, [lost]))
        elif sent := getattr(report, "parity_comparisons", None):
            made = [_restored(**each) for each in json.loads(sent)]
            none = Comparison(details=["The test ended before it asked for R's answer."])
            self._tests.append(GoldenTest(name, self._outcomes.pop(name, "passed"), made or [none]))

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if self._page is None:
            return
        from parity.golden.review import as_html

        command = shlex.join(["pytest", *map(str, session.config.invocation_params.args)])
        is_cut_short = bool(session.shouldfail or session.shouldstop) or exitstatus not in (0, 1, 5)
        try:
            write_atomically(self._page, as_html(self._tests, command, session.testsfailed, is_cut_short))
            self._closing = f"The golden comparisons are in {self._page}"
        except InputError as error:
            self._closing, session.exitstatus = str(error), pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        if self._closing:
            terminalreporter.line(self._closing)


def _restored(evidence: dict[str, Any] | None, **rest: Any) -> Comparison:
    return Comparison(evidence=Evidence(**evidence) if evidence else None, **rest)
