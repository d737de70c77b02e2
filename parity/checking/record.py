"""Has R write fixtures. An existing one is replaced only when the change has been accepted."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import StrEnum
from pathlib import Path

from parity.checking.cases import command
from parity.errors import NoAnswerError
from parity.ground.case import Case
from parity.ground.fixture import fixture_path, write_fixture
from parity.ground.verdict import Status, Verdict
from parity.judging.engines import LiveR, RecordedR
from parity.judging.exact import FIXTURE, judge_outputs


class Action(StrEnum):
    WRITTEN = "written"
    UNCHANGED = "unchanged"
    REPLACED = "replaced"
    PENDING = "needs accepting"
    FAILED = "not recorded"
    OTHER_RELEASE = "needs another R"


def record(cases: Iterable[Case], folder: Path, live: LiveR, accept: bool) -> Iterator[tuple[Action, Verdict]]:
    """What was done for each case, and the verdict on the fixture as it was before."""
    for case in cases:
        if live.lacks_release_of(case):
            yield Action.OTHER_RELEASE, Verdict(case.name, Status.NOT_RUN, FIXTURE)
            continue
        try:
            answer = live.answer(case)
        except NoAnswerError as error:
            yield Action.FAILED, Verdict(case.name, Status.NOT_RUN, FIXTURE, reason=str(error))
            continue
        path = fixture_path(folder, case)
        try:
            before = judge_outputs(case, answer, FIXTURE, RecordedR(folder).answer(case).outputs)
        except NoAnswerError as error:
            before = Verdict(case.name, Status.DIFFERS, FIXTURE, answer.evidence, reason=str(error))
        if before.status.agrees:
            yield Action.UNCHANGED, before
        elif path.exists() and not accept:
            yield Action.PENDING, replace(before, rerun=command("record", case, folder, "--accept"))
        else:
            action = Action.REPLACED if path.exists() else Action.WRITTEN
            write_fixture(path, case, answer)
            yield action, before
