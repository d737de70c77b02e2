"""One worker process, from its start to the removal of all that it leaves."""

import contextlib
import math
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rbridge.environment import Environment
from rbridge.errors import RCrashError, RSetupError, RTimeoutError, last_words

_START_SECONDS = 120


class ProcessLostError(Exception):
    """It says how the process ended, in words that follow its name."""

    def __init__(self, status: int, timed_out: bool) -> None:
        super().__init__(f"crashed ({signal.strsignal(-status)})" if status < 0 else f"quit with status {status}")
        self.timed_out = timed_out


class PipedProcess:
    """A process that answers pickled requests. `stop()` ends it with its children, and removes the folder `scratch`."""

    def __init__(self, command: Sequence[Any], scratch: str, **options: Any) -> None:
        self.host = os.getpid()
        self._timed_out = False
        # In a process group of its own, it can be killed whole.
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True, **options)
        self.stop = weakref.finalize(self, _clean_up, self._process, scratch, self.host)

    def is_usable(self) -> bool:
        """A forked child must not share its parent's pipes."""
        return self.host == os.getpid() and self.stop.alive and self._process.poll() is None

    def exchange(self, request: Any, timeout: float | None) -> Any:
        """Send `request`, if there is one, and wait for the reply. Any failure ends the process."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None
        assert replies is not None
        # Native code ignores signals, so a deadline can only be kept by killing it.
        deadline = threading.Timer(min(timeout or math.inf, threading.TIMEOUT_MAX), self._time_out)
        deadline.daemon = True
        try:
            deadline.start()
            if request is not None:
                pickle.dump(request, requests, protocol=4)
                requests.flush()
            return pickle.load(replies)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(2)  # for its own exit status
            raise self._failure(timeout) from None
        except BaseException:  # Ctrl-C: a late reply must not be taken for the next call's
            self.stop()
            raise
        finally:
            deadline.cancel()

    def _time_out(self) -> None:
        self._timed_out = True
        kill_group(self._process)

    def _failure(self, timeout: float | None) -> Exception:
        self.stop()
        return ProcessLostError(self._process.returncode, self._timed_out)


class WorkerProcess(PipedProcess):
    """R's."""

    def __init__(self, environment: Environment) -> None:
        environment.prepare()
        scratch = tempfile.mkdtemp(prefix="parity-r-")
        self._console = Path(scratch, "console.txt")
        try:
            with self._console.open("ab") as console:
                command = [*environment.worker_command(Path(__file__).with_name("worker.py")), scratch]
                super().__init__(command, scratch, stderr=console, env=environment.variables() | {"TMPDIR": scratch})
            self.exchange(None, _START_SECONDS)
        except (OSError, RCrashError, RTimeoutError) as error:
            shutil.rmtree(scratch, ignore_errors=True)
            raise RSetupError(f"R did not start in {environment}. {error}\n{environment.remedy}") from error

    def exchange(self, request: Any, timeout: float | None) -> Any:
        if request is not None:
            os.truncate(self._console, 0)
        return super().exchange(request, timeout)

    def _failure(self, timeout: float | None) -> RCrashError | RTimeoutError:
        console = self._console.read_text("utf-8", errors="replace")
        lost = super()._failure(timeout)
        if self._timed_out:
            return RTimeoutError(
                f"R gave no answer within {timeout:g} s and was stopped. Allow more time or use less data."
            )
        return RCrashError(f"R {lost} before it answered.{last_words(console)}")


def kill_group(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def _clean_up(process: "subprocess.Popen[bytes]", scratch: str, host: int) -> None:
    if host != os.getpid():
        return
    kill_group(process)
    with contextlib.suppress(BrokenPipeError), process:  # leaving the block closes the pipes
        process.wait()
    shutil.rmtree(scratch, ignore_errors=True)
