"""Judges the claims of a file that has data, analyses or a script."""

import functools
import os
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, cast

import pandas as pd

from parity.audit.claim import Claim, ClaimWithoutData, Judgement
from parity.audit.plan import Plan
from parity.audit.rerun import Rerun
from parity.audit.results import CohortClaim, ResultClaim
from parity.audit.running import Runner
from parity.audit.script import R_PACKAGES
from parity.errors import InputError, NoAnswerError
from parity.ground.verdict import Evidence, Verdict
from parity.judging.shared_r import start_r

if TYPE_CHECKING:
    from parity.audit.traced import TracedScript


class Auditor:
    def __init__(
        self,
        claims: dict[str, Claim],
        plan: Plan,
        folder: Path,
        data: str | PathLike[str] | pd.DataFrame | None,
        live: bool,
        seeds: int | None,
    ) -> None:
        self._claims, self._plan, self._live, self._seeds = claims, plan, live, seeds
        self._data_differs, self._missing = False, "the data. Describe it in [data]"
        self._rerun = functools.cache(self._start_rerun)
        self.cohort = None
        self._script: TracedScript | None = None
        if not plan.data:
            if data is not None:
                raise InputError("The claims file needs a [data] table that names the outcome's columns.")
            return
        source = data if data is None or isinstance(data, pd.DataFrame) else Path(data)
        if source is None and not plan.data.name:
            source = folder / (plan.data.file or "")
            if not os.path.isfile(source):  # noqa: PTH113 (Path's raises on a name that is too long)
                # A claims file often travels without its cohort.
                self._missing = f"the data{f', {source}' if plan.data.file else ''}. Give it with --data"
                return
        try:
            self.cohort = plan.data.read(source, plan.outcome)
        except (InputError, ValueError) as error:
            raise InputError(f"[data]: {error}\nIn a claims file, each option is a key of [data].") from None

    def run_script(self, script: Path, timeout: float | None) -> None:
        from parity.audit.traced import TracedScript  # which loads every recorder of calls

        claims = {label: each for label, each in self._claims.items() if isinstance(each, ResultClaim) and each.line}
        if not claims:
            raise InputError(
                "No claim names a line of the script. Give a result claim the key line, such as line = 12."
            )
        self._script = TracedScript(script, claims, timeout, self._plan.year, self._plan.version)

    def verdicts(self) -> list[Verdict]:
        """Claims about the data come first."""
        labels = sorted(self._claims, key=lambda label: not isinstance(self._claims[label], CohortClaim))
        return [self._verdict(label, self._claims[label]) for label in labels]

    def _verdict(self, label: str, claim: Claim) -> Verdict:
        evidence = None
        if isinstance(claim, ClaimWithoutData):
            return claim.judge().as_verdict(label)
        if isinstance(claim, ResultClaim) and claim.line:
            lacking = Judgement.lacking("the script. Give it with --script"), None
            judgement, evidence = self._script.judge(label) if self._script else lacking
        elif not self.cohort:
            judgement = Judgement.lacking(self._missing)
        elif isinstance(claim, CohortClaim):
            judgement = claim.judge(self.cohort.frame, self._plan.outcome)
            self._data_differs |= judgement.finding.differs
        elif label not in self._plan.steps:
            judgement = Judgement.lacking("the analysis. Describe it in [[analysis]]")
        else:
            judgement, evidence = self._on_result(label)
        if isinstance(claim, CohortClaim):
            return judgement.as_verdict(label)
        return judgement.as_verdict(label, "the rerun", evidence)

    def _on_result(self, label: str) -> tuple[Judgement, Evidence | None]:
        analysis, _ = self._plan.steps[label]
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
        own = {label: found for label, found in self._plan.steps.items() if found[0].name == name}
        claims = {label: (place, cast(ResultClaim, self._claims[label])) for label, (_, place) in own.items()}
        return Rerun(
            next(iter(own.values()))[0], claims, Runner(self.cohort.frame, self._plan.outcome, self._live), self._seeds
        )
