"""The result of judging a case, as a plain record."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from parity.ground.case import Outputs


class Finding(StrEnum):
    """What a verdict can say. One that neither agrees nor differs could not be established."""

    @property
    def agrees(self) -> bool:
        raise NotImplementedError

    @property
    def differs(self) -> bool:
        raise NotImplementedError


class Status(Finding):
    """How something compares with R."""

    IDENTICAL = "identical"
    WITHIN_TOLERANCE = "within tolerance"
    EQUIVALENT = "equivalent"
    INCONCLUSIVE = "inconclusive"
    CHANGED = "changed in R"
    DIFFERS = "differs"
    NOT_RUN = "not run"

    @property
    def agrees(self) -> bool:
        return self in (Status.IDENTICAL, Status.WITHIN_TOLERANCE, Status.EQUIVALENT)

    @property
    def differs(self) -> bool:
        return self in (Status.CHANGED, Status.DIFFERS)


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

    `margin` is how close the call was, relative to its scale, where that is known. `position` counts from 0.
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
    position: tuple[int, ...] = ()


@dataclass(frozen=True)
class Interval:
    """One measure of a statistical comparison: the `gap` from R lies from `low` to `high`, and may be up to `margin`.

    `r` and `other` are the sides' means of what is measured, in `output` and at `where`. If the margin is a multiple
    of R's spread from seed to seed, that is `spread`.
    """

    measure: str
    r: float
    other: float
    low: float
    high: float
    margin: float
    status: Status
    output: str = ""
    where: str = ""
    gap: float = 0.0
    spread: float | None = None

    @property
    def share_of_margin(self) -> float:
        """How far the interval reaches or, if it lies beyond its margin, where it starts."""
        ends = abs(self.low), abs(self.high)
        return (min(ends) if self.status.differs else max(ends)) / self.margin


@dataclass(frozen=True)
class Sides:
    """Both sides' outputs, for drawing. No report holds them."""

    procedure: str
    r: "Outputs"
    other: "Outputs"


@dataclass(frozen=True)
class Verdict:
    """`subject` is what was set against R. `corrections` are figures that pyimpl by default puts right.

    `notes` are shown whatever the status: arithmetic, a diagnosis, arguments that could not be passed on.
    `not_judged` names whatever the verdict did not look at.
    `changes` has one entry for each output in which live R (`r`) departs from its recorded answer (`other`).
    """

    case: str
    status: Finding
    subject: str = "pyimpl"
    evidence: Evidence | None = None
    divergence: Divergence | None = None
    corrections: tuple[Divergence, ...] = ()
    reason: str = ""
    rerun: str = ""
    seconds: float = 0.0
    notes: tuple[str, ...] = ()
    intervals: tuple[Interval, ...] = ()
    changes: tuple[Divergence, ...] = ()
    not_judged: tuple[str, ...] = ()
    sides: Sides | None = field(default=None, repr=False, compare=False)


def tally(verdicts: Sequence[Verdict]) -> dict[Finding, int]:
    """The count of each finding that these verdicts could have had."""
    counts = Counter(verdict.status for verdict in verdicts)
    return {finding: counts[finding] for finding in (type(verdicts[0].status) if verdicts else Status)}


AGREED, DIFFERED, BAD_INPUT, NOT_ESTABLISHED = range(4)


def exit_status(verdicts: Iterable[Verdict]) -> int:
    statuses = {verdict.status for verdict in verdicts}
    if any(status.differs for status in statuses):
        return DIFFERED
    return AGREED if statuses and all(status.agrees for status in statuses) else NOT_ESTABLISHED
