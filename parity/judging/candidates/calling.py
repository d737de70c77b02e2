"""Calls code that we did not write."""

import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from parity.errors import InputError

_NOT_THE_USERS = (*(sysconfig.get_path(name) for name in ("stdlib", "purelib")), str(Path(__file__).parents[2]), "<")


class CandidateError(Exception):
    """The candidate raised, ended, or gave something that cannot be read."""


@dataclass
class Notes:
    """What a run has to tell the user.

    `unused` are R's arguments that the candidate was not given, and `by_rank` the quantities that its library
    defines otherwise than R.
    """

    remarks: list[str] = field(default_factory=list)
    unused: dict[str, Any] = field(default_factory=dict)
    by_rank: set[str] = field(default_factory=set)
    is_seeded: bool = True

    def lines(self) -> tuple[str, ...]:
        listed = ", ".join(f"{name}={_shown(value)}" for name, value in self.unused.items())
        return (*self.remarks, *([f"No counterpart in the candidate, so given to R alone: {listed}."] * bool(listed)))


def _shown(value: Any) -> Any:
    return "..." if hasattr(value, "shape") else value  # an array has a value for each of the user's rows


@contextmanager
def blamed_on_candidate(task: str = "") -> Iterator[None]:
    try:
        yield
    except (InputError, CandidateError, KeyboardInterrupt):
        raise
    except BaseException as error:  # neither its sys.exit(0) nor its pytest.skip may pass for agreement
        raise CandidateError(f"{task and f'{task}, '}{describe_error(error)}") from error


def describe_error(error: BaseException) -> str:
    """The error, and the last line of the user's own code that it passed through."""
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(_NOT_THE_USERS)
    ]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"
