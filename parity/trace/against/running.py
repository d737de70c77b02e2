"""Runs the port in a process of its own, and says how it ended."""

import ast
import contextlib
import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

from parity.ground.verdict import Status, Verdict
from parity.trace.against import watching
from parity.trace.against.calls import load
from parity.trace.against.places import users_place
from parity.trace.verdicts import CallVerdict, at
from rbridge.process import kill_group

_MAIN = (
    "import sys, pathlib; sys.path[:] = sys.argv[4:]; "
    f"from {watching.__name__} import run; run(*map(pathlib.Path, sys.argv[1:3]), float(sys.argv[3]))"
)
_START_UP = 120  # seconds for loading our own libraries, which are not on the port's clock


def run_port(port: Path, folder: Path, timeout: float | None) -> int:
    """Its exit status. What it prints goes where it would without us."""
    paths = [str(Path(each).absolute()) for each in sys.path]
    command = [sys.executable, "-c", _MAIN, str(port), str(folder), str(timeout or 0), *paths]
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    try:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(timeout and timeout + _START_UP)
    finally:
        kill_group(process)
    return process.wait()


def on_the_port(port: Path, folder: Path, status: int) -> list[CallVerdict]:
    """A port that did not reach its end is no pass, whatever came before."""
    last = max(folder.glob("*.call"), default=None)
    stack = (folder / "stack").read_text("utf-8", "replace") if (folder / "stack").exists() else ""
    frames: list[Any] = [(file, int(line)) for file, line in re.findall(r'File "(.*)", line (\d+)', stack)]
    end = load(folder / "end") if (folder / "end").exists() else None
    if end and not (end.get("status") == 0 and _is_in_last_statement(port, end["frames"])):
        frames = end["frames"][::-1]
        reason = f"The port {'exited' if 'status' in end else 'stopped'} here: {end['error']}"
    elif stack.startswith("Timeout"):
        reason = "The port ran out of time, and was stopped here. --timeout allows it longer."
    elif status or end is None:
        how = f"crashed ({signal.strsignal(-status)})" if status < 0 else f"quit with status {status}"
        reason = f"The port {how} {'here' if frames else 'at or after this line'}."
    elif not last:
        reason = "The port made no call to pyimpl, scikit-survival, scikit-learn or lifelines, so nothing was checked."
    else:
        return []
    known: dict[str, Any] = (
        {"file": load(last).file, "line": load(last).line} if last else {"file": port.name, "line": 1}
    )
    place = users_place(frames, port) or known
    return [_in_the_port(place["file"], place["line"], Verdict("", Status.NOT_RUN, port.name, reason=reason))]


def children_started(folder: Path, is_python: bool) -> list[tuple[str, int]]:
    """Where the port started a Python that was not watched, or else another program."""
    records = map(load, sorted(folder.glob("*.child")))
    return list(dict.fromkeys((place["file"], place["line"]) for place, kind in records if kind == is_python))


def on_its_children(port: Path, folder: Path) -> list[CallVerdict]:
    reason = (
        "The port starts another Python process here, whose calls cannot be seen. "
        "Do that work with joblib.Parallel, in threads or in the port's own process."
    )
    verdict = Verdict("", Status.NOT_COVERED, port.name, reason=reason)
    return [_in_the_port(*place, verdict) for place in children_started(folder, is_python=True)]


def _in_the_port(file: str, line: int, verdict: Verdict) -> CallVerdict:
    return at(file, line, "", verdict, port_file=file, port_line=line)


def _is_in_last_statement(port: Path, frames: list[tuple[str, int]]) -> bool:
    """`sys.exit(main())` is an ordinary way for a script to end, but an exit inside `main` cuts it short."""
    own = [line for file, line in frames if file == str(port)]
    statement = ast.parse(port.read_bytes()).body[-1]
    return len(own) == 1 and own[0] == (statement.body[-1] if isinstance(statement, ast.If) else statement).lineno
