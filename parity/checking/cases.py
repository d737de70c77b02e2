"""Judges cases against their fixtures, or both against live R."""

import shlex
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from parity.errors import NoAnswerError
from parity.ground.case import Case
from parity.ground.files import ANSWERS_FOLDER
from parity.ground.fixture import Answer
from parity.ground.verdict import Status, Verdict
from parity.judging.engines import LiveR, RecordedR
from parity.judging.exact import FIXTURE, Judge, judge_outputs, judge_pyimpl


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
    if live and live.lacks_release_of(case):  # its evidence then says that the answer was recorded
        live = None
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
