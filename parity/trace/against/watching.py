"""Runs in the port's own process, and writes a record of each call that it makes to the libraries."""

import faulthandler
import functools
import importlib.util
import inspect
import io
import os
import pickle
import pkgutil
import runpy
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from parity.trace.against.calls import METRICS, PythonCall, bound
from parity.trace.against.children import watch_children
from parity.trace.against.places import users_place
from parity.trace.against.workers import Context, watch_joblib
from pyimpl import RRandom
from pyimpl.frames import as_pandas

_LIBRARIES = ("pyimpl", "sklearn", "sksurv", "lifelines")
_SENDABLE = {*_LIBRARIES, "parity", "numpy", "pandas", "scipy", "pyarrow", "numba", *sys.stdlib_module_names}
_MODULES = (
    *("pyimpl.metrics", "sklearn.metrics", "sksurv.metrics", "sksurv.nonparametric", "sksurv.compare"),
    *("lifelines", "lifelines.utils", "lifelines.statistics"),
)
_SCORES = ("_score", "_error", "_loss", "_matrix", "_curve", "_report", "_estimator", "_test", "auc", "_survival")
# These pass the work on to another estimator, whose calls are the ones to see.
_WRAPPERS = ("sklearn.pipeline", "sklearn.model_selection")


def library_of(thing: Any) -> str:
    return str(getattr(thing, "__module__", None) or "builtins").partition(".")[0]


class _Pickler(pickle.Pickler):
    """Refuses the user's own classes and functions, which must not run in the process that judges."""

    def reducer_override(self, thing: Any) -> Any:
        if (isinstance(thing, type) or inspect.isfunction(thing)) and library_of(thing) not in _SENDABLE:
            raise pickle.PicklingError(f"it holds the port's own {thing.__name__}")
        return NotImplemented


def _pickled(value: Any) -> bytes:
    _Pickler(buffer := io.BytesIO()).dump(value)
    return buffer.getvalue()


def _library_class(kind: type) -> type | None:
    return next((each for each in kind.__mro__ if library_of(each) in _LIBRARIES and hasattr(each, "fit")), None)


def _plain(result: Any) -> Any:
    """A fit as one of the library's own class, without what a subclass has added."""
    if not (owner := _library_class(type(result))) or owner is type(result):
        return result
    plain: Any = object.__new__(owner)
    vars(plain).update({name: value for name, value in vars(result).items() if library_of(value) in _SENDABLE})
    return plain


class _Function:
    """A watched function. It is pickled as the library's own, so that parallel workers can still be sent it."""

    def __init__(self, function: Any, module: str, watcher: "Watcher") -> None:
        functools.update_wrapper(self, function)
        self._function, self._module, self._watcher = function, module, watcher

    def __call__(self, *positional: Any, **named: Any) -> Any:
        return self._watcher.call(self._function, "", positional, named)

    def __reduce__(self) -> Any:
        return pkgutil.resolve_name, (f"{self._module}:{self._function.__name__}",)


class Watcher:
    def __init__(self, port: Path, folder: Path) -> None:
        self._port, self._folder = port, folder
        self._thread = threading.local()
        self.fits: weakref.WeakKeyDictionary[Any, str] = weakref.WeakKeyDictionary()
        self._awaited = set(_MODULES)

    def __reduce__(self) -> Any:
        return _watcher, (self._port, self._folder)

    @property
    def context(self) -> Context:
        return getattr(self._thread, "context", Context())

    @context.setter
    def context(self, context: Context) -> None:
        self._thread.context = context

    def place(self) -> dict[str, Any]:
        """A thread that was handed a library's function has no line of the user's, so the main thread's stands in."""

        def place_of(top: Any) -> dict[str, Any]:
            stack = traceback.walk_stack(top) if top else ()
            return users_place(((frame.f_code.co_filename, line) for frame, line in stack), self._port)

        return (
            place_of(sys._getframe())
            or self.context.place
            or place_of(sys._current_frames().get(threading.main_thread().ident or 0))
            or {"file": self._port.name, "line": 1}
        )

    def new_key(self) -> str:
        return f"{self.context.order}{time.monotonic_ns():020d}"

    def _new_file(self) -> Path:
        return self._folder / f"{self.new_key()}-{os.getpid()}-{threading.get_ident()}.part"

    def _note_child(self, is_python: bool) -> None:
        (path := self._new_file()).write_bytes(pickle.dumps((self.place(), is_python)))
        path.replace(path.with_suffix(".child"))

    def start(self) -> None:
        watch_joblib(self)
        watch_children(self._port, self._note_child)
        waiting = [BaseEstimator]
        while waiting:
            self._watch_class(kind := waiting.pop())
            waiting += kind.__subclasses__()

        def on_subclass(kind: Any, /, **named: Any) -> None:
            super(BaseEstimator, kind).__init_subclass__(**named)
            self._watch_class(kind)

        BaseEstimator.__init_subclass__ = classmethod(on_subclass)
        for name in self._awaited & sys.modules.keys():
            self._watch_module(sys.modules[name])
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        """Watches a library once the port has imported it."""
        if name not in self._awaited:
            return None
        self._awaited.remove(name)
        spec: Any = importlib.util.find_spec(name)
        if spec:
            execute = spec.loader.exec_module

            def execute_and_watch(module: ModuleType) -> None:
                execute(module)
                self._watch_module(module)

            spec.loader.exec_module = execute_and_watch
        return spec

    def _watch_module(self, module: ModuleType) -> None:
        for name, value in list(vars(module).items()):
            if name.startswith("_") or library_of(value) != module.__name__.partition(".")[0]:
                continue
            if isinstance(value, type):
                self._watch_class(value)
            elif inspect.isfunction(value) and (name in METRICS or "concordance" in name or name.endswith(_SCORES)):
                setattr(module, name, _Function(value, module.__name__, self))

    def _watch_class(self, kind: type) -> None:
        owner = _library_class(kind)
        if not owner or owner.__module__.startswith(_WRAPPERS):
            return
        if not (hasattr(owner, "predict") or library_of(owner) == "lifelines"):
            return
        for name in dir(owner):
            is_wanted = name in ("fit", "score", "decision_function") or name.startswith(("predict", "staged_"))
            if not (is_wanted or (library_of(owner) == "pyimpl" and not name.startswith(("_", "get_", "set_")))):
                continue
            definer = next((each for each in kind.__mro__ if name in vars(each)), None)
            if definer and inspect.isfunction(method := vars(definer)[name]) and not hasattr(method, "_is_watched"):
                setattr(definer, name, self._watched(name, method))

    def _watched(self, name: str, method: Callable[..., Any]) -> Any:
        @functools.wraps(method)
        def watched(*positional: Any, **named: Any) -> Any:
            return self.call(method, name, positional, named)

        vars(watched)["_is_watched"] = True
        return watched

    def call(self, function: Any, method: str, positional: tuple[Any, ...], named: dict[str, Any]) -> Any:
        """`method` is its name, if it is one. A library's own calls are part of the one that the port made."""
        if (context := self.context).is_busy or not (call := self._read(function, method, positional, named)):
            return function(*positional, **named)
        self.context = replace(context, is_busy=True)
        try:
            before = _pickled_call(call)  # since the call may change its inputs
            result = function(*positional, **named)
            if is_lazy := isinstance(result, Iterator):
                result = list(result)
            self._write(call, before, positional[0] if call.is_fit else result)
        finally:
            self.context = context
        return (each for each in result) if is_lazy else result

    def _read(self, function: Any, method: str, positional: Any, named: dict[str, Any]) -> PythonCall | None:
        owner = _library_class(type(positional[0])) if method and positional else None
        try:
            arguments = bound(getattr(owner, method) if method else function, positional, named)
        except (TypeError, AttributeError):  # a subclass with other arguments is seen where it calls its parent
            return None
        call = PythonCall(library_of(owner or function), owner, method or function.__name__, arguments, **self.place())
        if owner is None:
            return call
        model = positional[0]
        names = inspect.signature(owner).parameters if isinstance(model, BaseEstimator) else ()
        parameters = {name: getattr(model, name) for name in names if hasattr(model, name)}
        source = parameters.pop("random_state", None)
        return replace(
            call,
            parameters=parameters,
            state=source.random_seed if isinstance(source, RRandom) else None,
            seed=int(source) if isinstance(source, int | np.integer) else None,
            model="" if call.trains else self.fits.get(model, ""),
            subclass="" if type(model) is owner else type(model).__name__,
        )

    def _write(self, call: PythonCall, before: bytes, result: Any) -> None:
        path = self._new_file()
        if is_model := bool(_library_class(type(result))):
            self.fits[result] = path.stem
        if is_model and call.library != "pyimpl":  # it is judged by fitting it again, and only a curve is read
            result = getattr(result, "survival_function_", None)
        try:
            path.with_suffix(".result").write_bytes(_pickled(_plain(result)))
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            before = _pickled(_unreadable(call, error))
        path.write_bytes(before)
        path.replace(path.with_suffix(".call"))


def _pickled_call(call: PythonCall) -> bytes:
    try:
        return _pickled(replace(call, arguments={name: as_pandas(value) for name, value in call.arguments.items()}))
    except (pickle.PicklingError, TypeError, AttributeError, ValueError) as error:
        return _pickled(_unreadable(call, error))


def _unreadable(call: PythonCall, error: Exception) -> PythonCall:
    return replace(call, arguments={}, parameters={}, unreadable=str(error))


@functools.cache
def _watcher(port: Path, folder: Path) -> Watcher:
    """The one of this process."""
    watcher = Watcher(port, folder)
    watcher.start()
    return watcher


def run(port: Path, folder: Path, timeout: float | None) -> None:
    """As `python PORT` would in its folder. The file `end` says how it ended, and `stack` where it was cut off."""
    os.chdir(port.parent)
    sys.argv, sys.path[:0] = [port.name], [str(port.parent)]
    _watcher(port, folder)
    own = os.getpid()
    stack = os.open(folder / "stack", os.O_WRONLY | os.O_CREAT)
    faulthandler.enable(stack, all_threads=False)
    if timeout:
        faulthandler.dump_traceback_later(timeout, file=stack, exit=True)
    end: dict[str, Any] = {}
    try:
        runpy.run_path(str(port), run_name="__main__")
    except BaseException as error:
        frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        frames += [(error.filename or "", error.lineno)] if isinstance(error, SyntaxError) else []
        end = {"frames": frames, "error": f"{type(error).__name__}: {error}"}
        end |= {"status": error.code or 0} if isinstance(error, SystemExit) else {}
    if os.getpid() == own:  # a forked child may come here too
        (folder / "end").write_bytes(pickle.dumps(end))
