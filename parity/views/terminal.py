"""Verdicts as text."""

import textwrap
from collections.abc import Sequence

from parity.ground.verdict import Divergence, Evidence, Interval, Status, Verdict, tally

_LABEL_WIDTH = 18


def line(label: str, text: str, details: Sequence[str] = ()) -> str:
    return "\n".join([f"{label:<{_LABEL_WIDTH - 2}}  {text}", *(textwrap.indent(detail, "    ") for detail in details)])


def describe(verdict: Verdict) -> str:
    return line(verdict.status, verdict.case, details(verdict))


def details(verdict: Verdict) -> list[str]:
    not_judged = [f"Not judged: {'; '.join(verdict.not_judged)}."] * bool(verdict.not_judged)
    # A statistical verdict opens with what decided it.
    opening, closing = (verdict.reason, "") if verdict.intervals else ("", verdict.reason)
    shown_always = [*filter(None, [opening]), *_measures(verdict), *verdict.notes]
    if verdict.status.agrees:
        return (
            shown_always
            + [
                f"{place(each)}: R's defect gives {_rounded(each.r)}; pyimpl by default gives {_rounded(each.other)}"
                for each in verdict.corrections
            ]
            + not_judged
        )
    was_run = verdict.status != Status.NOT_COVERED
    lines = [f"{verdict.subject} against {source(verdict.evidence)}"] if verdict.evidence and was_run else []
    if verdict.divergence:
        lines += _divergence(verdict.divergence, verdict.subject)
    lines += shown_always
    lines += [*filter(None, [closing]), *not_judged]
    return [*lines, f"run: {verdict.rerun}"] if verdict.rerun and verdict.status != Status.NOT_RUN else lines


def deciding_first(intervals: Sequence[Interval]) -> list[Interval]:
    return sorted(intervals, key=lambda each: (not each.status.differs, -each.share_of_margin))


def _measures(verdict: Verdict) -> list[str]:
    if not (intervals := verdict.intervals):
        return []
    first, *rest = deciding_first(intervals)
    opening = {
        Status.DIFFERS: "Decided by",
        Status.INCONCLUSIVE: "Not shown to be within its margin is" if verdict.status.differs else "Left open by",
        Status.EQUIVALENT: f"All {len(intervals)} measures are within their margins. Nearest to its margin is",
    }[first.status]
    lines = [f"{opening} {_in_words(first)}"]
    for status, label in ((Status.DIFFERS, "Also beyond"), (Status.INCONCLUSIVE, "Also not shown to be within")):
        if names := list(dict.fromkeys(each.output for each in rest if each.status == status)):
            lines.append(f"{label} a margin: {', '.join(names)}.")
    skill = (f"{each.measure} R {each.r:.4f}, candidate {each.other:.4f}" for each in intervals if _is_skill(each))
    return [*lines, *(f"On held-out rows: {text}." for text in ["; ".join(skill)] if text)]


def _is_skill(interval: Interval) -> bool:
    return interval.spread is None and not interval.output.endswith("error")


def name_of(interval: Interval) -> str:
    if _is_skill(interval):
        return f"the {interval.measure}"
    where = f" ({interval.where})" if interval.where else ""
    return interval.output if interval.spread is None else f"the {interval.measure} of {interval.output}{where}"


def _in_words(each: Interval) -> str:
    reach = f"{each.gap:.3g} (between {each.low:.3g} and {each.high:.3g})"
    if each.spread is None:
        return (
            f"{name_of(each)}: over the seeds, R's is {each.r:.4f} and the candidate's {each.other:.4f}. "
            f"The gap is {reach}, and may be up to {each.margin:g} either way."
        )
    allowed = f"and may be up to {each.margin:.3g}, which is {each.margin / each.spread:.3g} x R's spread"
    if each.measure == "spread":
        return (
            f"{name_of(each)}: from seed to seed, R's values move by {each.r:.3g} and the candidate's by "
            f"{each.other:.3g}. The gap is {reach}, {allowed}."
        )
    return f"{name_of(each)}: beyond chance, the candidate's values lie {reach} from R's, {allowed} from seed to seed."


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
    versions: dict[str, dict[str, None]] = {}
    for package, version in (pair for each in evidence for pair in each.versions.items()):
        versions.setdefault(package, {})[version] = None
    listed = (
        f"{package} {first} (and {len(rest)} other versions)"
        if rest[1:]
        else f"{package} {' and '.join([first, *rest])}"
        for package, (first, *rest) in versions.items()
    )
    return f"{' and '.join(sorted({each.source for each in evidence}))} {', '.join(listed)}"


def counts(verdicts: Sequence[Verdict]) -> str:
    always_shown = (Status.DIFFERS, Status.NOT_RUN)
    return ", ".join(f"{n} {finding}" for finding, n in tally(verdicts).items() if n or finding in always_shown)


def summary(verdicts: Sequence[Verdict], noun: str = "case") -> str:
    evidence = [verdict.evidence for verdict in verdicts if verdict.evidence]
    total = f"{len(verdicts)} {noun}{'s' * (len(verdicts) != 1)}"
    return f"{total}: {counts(verdicts)}" + (f"\nEvidence: {source(*evidence)}" if evidence else "")
