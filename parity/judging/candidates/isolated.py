"""Runs a candidate's code in a process of its own, so that an exit, a crash or a hang ends in a verdict."""

import os
import pickle
import sys
import tempfile
import threading
from collections.abc import Collection
from typing import Any

from parity.errors import InputError
from parity.ground.case import Case, Outputs
from parity.judging.candidates.calling import CandidateError, Notes
from parity.judging.candidates.finding import find
from parity.judging.candidates.local import LocalCode, Traits
from rbridge.process import PipedProcess, ProcessLostError
from rbridge.worker import end_self, end_with_host, take_over_pipes

# The host's path comes first, since it is what finds both parity and the candidate.
_SERVE = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(sys.argv[1])"


class IsolatedCode:
    """`timeout` is in seconds, for importing it and for each run. A process that is lost is started again."""

    def __init__(self, text: str, timeout: float | None) -> None:
        self._text, self._timeout = text, timeout
        self._process: PipedProcess | None = None
        self._import_failure: CandidateError | None = None
        self.has_timed_out = False

    def traits(self) -> Traits:
        try:
            traits: Traits = self._call("traits")
        except CandidateError as error:
            self._import_failure = error
            return Traits()
        return traits

    def run(self, case: Case, wanted: Collection[str], withheld: Collection[str]) -> tuple[Outputs, Notes]:
        result: tuple[Outputs, Notes] = self._call("run", case, list(wanted), withheld)
        return result

    def close(self) -> None:
        if self._process:
            self._process.stop()

    def _call(self, method: str, *arguments: Any) -> Any:
        if self._import_failure:
            raise self._import_failure
        try:
            if not (self._process and self._process.is_usable()):
                scratch = tempfile.mkdtemp(prefix="parity-candidate-")
                self._process = PipedProcess([sys.executable, "-c", _SERVE, scratch, *sys.path], scratch)
                self._process.exchange(None, None)  # loading our own libraries is not on the candidate's clock
            reply = self._process.exchange((self._text, method, arguments), self._timeout)
        except ProcessLostError as lost:
            self.has_timed_out |= lost.timed_out
            if lost.timed_out:
                message = f"it gave no answer within {self._timeout:g} s and was stopped. --timeout allows it longer."
                raise CandidateError(message) from None
            raise CandidateError(f"its process {lost} before it answered.") from None
        if isinstance(reply, Exception):
            raise reply
        return reply


def serve(scratch: str) -> None:
    requests, replies = take_over_pipes()
    if hasattr(os, "register_at_fork"):  # a child that kept the pipe open would hide its parent's crash
        os.register_at_fork(after_in_child=replies.close)
    threading.Thread(target=end_with_host, args=(os.getppid(), scratch), daemon=True).start()
    code, reply = None, None
    while True:
        try:
            sys.stdout.flush()
            pickle.dump(reply, replies)
            replies.flush()
            text, method, arguments = pickle.load(requests)
        except (EOFError, BrokenPipeError):
            end_self(scratch)
        try:
            code = code or LocalCode.checked(text, find(text))
            reply = getattr(code, method)(*arguments)
        except (InputError, CandidateError) as error:
            reply = error
        except KeyboardInterrupt:  # the user's Ctrl-C does not reach this process
            reply = CandidateError("it raised KeyboardInterrupt")
