"""Reads a claims file. docs/auditing.md gives the format. It is data: nothing in it is run."""

import difflib
import io
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import Field, ValidationError, create_model

from parity.audit import arithmetic, limits
from parity.audit.analysis import Analysis, Data, Fit, Pec
from parity.audit.claim import Claim, Entry, Incomplete
from parity.audit.classification import ClassificationTable
from parity.audit.groups import TwoGroups
from parity.audit.results import CohortClaim, Figures, ResultClaim
from parity.errors import InputError
from parity.procedures.model import OutcomeKind
from parity.procedures.outcomes.classes import CLASSES
from parity.procedures.outcomes.survival import SURVIVAL
from parity.procedures.registry import MODELS, OUTCOMES
from pyimpl.forest.releases import RELEASES

FORMAT_VERSION = 1
_OWN_FIGURES: dict[str, Any] = {name: (Figures, None) for kind in OUTCOMES for name in kind.own_figures}
KINDS: dict[str, type[Claim]] = {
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
    "cohort": CohortClaim,
    "result": create_model("ResultClaim", __base__=ResultClaim, **_OWN_FIGURES),
}

_MOST_MISTAKES = 10
_LONGEST_MISTAKE = 1000
_Entry = TypeVar("_Entry", bound=Entry)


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
    """Claims are keyed by a label that holds their number. `steps` gives each result's analysis and step."""

    title: str
    source: str
    data: Data | None
    outcome: OutcomeKind
    claims: dict[str, Claim]
    steps: dict[str, tuple[Analysis, int]]
    year: int | None
    version: str | None


def read_claims(path: Path) -> ClaimsFile:
    reader = _Reader()
    claims = reader.read(_parse(path))
    if claims is None or reader.mistakes:
        shown = [mistake[:_LONGEST_MISTAKE] for mistake in reader.mistakes[:_MOST_MISTAKES]]
        more = ["and more"] * (len(reader.mistakes) > _MOST_MISTAKES)
        raise InputError("\n  ".join([f"{path} cannot be used:", *shown, *more]))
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
    """Goes on past a mistake, so that many are reported at once."""

    def __init__(self) -> None:
        self.mistakes: list[str] = []
        self._too_many = False
        self._outcome: OutcomeKind | None = None

    def read(self, content: dict[str, Any]) -> ClaimsFile | None:
        if not (whole := self._entry(_Whole, content, "the file")):
            return None
        data = None if whole.data is None else self._entry(Data, whole.data, "[data]")
        analyses = [self._entry(Analysis, each, f"analysis {at + 1}") for at, each in enumerate(whole.analysis)]
        expanded = list(self._expanded(whole.claim))
        claims = {} if self._too_many else {label: self._claim(label, keys) for label, keys in expanded}
        if not whole.claim:
            self.mistakes.append("It has no [[claim]]. `parity audit --init` writes examples.")
        if self.mistakes:
            return None
        known = {label: claim for label, claim in claims.items() if claim}
        by_name = self._by_name([_with_the_papers(analysis, whole) for analysis in analyses if analysis], data)
        results = {label: claim for label, claim in known.items() if isinstance(claim, ResultClaim)}
        steps = {label: found for label, claim in results.items() if (found := self._step(label, claim, by_name))}
        n_figures: Counter[str] = Counter()
        for label, (analysis, _) in steps.items():
            n_figures[analysis.name] += sum(map(len, results[label].stated.values()))
        self.mistakes += [
            f"analysis {name!r} has over {limits.MOST_RESULT_FIGURES:,} figures claimed of it. Split it."
            for name, n in n_figures.items()
            if n > limits.MOST_RESULT_FIGURES
        ]
        outcome = self._outcome or (CLASSES if data and data.outcome else SURVIVAL)
        return ClaimsFile(whole.title, whole.source, data, outcome, known, steps, whole.year, whole.version)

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
        if len(self.mistakes) > _MOST_MISTAKES:
            return None
        if not (kind := KINDS.get(str(keys.get("kind")))):
            self.mistakes.append(f"{label}, key 'kind': it must be one of {', '.join(KINDS)}.")
            return None
        absent = [name for name in getattr(kind, "inputs", ()) if name not in keys]
        claim = self._entry(kind, keys, label, absent)
        return Incomplete(kind=keys["kind"], missing=absent) if absent else claim

    def _entry(
        self, kind: type[_Entry], keys: dict[str, Any], label: str, excused: Sequence[str] = ()
    ) -> _Entry | None:
        if len(self.mistakes) > _MOST_MISTAKES:
            return None
        try:
            return kind.model_validate(keys)
        except ValidationError as error:
            errors = [each for each in error.errors() if not set(each["loc"][:1]) & set(excused)]
            # A value that may be of several types fails once for each.
            by_place = {_place(label, each["loc"]): each for each in errors[: 10 * _MOST_MISTAKES]}
            self.mistakes += [f"{place}: {_problem(each, kind)}" for place, each in by_place.items()]
            return None

    def _by_name(self, analyses: list[Analysis], data: Data | None) -> dict[str, Analysis]:
        by_name = {analysis.name: analysis for analysis in analyses}
        if len(by_name) < len(analyses):
            self.mistakes.append("Two analyses have the same name. Rename one.")
        for analysis in analyses:
            for step in (step for step in analysis.steps if isinstance(step, Fit | Pec)):
                kind = SURVIVAL if isinstance(step, Pec) else MODELS[step.model].outcome
                self._outcome = self._outcome or kind
                if data and not data.fits(kind):
                    needed = " and ".join(kind.roles) + " without above" * (data.above is not None)
                    self.mistakes.append(f"analysis {analysis.name!r}: {step.model} needs {needed} in [data].")
                elif data and kind is not self._outcome:
                    self.mistakes.append(
                        f"analysis {analysis.name!r}: {step.model} takes {kind.name} as its outcome, and an earlier "
                        f"model {self._outcome.name}. Give each a claims file of its own."
                    )
        return by_name

    def _step(self, label: str, claim: ResultClaim, analyses: dict[str, Analysis]) -> tuple[Analysis, int] | None:
        if claim.line or (not analyses and not claim.analysis):
            return None
        analysis = (
            next(iter(analyses.values()))
            if len(analyses) == 1 and not claim.analysis
            else analyses.get(str(claim.analysis))
        )
        if not analysis:
            self.mistakes.append(f"{label}, key 'analysis': name one of those in the file, {list(analyses)}.")
            return None
        names = [step.name for step in analysis.steps]
        if claim.step and claim.step not in names:
            self.mistakes.append(f"{label}, key 'step': name one of {list(filter(None, names))}.")
            return None
        return analysis, names.index(claim.step) if claim.step else len(names) - 1


def _with_the_papers(analysis: Analysis, whole: _Whole) -> Analysis:
    version = analysis.version or (whole.version if analysis.forests else None)
    return analysis.model_copy(update={"year": analysis.year or whole.year, "version": version})


def _place(label: str, location: tuple[Any, ...]) -> str:
    if location[:1] == ("steps",) and len(location) > 1:
        label, location = f"{label}, step {location[1] + 1}", location[3:]
    return f"{label}, key {location[0]!r}" if location else label


def _problem(error: Any, kind: type[Entry]) -> str:
    if error["type"] == "missing":
        return "it is needed."
    if error["type"] != "extra_forbidden":
        return str(error["msg"]).removeprefix("Value error, ").removesuffix(".") + "."
    if len(error["loc"]) > 1:
        return "this step has no such key."
    close = difflib.get_close_matches(str(error["loc"][0]).lower(), kind.model_fields, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(kind.model_fields)}."
    return f"there is no such key. {hint}"
