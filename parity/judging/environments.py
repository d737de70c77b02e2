"""The R that --r names."""

from contextlib import AbstractContextManager, nullcontext

from parity.errors import InputError
from rbridge import PinnedEnvironment, default_environment, named_environment
from rbridge.environment import Environment
from rbridge.pins import DEFAULT_VERSION, R_VARIABLE
from rbridge.variables import variable_set


def chosen_environment(name: str | None) -> Environment:
    try:
        return default_environment() if name is None else named_environment(name)
    except ValueError as error:
        raise InputError(f"--r: {error}") from None


def as_default(name: str | None) -> AbstractContextManager[None]:
    """Within it, that R is the default of this process and of its children."""
    if name is None:
        return nullcontext()
    chosen_environment(name)  # refuses a bad name before any work is done
    return variable_set(R_VARIABLE, name)


def is_reference(environment: Environment) -> bool:
    """Whether it is the R that gave the shipped answers."""
    return isinstance(environment, PinnedEnvironment) and environment.version == DEFAULT_VERSION
