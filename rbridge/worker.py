"""The R side of the bridge. It runs on a Python that has only the standard library and rpy2.

Requests and replies are pickles of plain built-in values. An R object is None, or a triple
(type, contents, attributes); `rbridge.values` maps those to numpy and pandas. After the request "fork", a copy of
the process answers, and each request "leave" puts a new copy in its place.
"""

import contextlib
import mmap
import os
import pickle
import shutil
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any, BinaryIO

_BYTES_EACH = {"double": 8, "integer": 4, "logical": 4}


def take_over_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the host's pipes off standard input and output, which R and its packages use."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def end_self(scratch: str) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


def end_with_host(host: int, scratch: str) -> None:
    """A busy R never notices that its host was killed."""
    while os.getppid() == host:
        time.sleep(0.2)
    end_self(scratch)


class EmbeddedR:
    def __init__(self) -> None:
        from rpy2 import rinterface
        from rpy2.rinterface_lib import embedded, openrlib

        embedded.set_initoptions(("rpy2", "--vanilla", "--quiet", "--no-echo"))
        rinterface.initr(interactive=False)
        self.r = rinterface
        self.ffi = openrlib.ffi
        self.base = rinterface.baseenv
        helpers = self.base["new.env"](parent=rinterface.globalenv)
        self.base["sys.source"](str(Path(__file__).with_name("worker.R")), helpers)
        self.guarded_call = helpers["guarded_call"]
        self.with_attributes = helpers["with_attributes"]

    def memory_of(self, vector: Any, kind: str) -> Any:
        """rpy2's own `memoryview` needs either numpy or a part that has to be compiled."""
        return self.ffi.buffer(vector._R_GET_PTR(vector.__sexp__._cdata), len(vector) * _BYTES_EACH[kind])

    def to_r(self, value: Any) -> Any:
        if value is None:
            return self.r.NULL
        kind, contents, attributes = value
        if kind == "list":
            vector = self.r.ListSexpVector([self.to_r(item) for item in contents])
        elif kind == "character":
            vector = self.r.StrSexpVector([self.r.NA_Character if text is None else text for text in contents])
        else:
            vector = self.base["vector"](kind, len(contents) // _BYTES_EACH[kind])
            if contents:
                self.memory_of(vector, kind)[:] = contents
        if not attributes:
            return vector
        return self.with_attributes(vector, **{name: self.to_r(item) for name, item in attributes.items()})

    def from_r(self, vector: Any) -> Any:
        kind = self.base["typeof"](vector)[0]
        contents: Any
        if kind == "NULL":
            return None
        if kind == "list":
            contents = [self.from_r(item) for item in vector]
        elif kind == "character":
            contents = [text if isinstance(text, str) else None for text in vector]
        else:
            contents = self.memory_of(vector, kind)[:] if len(vector) else b""
        return kind, contents, {name: self.from_r(vector.do_slot(name)) for name in vector.list_attrs()}

    def answer(self, request: Any) -> Any:
        return self.from_r(self.guarded_call(self.to_r(request)))


def fork_copy(has_left: mmap.mmap) -> bool:
    """Returns True in a copy of this process, and False in this one once the copy has left. A crash ends both."""
    has_left[0] = 0
    if (copy := os.fork()) == 0:
        return True
    # A copy that leaves only stops. Its memory takes longer to free than a small call takes, so that is not waited for.
    while True:
        child, state = os.waitpid(-1, os.WUNTRACED)
        if child == copy and (has_left[0] or not os.WIFSTOPPED(state)):
            break
    if not has_left[0]:
        status = os.waitstatus_to_exitcode(state)
        if status < 0:
            with contextlib.suppress(OSError):  # SIGKILL has no handler
                signal.signal(-status, signal.SIG_DFL)
            os.kill(os.getpid(), -status)
        os._exit(status)
    os.kill(copy, signal.SIGKILL)
    usual = signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.killpg(0, signal.SIGTERM)  # whatever the copy has left running
    signal.signal(signal.SIGTERM, usual)
    return False


def serve(scratch: str) -> None:
    requests, replies = take_over_pipes()
    threading.Thread(target=end_with_host, args=(os.getppid(), scratch), daemon=True).start()
    r, has_left = EmbeddedR(), mmap.mmap(-1, 1)

    def send(reply: Any) -> None:
        pickle.dump(reply, replies, protocol=4)
        replies.flush()

    with contextlib.suppress(EOFError, BrokenPipeError):
        send("ready")
        while True:
            request = pickle.load(requests)
            if request == "leave":
                has_left[0] = 1
                signal.raise_signal(signal.SIGSTOP)
            elif request == "fork":
                folder = r.base["tempdir"]()[0]
                send("ready")
                while not fork_copy(has_left):  # the host goes on while the next copy is made
                    shutil.rmtree(folder, ignore_errors=True)
                    Path(folder).mkdir(0o700)
                    send("ready")
            else:
                send(r.answer(request))
    end_self(scratch)


if __name__ == "__main__":
    sys.path += sys.argv[1:-1]  # the folder of rpy2, if we supplied it
    serve(sys.argv[-1])
