"""One run of `parity fuzz`."""

import shlex
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from hypothesis.configuration import set_hypothesis_home_dir

from parity import strategies
from parity.errors import InputError
from parity.fuzzing.findings import as_verdict
from parity.fuzzing.search import Fuzzer
from parity.ground.timeout import checked_timeout
from parity.ground.verdict import Verdict
from parity.judging import candidates
from parity.judging.engines import LiveR
from parity.judging.saved_cases import save_case
from parity.views import terminal
from rbridge import RSession


@dataclass(frozen=True)
class Fuzz:
    """The command's options, under their own names. `as_typed` is the command that repeats it."""

    procedure: str | None
    candidate: str | None
    convention: str
    seed: int
    examples: int
    shrink_seconds: float
    out: Path
    timeout: float
    as_typed: str

    def __post_init__(self) -> None:
        known = list(strategies.BY_PROCEDURE)
        if self.procedure not in known and (self.procedure or self.candidate):
            raise InputError(f"Name a procedure to fuzz: {', '.join(known)}.")
        if self.convention and self.convention not in strategies.CONVENTIONS.get(self.procedure or "", ()):
            choices = "; ".join(f"{name} takes {', '.join(each)}" for name, each in strategies.CONVENTIONS.items())
            raise InputError(f"--convention {self.convention} does not fit this procedure: {choices}.")
        if self.examples < 1 or not self.shrink_seconds >= 0:
            raise InputError("--examples must be at least 1, and --shrink-seconds at least 0.")
        if self.out.exists() and not self.out.is_dir():
            raise InputError(f"{self.out} is a file. Give --out a folder.")
        checked_timeout(self.timeout)

    def verdicts(self) -> Iterator[Verdict]:
        with (
            candidates.opened(self.candidate, self.timeout) as candidate,
            RSession(timeout=self.timeout) as session,
            _no_hypothesis_folder(),
        ):
            live = LiveR(session)
            for procedure in [self.procedure] if self.procedure else strategies.BY_PROCEDURE:
                if candidate:
                    candidate.require_fit_for(procedure)
                yield self._search(procedure, live, candidate)

    def _search(self, procedure: str, live: LiveR, candidate: candidates.Candidate | None) -> Verdict:
        started = time.perf_counter()
        findings = Fuzzer(procedure, live, candidate, self.convention).run(
            self.examples, self.seed, self.shrink_seconds
        )
        verdict = as_verdict(procedure, candidate.name if candidate else "pyimpl", findings)
        verdict = replace(verdict, rerun=self.as_typed, seconds=time.perf_counter() - started)
        if not (found := findings.smallest):
            return verdict
        try:
            path = save_case(self.out, found.case, found.answer)
        except InputError:
            print(terminal.describe(verdict))  # what was found is not lost with the file
            raise
        subject = ["--candidate", candidate.name] if candidate else []
        subject += ["--timeout", f"{self.timeout:g}"] * bool(candidate and candidate.has_timed_out)
        replay = shlex.join(["parity", "check", found.case.name, "--cases", str(self.out), *subject])
        return replace(verdict, notes=(*verdict.notes, f"Saved with R's answer in {path}"), rerun=replay)


@contextmanager
def _no_hypothesis_folder() -> Iterator[None]:
    """Even with no database, Hypothesis keeps caches in the current folder."""
    with tempfile.TemporaryDirectory() as folder:
        set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            set_hypothesis_home_dir(None)
