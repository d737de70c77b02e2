"""Notes where the port starts a process whose calls cannot be seen. A forked one inherits the watch."""

import multiprocessing
import re
import sys
import traceback
from collections.abc import Callable
from itertools import takewhile
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from parity.trace.against import workers
from parity.trace.against.places import is_users

_STARTS = frozenset({"subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "os.exec", "os.fork"})
_PYTHON = re.compile(r"""(python[\d.w]*(\.exe)?|\.py)['"\s]""")


def watch_children(port: Path, note: Callable[[bool], None]) -> None:
    """`note(is_python)` is called as each starts."""
    start = BaseProcess.start

    def watched(process: Any) -> None:
        method = process._start_method or multiprocessing.get_start_method()
        callers = _callers(port)
        # joblib's tasks bring the watch with them. loky replaces a worker from a thread of its own.
        if method != "fork" and "joblib.parallel" not in callers and (method, callers[-1]) != ("loky", "threading"):
            note(True)
        start(process)

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _STARTS:
            return
        if _PYTHON.search(repr(arguments[:2])):
            note(True)
        # Libraries run programs for their own ends, such as to count the cores.
        elif {name.partition(".")[0] for name in _callers(port)} <= {"parity", "subprocess", "os", "asyncio"}:
            note(False)

    BaseProcess.start = watched  # type: ignore[method-assign, assignment]
    sys.addaudithook(on_event)


def _callers(port: Path) -> list[str]:
    """The modules between here and the user's own code."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    names = (None if is_users(each.f_code.co_filename, port) else each.f_globals.get("__name__", "") for each in frames)
    # The port's functions may lose their file's name on the way to a worker.
    return list(map(str, takewhile(lambda name: name not in (None, "__main__", workers.__name__), names)))
