"""Keeps Python's own housekeeping from slowing imports and compilation, which would each lose a fifth to it."""

import atexit
import gc
import importlib
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

_Result = TypeVar("_Result")

# Python would search all the libraries' objects just before it ends, and again as it unloads their modules. This
# leaves out the first search. Unlike gc.freeze, it still lets every object be finalised.
atexit.register(gc.disable)


def undisturbed(work: Callable[..., _Result], *arguments: Any) -> _Result:
    """For work that makes many objects and little garbage, in deeply nested calls."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return work(*arguments)
    finally:
        if was_collecting:
            gc.enable()


# Python keeps its frames in blocks of 16 kB, and maps and unmaps one whenever a call crosses the end of the last.
# A frame this large gets a block of twice its size, in which all the calls below it fit.
undisturbed.__code__ = undisturbed.__code__.replace(co_stacksize=2**16)


def import_quickly(name: str) -> ModuleType:
    return undisturbed(_import_as_old, name)


def _import_as_old(name: str) -> ModuleType:
    """Then move all objects to the generation that is searched least often, unless the program has frozen some."""
    module = importlib.import_module(name)
    if not gc.get_freeze_count():
        gc.freeze()
        gc.unfreeze()
    return module
