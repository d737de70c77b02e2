"""An R in which nothing has run yet, without the second that starting one takes."""

import contextlib
import os
import sys
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from rbridge.environment import Environment
from rbridge.errors import RBridgeError
from rbridge.session import RSession

_MOST_KEPT = 3
_PRELOAD = [Path(__file__).with_name("fresh.R")]


class _Template(RSession):
    """A worker that only loads packages, and has copies of itself answer."""

    def start_copying(self, packages: tuple[str, ...], prepare: Callable[[RSession], object]) -> None:
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self.close)  # or the worker itself would answer, and keep what each call left
            if not self.call("preload", {"packages": packages}, _PRELOAD)[0]:
                self.close()
                self.call("preload", {"packages": ()}, _PRELOAD)
            prepare(self)
            # R also compiles the worker's functions at their second call, which no copy should wait for.
            self._loaded = super().versions(self.call("loadedNamespaces"))
            self.call("gc")  # a collection in a copy would touch, and so copy, every page
            assert self._worker
            self._worker.exchange("fork", self.timeout)
            on_failure.pop_all()

    def versions(self, packages: Iterable[str]) -> dict[str, str]:
        """A copy need not be asked about what was loaded before it was made."""
        names = ["R", "platform", *packages]
        if all(name in self._loaded for name in names):
            return {name: self._loaded[name] for name in names}
        return super().versions(names[2:])

    @property
    def is_running(self) -> bool:
        return self._worker is not None and self._worker.is_usable()

    @contextlib.contextmanager
    def copy(self) -> Iterator[None]:
        worker = self._worker
        assert worker
        try:
            yield
        finally:
            if worker is self._worker and worker.is_usable():
                with contextlib.suppress(RBridgeError):  # it has then been stopped
                    worker.exchange("leave", self.timeout)
            else:
                self.close()  # a worker that took its place is no copy


class FreshSessions:
    """On Linux each session is a forked copy of an R that has loaded some packages. Elsewhere forking is not safe.

    `prepare` may do, once for all the copies, what each would otherwise do first.
    """

    def __init__(self, prepare: Callable[[RSession], object] = lambda session: None) -> None:
        self._prepare = prepare
        self._idle: OrderedDict[Any, _Template] = OrderedDict()

    @contextlib.contextmanager
    def session(self, environment: Environment, timeout: float | None, packages: Iterable[str]) -> Iterator[RSession]:
        """`packages` may be loaded already, though not attached. What is loaded never depends on earlier sessions."""
        if sys.platform != "linux":
            with RSession(environment, timeout) as session:
                yield session
            return
        variables = {name: value for name, value in environment.variables().items() if name != "PYTEST_CURRENT_TEST"}
        key = environment, tuple(packages), Path.cwd(), frozenset(variables.items()), os.getpid()
        template = self._idle.pop(key, None) or _Template(environment)
        template.timeout = timeout
        try:
            if not template.is_running:
                template.start_copying(key[1], self._prepare)
            with template.copy():
                yield template
        finally:
            self._idle[key] = template
            while len(self._idle) > _MOST_KEPT:
                self._idle.popitem(last=False)[1].close()
