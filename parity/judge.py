"""Verdicts on cases."""

import shlex
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from parity import procedures
from parity.case import Case, Outputs
from parity.divergence import compare, find_divergence
from parity.engines import LiveR, RecordedR, run_pyimpl
from parity.errors import NoAnswerError
from parity.files import ANSWERS_FOLDER
from parity.fixture import Answer
from parity.near_ties import allow_for_platform
from parity.pair_rounding import allow_for_pec
from parity.verdict import Sides, Status, Verdict

FIXTURE = "fixture"

Judge = Callable[[Case, Answer], Verdict]


def judge_outputs(case: Case, answer: Answer, subject: str, outputs: Outputs) -> Verdict:
    procedure = procedures.BY_NAME[case.procedure]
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
    return allow_for_platform(allow_for_pec(case, answer, verdict), answer.outputs)


def _left_out(case: Case, r: Outputs) -> tuple[str, ...]:
    """What a case leaves out, to keep R's answer small."""
    n_rows, n_shown = len(case.data.get("train", ())), len(r.get("curve_rows", ()))
    curves = [f"the curves of {n_rows - n_shown:,} of the {n_rows:,} training rows"] * (0 < n_shown < n_rows)
    return (*curves, *["the curves of the leaves"] * ("without_leaf_curves" in case.data))


def judge_pyimpl(case: Case, answer: Answer) -> Verdict:
    """pyimpl with R's defects against R; and where it agrees, the figures that it would put right."""
    try:
        verdict = judge_outputs(case, answer, "pyimpl", run_pyimpl(case))
        listed = procedures.BY_NAME[case.procedure].outputs
        suspect = [output for output in listed if output.has_defect and output.name in answer.outputs]
        if not (suspect and verdict.status.agrees):
            return verdict
        corrected = run_pyimpl(case, r_defects=False)
    except ValueError as error:
        return Verdict(case.name, Status.DIFFERS, evidence=answer.evidence, reason=f"pyimpl refused: {error}")
    changes = (find_divergence(output, answer.outputs, corrected) for output in suspect)
    return replace(verdict, corrections=tuple(filter(None, changes)))


def judge_fixture(case: Case, answer: Answer, recorded: RecordedR) -> Verdict:
    """Whether the fixture is still what R gives."""
    try:
        outputs = recorded.answer(case).outputs
    except NoAnswerError as error:
        return _without_fixture(case, error, recorded.folder)
    return judge_outputs(case, answer, FIXTURE, outputs)


def check(
    cases: Iterable[Case], folder: Path = ANSWERS_FOLDER, live: LiveR | None = None, judge: Judge = judge_pyimpl
) -> Iterator[Verdict]:
    """Judge pyimpl, or another subject, against the fixtures in `folder`, or both of them against `live` R."""
    for case in cases:
        started = time.perf_counter()
        verdict = _check_case(case, RecordedR(folder), live, judge)
        rerun = command("check", case, folder, *(["--live"] if live else []))
        yield replace(verdict, rerun=rerun, seconds=time.perf_counter() - started)


def _check_case(case: Case, recorded: RecordedR, live: LiveR | None, judge: Judge) -> Verdict:
    try:
        answer = (live or recorded).answer(case)
    except NoAnswerError as error:
        if live:
            return Verdict(case.name, Status.NOT_RUN, reason=str(error))
        return _without_fixture(case, error, recorded.folder)
    verdict = judge(case, answer)
    if live and verdict.status.agrees:
        on_fixture = judge_fixture(case, answer, recorded)
        if not on_fixture.status.agrees:
            return on_fixture
    return verdict


def _without_fixture(case: Case, error: NoAnswerError, folder: Path) -> Verdict:
    return Verdict(
        case.name, Status.NOT_RUN, FIXTURE, reason=f"{error} To record it: {command('record', case, folder)}"
    )


def command(verb: str, case: Case, folder: Path, *options: str) -> str:
    elsewhere = [] if folder == ANSWERS_FOLDER else ["--fixtures", str(folder)]
    return shlex.join(["parity", verb, case.name, *elsewhere, *options])
