"""Looks for a generated case on which pyimpl or a candidate disagrees with live R, and makes it small."""

import math
import re
import time
import warnings
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity, assume, given, reject, settings
from hypothesis.errors import Flaky, Unsatisfiable

from parity import strategies
from parity.errors import NoAnswerError
from parity.fuzzing.shrinking import size, smaller_cases
from parity.ground.case import Case
from parity.ground.fixture import Answer
from parity.ground.verdict import Finding, Status, Verdict
from parity.judging.candidates import Candidate, CandidateError, judge_candidate
from parity.judging.candidates.calling import describe_error
from parity.judging.candidates.verdicts import failure
from parity.judging.engines import LiveR
from parity.judging.exact import judge_pyimpl
from parity.procedures.registry import BY_NAME
from rbridge import RSetupError, RWarning

_MOST_UNKNOWN_FAILURES = 10
_MOST_IN_VAIN = 50  # cases that prove nothing, before any has been compared


@dataclass(frozen=True)
class Trial:
    case: Case
    answer: Answer
    verdict: Verdict


@dataclass
class Findings:
    """The counts stop at the first disagreement. `gave_up` says why the search ended early, if it did."""

    statuses: Counter[Finding] = field(default_factory=Counter)
    r_failures: Counter[str] = field(default_factory=Counter)
    left_out: set[str] = field(default_factory=set)
    last: Verdict | None = None
    first: Trial | None = None
    smallest: Trial | None = None
    gave_up: str = ""
    compared: set[str] = field(default_factory=set)
    lacked: set[str] = field(default_factory=set)
    unanswered: int = 0

    def note(self, verdict: Verdict) -> None:
        """Counts the verdict, and which of R's outputs the other side gave and did not."""
        self.statuses[verdict.status] += 1
        self.last = replace(verdict, sides=None)
        if sides := verdict.sides:
            self.compared |= sides.other.keys()
            self.lacked |= sides.r.keys() - sides.other.keys()
            has_answered = any(name in sides.other for name in BY_NAME[sides.procedure].telling)
            self.unanswered += verdict.status == Status.INCONCLUSIVE and not has_answered


class _DisagreementError(Exception):
    """Tells Hypothesis to shrink."""


class _Stop(BaseException):
    """Ends Hypothesis's run, which would take an Exception for one more failure to shrink."""


class Fuzzer:
    """One search, of pyimpl unless there is a `candidate`. `convention` narrows the cases of a metric."""

    def __init__(self, procedure: str, live: LiveR, candidate: Candidate | None = None, convention: str = "") -> None:
        self._procedure, self._live, self._candidate, self._convention = procedure, live, candidate, convention
        self._findings = Findings()
        self._unknown_failures = 0
        self._found_at = 0.0
        self._failed_on: tuple[Case, CandidateError] | None = None

    def run(self, examples: int, seed: int, shrink_seconds: float) -> Findings:
        with warnings.catch_warnings(action="ignore", category=RWarning):  # the data is awkward on purpose
            self._search(examples, seed, shrink_seconds / 2)
            self._cut_down(self._found_at + shrink_seconds)
        return self._findings

    def _search(self, examples: int, seed: int, shrink_seconds: float) -> None:
        cases = strategies.BY_PROCEDURE[self._procedure]
        if self._convention:
            cases = cases.filter(lambda case: case.arguments.get("convention") == self._convention)

        @hypothesis.seed(seed)
        @settings(
            max_examples=examples,
            phases=[Phase.generate, Phase.shrink],
            database=None,
            deadline=None,
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        @given(cases)
        def agrees(case: Case) -> None:
            if self._findings.first and time.monotonic() > self._found_at + shrink_seconds:
                raise _Stop
            case = self._within_reach(case)
            if self._fails_alike(case) if self._findings.first else self._explore(case):
                raise _DisagreementError

        with suppress(_DisagreementError, _Stop, Flaky, Unsatisfiable):
            agrees()

    def _within_reach(self, case: Case) -> Case:
        """An argument that the candidate does not take is not given to R either."""
        if not self._candidate:
            return case
        try:
            notes = self._candidate.run(case, ())[1]
        except CandidateError as error:
            self._failed_on = case, error
            return case
        assumed = strategies.ASSUMED.get(case.procedure, {}) | (
            {"convention": self._convention} if self._convention else {}
        )
        unused = notes.unused.keys() & {*case.arguments, *case.data}
        self._findings.left_out |= unused
        assume("samp" not in notes.unused and all(case.arguments[key] == assumed[key] for key in unused & set(assumed)))
        kept = {name: value for name, value in case.arguments.items() if name not in unused or name in assumed}
        return replace(
            case, arguments=kept, data={name: value for name, value in case.data.items() if name not in unused}
        )

    def _explore(self, case: Case) -> bool:
        """Whether the two disagree. A case that proves nothing is counted, and another is drawn."""
        findings = self._findings
        try:
            trial = self._try(case)
        except NoAnswerError as error:
            self._count_failure(error)
            reject()
        status = trial.verdict.status
        findings.note(trial.verdict)
        if findings.statuses == {Status.INCONCLUSIVE: _MOST_IN_VAIN}:
            raise _Stop
        assume(status.agrees or status.differs)
        if status.differs:
            findings.first = findings.smallest = trial
            # Each smaller case could hang as long, so a timeout is not shrunk.
            self._found_at = -math.inf if self._candidate and self._candidate.has_timed_out else time.monotonic()
        return status.differs

    def _count_failure(self, error: NoAnswerError) -> None:
        if isinstance(error.__cause__, RSetupError):
            self._findings.gave_up = str(error)
            raise _Stop
        known = strategies.known_r_failure(self._procedure, error)
        self._findings.r_failures[known or str(error)] += 1
        self._unknown_failures += not known
        if self._unknown_failures >= _MOST_UNKNOWN_FAILURES:
            self._findings.gave_up = "The search was given up, since R keeps failing."
            raise _Stop

    def _try(self, case: Case) -> Trial:
        # A failure that came in the first run stands, even if a second would go well.
        error = self._failed_on[1] if self._failed_on and self._failed_on[0] is case else None
        case = self._live.following(case)
        case = replace(case, name=f"{case.procedure}/{case.input_hash()[:10]}")
        answer = self._live.answer(case)
        if self._candidate and error:
            return Trial(case, answer, failure(case, answer, self._candidate, error))
        if self._candidate:
            return Trial(case, answer, judge_candidate(case, answer, self._candidate))
        return Trial(case, answer, _judge_pyimpl_or_its_crash(case, answer))

    def _fails_alike(self, case: Case) -> bool:
        """Whether the case shows the same disagreement as the first. The smallest that does is kept."""
        findings = self._findings
        assert findings.first
        assert findings.smallest
        try:
            trial = self._try(case)
        except NoAnswerError:
            return False
        if not trial.verdict.status.differs or _symptom(trial.verdict) != _symptom(findings.first.verdict):
            return False
        # Cutting can leave data that makes no sense, such as no events. pyimpl refuses that.
        if self._candidate and not _judge_pyimpl_or_its_crash(case, trial.answer).status.agrees:
            return False
        if size(case) <= size(findings.smallest.case):
            findings.smallest = trial
        return True

    def _cut_down(self, deadline: float) -> None:
        while best := self._findings.smallest:
            in_time = takewhile(lambda case: time.monotonic() < deadline, smaller_cases(best.case))
            if not any(map(self._fails_alike, in_time)):
                return


def _judge_pyimpl_or_its_crash(case: Case, answer: Answer) -> Verdict:
    try:
        return judge_pyimpl(case, answer)
    except Exception as error:
        reason = f"pyimpl failed: {describe_error(error)}"
        return Verdict(case.name, Status.DIFFERS, evidence=answer.evidence, reason=reason)


def _symptom(verdict: Verdict) -> object:
    """Keeps a wrong figure from shrinking into some other trouble: an error, or a figure that is undefined."""
    if found := verdict.divergence:
        return found.output, "NA" in (found.r, found.other)
    return re.sub(r"\d+", "", verdict.reason)
