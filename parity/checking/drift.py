"""Tells what changed between two versions of R from what differs between R and Python."""

from dataclasses import replace

from parity.errors import NoAnswerError
from parity.ground.case import Case, Outputs
from parity.ground.fixture import Answer
from parity.ground.output import Output
from parity.ground.verdict import Divergence, Status, Verdict
from parity.judging.divergence import find_divergence
from parity.judging.engines import RecordedR
from parity.judging.exact import FIXTURE, Judge
from parity.procedures.registry import BY_NAME
from parity.views.terminal import source


def judge_with_drift(case: Case, live: Answer, judge: Judge, fixtures: RecordedR) -> Verdict:
    """As `judge`, but a case is changed if R's two answers disagree and the subject gives one of them."""
    verdict = judge(case, live)
    try:
        recorded = fixtures.answer(case)
    except NoAnswerError:  # `check` reports the fixture, unless there is a difference to report
        return verdict
    outputs = BY_NAME[case.procedure].outputs
    changes = tuple(filter(None, (_change(output, live.outputs, recorded.outputs) for output in outputs)))
    if not changes:
        return verdict
    # Comparison goes on past the first change, which could otherwise hide an unrelated one.
    listing = f"changed from {source(recorded.evidence)}: {', '.join(change.output for change in changes)}"
    on_recorded = judge(case, recorded)
    if not (verdict.status.agrees or on_recorded.status.agrees):
        neither = f"{verdict.subject} against the recorded answer: {on_recorded.status}"
        return replace(verdict, changes=changes, notes=(*verdict.notes, listing, neither))
    side = "the recorded answer" if on_recorded.status.agrees else "this R"
    return Verdict(
        case.name,
        Status.CHANGED,
        FIXTURE,
        live.evidence,
        changes[0],
        changes=changes,
        notes=(listing, f"{verdict.subject} agrees with {side}"),
        sides=verdict.sides if on_recorded.status.agrees else None,
    )


def _change(output: Output, live: Outputs, recorded: Outputs) -> Divergence | None:
    if output.name in live:
        return find_divergence(output, live, recorded)
    # An output that this R no longer gives must not pass for unchanged.
    gone = find_divergence(output, recorded, live) if output.name in recorded else None
    return gone and replace(gone, r=gone.other, other=gone.r)
