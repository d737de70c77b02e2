"""The result of judging a case, as a plain record."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from parity.ground.case import Outputs


class Finding(StrEnum):
    """What a verdict can say. A finding that neither agrees nor differs could not be established.

    This is the base of `Status`, `parity.explain.Match` and `parity.audit.Audit`. Each member is also a string.

    Attributes
    ----------
    agrees : bool
        Whether the finding counts as a pass.
    differs : bool
        Whether a difference was established.
    """

    @property
    def agrees(self) -> bool:
        raise NotImplementedError

    @property
    def differs(self) -> bool:
        raise NotImplementedError


class Status(Finding):
    """How a result compares with R's.

    Attributes
    ----------
    IDENTICAL
        Every value is exactly R's. This agrees.
    WITHIN_TOLERANCE
        Some values are not exactly R's, but each is within its output's tolerance. This agrees.
    EQUIVALENT
        The statistical judge found that the candidate behaves as R does over many seeds. This agrees.
    INCONCLUSIVE
        The comparison ran, but established neither agreement nor a difference.
    CHANGED
        Live R no longer gives its recorded answer. This differs.
    DIFFERS
        The result is not R's. This differs.
    NOT_COVERED
        A traced script made a call that pyimpl cannot repeat.
    NOT_RUN
        There was no answer to compare with.
    """

    IDENTICAL = "identical"
    WITHIN_TOLERANCE = "within tolerance"
    EQUIVALENT = "equivalent"
    INCONCLUSIVE = "inconclusive"
    CHANGED = "changed in R"
    DIFFERS = "differs"
    NOT_COVERED = "not covered"
    NOT_RUN = "not run"

    @property
    def agrees(self) -> bool:
        return self in (Status.IDENTICAL, Status.WITHIN_TOLERANCE, Status.EQUIVALENT)

    @property
    def differs(self) -> bool:
        return self in (Status.CHANGED, Status.DIFFERS)


@dataclass(frozen=True)
class Evidence:
    """Where R's answer came from.

    Attributes
    ----------
    source : {"live", "recorded"}
        Whether R was run just now, or its answer was read from a fixture.
    call : str
        The R call that gave the answer.
    versions : dict of str to str
        The versions of R and of its packages.
    platform : str
        The platform on which R ran.
    """

    source: str
    call: str
    versions: dict[str, str]
    platform: str


@dataclass(frozen=True)
class Divergence:
    """The first value of an output that is not R's.

    Attributes
    ----------
    output : str
        The name of the output.
    where : str
        The place of the value in words, such as a tree and node, or a row and time.
    r : float or str
        R's value.
    other : float or str
        The value on the other side.
    tolerance : str
        The tolerance that was applied, in words.
    n_differing : int
        How many of the output's values differ.
    n_values : int
        How many values were compared.
    worst : str
        A description of the largest gap, if that is elsewhere.
    margin : float or None
        How near the difference came to being a tie, relative to its scale, where that is known.
    position : tuple of int
        The index of the value in the output, counted from 0.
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
    """One measure of a statistical comparison, with the interval for its gap from R.

    Attributes
    ----------
    measure : str
        The name of the measure.
    r : float
        R's mean of what is measured.
    other : float
        The candidate's mean of what is measured.
    low : float
        The lower end of the interval for the gap.
    high : float
        The upper end of that interval.
    margin : float
        The largest gap that is accepted.
    status : Status
        The finding for this measure alone.
    output : str
        The output that was measured.
    where : str
        The place in that output, such as the worst row.
    gap : float
        The estimate of the gap.
    spread : float or None
        R's spread from seed to seed, if the margin is a multiple of it.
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
    """Both sides' outputs, which are kept for drawing. No report holds them.

    Attributes
    ----------
    procedure : str
        The name of the procedure.
    r : dict of str to ndarray
        R's outputs, by name.
    other : dict of str to ndarray
        The other side's outputs, by name.
    """

    procedure: str
    r: "Outputs"
    other: "Outputs"


@dataclass(frozen=True)
class Verdict:
    """The result of judging one case. Test `verdict.status.agrees` to learn whether it passed.

    Attributes
    ----------
    case : str
        The name of the case, or in an audit the label of the claim.
    status : Finding
        What was found. In a comparison with R it is a `Status`.
    subject : str
        What was judged, such as "pyimpl" or a candidate's name.
    evidence : Evidence or None
        Where R's answer came from, if there was one.
    divergence : Divergence or None
        The first value that is not R's, if there is one.
    corrections : tuple of Divergence
        The figures that R gets wrong and that pyimpl by default puts right.
    reason : str
        Why the verdict has its status, where a divergence does not say it all.
    rerun : str
        A command that runs the case again, if there is one.
    seconds : float
        How long the judging took.
    notes : tuple of str
        Remarks that are shown whatever the status, such as arithmetic, a diagnosis, or arguments that could not be
        passed on.
    intervals : tuple of Interval
        The measures of the statistical judge, if it was used.
    changes : tuple of Divergence
        One entry for each output in which live R (`r`) departs from its recorded answer (`other`).
    not_judged : tuple of str
        Whatever the verdict did not look at.
    sides : Sides or None
        Both sides' outputs, for drawing.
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
