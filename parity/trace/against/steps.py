"""The Python calls in the step that repeats a call of R's."""

import ast
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from string import Template
from typing import Any, NamedTuple

from parity.procedures.calls import Call, NotCoveredError, Step
from parity.trace.against.calls import METRICS, TRAINING_METHODS, PythonCall, bound
from parity.trace.replay import PUBLIC


class Part(NamedTuple):
    """`rest` takes a result of this call, and gives the step's own."""

    call: PythonCall
    rest: Callable[[Any], Any]


def parts_of(call: Call, step: Step, fit: PythonCall | None) -> list[Part]:
    """One fit or method, or any number of metrics. `fit` made the model that the step uses."""
    template = Template(step.expression)
    source = template.substitute({name: name for name in template.get_identifiers()})
    names = PUBLIC | {"inf": math.inf, "nan": math.nan, "stream": None, "r_defects": True, **call.inputs}
    if fit and fit.owner:
        names |= {"model": fit.owner(**fit.parameters), "X_train": fit.arguments.get("X")}
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    methods = [node for node in calls if _is_on_a_model(node.func)]
    if len(methods) == 1 and _is_an_estimators(methods[0], names):
        parts = [Part(_method(methods[0], names), lambda result: result)]
    else:
        parts = [] if {"model", "stream"} & set(template.get_identifiers()) else _metrics(source, names)
    if not parts:
        raise NotCoveredError("pyimpl repeats it by other means than a model's method or a metric")
    own: dict[str, Any] = {"state": call.usual_state, "model": call.model, "made": call.made}
    return [Part(replace(each.call, **own), each.rest) for each in parts]


def _is_on_a_model(function: ast.expr) -> bool:
    if not isinstance(function, ast.Attribute) or function.attr == "set_params":
        return False
    return function.attr in TRAINING_METHODS or ast.unparse(function).startswith("model.")


def _is_an_estimators(node: ast.Call, names: dict[str, Any]) -> bool:
    """A step's model may also be an earlier result, such as a forest's subsamples, whose methods are not watched."""
    name = ast.unparse(node.func).rpartition(".")[2]
    return name in TRAINING_METHODS or hasattr(names.get("model"), name)


def _method(node: ast.Call, names: dict[str, Any]) -> PythonCall:
    """Its arguments are evaluated, and it is not run."""
    method = eval(ast.unparse(node.func), names)
    binding = ast.unparse(ast.Call(ast.Name("_bind"), node.args, node.keywords))
    arguments = eval(binding, names | {"_bind": lambda *positional, **named: bound(method, positional, named)})
    parameters = method.__self__.get_params(deep=False)
    parameters.pop("random_state", None)
    return PythonCall("pyimpl", type(method.__self__), method.__name__, arguments, parameters)


def _metrics(source: str, names: dict[str, Any]) -> list[Part]:
    calls: list[PythonCall] = []
    results: list[Any] = []

    def record(name: str, /, *positional: Any, **named: Any) -> Any:
        calls.append(PythonCall("pyimpl", None, name, bound(PUBLIC[name], positional, named)))
        results.append(calls[-1].perform())
        return results[-1]

    def rest(number: int, result: Any) -> Any:
        given = iter([*results[:number], result, *results[number + 1 :]])
        return eval(source, names | dict.fromkeys(METRICS, lambda *positional, **named: next(given)))

    eval(source, names | {name: partial(record, name) for name in METRICS})
    return [Part(call, partial(rest, number)) for number, call in enumerate(calls)]
