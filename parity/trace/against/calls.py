"""A call in Python: one that the port made, or the one that repeats a call of R's."""

import ast
import inspect
import math
import pickle
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import Any

import pyimpl.metrics
from parity.ground.case import Array
from parity.procedures.calls import Call, NotCoveredError, Step
from pyimpl import RRandom

METRICS = [name for name in pyimpl.metrics.__all__ if name.islower() and name != "pec_grid"]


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
    def label(self) -> str:
        return f"{self.subclass or self.owner.__name__}.{self.name}" if self.owner else self.name

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def r_defects(self) -> bool:
        return bool(self.parameters.get("r_defects", self.arguments.get("r_defects")))

    def perform(self, model: Any = None) -> Any:
        """In pyimpl. A method other than `fit` needs the `model`."""
        if self.owner is None:
            return getattr(pyimpl.metrics, self.name)(**self.arguments)
        stream = RRandom(self.seed)
        if self.state is not None:
            stream.random_seed = self.state
        model = self.owner() if self.is_fit else model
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


def from_step(call: Call, step: Step, fit: PythonCall | None) -> tuple[PythonCall, Callable[[Any], Any]]:
    """The one fit, method or metric in a step, and a function that does the rest of the step with its result."""
    from parity.trace.replay import PUBLIC  # which the port's process has no use for

    names = {**call.inputs, "stream": None, "r_defects": True}
    if fit and fit.owner:
        names |= {"model": fit.owner(**fit.parameters), "X_train": fit.arguments.get("X")}
    own = Template(step.expression).get_identifiers()
    tree = ast.parse(Template(step.expression).substitute({name: name for name in own}), mode="eval")
    names = PUBLIC | {"inf": math.inf, "nan": math.nan} | names
    found = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and _is_subject(node.func)]
    if len(found) != 1:
        raise NotCoveredError("pyimpl does not repeat it in one call")

    def without(node: ast.Call) -> Any:
        return eval(ast.unparse(node), names | {"_as_given": lambda *positional, **named: (positional, named)})

    (node,) = found
    try:
        function = eval(ast.unparse(node.func), names)
        arguments = bound(function, *without(ast.Call(ast.Name("_as_given"), node.args, node.keywords)))
    except NameError:
        raise NotCoveredError("pyimpl does not repeat it in one call") from None
    estimator = getattr(function, "__self__", None)
    parameters = {} if estimator is None else estimator.get_params(deep=False)
    parameters.pop("random_state", None)
    owner = None if estimator is None else type(estimator)
    place: dict[str, Any] = {"model": call.model, "made": call.made, "file": call.file, "line": call.line}
    rest = ast.unparse(tree).replace(ast.unparse(node), "_result")
    return (
        PythonCall("pyimpl", owner, function.__name__, arguments, parameters, call.usual_state, **place),
        lambda result: eval(rest, names | {"_result": result}),
    )


def _is_subject(function: ast.expr) -> bool:
    if isinstance(function, ast.Name):
        return function.id in METRICS
    if not isinstance(function, ast.Attribute) or function.attr == "set_params":
        return False
    target = function.value
    while isinstance(target, ast.Call) and getattr(target.func, "attr", "") == "set_params":
        target = target.func.value  # type: ignore[attr-defined]
    return function.attr == "fit" or getattr(target, "id", "") == "model"


def load(path: Path) -> Any:
    return pickle.loads(path.read_bytes())
