"""parity check"""

import shlex
from argparse import Namespace
from dataclasses import replace
from functools import partial

from parity import catalog
from parity.case import Case, checked_timeout
from parity.drift import judge_with_drift
from parity.engines import LiveR, RecordedR
from parity.environments import chosen_environment
from parity.errors import InputError
from parity.files import ANSWERS_FOLDER
from parity.fixture import Answer
from parity.judge import Judge, check, judge_pyimpl
from parity.saved_cases import read_cases
from parity.verdict import Status, Verdict
from parity.views import drift, terminal
from parity.views.publish import publish
from parity.warming import compiling_ahead
from rbridge import OwnEnvironment, RSession


def run(options: Namespace) -> int:
    cases = catalog.select(options.pattern, read_cases(options.cases) if options.cases else ())
    checked_timeout(options.timeout)
    if not options.candidate:
        return _check(cases, judge_pyimpl, options)
    from parity import candidates

    cases = _of_one_procedure(cases, options.pattern)
    with candidates.opened(options.candidate, options.timeout) as candidate:

        def judge(case: Case, answer: Answer) -> Verdict:
            assert candidate
            if candidate.has_timed_out:  # or each case would wait as long
                return Verdict(
                    case.name, Status.NOT_RUN, candidate.name, reason="It passed --timeout on an earlier case."
                )
            return candidates.judge_candidate(case, answer, candidate)

        return _check(cases, judge, options)


def _check(cases: list[Case], judge: Judge, options: Namespace) -> int:
    if options.cases and options.fixtures != ANSWERS_FOLDER:
        raise InputError("A saved case holds its own answer, so --cases takes no --fixtures.")
    if not options.fixtures.is_dir():
        raise InputError(f"There is no folder {options.fixtures}. `parity record --fixtures DIR` makes one.")
    environment, folder = chosen_environment(options.r), options.cases or options.fixtures
    is_other_r = options.r or (options.live and isinstance(environment, OwnEnvironment))
    if is_other_r:
        judge = partial(judge_with_drift, judge=judge, fixtures=RecordedR(folder))
    verdicts: list[Verdict] = []
    with RSession(environment, options.timeout) as session, compiling_ahead(cases):
        for verdict in check(cases, folder, LiveR(session) if options.live or is_other_r else None, judge):
            verdict = replace(verdict, rerun=_rerun(verdict.case, options))
            repeats = verdict.reason and verdicts and verdict.reason == verdicts[-1].reason
            print(terminal.line(verdict.status, verdict.case) if repeats else terminal.describe(verdict), flush=True)
            verdicts.append(verdict)
    print("", *filter(None, [drift.summary(verdicts), terminal.summary(verdicts)]), sep="\n", flush=True)
    title = f"The {'saved' if options.cases else 'built-in'} cases against R"
    return publish(verdicts, options, title, drift.sections(verdicts))


def _of_one_procedure(cases: list[Case], pattern: str) -> list[Case]:
    chosen = [case for case in cases if case.procedure == pattern.lower()] or cases
    if len(names := list(dict.fromkeys(case.procedure for case in chosen))) > 1:
        raise InputError(f"A candidate stands for one procedure. Start PATTERN with one of {', '.join(names)}.")
    return chosen


def _rerun(name: str, options: Namespace) -> str:
    fixtures = None if options.fixtures == ANSWERS_FOLDER else options.fixtures
    given = {"--fixtures": fixtures, "--cases": options.cases, "--candidate": options.candidate, "--r": options.r}
    words = [str(word) for option in given.items() if option[1] for word in option]
    return shlex.join(["parity", "check", name, *words, *["--live"] * options.live])
