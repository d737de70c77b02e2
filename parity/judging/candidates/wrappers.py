"""Sees through a Pipeline or a search to the estimator inside, and tells an absent output from a broken one."""

import functools
import inspect
from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from parity.procedures.model import AbsentError

_LIBRARIES = ("sklearn.", "sksurv.")


def is_search(model: Any) -> bool:
    return all(hasattr(model, name) for name in ("estimator", "cv", "refit"))


def layers(model: Any) -> Iterator[Any]:
    """The model, then each estimator that it passes the work on to."""
    yield model
    if isinstance(model, Pipeline):
        yield from layers(model.steps[-1][1])
    elif is_search(model):
        yield from layers(getattr(model, "best_estimator_", model.estimator))


def innermost(model: Any) -> Any:
    return list(layers(model))[-1]


class Offered:
    """A fitted candidate, as the readers see it. What it does not have raises AbsentError, and any other error stands.

    `hidden` are attributes that its library has only in order to refuse them.
    """

    def __init__(self, model: Any, hidden: Collection[str] = ()) -> None:
        self.__layers, self.__hidden = list(layers(model)), hidden

    def __getattr__(self, name: str) -> Any:
        for depth, layer in enumerate(self.__layers):
            if name in self.__hidden and _is_a_librarys(layer, name):
                continue
            try:
                found = getattr(layer, name)
            except AttributeError as error:
                if _is_absent(layer, name, error):
                    continue
                raise
            return _after_steps(found, self.__layers[:depth]) if depth and inspect.ismethod(found) else found
        raise AbsentError


def _is_a_librarys(layer: Any, name: str) -> bool:
    owner = next((kind for kind in type(layer).__mro__ if name in vars(kind)), None)
    return owner is not None and owner.__module__.startswith(_LIBRARIES)


def _is_absent(layer: Any, name: str, error: AttributeError) -> bool:
    """A property that exists and raises AttributeError is broken, though `hasattr` would call it absent."""
    declared = inspect.getattr_static(layer, name, None)
    if declared is None:
        return error.name in (None, name)  # or else its __getattr__ failed on something else
    # scikit-learn's wrappers, and its available_if, raise this to say that they lack something.
    is_wrapper = isinstance(layer, Pipeline) or is_search(layer)
    return type(declared).__module__.startswith(_LIBRARIES) or (is_wrapper and _is_a_librarys(layer, name))


def _after_steps(method: Any, outer: list[Any]) -> Any:
    """An inner estimator's method must get its rows as the steps before it leave them."""

    @functools.wraps(method)
    def call(*arguments: Any, **keywords: Any) -> Any:
        if not (arguments and isinstance(X := arguments[0], pd.DataFrame)):
            return method(*arguments, **keywords)
        for layer in outer:
            if isinstance(layer, Pipeline) and len(layer) > 1:
                X = layer[:-1].transform(X)
        return method(X, *arguments[1:], **keywords)

    return call
