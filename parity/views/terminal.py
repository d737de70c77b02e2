"""Verdicts as text."""

import textwrap
from collections.abc import Sequence

from parity.verdict import Divergence, Evidence, Interval, Status, Verdict, tally

_LABEL_WIDTH = 18


def line(label: str, text: str, details: Sequence[str] = ()) -> str:
    return "\n".join([f"{label:<{_LABEL_WIDTH - 2}}  {text}", *(textwrap.indent(detail, "    ") for detail in details)])


def describe(verdict: Verdict) -> str:
    return line(verdict.status, verdict.case, details(verdict))


def details(verdict: Verdict) -> list[str]:
    shown_always = [*map(_interval, verdict.intervals), *verdict.notes]
    if verdict.status.agrees:
        return shown_always + [
            f"{place(each)}: R's defect gives {_rounded(each.r)}; pyimpl by default gives {_rounded(each.other)}"
            for each in verdict.corrections
        ]
    lines = [f"{verdict.subject} against {source(verdict.evidence)}"] if verdict.evidence else []
    if verdict.divergence:
        lines += _divergence(verdict.divergence, verdict.subject)
    lines += shown_always
    if verdict.reason:
        lines.append(verdict.reason)
    return [*lines, f"run: {verdict.rerun}"] if verdict.rerun and verdict.status != Status.NOT_RUN else lines


def _interval(interval: Interval) -> str:
    return (
        f"{interval.measure}: R {interval.r:.4f}, candidate {interval.other:.4f}; "
        f"gap {interval.low:+.4f} to {interval.high:+.4f}, margin {interval.margin:.4g}: {interval.status}"
    )


def place(divergence: Divergence) -> str:
    return f"{divergence.output} at {divergence.where}" if divergence.where else divergence.output


def _rounded(figure: float | str) -> str:
    return figure if isinstance(figure, str) else f"{figure:.6g}"


def _divergence(divergence: Divergence, subject: str) -> list[str]:
    lines = [
        f"first in {place(divergence)}:",
        f"  {'R':<{len(subject)}}  {divergence.r}",
        f"  {subject}  {divergence.other}",
        f"{divergence.n_differing:,} of {divergence.n_values:,} values differ; tolerance: {divergence.tolerance}",
    ]
    return [*lines, f"worst at {divergence.worst}"] if divergence.worst else lines


def source(*evidence: Evidence) -> str:
    versions = {f"{package} {version}": None for each in evidence for package, version in each.versions.items()}
    return f"{' and '.join(sorted({each.source for each in evidence}))} {', '.join(versions)}"


def counts(verdicts: Sequence[Verdict]) -> str:
    always_shown = (Status.DIFFERS, Status.NOT_RUN)
    return ", ".join(f"{n} {finding}" for finding, n in tally(verdicts).items() if n or finding in always_shown)


def summary(verdicts: Sequence[Verdict], noun: str = "case") -> str:
    evidence = [verdict.evidence for verdict in verdicts if verdict.evidence]
    total = f"{len(verdicts)} {noun}{'s' * (len(verdicts) != 1)}"
    return f"{total}: {counts(verdicts)}" + (f"\nEvidence: {source(*evidence)}" if evidence else "")
