"""The exact comparison of a candidate with R."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from parity.ground.case import Array, Case, Outputs
from parity.ground.fixture import Answer
from parity.ground.output import Output
from parity.ground.verdict import Divergence, Status, Verdict
from parity.judging.candidates.calling import CandidateError, Notes
from parity.judging.candidates.candidate import Candidate
from parity.judging.divergence import find_divergence
from parity.judging.engines import run_pyimpl
from parity.judging.exact import judge_outputs
from parity.procedures.registry import BY_NAME, MODELS

_UNSEEDED = "The candidate takes neither random_state nor seed, so its result ignores the seed."


def judge_candidate(case: Case, answer: Answer, candidate: Candidate) -> Verdict:
    """Every output that both it and R give must match. The verdict names those, and those that it lacks."""
    try:
        outputs, notes = candidate.run(case, answer.outputs)
    except CandidateError as error:
        return failure(case, answer, candidate, error)
    return judge_run(case, answer, candidate.name, outputs, notes)


def judge_run(case: Case, answer: Answer, subject: str, outputs: Outputs, notes: Notes) -> Verdict:
    procedure, r = BY_NAME[case.procedure], answer.outputs
    outputs = procedure.model.with_rs_draws(r, outputs) if procedure.model else outputs
    ranked = ranked_outputs(procedure.outputs, outputs, notes.by_rank)
    settled = outputs | {name: r[name] for name in ranked if _has_same_order(r[name], outputs[name])}
    corrections = _corrections(case, r, settled)
    settled |= {each.output: r[each.output] for each in corrections}
    # R's values stand in for those it lacks: they cannot differ, and other outputs are described by them.
    verdict = judge_outputs(case, answer, subject, r | settled)
    diagnosis = verdict.notes
    if procedure.diagnose and verdict.status.differs and not diagnosis:  # R's stand-in for an integral hides a curve
        diagnosis = procedure.diagnose(case, r, outputs)
    is_random = procedure.model and procedure.model.is_random(procedure.model.arguments(case))
    lacking = [each.name for each in procedure.outputs if each.name in r.keys() - outputs and not each.is_bookkeeping]
    verdict = replace(
        verdict,
        notes=(*diagnosis, *notes.lines(), *[_UNSEEDED] * bool(is_random and not notes.is_seeded)),
        not_judged=(*verdict.not_judged, *lacked(lacking), *beyond_ranks(ranked)),
        sides=verdict.sides and replace(verdict.sides, other=settled),
    )
    if not verdict.status.agrees:
        return verdict
    compared = ", ".join(name for name in r if name in outputs) or "nothing"
    if not any(np.isfinite(outputs[name]).any() for name in outputs.keys() & set(procedure.telling) - set(ranked)):
        reason = f"What could be compared ({compared}) holds no prediction or defined figure on R's scale"
        return replace(verdict, status=Status.INCONCLUSIVE, reason=f"{reason}, so it proves nothing.")
    status = Status.WITHIN_TOLERANCE if ranked else verdict.status
    return replace(verdict, status=status, corrections=corrections, notes=(*verdict.notes, f"Compared: {compared}."))


def failure(case: Case, answer: Answer, candidate: Candidate, error: CandidateError) -> Verdict:
    reason = f"R gave an answer, but the candidate failed: {error}"
    return Verdict(case.name, Status.DIFFERS, candidate.name, answer.evidence, reason=reason)


def ranked_outputs(listed: Collection[Output], given: Collection[str], by_rank: Collection[str]) -> list[str]:
    return [each.name for each in listed if each.name in given and each.can_be_ranked and each.quantity in by_rank]


def lacked(names: Collection[str]) -> tuple[str, ...]:
    return (f"{', '.join(names)}, which the candidate does not give",) if names else ()


def beyond_ranks(names: Collection[str]) -> tuple[str, ...]:
    return (f"the scale of {', '.join(names)}, which the candidate defines otherwise; ranks were judged",) * bool(names)


def _has_same_order(r: Array, other: Array) -> bool:
    """Down each column. Values that R gives alike but for rounding may fall either way."""
    if r.shape != other.shape or (np.isnan(r) != np.isnan(other)).any():
        return False
    order = np.argsort(r, axis=0)
    r_steps, other_steps = (np.diff(np.take_along_axis(each, order, 0), axis=0) for each in (r, other.astype(float)))
    r_noise, other_noise = (1e-12 * np.abs(each[np.isfinite(each)]).max(initial=0) for each in (r, other))
    return bool(np.where(r_steps > r_noise, other_steps > 0, ~(np.abs(other_steps) > other_noise)).all())


def _corrections(case: Case, r: Outputs, outputs: Outputs) -> tuple[Divergence, ...]:
    """A model's figures that R gets wrong and the candidate gets right."""
    if case.procedure not in MODELS:
        return ()
    given = [output for output in BY_NAME[case.procedure].outputs if output.name in outputs]
    if any(find_divergence(output, r, r | outputs) for output in given if not output.has_defect):
        return ()
    apart = {output: found for output in given if output.has_defect and (found := find_divergence(output, r, outputs))}
    right = r | run_pyimpl(case, r_defects=False) if apart else r
    return tuple(found for output, found in apart.items() if not find_divergence(output, right, outputs))
