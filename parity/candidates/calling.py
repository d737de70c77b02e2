"""Calls code that we did not write."""

import inspect
import sysconfig
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from parity.errors import InputError

_NOT_THE_USERS = (*(sysconfig.get_path(name) for name in ("stdlib", "purelib")), str(Path(__file__).parents[1]), "<")


class CandidateError(Exception):
    """The candidate raised, or gave something that cannot be read."""


@dataclass
class Notes:
    """What a run has to tell the user. `unused` are R's arguments that the candidate was not given."""

    remarks: list[str] = field(default_factory=list)
    unused: dict[str, Any] = field(default_factory=dict)

    def lines(self) -> tuple[str, ...]:
        listed = ", ".join(f"{name}={value}" for name, value in self.unused.items())
        return (*self.remarks, *([f"No counterpart in the candidate, so given to R alone: {listed}."] * bool(listed)))


@contextmanager
def blamed_on_candidate() -> Iterator[None]:
    try:
        yield
    except (InputError, CandidateError):
        raise
    except (Exception, SystemExit) as error:  # its sys.exit(0) must not pass for agreement
        raise CandidateError(describe_error(error)) from error


def describe_error(error: BaseException) -> str:
    """The error, and the last line of the user's own code that it passed through."""
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(_NOT_THE_USERS)
    ]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"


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
