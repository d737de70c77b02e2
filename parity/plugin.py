"""The pytest plugin. Every pytest run loads this module, so the rest is imported only by a test that asks for it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from parity.golden.flags import ACCEPT, HTML, LIVE, RECORD, WRITTEN, R

if TYPE_CHECKING:
    from parity.golden.api import Parity
    from parity.golden.comparisons import Comparison
    from parity.golden.live import LiveAnswers

_PENDING: "pytest.StashKey[list[Comparison]]" = pytest.StashKey()
_RESTART = pytest.StashKey[list[str]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("parity", "golden tests against R")
    group.addoption(RECORD, action="store_true", help="have R write the fixtures that are missing, stale or damaged")
    group.addoption(ACCEPT, action="store_true", help="record, and also replace answers that R has since changed")
    group.addoption(LIVE, action="store_true", help="ask R again, and check the fixtures too; writes nothing")
    group.addoption(HTML, metavar="FILE", help="write every golden comparison as one page, with no rows of data")
    group.addoption(R, metavar="VERSION|PATH", help="the R to ask: a pinned version of randomForestSRC, or your own R")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    typed = list(map(str, early_config.invocation_params.args))
    if (joined := _with_paths_joined(typed, early_config.invocation_params.dir)) != typed:
        early_config.stash[_RESTART] = joined
        early_config.known_args_namespace.noconftest = True
        args.clear()
    elif (page := early_config.known_args_namespace.parity_html) is not None:
        from parity.golden.journal import clear_page

        clear_page(page, early_config)  # a conftest.py that fails ends the run before pytest_configure


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if _RESTART not in config.stash:
        return None
    if capture := config.pluginmanager.getplugin("capturemanager"):
        capture.stop_global_capturing()
    return pytest.main(config.stash[_RESTART], config.invocation_params.plugins)


def _with_paths_joined(args: list[str], folder: Path) -> list[str]:
    """pytest finds its root before it knows our options, so it takes the path in `--parity-r /usr/bin/R` for a test's.

    It would then miss the project's settings, and keep its cache in /usr/bin. Such a run starts again with `=`.
    """
    joined: list[str] = []
    for word in args:
        is_ours = bool(joined) and joined[-1] in (HTML, R)
        if is_ours and (folder / word).exists() and not Path(os.path.normpath(folder / word)).is_relative_to(folder):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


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
