"""The exact comparison: outputs against R's answer, as a verdict."""

from collections.abc import Callable
from dataclasses import replace

from parity.ground.case import Case, Outputs
from parity.ground.fixture import Answer
from parity.ground.verdict import Sides, Status, Verdict
from parity.judging.divergence import compare, find_divergence
from parity.judging.engines import run_pyimpl
from parity.judging.near_ties import allow_for_platform
from parity.procedures.registry import BY_NAME
from pyimpl.forest.releases import UnsupportedReleaseError

FIXTURE = "fixture"

Judge = Callable[[Case, Answer], Verdict]


def judge_outputs(case: Case, answer: Answer, subject: str, outputs: Outputs) -> Verdict:
    procedure = BY_NAME[case.procedure]
    status, divergence = compare(procedure.outputs, answer.outputs, outputs)
    reason = "R's answer has no outputs." if status == Status.NOT_RUN else ""
    sides = Sides(case.procedure, answer.outputs, outputs)
    verdict = Verdict(
        case.name,
        status,
        subject,
        answer.evidence,
        divergence,
        reason=reason,
        not_judged=_left_out(case, answer.outputs),
        sides=sides,
    )
    if status.differs and procedure.diagnose:
        verdict = replace(verdict, notes=procedure.diagnose(case, answer.outputs, outputs))
    return allow_for_platform(procedure.allow(case, answer, verdict) if procedure.allow else verdict, answer.outputs)


def _left_out(case: Case, r: Outputs) -> tuple[str, ...]:
    """What a case leaves out, to keep R's answer small."""
    n_rows, n_shown = len(case.data.get("train", ())), len(r.get("curve_rows", ()))
    curves = [f"the curves of {n_rows - n_shown:,} of the {n_rows:,} training rows"] * (0 < n_shown < n_rows)
    return (*curves, *["the curves of the leaves"] * ("without_leaf_curves" in case.data))


def judge_pyimpl(case: Case, answer: Answer) -> Verdict:
    """pyimpl with R's defects against R; and where it agrees, the figures that it would put right."""
    try:
        verdict = judge_outputs(case, answer, "pyimpl", run_pyimpl(case))
        listed = BY_NAME[case.procedure].outputs
        suspect = [output for output in listed if output.has_defect and output.name in answer.outputs]
        if not (suspect and verdict.status.agrees):
            return verdict
        corrected = run_pyimpl(case, r_defects=False)
    except ValueError as error:
        status = Status.NOT_RUN if isinstance(error, UnsupportedReleaseError) else Status.DIFFERS
        return Verdict(case.name, status, evidence=answer.evidence, reason=f"pyimpl refused: {error}")
    changes = (find_divergence(output, answer.outputs, corrected) for output in suspect)
    return replace(verdict, corrections=tuple(filter(None, changes)))
