"""One run of `parity check`."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from parity.checking.cases import check
from parity.checking.drift import judge_with_drift
from parity.checking.warming import compiling_ahead
from parity.errors import InputError
from parity.ground.case import Case
from parity.ground.files import ANSWERS_FOLDER
from parity.ground.fixture import Answer
from parity.ground.timeout import checked_timeout
from parity.ground.verdict import Status, Verdict
from parity.judging import candidates
from parity.judging.engines import LiveR, RecordedR
from parity.judging.environments import chosen_environment, is_reference
from parity.judging.exact import Judge, judge_pyimpl
from parity.judging.saved_cases import read_cases
from parity.procedures import catalog
from rbridge import RSession


@dataclass(frozen=True)
class Check:
    """The command's options, under their own names."""

    pattern: str
    fixtures: Path
    cases: Path | None
    candidate: str | None
    live: bool
    r: str | None
    timeout: float

    def verdicts(self) -> Iterator[Verdict]:
        cases = catalog.select(self.pattern, read_cases(self.cases) if self.cases else ())
        if self.candidate:
            cases = self._of_one_procedure(cases)
        if self.cases and self.fixtures != ANSWERS_FOLDER:
            raise InputError("A saved case holds its own answer, so --cases takes no --fixtures.")
        if not self.fixtures.is_dir():
            raise InputError(f"There is no folder {self.fixtures}. `parity record --fixtures DIR` makes one.")
        environment, folder = chosen_environment(self.r), self.cases or self.fixtures
        is_other_r = self.r or (self.live and not is_reference(environment))
        with (
            candidates.opened(self.candidate, checked_timeout(self.timeout)) as candidate,
            RSession(environment, self.timeout) as session,
            compiling_ahead(cases),
        ):
            judge: Judge = partial(_judge_unless_stopped, candidate) if candidate else judge_pyimpl
            if is_other_r:
                judge = partial(judge_with_drift, judge=judge, fixtures=RecordedR(folder))
            for verdict in check(cases, folder, LiveR(session) if self.live or is_other_r else None, judge):
                yield replace(verdict, rerun=self._rerun(verdict.case))

    def _of_one_procedure(self, cases: list[Case]) -> list[Case]:
        chosen = [case for case in cases if case.procedure == self.pattern.lower()]
        chosen = chosen or [case for case in cases if case.name.lower().startswith(self.pattern.lower())] or cases
        if len(names := list(dict.fromkeys(case.procedure for case in chosen))) > 1:
            raise InputError(f"A candidate stands for one procedure. Start PATTERN with one of {', '.join(names)}.")
        return chosen

    def _rerun(self, name: str) -> str:
        fixtures = None if self.fixtures == ANSWERS_FOLDER else self.fixtures
        given = {"--fixtures": fixtures, "--cases": self.cases, "--candidate": self.candidate, "--r": self.r}
        words = [str(word) for option in given.items() if option[1] for word in option]
        return shlex.join(["parity", "check", name, *words, *["--live"] * self.live])


def _judge_unless_stopped(candidate: candidates.Candidate, case: Case, answer: Answer) -> Verdict:
    if candidate.has_timed_out:  # or each case would wait as long
        return Verdict(case.name, Status.NOT_RUN, candidate.name, reason="It passed --timeout on an earlier case.")
    return candidates.judge_candidate(case, answer, candidate)
