"""Calls R functions with Python values."""

import functools
import threading
import warnings
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

from rbridge.choice import default_environment
from rbridge.environment import Environment
from rbridge.errors import RError, RWarning
from rbridge.process import WorkerProcess

DEFAULT_TIMEOUT = 600.0


class RSession:
    """R in a worker process, so that nothing R does can end your program.

    The worker starts on the first call, and again after any call that ended it. Calls from several threads take turns.
    Use the session in a `with` block, or call `close`.

    Parameters
    ----------
    environment : PinnedEnvironment or OwnEnvironment, optional
        The R to run. The default is `default_environment()`.
    timeout : float or None, default=600
        The seconds allowed for each call. None sets no limit.
    """

    def __init__(self, environment: Environment | None = None, timeout: float | None = DEFAULT_TIMEOUT) -> None:
        self.environment = environment or default_environment()
        self.timeout = timeout
        self._worker: WorkerProcess | None = None
        self._turn = threading.Lock()

    def call(
        self, function: str, arguments: Mapping[str, Any] | None = None, scripts: Iterable[str | PathLike[str]] = ()
    ) -> Any:
        """Call an R function with Python values. R's warnings are issued as `RWarning`.

        Parameters
        ----------
        function : str
            The name of the function.
        arguments : mapping, optional
            Its arguments by name. They travel as values, and are never pasted into R source.
        scripts : iterable of path, optional
            R files to source first. They go into a new scope, in which the function is then called.

        Returns
        -------
        object
            The function's result, with vectors as numpy arrays.

        Raises
        ------
        RError
            If the R code raises an error.
        RTimeoutError
            If R gives no answer within the timeout.
        RCrashError
            If R crashes or quits.
        RSetupError
            If R cannot be installed or started.
        """
        from rbridge.values import decode, encode  # pandas, which merely starting Rscript does without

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
        """Ask R for its version and those of some packages.

        Parameters
        ----------
        packages : iterable of str
            The names of the R packages.

        Returns
        -------
        dict of str to str
            The version of R, its platform, and the version of each package or "not installed".
        """
        found = self.call("versions", {"packages": list(packages)}, [Path(__file__).with_name("versions.R")])
        return {name: version[0] for name, version in found.items()}

    def close(self) -> None:
        """Stop the worker. A later call starts a new one."""
        if self._worker is not None:
            self._worker.stop()
            self._worker = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


@functools.cache
def shared_session() -> RSession:
    """Get the one session that the whole process shares, which saves a second of start-up on each use.

    Returns
    -------
    RSession
        The same session on every call.
    """
    return RSession()
