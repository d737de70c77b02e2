"""The result of judging a case, as a plain record."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    IDENTICAL = "identical"
    WITHIN_TOLERANCE = "within tolerance"
    EQUIVALENT = "equivalent"
    INCONCLUSIVE = "inconclusive"
    DIFFERS = "differs"
    NOT_RUN = "not run"

    @property
    def agrees(self) -> bool:
        return self in (Status.IDENTICAL, Status.WITHIN_TOLERANCE, Status.EQUIVALENT)


@dataclass(frozen=True)
class Evidence:
    """Where R's answer came from: `source` is "live" or "recorded"."""

    source: str
    call: str
    versions: dict[str, str]
    platform: str


@dataclass(frozen=True)
class Divergence:
    """The first value of an output that is not R's. `worst` describes the largest gap, if that is elsewhere.

    `margin` is how close the call was, relative to its scale, where that is known.
    """

    output: str
    where: str
    r: float | str
    other: float | str
    tolerance: str
    n_differing: int
    n_values: int
    worst: str = ""
    margin: float | None = None


@dataclass(frozen=True)
class Verdict:
    """`subject` is what was set against R. `corrections` are figures that pyimpl by default puts right."""

    case: str
    status: Status
    subject: str = "pyimpl"
    evidence: Evidence | None = None
    divergence: Divergence | None = None
    corrections: tuple[Divergence, ...] = ()
    reason: str = ""
    rerun: str = ""
    seconds: float = 0.0


AGREED, DIFFERED, BAD_INPUT, NOT_ESTABLISHED = range(4)


def exit_status(verdicts: Iterable[Verdict]) -> int:
    statuses = {verdict.status for verdict in verdicts}
    if Status.DIFFERS in statuses:
        return DIFFERED
    return AGREED if statuses and all(status.agrees for status in statuses) else NOT_ESTABLISHED
