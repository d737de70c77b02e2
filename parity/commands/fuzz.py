"""parity fuzz"""

import secrets
import shlex
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from hypothesis.configuration import set_hypothesis_home_dir

from parity import candidates, strategies
from parity.case import checked_timeout
from parity.engines import LiveR
from parity.errors import InputError
from parity.fuzz import Fuzzer
from parity.saved_cases import save_case
from parity.verdict import Verdict
from parity.views import terminal
from parity.views.fuzzing import as_verdict
from parity.views.publish import publish
from rbridge import RSession


def run(options: Namespace) -> int:
    procedures = _checked_procedures(options)
    with candidates.opened(options.candidate, checked_timeout(options.timeout)) as candidate:
        if candidate:
            candidate.require_fit_for(options.procedure)
        return _fuzz_each(procedures, candidate, options)


def _fuzz_each(procedures: list[str], candidate: candidates.Candidate | None, options: Namespace) -> int:
    if options.seed is None:
        options.seed = secrets.randbelow(10**6)
        options.as_typed += f" --seed {options.seed}"
    print(options.as_typed, flush=True)
    verdicts = []
    with RSession(timeout=options.timeout) as session, _no_hypothesis_folder():
        live = LiveR(session)
        for procedure in procedures:
            verdicts.append(_fuzz(procedure, live, candidate, options))
            print(terminal.describe(verdicts[-1]), flush=True)
    print(f"\n{terminal.summary(verdicts, 'procedure')}", flush=True)
    return publish(verdicts, options, "Generated cases against R")


def _checked_procedures(options: Namespace) -> list[str]:
    known = list(strategies.BY_PROCEDURE)
    if options.procedure not in known and (options.procedure or options.candidate):
        raise InputError(f"Name a procedure to fuzz: {', '.join(known)}.")
    conventions = strategies.CONVENTIONS.get(options.procedure, ())
    if options.convention and options.convention not in conventions:
        choices = "; ".join(f"{name} takes {', '.join(each)}" for name, each in strategies.CONVENTIONS.items())
        raise InputError(f"--convention {options.convention} does not fit this procedure: {choices}.")
    if options.examples < 1 or not options.shrink_seconds >= 0:
        raise InputError("--examples must be at least 1, and --shrink-seconds at least 0.")
    if options.out.exists() and not options.out.is_dir():
        raise InputError(f"{options.out} is a file. Give --out a folder.")
    return [options.procedure] if options.procedure else known


def _fuzz(procedure: str, live: LiveR, candidate: candidates.Candidate | None, options: Namespace) -> Verdict:
    started = time.perf_counter()
    fuzzer = Fuzzer(procedure, live, candidate, options.convention)
    findings = fuzzer.run(options.examples, options.seed, options.shrink_seconds)
    verdict = as_verdict(procedure, candidate.name if candidate else "pyimpl", findings)
    verdict = replace(verdict, rerun=options.as_typed, seconds=time.perf_counter() - started)
    if not (found := findings.smallest):
        return verdict
    try:
        path = save_case(options.out, found.case, found.answer)
    except InputError:
        print(terminal.describe(verdict))  # what was found is not lost with the file
        raise
    subject = ["--candidate", options.candidate] if candidate else []
    subject += ["--timeout", f"{options.timeout:g}"] * bool(candidate and candidate.has_timed_out)
    replay = shlex.join(["parity", "check", found.case.name, "--cases", str(options.out), *subject])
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
