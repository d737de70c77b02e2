"""Verdicts as text."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from parity.verdict import Divergence, Evidence, Status, Verdict

_LABEL_WIDTH = 18


def line(label: str, text: str, details: Sequence[str] = ()) -> str:
    return "\n".join([f"{label:<{_LABEL_WIDTH}}{text}", *(textwrap.indent(detail, "    ") for detail in details)])


def describe(verdict: Verdict) -> str:
    return line(verdict.status, verdict.case, details(verdict))


def details(verdict: Verdict) -> list[str]:
    if verdict.status.agrees:
        return [
            f"{_place(each)}: R's defect gives {_rounded(each.r)}; pyimpl by default gives {_rounded(each.other)}"
            for each in verdict.corrections
        ]
    lines = [f"{verdict.subject} against {_source(verdict.evidence)}"] if verdict.evidence else []
    if verdict.divergence:
        lines += _divergence(verdict.divergence, verdict.subject)
    if verdict.reason:
        lines.append(verdict.reason)
    return [*lines, f"run: {verdict.rerun}"] if verdict.rerun and verdict.status != Status.NOT_RUN else lines


def _place(divergence: Divergence) -> str:
    return f"{divergence.output} at {divergence.where}" if divergence.where else divergence.output


def _rounded(figure: float | str) -> str:
    return figure if isinstance(figure, str) else f"{figure:.6g}"


def _divergence(divergence: Divergence, subject: str) -> list[str]:
    lines = [
        f"first in {_place(divergence)}:",
        f"  {'R':<{len(subject)}}  {divergence.r}",
        f"  {subject}  {divergence.other}",
        f"{divergence.n_differing:,} of {divergence.n_values:,} values differ; tolerance: {divergence.tolerance}",
    ]
    return [*lines, f"worst at {divergence.worst}"] if divergence.worst else lines


def _source(*evidence: Evidence) -> str:
    versions = {f"{package} {version}": None for each in evidence for package, version in each.versions.items()}
    return f"{' and '.join(sorted({each.source for each in evidence}))} {', '.join(versions)}"


def summary(verdicts: Sequence[Verdict]) -> str:
    counts = Counter(verdict.status for verdict in verdicts)
    always_shown = (Status.DIFFERS, Status.NOT_RUN)
    tally = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status] or status in always_shown)
    evidence = [verdict.evidence for verdict in verdicts if verdict.evidence]
    cases = f"{len(verdicts)} case{'s' * (len(verdicts) != 1)}"
    return f"{cases}: {tally}" + (f"\nEvidence: {_source(*evidence)}" if evidence else "")
