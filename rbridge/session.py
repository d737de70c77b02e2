"""Calls R functions with Python values."""

import functools
import threading
import warnings
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

from rbridge.environment import Environment, default_environment
from rbridge.errors import RError, RWarning
from rbridge.process import WorkerProcess
from rbridge.values import decode, encode

DEFAULT_TIMEOUT = 600.0


class RSession:
    """R in a worker process, started on the first call and again after any call that ended it.

    Calls from several threads take turns. `timeout` is in seconds for each call; None waits for ever.
    """

    def __init__(self, environment: Environment | None = None, timeout: float | None = DEFAULT_TIMEOUT) -> None:
        self.environment = environment or default_environment()
        self.timeout = timeout
        self._worker: WorkerProcess | None = None
        self._turn = threading.Lock()

    def call(
        self, function: str, arguments: Mapping[str, Any] | None = None, scripts: Iterable[str | PathLike[str]] = ()
    ) -> Any:
        """Source the `scripts` into a new scope, and call `function` there with named `arguments`."""
        paths = [str(Path(script).absolute()) for script in scripts]
        request = encode({"name": function, "arguments": arguments, "scripts": paths})
        with self._turn:
            if self._worker is None or not self._worker.is_usable():
                self.close()
                self._worker = WorkerProcess(self.environment)
            reply = decode(self._worker.exchange(request, self.timeout))
        for message in reply["warnings"]:
            warnings.warn(f"R warned in {function}(): {message}", RWarning, stacklevel=2)
        if "error" in reply:
            raise RError(f"R stopped in {function}(): {reply['error'][0].strip()}")
        return reply["value"]

    def versions(self, packages: Iterable[str]) -> dict[str, str]:
        """The version of R, its platform, and the version of each package or "not installed"."""
        found = self.call("versions", {"packages": list(packages)}, [Path(__file__).with_name("versions.R")])
        return {name: version[0] for name, version in found.items()}

    def close(self) -> None:
        if self._worker is not None:
            self._worker.stop()
            self._worker = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


@functools.cache
def shared_session() -> RSession:
    """One session for the whole process, which saves a second of start-up on each use."""
    return RSession()
