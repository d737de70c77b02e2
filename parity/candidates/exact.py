"""The exact comparison of a candidate with R."""

from dataclasses import replace

import numpy as np

from parity import procedures
from parity.candidates.building import MODELS
from parity.candidates.calling import CandidateError, Notes
from parity.candidates.candidate import Candidate
from parity.case import Case, Outputs
from parity.divergence import find_divergence
from parity.engines import run_pyimpl
from parity.fixture import Answer
from parity.judge import judge_outputs
from parity.verdict import Divergence, Status, Verdict

# A match establishes something only if it includes one of these. A time grid or labels can match by chance.
_TELLING = {"mortality", "new_mortality", "oob_mortality", "survival", "new_survival", "chf", "new_chf"}
_TELLING |= {"new_score", "new_probability", "train_score", "node_probability"}
_TELLING |= {"c_index", "brier", "ibs", "kaplan_meier", "nelson_aalen", "statistic", "counts", "rates"}


def judge_candidate(case: Case, answer: Answer, candidate: Candidate) -> Verdict:
    """Every output that both it and R give must match. The notes name those, and the arguments it did not take."""
    notes = Notes()
    try:
        outputs = candidate.run(case, answer.outputs, notes)
    except CandidateError as error:
        return failure(case, answer, candidate, error)
    outputs = _with_rs_coin_flips(outputs, answer.outputs)
    corrections = _corrections(case, answer.outputs, outputs)
    outputs |= {each.output: answer.outputs[each.output] for each in corrections}
    # R's values stand in for those it lacks: they cannot differ, and other outputs are described by them.
    verdict = judge_outputs(case, answer, candidate.name, answer.outputs | outputs)
    sides = verdict.sides and replace(verdict.sides, other=outputs)
    diagnosis, diagnose = verdict.notes, procedures.BY_NAME[case.procedure].diagnose
    if diagnose and verdict.status.differs and not diagnosis:  # R's stand-in for an integral hides a wrong curve
        diagnosis = diagnose(case, answer.outputs, outputs)
    verdict = replace(verdict, notes=(*diagnosis, *notes.lines()), sides=sides)
    if not verdict.status.agrees:
        return verdict
    compared = ", ".join(name for name in answer.outputs if name in outputs) or "nothing"
    if not any(np.isfinite(outputs[name]).any() for name in _TELLING & outputs.keys()):
        reason = f"What could be compared ({compared}) holds no prediction or defined figure, so it proves nothing."
        return replace(verdict, status=Status.INCONCLUSIVE, reason=reason)
    return replace(verdict, corrections=corrections, notes=(*verdict.notes, f"Compared: {compared}."))


def failure(case: Case, answer: Answer, candidate: Candidate, error: CandidateError) -> Verdict:
    reason = f"R gave an answer, but the candidate failed: {error}"
    return Verdict(case.name, Status.DIFFERS, candidate.name, answer.evidence, reason=reason)


def _with_rs_coin_flips(outputs: Outputs, r: Outputs) -> Outputs:
    """ada labels a score of 0 by a draw that depends on how often it was asked to predict before."""
    if "new_score" not in r or "new_class" not in outputs or outputs["new_class"].shape != r["new_class"].shape:
        return outputs
    return outputs | {"new_class": np.where(r["new_score"] == 0, r["new_class"], outputs["new_class"])}


def _corrections(case: Case, r: Outputs, outputs: Outputs) -> tuple[Divergence, ...]:
    """A model's figures that R gets wrong and the candidate gets right."""
    if case.procedure not in MODELS:
        return ()
    given = [output for output in procedures.BY_NAME[case.procedure].outputs if output.name in outputs]
    if any(find_divergence(output, r, r | outputs) for output in given if not output.has_defect):
        return ()
    apart = {output: found for output in given if output.has_defect and (found := find_divergence(output, r, outputs))}
    right = r | run_pyimpl(case, r_defects=False) if apart else r
    return tuple(found for output, found in apart.items() if not find_divergence(output, right, outputs))
