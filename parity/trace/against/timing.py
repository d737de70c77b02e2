"""Holds the statistical judge to --timeout. One fit may take any time, and only a process can be stopped within it."""

import os
import pickle
import sys
import tempfile
import threading
import time
import warnings
from typing import Any

from parity.ground.verdict import Status, Verdict
from parity.procedures.calls import NotCoveredError
from parity.trace.against.libraries import judge_model
from pyimpl import DataWarning
from rbridge.process import PipedProcess, ProcessLostError
from rbridge.worker import end_with_host, take_over_pipes

_SERVE = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(sys.argv[1])"


class TimedJudge:
    """`timeout` is in seconds, for all of its models together."""

    def __init__(self, timeout: float | None) -> None:
        self._timeout, self._spent = timeout, 0.0
        self._process: PipedProcess | None = None

    def judge(self, *arguments: Any) -> Verdict:
        """Takes the arguments of `judge_model`."""
        if not self._timeout:
            return judge_model(*arguments)
        try:
            if (left := self._timeout - self._spent) > 0:
                return self._within(left, arguments)
        except ProcessLostError as lost:
            if not lost.timed_out:
                return Verdict("", Status.NOT_RUN, reason=f"Its data agree, but the statistical judge {lost}.")
        reason = f"Its data agree, but the statistical judge was stopped after {self._timeout:g} s."
        return Verdict("", Status.NOT_RUN, reason=f"{reason} --timeout allows it longer.")

    def _within(self, seconds: float, arguments: tuple[Any, ...]) -> Verdict:
        if not (self._process and self._process.is_usable()):
            scratch = tempfile.mkdtemp(prefix="parity-judge-")
            self._process = PipedProcess([sys.executable, "-c", _SERVE, scratch, *sys.path], scratch)
            self._process.exchange(None, None)  # loading our own libraries is not on the clock
        started = time.monotonic()
        try:
            reply: Verdict | NotCoveredError = self._process.exchange(arguments, seconds)
        finally:
            self._spent += time.monotonic() - started
        if isinstance(reply, NotCoveredError):
            raise reply
        return reply

    def close(self) -> None:
        if self._process:
            self._process.stop()


def serve(scratch: str) -> None:
    requests, replies = take_over_pipes()
    threading.Thread(target=end_with_host, args=(os.getppid(), scratch), daemon=True).start()
    warnings.simplefilter("ignore", DataWarning)
    reply: Verdict | NotCoveredError | None = None
    while True:
        pickle.dump(reply, replies)
        replies.flush()
        try:
            reply = judge_model(*pickle.load(requests))
        except NotCoveredError as error:
            reply = error
        except EOFError:
            return
