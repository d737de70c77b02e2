"""How kernels are compiled: without the GIL, cached on disk, and announced on the first run."""

import functools
import hashlib
import logging
import re
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite.binding import add_symbol
from numba.core import event
from numba.core.runtime import _nrt_python
from numba.extending import overload_method

from pyimpl.housekeeping import undisturbed
from pyimpl.jit.linking import KernelCompiler, LinkOnly

_ROOT = Path(__file__).parents[1]
_Function = TypeVar("_Function", bound=Callable[..., Any])
# Kernels allocate nothing, so reference counting (an atomic operation per array per call) is off.
_ALWAYS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_CALLED_BY_KERNELS = {"no_cpython_wrapper": True, "pipeline_class": LinkOnly}


@functools.cache
def _source(path: Path) -> bytes:
    return path.read_bytes()


@functools.cache
def _files_of(module: bytes) -> list[Path]:
    path = _ROOT.joinpath(*module.decode().split("."))
    return list(path.glob("*.py")) if path.is_dir() else [path.with_suffix(".py")]


@functools.cache
def _source_digest(part: str) -> str:
    """Of all the source that the kernels in this `part` of pyimpl can hold.

    That is its modules with compiled code or with named tuples, whose methods a kernel may call, and all they import.
    """
    own = [*(_ROOT / part).rglob("*.py"), *_ROOT.glob(f"{part}.py")]
    waiting, found = [path for path in own if re.search(rb"pyimpl\.jit|NamedTuple", _source(path))], set()
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            for name in re.findall(rb"\nfrom pyimpl\.(\S+) import", b"\n" + _source(path)):
                waiting += _files_of(name)
    return hashlib.sha256(b"".join(map(_source, sorted(found)))).hexdigest()[:10]


def _compile(function: _Function, **options: Any) -> _Function:
    compiled = numba.njit(function, **_ALWAYS, **options)
    # numba would compile a callee once for a counter that starts as a literal 0, and again for the same as an integer.
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda types, keywords: resolve(tuple(map(numba.types.unliteral, types)), keywords)
    return cast(_Function, compiled)


# numba links its runtime only when it first compiles. A kernel from disk may call it too, as one that takes a
# Generator does.
for _name, _address in _nrt_python.c_helpers.items():
    add_symbol(_name if _name.startswith("_") else f"NRT_{_name}", _address)


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls. It works on arrays that the caller allocates."""
    # numba notices a change only in the kernel's own file. Naming the cache entry after all the source that it can hold
    # keeps a change in a step or a constant, wherever it is, from leaving stale machine code in use.
    function.__qualname__ += "_" + _source_digest(function.__module__.partition(".")[2].partition(".")[0])
    compiled: Any = _compile(function, cache=True, pipeline_class=KernelCompiler)
    compiled.compile = functools.partial(undisturbed, compiled.compile)
    # Before it loads machine code, numba would import all that it needs to compile any, which is a sixth of a second.
    compiled._cache.load_overload = compiled._cache._load_overload
    # It would also distrust its cache once a file's date changes, as it does in each new installation or checkout.
    compiled._cache._cache_file._source_stamp = function.__qualname__
    # Two processes that saved different signatures at one moment could both take the next number for their file.
    compiled._cache._cache_file._data_name = lambda _: f"{function.__qualname__}.{secrets.token_hex(6)}.nbc"
    return cast(_Function, compiled)


def step(function: _Function) -> _Function:
    """Compile a function that only kernels call. It is inlined into them."""
    return _compile(function, forceinline=True, **_CALLED_BY_KERNELS)


def routine(function: _Function) -> _Function:
    """As `step`, but left as a call: inlining a large function in many places only slows compilation."""
    return _compile(function, **_CALLED_BY_KERNELS)


def method(declaration: _Function) -> _Function:
    """Declare a method that kernels may call on any named tuple whose class defines it.

    The class's own definition is compiled as a `step`. It is chosen at compile time, so the call costs nothing, and a
    kernel is compiled once for each class that it is given.
    """
    name, options = declaration.__name__, {"forceinline": True, **_ALWAYS, **_CALLED_BY_KERNELS}

    @functools.wraps(declaration)  # numba reads the parameters from here
    def definition(record: Any, *arguments: Any) -> Any:
        return getattr(record.instance_class, name, None)

    overload_method(numba.types.BaseNamedTuple, name, jit_options=options, strict=False)(definition)
    return declaration


on_first_compilation: list[Callable[[], None]] = []


class _CompileNotice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, compilation: Any) -> None:
        if not self.given and compilation.data["dispatcher"].py_func.__module__.startswith("pyimpl."):
            self.given = True
            logging.getLogger("pyimpl").warning(
                "Compiling kernels for this machine, which takes some seconds. Later runs load them from disk."
            )
            for callback in on_first_compilation:
                callback()

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
