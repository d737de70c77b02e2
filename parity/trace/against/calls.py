"""A call in Python: one that the port made, or the one that repeats a call of R's."""

import inspect
import pickle
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyimpl.metrics
from parity.ground.case import Array
from pyimpl import RRandom

METRICS = [name for name in pyimpl.metrics.__all__ if name.islower() and name != "pec_grid"]
TRAINING_METHODS = ("fit", "tune", "tune_nodesize")


@dataclass(frozen=True)
class PythonCall:
    """`owner` is the library's class, if `name` is a method, and `parameters` are then the estimator's.

    `state` is that of the RRandom which it was given, and `seed` the number if it was given one instead.
    `model` and `made` are keys of fits. `subclass` names the user's own class, if the estimator is of one.
    """

    library: str
    owner: type | None
    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    parameters: Mapping[str, Any] = field(default_factory=dict)
    state: Array | None = None
    seed: int | None = None
    model: str = ""
    made: str = ""
    file: str = ""
    line: int = 0
    subclass: str = ""
    unreadable: str = ""

    @property
    def is_fit(self) -> bool:
        return self.owner is not None and self.name == "fit"

    @property
    def trains(self) -> bool:
        """Whether it is given training rows, and so needs no earlier fit."""
        return self.owner is not None and self.name in TRAINING_METHODS

    @property
    def label(self) -> str:
        return f"{self.subclass or self.owner.__name__}.{self.name}" if self.owner else self.name

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def r_defects(self) -> bool:
        return bool(self.parameters.get("r_defects", self.arguments.get("r_defects")))

    def perform(self, model: Any = None) -> Any:
        """In pyimpl. A method that is given no training rows needs the `model`."""
        if self.owner is None:
            return getattr(pyimpl.metrics, self.name)(**self.arguments)
        stream = RRandom(self.seed)
        if self.state is not None:
            stream.random_seed = self.state
        model = self.owner() if self.trains else model
        result = getattr(model.set_params(**self.parameters, random_state=stream), self.name)(**self.arguments)
        return list(result) if isinstance(result, Iterator) else result


def bound(function: Callable[..., Any], positional: Any, named: Mapping[str, Any]) -> dict[str, Any]:
    """Every argument by its name, defaults included. Raises TypeError if they do not fit."""
    signature = inspect.signature(function)
    given = signature.bind(*positional, **named)
    given.apply_defaults()
    arguments: dict[str, Any] = {}
    for name, value in given.arguments.items():
        arguments |= value if signature.parameters[name].kind == inspect.Parameter.VAR_KEYWORD else {name: value}
    return {name: value for name, value in arguments.items() if name != "self"}


def load(path: Path) -> Any:
    return pickle.loads(path.read_bytes())
