import contextlib

import psutil
import pytest

from parity.golden.code import RCode, fresh_sessions
from parity.golden.result import as_python, unpack
from rbridge import RCrashError, RError, RTimeoutError, default_environment
from rbridge.fresh import FreshSessions
from tests.rbridge.processes import has_ended, wait_until

pytestmark = pytest.mark.live

MEDDLING = """
x <<- 1; options(digits = 3); Sys.setenv(LEFT = "over"); RNGkind("Wichmann-Hill")
library("tree", character.only = TRUE)
registerS3method("mean", "numeric", function(x, ...) 0); writeLines("", file.path(tempdir(), "left")); 1
"""
STATE = """paste(
  exists("x"), getOption("digits"), Sys.getenv("LEFT"), RNGkind()[1], "tree" %in% loadedNamespaces(), mean(c(1, 2)),
  length(list.files(tempdir()))
)"""
AS_NEW = "FALSE 7  Mersenne-Twister FALSE 1.5 0"


@pytest.fixture(scope="module")
def ask():
    sessions = fresh_sessions()

    def ask(code, timeout=60):
        script = RCode([code], {}, 1)
        with sessions.session(default_environment(), timeout, script.packages) as session:
            return as_python(unpack(script.answer(session).outputs))

    return ask


def test_nothing_is_left_over_from_an_earlier_session(ask):
    assert (ask(MEDDLING), ask(STATE)) == (1, AS_NEW)


@pytest.mark.parametrize(
    ("ending", "error", "message"),
    [
        ("stop('on purpose')", RError, "on purpose"),
        ("quit('no', 0)", RCrashError, "quit with status 0"),
        ("tools::pskill(Sys.getpid(), 9)", RCrashError, "crashed"),
        ("Sys.sleep(60)", RTimeoutError, "within 3 s"),
    ],
)
def test_nor_from_one_that_failed(ask, ending, error, message):
    with pytest.raises(error, match=message):
        ask(f"{MEDDLING}{ending}", timeout=3 if error is RTimeoutError else 60)
    assert ask(STATE) == AS_NEW


def test_nor_after_a_preparation_that_failed():
    outcomes = iter(["stop", "c"])
    sessions = FreshSessions(lambda session: session.call(next(outcomes)))
    with pytest.raises(RError), sessions.session(default_environment(), 20, []):
        pass
    pids = set()
    for _ in range(2):
        with sessions.session(default_environment(), 20, []) as session:
            pids.add(session.call("Sys.getpid")[0])
    assert len(pids) == 2
    assert next(outcomes, None) is None


def test_a_program_left_running_is_ended(ask):
    pid = int(ask("as.integer(system('sleep 60 >/dev/null & echo $!', intern = TRUE))"))
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        wait_until(lambda: has_ended(process), 20)


def test_a_package_is_loaded_ahead_only_where_the_code_cannot_tell():
    def loaded_ahead(code):
        return RCode([code], {}, 1).packages

    assert loaded_ahead("library(tree)\n# library(ada)\nrequire('pec'); MASS::Boston") == ["tree", "pec", "MASS"]
    assert loaded_ahead(".libPaths('older'); library(tree)") == loaded_ahead("options(a = 1); library(tree)") == []


def test_copies_that_have_left_do_not_pile_up(ask):
    asking = "as.integer(sub('PPid:', '', grep('^PPid:', readLines('/proc/self/status'), value = TRUE)))"
    (template,) = {int(ask(asking)) for _ in range(9)}
    assert len(psutil.Process(template).children()) < 4


def test_versions_are_those_of_a_new_r(r_session):
    for expected in (["tree"], ["rpart", "tree"]):
        with FreshSessions().session(default_environment(), 60, ["tree"]) as session:
            assert session.versions(expected) == r_session.versions(expected)
