"""Which of a paper's figures hold. docs/auditing.md describes the claims file."""

import functools
import os
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, cast

import pandas as pd

from parity.audit.analysis import FEWEST_SEEDS, MOST_SEEDS
from parity.audit.claim import Audit, Claim, ClaimWithoutData, Judgement
from parity.audit.claims_file import ClaimsFile, read_claims
from parity.audit.rerun import Rerun
from parity.audit.results import CohortClaim, ResultClaim
from parity.audit.running import Runner
from parity.audit.script import R_PACKAGES
from parity.errors import InputError, NoAnswerError
from parity.ground.timeout import checked_timeout
from parity.ground.verdict import Evidence, Verdict
from parity.judging.shared_r import start_r

if TYPE_CHECKING:
    from parity.audit.traced import TracedScript

__all__ = ["Audit", "AuditResult", "audit"]


@dataclass(frozen=True)
class AuditResult:
    """The result of auditing a paper.

    Attributes
    ----------
    title : str
        The title in the claims file.
    about : tuple of str
        The paper's source, and an account of the data if there is any.
    verdicts : tuple of Verdict
        One verdict for each claim, with claims about the data first. Each status is an `Audit`, and the notes show the
        arithmetic.
    """

    title: str
    about: tuple[str, ...]
    verdicts: tuple[Verdict, ...]


def audit(
    claims: str | PathLike[str],
    data: str | PathLike[str] | pd.DataFrame | None = None,
    *,
    live: bool = False,
    seeds: int | None = None,
    script: str | PathLike[str] | None = None,
    timeout: float | None = None,
) -> AuditResult:
    """Check which of a paper's figures hold. This is the command `parity audit` as a function.

    Parameters
    ----------
    claims : path
        The claims file, in TOML.
    data : data frame or path, optional
        Data to use in place of the file that the claims name.
    live : bool, default=False
        Whether to rerun the analyses in R. Otherwise pyimpl reruns them.
    seeds : int, optional
        How many seeds to try for an analysis that states no seed. The default is the analysis's own `seeds`, or else
        100, or 10 in R.
    script : path, optional
        An R script to run, for the claims that name one of its lines. A claims file cannot have one run.
    timeout : float, optional
        The seconds after which the script is stopped. By default there is no limit.

    Returns
    -------
    AuditResult
        A verdict for each claim.

    Raises
    ------
    InputError
        If the claims file or the data cannot be used as given.
    """
    if seeds is not None and not FEWEST_SEEDS <= seeds <= MOST_SEEDS:
        raise InputError(f"The number of seeds must be from {FEWEST_SEEDS} to {MOST_SEEDS:,}.")
    file = read_claims(Path(claims))
    auditor = _Auditor(file, Path(claims).parent, data, live, seeds)
    if script is not None:
        auditor.run_script(Path(script), checked_timeout(timeout))
    labels = sorted(file.claims, key=lambda label: not isinstance(file.claims[label], CohortClaim))
    verdicts = tuple(auditor.verdict(label, file.claims[label]) for label in labels)
    about = [f"Source: {file.source}"] if file.source else []
    return AuditResult(file.title, (*about, *(auditor.cohort.statement if auditor.cohort else ())), verdicts)


class _Auditor:
    def __init__(
        self,
        file: ClaimsFile,
        folder: Path,
        data: str | PathLike[str] | pd.DataFrame | None,
        live: bool,
        seeds: int | None,
    ) -> None:
        self._file, self._live, self._seeds = file, live, seeds
        self._data_differs, self._missing = False, "the data. Describe it in [data]"
        self._rerun = functools.cache(self._start_rerun)
        self.cohort = None
        self._script: TracedScript | None = None
        if not file.data:
            if data is not None:
                raise InputError("The claims file needs a [data] table that names the outcome's columns.")
            return
        source = data if data is None or isinstance(data, pd.DataFrame) else Path(data)
        if source is None and not file.data.name:
            source = folder / (file.data.file or "")
            if not os.path.isfile(source):  # noqa: PTH113 (Path's raises on a name that is too long)
                # A claims file often travels without its cohort.
                self._missing = f"the data{f', {source}' if file.data.file else ''}. Give it with --data"
                return
        try:
            self.cohort = file.data.read(source, file.outcome)
        except (InputError, ValueError) as error:
            raise InputError(f"[data]: {error}\nIn a claims file, each option is a key of [data].") from None

    def run_script(self, script: Path, timeout: float | None) -> None:
        from parity.audit.traced import TracedScript  # which loads every model

        claims = {
            label: each for label, each in self._file.claims.items() if isinstance(each, ResultClaim) and each.line
        }
        if not claims:
            raise InputError(
                "No claim names a line of the script. Give a result claim the key line, such as line = 12."
            )
        self._script = TracedScript(script, claims, timeout, self._file.year, self._file.version)

    def verdict(self, label: str, claim: Claim) -> Verdict:
        evidence = None
        if isinstance(claim, ClaimWithoutData):
            judgement = claim.judge()
        elif isinstance(claim, ResultClaim) and claim.line:
            lacking = Judgement.lacking("the script. Give it with --script"), None
            judgement, evidence = self._script.judge(label) if self._script else lacking
        elif not self.cohort:
            judgement = Judgement.lacking(self._missing)
        elif isinstance(claim, CohortClaim):
            judgement = claim.judge(self.cohort.frame, self._file.outcome)
            self._data_differs |= judgement.finding.differs
        elif label not in self._file.steps:
            judgement = Judgement.lacking("the analysis. Describe it in [[analysis]]")
        else:
            judgement, evidence = self._on_result(label)
        subject = "the stated figures" if isinstance(claim, ClaimWithoutData | CohortClaim) else "the rerun"
        return Verdict(
            label, judgement.finding, subject, evidence, notes=tuple(judgement.working), not_judged=judgement.not_judged
        )

    def _on_result(self, label: str) -> tuple[Judgement, Evidence | None]:
        analysis, _ = self._file.steps[label]
        try:
            evidence = start_r("the steps of the claims file", R_PACKAGES) if self._live else None
            wanted = {analysis.version, *(step.settings.get("version") for step in analysis.forests)} - {None}
            if evidence and (others := wanted - {evidence.versions["randomForestSRC"]}):
                return Judgement.lacking(f"an R with randomForestSRC {others.pop()}. Leave out --live and --r"), None
            judgement = self._rerun(analysis.name).judge(label)
        except NoAnswerError as error:
            return Judgement.lacking(f"an answer from R. {str(error).removesuffix('.')}"), None
        except (InputError, ValueError) as error:
            raise InputError(f"{label}, analysis {analysis.name!r}: {error}") from None
        if self._data_differs:
            judgement.working.append("The data differ from the paper's description.")
        return judgement, evidence

    def _start_rerun(self, name: str) -> Rerun:
        assert self.cohort
        own = {label: found for label, found in self._file.steps.items() if found[0].name == name}
        claims = {label: (place, cast(ResultClaim, self._file.claims[label])) for label, (_, place) in own.items()}
        return Rerun(
            next(iter(own.values()))[0], claims, Runner(self.cohort.frame, self._file.outcome, self._live), self._seeds
        )
