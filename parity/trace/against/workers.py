"""Carries the watch into joblib's workers. They stay the threads or processes that they are, so no result changes."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Protocol
from weakref import WeakKeyDictionary

import joblib
from sklearn.base import BaseEstimator

_DEEPEST = 6


@dataclass(frozen=True)
class Context:
    """What a thread is working for. `place` is the port's line that sent the work, and `order` starts each call's key.

    It `is_busy` inside a watched call.
    """

    place: dict[str, Any] = field(default_factory=dict)
    order: str = ""
    is_busy: bool = False


class Watch(Protocol):
    """A watcher, which is unpickled as that of the process which receives it."""

    context: Context
    fits: WeakKeyDictionary[Any, str]

    def place(self) -> dict[str, Any]: ...

    def new_key(self) -> str: ...


def watch_joblib(watcher: Watch) -> None:
    run = joblib.Parallel.__call__

    def watched(parallel: Any, iterable: Iterable[Any]) -> Any:
        sent = Context(watcher.place(), watcher.new_key(), watcher.context.is_busy)

        def task(number: int, function: Any, positional: Any, named: Any) -> Any:
            # Calls are paired in the order of their tasks, whichever ends first.
            context = replace(sent, order=f"{sent.order}-{number:012d}-")
            fits = _fits_in(watcher, [getattr(function, "__self__", None), positional, named])
            # The watcher comes first, so that a worker is watched before it looks up the function.
            return _run_task, (watcher, context, os.getpid(), fits, function, positional, named), {}

        return run(parallel, (task(number, *each) for number, each in enumerate(iterable)))

    joblib.Parallel.__call__ = watched


def _run_task(
    watcher: Watch, context: Context, sender: int, fits: Any, function: Callable[..., Any], positional: Any, named: Any
) -> Any:
    watcher.fits.update(fits)
    before, watcher.context = watcher.context, context
    try:
        result = function(*positional, **named)
    finally:
        watcher.context = before
    return result if os.getpid() == sender else _Returned(watcher, result)


@dataclass
class _Returned:
    """It is unpickled as the result itself, whose fits keep their keys."""

    watcher: Watch
    result: Any

    def __reduce__(self) -> Any:
        return _receive, (self.watcher, self.result, _fits_in(self.watcher, self.result))


def _receive(watcher: Watch, result: Any, fits: Any) -> Any:
    watcher.fits.update(fits)
    return result


def _fits_in(watcher: Watch, value: Any) -> list[tuple[Any, str]]:
    """Each with its key. Pickled along with `value`, they arrive as the very copies that it then holds."""

    def models(value: Any, depth: int) -> Iterator[Any]:
        if isinstance(value, BaseEstimator) and isinstance(value, Hashable) and value in watcher.fits:
            yield value
        elif depth and isinstance(value, BaseEstimator | dict | list | tuple):
            held = vars(value) if isinstance(value, BaseEstimator) else value
            for each in held.values() if isinstance(held, dict) else held:
                yield from models(each, depth - 1)

    return [(model, watcher.fits[model]) for model in models(value, _DEEPEST)] if watcher.fits else []
