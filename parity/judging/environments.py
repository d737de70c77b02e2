"""The R that --r names."""

from parity.errors import InputError
from rbridge import default_environment, named_environment
from rbridge.environment import Environment


def chosen_environment(name: str | None) -> Environment:
    try:
        return default_environment() if name is None else named_environment(name)
    except ValueError as error:
        raise InputError(f"--r: {error}") from None
