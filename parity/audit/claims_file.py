"""Reads a claims file. docs/auditing.md gives the format. It is data: nothing in it is run."""

import io
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from parity.audit import arithmetic, limits
from parity.audit.claim import Claim, Entry, Incomplete
from parity.audit.classification import ClassificationTable
from parity.audit.groups import TwoGroups
from parity.audit.mistakes import Mistakes
from parity.errors import InputError
from pyimpl.forest.releases import RELEASES

if TYPE_CHECKING:
    from parity.audit.plan import Plan

FORMAT_VERSION = 1
_KINDS: dict[str, type[Claim]] = {
    "difference": arithmetic.Difference,
    "ratio": arithmetic.Ratio,
    "change": arithmetic.Change,
    "total": arithmetic.Total,
    "product": arithmetic.Product,
    "order": arithmetic.Order,
    "listing": arithmetic.Listing,
    "bootstrap": arithmetic.Bootstrap,
    "percentage": arithmetic.Percentage,
    "interval": arithmetic.Interval,
    "two_groups": TwoGroups,
    "classification_table": ClassificationTable,
}
_KINDS_WITH_DATA = ("cohort", "result")


class _Whole(Entry):
    format: int = FORMAT_VERSION
    title: str = "Audit"
    source: str = ""
    year: int | None = Field(None, ge=1990, le=2100)
    version: Literal[tuple(each.version for each in RELEASES)] | None = None  # type: ignore[valid-type]
    data: dict[str, Any] | None = None
    analysis: list[dict[str, Any]] = Field(default_factory=list, max_length=limits.MOST_ANALYSES)
    claim: list[dict[str, Any]] = Field(default_factory=list)


@dataclass(frozen=True)
class ClaimsFile:
    """Claims are keyed by a label that holds their number. A file of arithmetic alone has no `plan`."""

    title: str
    source: str
    claims: dict[str, Claim]
    plan: "Plan | None"


def read_claims(path: Path, needs_plan: bool) -> ClaimsFile:
    reader = _Reader()
    claims = reader.read(_parse(path), needs_plan)
    if claims is None or reader.mistakes:
        raise InputError("\n  ".join([f"{path} cannot be used:", *reader.mistakes.shown()]))
    return claims


def _parse(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            stored = file.read(limits.MOST_BYTES + 1)  # a pipe has no size to ask for
        if len(stored) > limits.MOST_BYTES:
            raise _past_limit(path, f"over {limits.MOST_BYTES:,} bytes")
        text = io.TextIOWrapper(io.BytesIO(stored), "utf-8-sig").read()
        if excess := limits.excess_in(text):
            raise _past_limit(path, excess)
        content = tomllib.loads(text)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. `parity audit --init` writes a claims file.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Text and figures need straight quotes, as in "12.4%".'
        ) from None
    if isinstance(version := content.get("format"), int) and version > FORMAT_VERSION:
        raise InputError(f"{path} has format {version}. Upgrade r-parity to read it.")
    if limits.count_values(content) > limits.MOST_VALUES:
        raise _past_limit(path, f"over {limits.MOST_VALUES:,} values")
    return content


def _past_limit(path: Path, excess: str) -> InputError:
    return InputError(f"{path} has {excess}, which is past the limit for a claims file. Shorten it, or split it.")


class _Reader:
    def __init__(self) -> None:
        self.mistakes, self._kinds, self._too_many = Mistakes(), dict(_KINDS), False

    def read(self, content: dict[str, Any], needs_plan: bool) -> ClaimsFile | None:
        if not (whole := self.mistakes.entry(_Whole, content, "the file")):
            return None
        expanded, planner = list(self._expanded(whole.claim)), None
        needs_plan = needs_plan or any(keys.get("kind") in _KINDS_WITH_DATA for _, keys in expanded)
        if needs_plan or whole.data is not None or whole.analysis:
            from parity.audit.plan import PlanReader  # which loads every model

            planner = PlanReader(whole.data, whole.analysis, self.mistakes)
            self._kinds |= planner.kinds
        claims = {} if self._too_many else {label: self._claim(label, keys) for label, keys in expanded}
        if not whole.claim:
            self.mistakes.append("It has no [[claim]]. `parity audit --init` writes examples.")
        if self.mistakes:
            return None
        known = {label: claim for label, claim in claims.items() if claim}
        plan = planner.plan(known, whole.year, whole.version) if planner else None
        return ClaimsFile(whole.title, whole.source, known, plan)

    def _expanded(self, claims: list[dict[str, Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each table in `each` makes a claim of its own, with the keys that they share."""
        n_claims = n_values = 0
        for number, keys in enumerate(claims, 1):
            shared, rows = {name: value for name, value in keys.items() if name != "each"}, keys.get("each", [{}])
            if not (isinstance(rows, list) and rows and all(isinstance(row, dict) for row in rows)):
                self.mistakes.append(f"claim {number}, key 'each': it must be a list of tables, such as [{{ n = 9 }}].")
                continue
            n_claims += len(rows)
            n_values += len(rows) * limits.count_values(shared) + limits.count_values(rows)
            if n_claims > limits.MOST_CLAIMS or n_values > limits.MOST_VALUES:
                most = f"{limits.MOST_CLAIMS:,} claims with {limits.MOST_VALUES:,} values"
                self.mistakes.append(f"claim {number}: a file may have {most}, counting those of 'each'. Split it.")
                self._too_many = True
                return
            for at, row in enumerate(rows, 1):
                where = ", ".join(part["where"] for part in (shared, row) if isinstance(part.get("where"), str))
                label = f"claim {number}" + (f".{at}" if "each" in keys else "") + (f" ({where})" if where else "")
                yield label, shared | row

    def _claim(self, label: str, keys: dict[str, Any]) -> Claim | None:
        if self.mistakes.are_too_many:
            return None
        if not (kind := self._kinds.get(str(keys.get("kind")))):
            self.mistakes.append(f"{label}, key 'kind': it must be one of {', '.join([*_KINDS, *_KINDS_WITH_DATA])}.")
            return None
        absent = [name for name in getattr(kind, "inputs", ()) if name not in keys]
        claim = self.mistakes.entry(kind, keys, label, absent)
        return Incomplete(kind=keys["kind"], missing=absent) if absent else claim
