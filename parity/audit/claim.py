"""What every claim has, what can be found of it, and how its figures are written."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated, Any, ClassVar, NamedTuple

from pydantic import BaseModel, ConfigDict, PlainValidator

from parity.audit.limits import LARGEST_FIGURE
from parity.errors import InputError
from parity.ground.printed import Printed
from parity.ground.verdict import Evidence, Finding, Verdict

_LARGEST_COUNT = 10**9


class Audit(Finding):
    """What an audit found of one claim.

    Attributes
    ----------
    CONSISTENT
        The figures can all be true together. This agrees.
    REPRODUCED
        A rerun gives the figure to its printed digits. This agrees.
    WITHIN_SEED_VARIATION
        No seed was given, and reruns on other seeds give such figures. This agrees.
    INCONSISTENT
        The figures cannot all be true, though this does not say which is wrong. This differs.
    NOT_REPRODUCED
        The data or the rerun gives something else. This differs.
    CANNOT_BE_CHECKED
        Something that the check needs is missing. The verdict's notes name it.
    """

    CONSISTENT = "consistent"
    REPRODUCED = "reproduced"
    WITHIN_SEED_VARIATION = "within seed variation"
    INCONSISTENT = "inconsistent"
    NOT_REPRODUCED = "not reproduced"
    CANNOT_BE_CHECKED = "cannot be checked"

    @property
    def agrees(self) -> bool:
        return self in (Audit.CONSISTENT, Audit.REPRODUCED, Audit.WITHIN_SEED_VARIATION)

    @property
    def differs(self) -> bool:
        return self in (Audit.INCONSISTENT, Audit.NOT_REPRODUCED)


_WORST_FIRST = (Audit.INCONSISTENT, Audit.NOT_REPRODUCED, Audit.CANNOT_BE_CHECKED, Audit.WITHIN_SEED_VARIATION)


class Judgement(NamedTuple):
    """`working` is the arithmetic behind the finding, a line at a time."""

    finding: Audit
    working: list[str]
    not_judged: tuple[str, ...] = ()

    @classmethod
    def on_consistency(cls, holds: bool, working: list[str]) -> "Judgement":
        return cls(Audit.CONSISTENT if holds else Audit.INCONSISTENT, working)

    @classmethod
    def together(cls, parts: Sequence["Judgement"]) -> "Judgement":
        findings = [part.finding for part in parts]
        worst = next((finding for finding in _WORST_FIRST if finding in findings), findings[0])
        working = [line for part in parts for line in part.working]
        return cls(worst, working, tuple(what for part in parts for what in part.not_judged))

    @classmethod
    def lacking(cls, what: str) -> "Judgement":
        return cls(Audit.CANNOT_BE_CHECKED, [f"Missing: {what}."])

    def as_verdict(self, label: str, subject: str = "the stated figures", evidence: Evidence | None = None) -> Verdict:
        return Verdict(label, self.finding, subject, evidence, notes=tuple(self.working), not_judged=self.not_judged)


def _figure(value: Any) -> Printed:
    if isinstance(value, int | float):
        raise ValueError(
            f'{value!r} is not in quotes, so any trailing zeros are lost. Quote it as printed, such as "0.70".'
        )
    try:
        return _within_limit(Printed.parse(value))
    except InputError as error:
        raise ValueError(str(error)) from None


def _within_limit(figure: Printed) -> Printed:
    if max(abs(figure.value), figure.unit) > LARGEST_FIGURE:
        raise ValueError(f"A figure may be up to {LARGEST_FIGURE:.0e} in size. Give it in a larger unit.")
    return figure


def _rate(value: Any) -> Printed:
    figure = _figure(value)
    if figure.value > 1 and not figure.percent:
        raise ValueError(f'"{figure}" is above 1. If it is a percentage, write "{figure}%".')
    return figure


def _count(value: Any) -> int:
    if isinstance(value, str) and (figure := _figure(value)).unit == 1 and not figure.percent:
        value = int(figure.value)
    if type(value) is not int or not 0 <= value <= _LARGEST_COUNT:
        raise ValueError(f"{value!r} is not a count. Give a whole number from 0 to {_LARGEST_COUNT:,}.")
    return value


def _quantity(value: Any) -> Printed:
    if type(value) is not int:
        return _figure(value)
    exact = Fraction(value)
    return _within_limit(Printed(f"{value:,}", exact, exact, exact, Fraction(1), percent=False))


Figure = Annotated[Printed, PlainValidator(_figure)]
Rate = Annotated[Printed, PlainValidator(_rate)]
Count = Annotated[int, PlainValidator(_count)]
Quantity = Annotated[Printed, PlainValidator(_quantity)]  # a whole number without quotes is exact


class Entry(BaseModel):
    """A table of a claims file."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class Claim(Entry):
    kind: str
    where: str = ""


class ClaimWithoutData(Claim):
    # The figures that a paper may not give. Leaving one out is no mistake, but nothing can then be said.
    inputs: ClassVar[tuple[str, ...]] = ()

    def judge(self) -> Judgement:
        raise NotImplementedError


class Incomplete(ClaimWithoutData):
    missing: list[str]

    def judge(self) -> Judgement:
        return Judgement.lacking(", ".join(self.missing))
