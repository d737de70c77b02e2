"""The golden comparisons of a run, on their way from each test to the reviewer's page. This loads no numpy."""

import json
import shlex
from collections.abc import Generator, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import pytest

from parity.errors import InputError
from parity.golden.flags import HTML
from parity.ground.files import is_device, write_atomically
from parity.ground.verdict import Evidence, Status

UNCHECKED = "not judged"  # R's answer was fetched, but never given to assert_matches


@dataclass
class Comparison:
    """What the page says of one comparison. It holds no value of the data, nor of either side's result."""

    status: str = Status.NOT_RUN
    details: list[str] = field(default_factory=list)
    code: str = ""
    inputs: list[str] = field(default_factory=list)
    evidence: Evidence | None = None


class Call:
    """One request for R's answer. It is in the `journal` from the start, so that a crash leaves it as not run."""

    def __init__(self, journal: list[Comparison] | None) -> None:
        self.is_reported = journal is not None
        self._journal = [] if journal is None else journal
        self._about = Comparison(details=["No answer came from R. pytest's output says why."])
        self._journal.append(self._about)

    def describe(self, code: str, seed: int, data: Iterable[str]) -> None:
        names = ", ".join(data)
        self._about.code, self._about.inputs = code, [f"Seed: {seed}.", *[f"Data: {names}."] * bool(names)]

    def answered(self, evidence: Evidence, files: Sequence[str]) -> None:
        about = self._about
        about.status, about.code, about.evidence = UNCHECKED, evidence.call, evidence
        about.details = ["The test fetched R's answer, but did not judge it with assert_matches."]
        about.inputs += [f"Files read: {', '.join(files)}."] * bool(files)

    def conclude(self, status: str, details: list[str]) -> None:
        """The first verdict takes the place of the request, and each further one is added."""
        self._journal[:] = [each for each in self._journal if each is not self._about]
        self._journal.append(replace(self._about, status=status, details=details))


@dataclass
class GoldenTest:
    name: str
    outcome: str
    comparisons: list[Comparison]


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
