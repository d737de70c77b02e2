"""The pytest plugin. Every pytest run loads this module, so the rest is imported only by a test that asks for it."""

from typing import TYPE_CHECKING

import pytest

from parity.golden.flags import ACCEPT, LIVE, RECORD, WRITTEN

if TYPE_CHECKING:
    from parity.golden.api import Parity
    from parity.golden.live import LiveAnswers


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("parity", "golden tests against R")
    group.addoption(RECORD, action="store_true", help="have R write the fixtures that are missing, stale or damaged")
    group.addoption(ACCEPT, action="store_true", help="record, and also replace answers that R has since changed")
    group.addoption(LIVE, action="store_true", help="ask R again, and check the fixtures too; writes nothing")


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:
    reports = (report for group in terminalreporter.stats.values() for report in group)
    written = {path for report in reports for key, path in getattr(report, "user_properties", ()) if key == WRITTEN}
    if written:
        terminalreporter.section("fixtures written by R")
        for path in sorted(written):
            terminalreporter.line(path)


@pytest.fixture(scope="session")
def _parity_answers(pytestconfig: pytest.Config) -> "LiveAnswers":
    from parity.golden.live import LiveAnswers

    return LiveAnswers(pytestconfig)


@pytest.fixture
def parity(request: pytest.FixtureRequest, _parity_answers: "LiveAnswers") -> "Parity":
    """R's recorded answers: parity.r("mean(x)", x=values).assert_matches(mine)."""
    from parity.golden.api import Parity
    from parity.golden.store import FixtureStore

    return Parity(request.path, _parity_answers, FixtureStore(request.node))


@pytest.fixture(scope="module")
def parity_live(request: pytest.FixtureRequest, _parity_answers: "LiveAnswers") -> "Parity":
    """Like `parity`, for generated inputs: it always asks R and keeps no fixtures."""
    if not request.config.getoption(LIVE):
        pytest.skip(f"needs live R: run with {LIVE}")
    from parity.golden.api import Parity

    return Parity(request.path, _parity_answers, None)
