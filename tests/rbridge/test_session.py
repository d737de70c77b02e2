"""Whatever R does, the caller gets a clear message, no process is left, and the next call works."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from rbridge import OwnEnvironment, RCrashError, RError, RSession, RSetupError, RTimeoutError, RWarning
from tests.rbridge.processes import has_ended, wait_until

CALLS = [Path(__file__).with_name("calls.R")]

HOST = """
import sys
from rbridge import RSession
session = RSession()
try:
    session.call("hang", {"flag": sys.argv[1]}, sys.argv[2:])
except KeyboardInterrupt:
    print(session.call("sqrt", {"x": 9})[0])
"""


@pytest.fixture
def session(r_session):
    with RSession(r_session.environment) as own:
        yield own


def worker_of(session):
    return psutil.Process(int(session.call("Sys.getpid")[0]))


def processes_using(r_tempdir):
    """The worker and all that it started, found by the scratch folder in their environment."""
    scratch = str(Path(r_tempdir).parent)
    found = psutil.process_iter(["environ"])
    return [process for process in found if (process.info["environ"] or {}).get("TMPDIR") == scratch]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        ("fail", r"R stopped in fail\(\): no such column"),
        ("recurse", "recursion|stack"),
        ("a_function", "type 'closure'"),
        ("unknown", "could not find function"),
    ],
)
def test_an_r_error_leaves_the_worker_running(r_session, function, message):
    worker = worker_of(r_session)
    with pytest.raises(RError, match=message):
        r_session.call(function, scripts=CALLS)
    assert worker_of(r_session) == worker


def test_an_r_warning_becomes_a_python_warning(r_session):
    with pytest.warns(RWarning, match="did not converge"):
        assert r_session.call("warn", scripts=CALLS) == [1]


def test_printing_reaches_neither_the_reply_nor_the_terminal(session, capfd):
    assert session.call("chatter", scripts=CALLS) == [2]
    assert capfd.readouterr() == ("", "")


def test_one_calls_sampler_does_not_reach_the_next(r_session):
    r_session.call("change_the_sampler", scripts=CALLS)
    assert r_session.call("RNGkind")[2] == "Rejection"


@pytest.mark.parametrize(("function", "message"), [("crash", "crashed.*Segmentation"), ("leave", "quit with status 0")])
def test_a_crash_or_quit_is_an_error(session, function, message):
    worker = worker_of(session)
    with pytest.raises(RCrashError, match=message):
        session.call(function, scripts=CALLS)
    assert not worker.is_running()
    assert session.call("sqrt", {"x": 9}) == [3]


def test_a_hang_is_ended_at_the_deadline(session, tmp_path):
    session.timeout = 1
    with pytest.raises(RTimeoutError, match="within 1 s"):
        session.call("hang", {"flag": str(tmp_path / "flag")}, CALLS)
    r_tempdir = (tmp_path / "flag").read_text().strip()
    wait_until(lambda: not processes_using(r_tempdir))
    assert not Path(r_tempdir).exists()
    assert session.call("sqrt", {"x": 9}) == [3]


@pytest.mark.parametrize(("sent", "output"), [(signal.SIGINT, "3.0\n"), (signal.SIGKILL, "")])
def test_a_busy_r_ends_when_its_host_is_interrupted_or_killed(r_session, tmp_path, sent, output):
    flag = tmp_path / "flag"
    command = [sys.executable, "-c", HOST, flag, *CALLS]
    # A shell that runs the tests in the background hands down SIGINT as ignored.
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as host:
        wait_until(flag.exists)
        r_tempdir = flag.read_text().strip()
        started = processes_using(r_tempdir)
        assert len(started) >= 2
        host.send_signal(sent)
        assert host.communicate(timeout=120)[0] == output
    wait_until(lambda: all(map(has_ended, started)))
    assert not Path(r_tempdir).exists()


def test_a_worker_that_died_between_calls_is_replaced(session):
    worker = worker_of(session)
    worker.kill()
    wait_until(lambda: has_ended(worker) and worker.num_threads() == 1)
    assert session.call("sqrt", {"x": 9}) == [3]


def test_closing_ends_the_worker(session):
    worker = worker_of(session)
    session.close()
    assert not worker.is_running()


def test_threads_take_turns(r_session):
    with ThreadPoolExecutor(4) as pool:
        roots = pool.map(lambda number: r_session.call("sqrt", {"x": number**2})[0], range(40))
    assert list(roots) == list(range(40))


def test_the_users_r_settings_play_no_part(session, tmp_path, monkeypatch):
    (tmp_path / ".Rprofile").write_text('options(OutDec = ",")')
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("R_LIBS_USER", str(tmp_path))
    assert session.call("format", {"x": 1.5}) == ["1.5"]
    assert str(tmp_path) not in session.call(".libPaths")


def test_a_python_of_ones_own(r_session):
    with RSession(OwnEnvironment(r_session.environment.python)) as session:
        assert session.versions(["tree", "absent"]) == r_session.versions(["tree"]) | {"absent": "not installed"}


def test_a_python_without_rpy2_is_explained(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    with pytest.raises(RSetupError, match=r"(?s)No module named 'rpy2'.*unset PARITY_R_PYTHON"):
        RSession(OwnEnvironment(tmp_path / "bin" / "python")).call("sqrt", {"x": 9})
