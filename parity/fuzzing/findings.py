"""What a search found, as a verdict."""

from dataclasses import replace

import pandas as pd

from parity.fuzzing.search import Findings
from parity.fuzzing.shrinking import size
from parity.ground.case import Case
from parity.ground.verdict import Status, Verdict
from parity.judging.candidates.verdicts import lacked
from parity.procedures.registry import BY_NAME

_MOST_ROWS_SHOWN = 30


def as_verdict(procedure: str, subject: str, findings: Findings) -> Verdict:
    counts = _counts(findings)
    if findings.first and findings.smallest:
        case, verdict = findings.smallest.case, findings.smallest.verdict
        shrunk = f"Rows of simulated data: {size(findings.first.case)[0]}, shrunk to {size(case)[0]}."
        return replace(
            verdict,
            notes=(*verdict.notes, *counts, shrunk, f"R: {findings.smallest.answer.evidence.call}", *_inputs(case)),
        )
    evidence = findings.last.evidence if findings.last else None
    if not any(status.agrees for status in findings.statuses):
        reason = findings.gave_up or f"Nothing was compared. {findings.last.reason if findings.last else ''}".strip()
        return Verdict(procedure, Status.NOT_RUN, subject, evidence, reason=reason, notes=counts)
    agreement = Status.WITHIN_TOLERANCE if findings.statuses[Status.WITHIN_TOLERANCE] else Status.IDENTICAL
    unanswered = f"The candidate gave no prediction or figure for {findings.unanswered} of the cases."
    reason = findings.gave_up or unanswered * bool(findings.unanswered)
    status, not_judged = Status.INCONCLUSIVE if reason else agreement, _not_judged(procedure, findings)
    return Verdict(procedure, status, subject, evidence, reason=reason, notes=counts, not_judged=not_judged)


def _counts(findings: Findings) -> tuple[str, ...]:
    judged = ", ".join(f"{n} {status}" for status, n in findings.statuses.most_common()) or "none judged"
    lines = [f"Generated cases: {judged}; R itself failed on {findings.r_failures.total()}."]
    lines += [f"  {n} x {message}" for message, n in findings.r_failures.most_common()]
    return tuple(lines)


def _not_judged(procedure: str, findings: Findings) -> tuple[str, ...]:
    listed = [each.name for each in BY_NAME[procedure].outputs if not each.is_bookkeeping]
    unasked = ", ".join(name for name in listed if name not in findings.compared | findings.lacked)
    at_times = ", ".join(name for name in listed if name in findings.compared & findings.lacked)
    left_out = ", ".join(sorted(findings.left_out))
    return (
        *lacked([name for name in listed if name in findings.lacked - findings.compared]),
        *[f"{at_times} in some cases"] * bool(at_times),
        *[f"{unasked}, which no case asked for"] * bool(unasked),
        *[f"these arguments, since the candidate does not take them: {left_out}"] * bool(left_out),
    )


def _inputs(case: Case) -> list[str]:
    lines = [f"arguments {dict(case.arguments)}, after set.seed({case.seed})"]
    for name, value in case.data.items():
        table = pd.DataFrame(value)
        table = table.set_axis(range(1, len(table) + 1))
        text = table.to_string(header=isinstance(value, pd.DataFrame), float_format=str, max_rows=_MOST_ROWS_SHOWN)
        lines.append(f"{name}:\n{text}")
    return lines
