"""One worker process, from its start to the removal of all that it leaves."""

import contextlib
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import weakref
from pathlib import Path
from typing import Any

from rbridge.environment import Environment
from rbridge.errors import RCrashError, RSetupError, RTimeoutError

_START_SECONDS = 120
_CONSOLE_LINES_SHOWN = 8


class WorkerProcess:
    def __init__(self, environment: Environment) -> None:
        environment.prepare()
        self.host = os.getpid()
        scratch = tempfile.mkdtemp(prefix="parity-r-")
        self._console = Path(scratch, "console.txt")
        self._timed_out = False
        try:
            with self._console.open("ab") as console:
                self._process = subprocess.Popen(
                    [environment.python, "-I", Path(__file__).with_name("worker.py"), scratch],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=console,
                    env=environment.variables() | {"TMPDIR": scratch},
                    start_new_session=True,  # its own process group, which can be killed whole
                )
            self.stop = weakref.finalize(self, _clean_up, self._process, scratch, self.host)
            self.exchange(None, _START_SECONDS)
        except (OSError, RCrashError, RTimeoutError) as error:
            shutil.rmtree(scratch, ignore_errors=True)
            raise RSetupError(f"R did not start in {environment}. {error}\n{environment.remedy}") from error

    def is_usable(self) -> bool:
        """A forked child must not share its parent's pipes."""
        return self.host == os.getpid() and self.stop.alive and self._process.poll() is None

    def exchange(self, request: Any, timeout: float | None) -> Any:
        """Send `request`, if there is one, and wait for the reply. Any failure ends the worker."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None
        assert replies is not None
        # R ignores signals while in native code, so a deadline can only be kept by killing it.
        deadline = threading.Timer(timeout or threading.TIMEOUT_MAX, self._time_out)
        deadline.daemon = True
        try:
            deadline.start()
            if request is not None:
                os.truncate(self._console, 0)
                pickle.dump(request, requests, protocol=4)
                requests.flush()
            return pickle.load(replies)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise self._failure(timeout) from None
        except BaseException:  # Ctrl-C: a late reply must not be taken for the next call's
            self.stop()
            raise
        finally:
            deadline.cancel()

    def _time_out(self) -> None:
        self._timed_out = True
        _kill(self._process)

    def _failure(self, timeout: float | None) -> RCrashError | RTimeoutError:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(2)  # for its own exit status
        console = self._console.read_text("utf-8", errors="replace").strip().splitlines()
        self.stop()
        if self._timed_out:
            return RTimeoutError(
                f"R gave no answer within {timeout:g} s and was stopped. Allow more time or use less data."
            )
        status = self._process.returncode
        cause = f"crashed ({signal.strsignal(-status)})" if status < 0 else f"quit with status {status}"
        last_words = "".join(f"\n  {line[:200]}" for line in console[-_CONSOLE_LINES_SHOWN:] if line.strip())
        return RCrashError(f"R {cause} before it answered." + (last_words and f" It last printed:{last_words}"))


def _kill(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def _clean_up(process: "subprocess.Popen[bytes]", scratch: str, host: int) -> None:
    if host != os.getpid():
        return
    _kill(process)
    with contextlib.suppress(BrokenPipeError), process:  # leaving the block closes the pipes
        process.wait()
    shutil.rmtree(scratch, ignore_errors=True)
