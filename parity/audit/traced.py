"""Judges the claims that name a line of an R script, by running that script once."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from parity.audit.call_figures import figures_of, numbers_of
from parity.audit.claim import Audit, Judgement
from parity.audit.results import ResultClaim
from parity.errors import InputError
from parity.ground.case import Array, Outputs
from parity.ground.verdict import Evidence, Status, Verdict
from parity.procedures.calls import Call, Step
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
    def __init__(self, script: Path, claims: Mapping[str, ResultClaim], timeout: float | None) -> None:
        self._script, self._claims = script, claims
        self._found = {label: _AtLine() for label in claims}
        self._predictors: dict[str, list[str]] = {}
        self._has_drawn = False
        with running(script, default_environment(), timeout) as run:
            self._verdicts = judge_run(run, [self])

    def on_stream(self, line: int, state: Array) -> None:
        self._has_drawn = True

    def on_call(self, call: Call, step: Step | None, verdict: Verdict) -> None:
        predictors = list(call.inputs["X"]) if "X" in call.inputs else self._predictors.get(call.model, [])
        if call.made:
            self._predictors[call.made] = predictors
        has_own_seed = "seed" in call.arguments and not self._has_drawn
        is_repeatable = "seed" in call.origin or has_own_seed or not (call.drew or self._has_drawn)
        named = call.arguments.get("xvar_names")
        made = Made(call, verdict, list(named or predictors), is_repeatable)
        for label, claim in self._claims.items():
            is_here = (call.file, call.line) == (claim.file or self._script.name, claim.line)
            if is_here and claim.function in (None, call.written):
                found, which = self._found[label], call.text
                found.counts[which] += 1
                if found.counts[which] == (claim.call or 1):
                    found.kept[which] = made

    def judge(self, label: str) -> tuple[Judgement, Evidence | None]:
        claim = self._claims[label]
        if isinstance(made := self._call_meant(label), Judgement):
            return made, None
        finding, working, _ = claim.set_against([made.figures(claim)])
        working.append(f"From {made.call.written} at {made.call.file}:{made.call.line}.")
        working += [
            f"R's defect gives {each.r} for {each.output}{f' at {each.where}' * bool(each.where)}; "
            f"the right figure is {each.other}."
            for each in made.verdict.corrections
        ]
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
