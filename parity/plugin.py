"""The pytest plugin. Every pytest run loads this module, so the rest is imported only by a test that asks for it."""

from typing import TYPE_CHECKING

import pytest

from parity.golden.flags import ACCEPT, HTML, LIVE, RECORD, WRITTEN, R

if TYPE_CHECKING:
    from parity.golden.api import Parity
    from parity.golden.journal import Comparison
    from parity.golden.live import LiveAnswers

_PENDING: "pytest.StashKey[list[Comparison]]" = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("parity", "golden tests against R")
    group.addoption(RECORD, action="store_true", help="have R write the fixtures that are missing, stale or damaged")
    group.addoption(ACCEPT, action="store_true", help="record, and also replace answers that R has since changed")
    group.addoption(LIVE, action="store_true", help="ask R again, and check the fixtures too; writes nothing")
    group.addoption(HTML, metavar="FILE", help="write every golden comparison as one page, with no rows of data")
    group.addoption(R, metavar="VERSION|PATH", help="the R to ask: a pinned version of randomForestSRC, or your own R")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest.py that fails ends the run before pytest_configure."""
    if (typed := early_config.known_args_namespace.parity_html) is not None:
        from parity.golden.journal import clear_page

        clear_page(typed, early_config)


def pytest_configure(config: pytest.Config) -> None:
    if (typed := config.getoption(HTML)) is not None:
        from parity.golden.journal import Journal, clear_page

        journal = Journal(None if hasattr(config, "workerinput") else clear_page(typed, config))
        config.pluginmanager.register(journal)
        config.stash[_PENDING] = journal.pending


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

    return Parity(request.path, _parity_answers, FixtureStore(request.node), request.config.stash.get(_PENDING, None))


@pytest.fixture(scope="module")
def parity_live(request: pytest.FixtureRequest, _parity_answers: "LiveAnswers") -> "Parity":
    """Like `parity`, for generated inputs: it always asks R and keeps no fixtures."""
    if not request.config.getoption(LIVE):
        pytest.skip(f"needs live R: run with {LIVE}")
    from parity.golden.api import Parity

    return Parity(request.path, _parity_answers, None, request.config.stash.get(_PENDING, None))
