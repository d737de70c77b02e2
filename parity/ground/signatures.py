"""What a function that we did not write takes."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any


def parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:  # compiled code need not have a signature
        return [inspect.Parameter("data", inspect.Parameter.VAR_POSITIONAL)]


def is_required(parameter: inspect.Parameter) -> bool:
    return parameter.default is parameter.empty and parameter.kind <= parameter.POSITIONAL_OR_KEYWORD


def accepted(function: Callable[..., Any], arguments: Mapping[str, Any], extras: Mapping[str, Any]) -> dict[str, Any]:
    """The `arguments` that it takes, by name or as **keywords, and the `extras` that it asks for by name."""
    listed = parameters(function)
    names = {parameter.name for parameter in listed}
    takes_any = any(parameter.kind == parameter.VAR_KEYWORD for parameter in listed)
    taken = {name: value for name, value in arguments.items() if takes_any or name in names}
    return taken | {name: value for name, value in extras.items() if name in names}
