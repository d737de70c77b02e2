"""Judges the claims that name a line of an R script, by running that script once."""

import contextlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from parity.audit.build_search import Figures, Search, gives_all, search_builds
from parity.audit.builds import Build, earlier_builds
from parity.audit.call_figures import figures_of, numbers_of
from parity.audit.claim import Audit, Judgement
from parity.audit.results import ResultClaim
from parity.errors import InputError
from parity.ground.case import Array, Outputs
from parity.ground.verdict import Evidence, Status, Verdict
from parity.procedures.calls import Call, NotCoveredError, Step
from parity.procedures.forest.builds import PACKAGE
from parity.trace.replay import Replay
from parity.trace.script import running
from parity.trace.tracing import judge_run
from rbridge import default_environment

_MOST_SHOWN = 20


@dataclass
class Made:
    """One call at a claimed line. It `is_repeatable` if a seed was set before it, or nothing had been drawn."""

    call: Call
    verdict: Verdict
    predictors: list[str]
    is_repeatable: bool
    follows_release: bool

    def depends_on_threads(self, claim: ResultClaim) -> bool:
        of_importance = {"importance", "vimp"} & (self.call.outputs.keys() if claim.top else {claim.output})
        return (
            bool(of_importance) and self.call.watched.startswith(PACKAGE) and self.call.arguments.get("block_size") != 1
        )

    def figures(self, claim: ResultClaim, outputs: Mapping[str, Any] | None = None) -> Outputs:
        outputs = self.call.outputs if outputs is None else outputs
        named = numbers_of(outputs).get(str(claim.output))
        return figures_of(outputs, self.call.inputs, self.predictors) | ({} if named is None else {"values": named})


@dataclass
class _AtLine:
    """`kept` has, of each function that gives the claim's figures, the call that the claim means or else the first."""

    counts: Counter[str] = field(default_factory=Counter)
    kept: dict[str, Made] = field(default_factory=dict)


class TracedScript:
    def __init__(
        self,
        script: Path,
        claims: Mapping[str, ResultClaim],
        timeout: float | None,
        year: int | None,
        version: str | None,
    ) -> None:
        self._script, self._claims = script, claims
        self._found = {label: _AtLine() for label in claims}
        self._predictors: dict[str, list[str]] = {}
        self._has_drawn, self._state = False, np.empty(0)
        with running(script, default_environment(), timeout) as run:
            self._verdicts = judge_run(run, [self])
            self._meant = {label: self._call_meant(label) for label in claims}
            self._search = Search()
            self._outputs: dict[str, Outputs] = {}  # under an earlier build, if one was taken
            self._try_builds(run.folder, earlier_builds(year, version), is_stated=bool(version))

    def _try_builds(self, folder: Path, builds: list[Build], is_stated: bool) -> None:
        """Repeats the claimed forests as earlier releases grew them, on the rows and seeds that this run gave them."""
        own = {label: made for label, made in self._meant.items() if isinstance(made, Made) and made.follows_release}
        claims = [self._claims[label] for label in own]

        def figures(outputs: Mapping[str, Any]) -> Figures:
            return [made.figures(self._claims[label], outputs.get(label)) for label, made in own.items()]

        is_open = own and builds and all(made.is_repeatable for made in own.values())
        if not is_open or (not is_stated and gives_all(claims, figures({}))):
            return
        runs = {}
        for build in builds:
            replay = Replay(self._script, folder, partial(_under, build))
            with contextlib.suppress(ValueError, NotCoveredError):  # that release has a rule which pyimpl refuses
                runs[build] = {label: replay.outputs_of(made.call) for label, made in own.items()}
        self._search = search_builds(claims, figures({}), {build: [figures(runs[build])] for build in runs}, is_stated)
        if is_stated and not runs:
            self._meant |= dict.fromkeys(own, Judgement.lacking(f"a rule of {builds[0]} that pyimpl does not follow"))
        elif is_stated and not self._search.build:
            self._search = Search(first := next(iter(runs)), (f"Run as {first}.",))
        self._outputs = runs[self._search.build] if self._search.build else {}

    def on_stream(self, line: int, state: Array) -> None:
        self._has_drawn |= not np.array_equal(state, self._state)  # watching a call gives the generator a state

    def on_call(self, call: Call, step: Step | None, verdict: Verdict) -> None:
        predictors = list(call.inputs["X"]) if "X" in call.inputs else self._predictors.get(call.model, [])
        if call.made:
            self._predictors[call.made] = predictors
        has_own_seed = "seed" in call.arguments and not self._has_drawn
        is_repeatable = "seed" in call.origin or has_own_seed or not (call.drew or self._has_drawn)
        self._has_drawn, self._state = self._has_drawn or (call.drew and not has_own_seed), call.end_state
        named = call.arguments.get("xvar_names")
        made = Made(call, verdict, list(named or predictors), is_repeatable, bool(step and step.follows_release))
        for label, claim in self._claims.items():
            is_here = (call.file, call.line) == (claim.file or self._script.name, claim.line)
            if is_here and claim.function in (None, call.written):
                found, which = self._found[label], call.text
                found.counts[which] += 1
                if found.counts[which] == (claim.call or 1):
                    found.kept[which] = made

    def judge(self, label: str) -> tuple[Judgement, Evidence | None]:
        claim = self._claims[label]
        if isinstance(made := self._meant[label], Judgement):
            return made, None
        finding, working, _ = claim.set_against([made.figures(claim, self._outputs.get(label))])
        working.append(f"From {made.call.written} at {made.call.file}:{made.call.line}.")
        working += [
            f"R's defect gives {each.r} for {each.output}{f' at {each.where}' * bool(each.where)}; "
            f"the right figure is {each.other}."
            for each in made.verdict.corrections
            if label not in self._outputs
        ]
        if made.follows_release:
            working, finding = [*working, *self._search.notes], self._search.settled(finding)
        if finding.differs and made.depends_on_threads(claim):
            working.append(
                "With several threads, which is R's default in a build with OpenMP, importance depends on the order in "
                "which the trees finish. R itself could then not repeat this figure."
            )
        if not made.is_repeatable:
            working.append("The script draws random numbers and sets no seed before this call, so each run differs.")
            working.append("Add set.seed, or describe the analysis in steps, which are run over many seeds.")
            finding = Audit.WITHIN_SEED_VARIATION if finding.agrees else Audit.CANNOT_BE_CHECKED
        omitted = (
            () if made.verdict.status.agrees else ("whether R's figure is right, since pyimpl did not confirm it",)
        )
        return Judgement(finding, working, omitted), made.verdict.evidence

    def _call_meant(self, label: str) -> Made | Judgement:
        claim, found = self._claims[label], self._found[label]
        place = f"{claim.file or self._script.name}:{claim.line}"
        fitting = [which for which, made in found.kept.items() if claim.stated.keys() <= made.figures(claim).keys()]
        if len(fitting) > 1:
            raise InputError(f"{label}: {len(fitting)} calls at {place} give such figures. Name one with function.")
        if fitting and not claim.call and found.counts[fitting[0]] > 1:
            raise InputError(
                f"{label}: {place} is reached {found.counts[fitting[0]]:,} times. Say which with call = 1."
            )
        if fitting:
            return found.kept[fitting[0]]
        if refused := [made.verdict for made in found.kept.values() if made.verdict.status == Status.NOT_COVERED]:
            return Judgement.lacking(f"the figures of the call at {place}. {refused[0].reason.removesuffix('.')}")
        if stopped := [each for each in self._verdicts if each.status == Status.NOT_RUN and not found.kept]:
            return Judgement.lacking(
                f"a run that reaches {place}. {stopped[0].case}: {stopped[0].reason.removesuffix('.')}"
            )
        if not found.kept:
            places = ", ".join(each.case for each in self._verdicts[:_MOST_SHOWN])
            raise InputError(f"{label}: the script made no such call at {place}. Its calls are {places}.")
        offered = (
            f"{made.call.written} gives {', '.join(made.figures(claim)) or 'no named figure'}, and the outputs "
            f"{', '.join(numbers_of(made.call.outputs))}"
            for made in found.kept.values()
        )
        raise InputError(f"{label}: no call at {place} gives {', '.join(claim.stated)}. There, {'; '.join(offered)}.")


def _under(build: Build, call: Call) -> Call:
    openmp = {"openmp": build.openmp is not False} if call.made else {}
    return replace(call, versions={**call.versions, PACKAGE: build.versions[0]}, arguments={**call.arguments, **openmp})
