"""A comparison in words: with its values for the person who runs the test, and without them for a reviewer."""

import textwrap

import numpy as np

from parity.golden.matching import MOST_NAMED, Mismatch, Part
from parity.golden.result import Result
from parity.ground.case import Array
from parity.ground.tolerances import Tolerance
from parity.ground.verdict import Verdict
from parity.views.terminal import place


def with_values(mismatch: Mismatch, subject: str, tolerance: Tolerance) -> list[str]:
    lines = [f"  {place(each)}: R {each.r}, {subject} {each.other}" for each in mismatch.named]
    lines += [f"  also {part.path}{_positions(part.unnamed)}" for part in mismatch.parts if len(part.unnamed)]
    lines += _totals(mismatch, tolerance)
    if worst := next((each for each in mismatch.named if each.worst), None):
        lines.append(f"worst in {worst.output} at {worst.worst}")
    return lines


def without_values(mismatch: Mismatch, tolerance: Tolerance) -> list[str]:
    parts = [_counted(part) for part in mismatch.parts[:MOST_NAMED]]
    more = f"; and {len(mismatch.parts) - MOST_NAMED:,} more" * (len(mismatch.parts) > MOST_NAMED)
    return [*_totals(mismatch, tolerance), f"The differences are in {'; '.join(parts)}{more}."]


def agreement(result: Result, tolerance: Tolerance) -> str:
    n_values = _size(result)
    return f"{n_values:,} value{'s' * (n_values != 1)} compared; tolerance: {tolerance}"


def of_verdict(verdict: Verdict) -> list[str]:
    """Of a built-in procedure, without values. A candidate's error may quote the data, so that is left out too."""
    not_judged = [f"Not judged: {'; '.join(verdict.not_judged)}."] * bool(verdict.not_judged)
    if found := verdict.divergence:
        counts = f"{found.n_differing:,} of {found.n_values:,} values differ; tolerance: {found.tolerance}"
        return [f"{verdict.subject} first differs in {found.output}, where {counts}", *not_judged]
    if verdict.status.differs:
        return [f"{verdict.subject} gave no result to compare."]
    corrected = [f"R gets {each.output} wrong, and {verdict.subject} gets it right." for each in verdict.corrections]
    return [*filter(None, [verdict.reason]), *verdict.notes, *corrected, *not_judged]


def _size(result: Result) -> int:
    return int(result.values.size) + sum(map(_size, result.items))


def _counted(part: Part) -> str:
    return part.path + f" ({part.n_differing:,} of {part.n_values:,} values)" * (part.n_values > 1)


def _totals(mismatch: Mismatch, tolerance: Tolerance) -> list[str]:
    values = f"{mismatch.n_differing:,} of {mismatch.n_values:,} values differ; tolerance: {tolerance}"
    layouts = "Values that cannot be paired, as their type, shape or names differ, were not compared."
    return [values] * bool(mismatch.n_differing) + [layouts] * bool(mismatch.n_layouts)


def _positions(positions: Array) -> str:
    ndim = positions.shape[1]
    nouns = ["element"] if ndim == 1 else ["row", "column", *["layer"] * (ndim - 2)]
    spans = [_spans(noun, np.unique(along) + 1) for noun, along in zip(nouns, positions.T, strict=False)]
    return f": {len(positions):,} at {' and '.join(spans)}" if spans else ""


def _spans(noun: str, numbers: Array) -> str:
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    text = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"{noun}{'s' * (len(numbers) > 1)} {textwrap.shorten(text, 1000, placeholder=' ...')}"
