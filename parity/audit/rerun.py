"""Reruns an analysis and judges the claims that are made of it."""

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

from tqdm import tqdm

from parity.audit.analysis import Analysis
from parity.audit.build_search import Figures, Search, gives_all, search_builds
from parity.audit.claim import Audit, Judgement
from parity.audit.explanations import builds_to_try, explain
from parity.audit.limits import FEWEST_SEEDS
from parity.audit.one_run import judge_together
from parity.audit.relations import Relations
from parity.audit.results import ResultClaim
from parity.audit.running import SAMPLE_KINDS, Runner
from parity.ground.case import Outputs

_SEEDS = 100
_SECONDS_BEFORE_PROGRESS = 3


class Rerun:
    """`claims` are by label, each with the place of its step. `seeds` overrides the analysis's own number."""

    def __init__(
        self, analysis: Analysis, claims: Mapping[str, tuple[int, ResultClaim]], runner: Runner, seeds: int | None
    ) -> None:
        build = analysis.model_dump(include={"version", "openmp"}, exclude_none=True)
        self._analysis, self._runner, self._claims = analysis.under(build), runner, claims
        self._search = Search()
        if analysis.is_seeded:
            self._runs = {kind: [self._run(self._analysis, runner, 1, kind)] for kind in SAMPLE_KINDS}
            if not (runner.live or any(gives_all(self._stated, self._figures(run)) for (run,) in self._runs.values())):
                self._try_builds(analysis)
        else:
            n = seeds or (FEWEST_SEEDS if runner.live else analysis.seeds or _SEEDS)
            bar = tqdm(
                range(1, n + 1), analysis.name, unit="seed", leave=False, delay=_SECONDS_BEFORE_PROGRESS, disable=None
            )
            self._runs = {"Rejection": [self._run(self._analysis, runner, seed, "Rejection") for seed in bar]}
        self._build_notes = self._search.notes or (f"Run as randomForestSRC {analysis.version}.",) * bool(build)
        # One script ran under one sampler, so its claims cannot each pick their own.
        self._kind = max(self._runs, key=lambda kind: sum(self._fits(*each, kind) for each in claims.values()))
        self._corrected = self._run(self._analysis, replace(runner, live=False, r_defects=False), 1, self._kind)
        runs = self._runs[self._kind]
        # A claim with a figure that its step does not give is refused when its turn comes, under its own label.
        usable = {label: each for label, each in claims.items() if each[1].stated.keys() <= runs[0][each[0]].keys()}
        self._together = judge_together(usable, Relations(analysis.steps, runner.frame, runs))

    @property
    def _stated(self) -> list[ResultClaim]:
        return [claim for _, claim in self._claims.values()]

    def _figures(self, run: dict[int, Outputs]) -> Figures:
        return [run[place] for place, _ in self._claims.values()]

    def _try_builds(self, stated: Analysis) -> None:
        has_one_sampler = not any(step.do in ("split", "pec") for step in stated.steps)
        runs = {}
        for build in builds_to_try(stated):
            run = cache(partial(self._run, stated.under(build.arguments), self._runner, 1))
            with contextlib.suppress(ValueError):  # that release has a rule which pyimpl refuses
                runs[build] = {kind: run("Rejection" if has_one_sampler else kind) for kind in SAMPLE_KINDS}
        figures = {build: list(map(self._figures, own.values())) for build, own in runs.items()}
        today = self._figures(self._runs["Rejection"][0])
        self._search = search_builds(self._stated, today, figures, bool(stated.version))
        if taken := self._search.build:
            self._analysis = stated.under(taken.arguments)
            self._runs = {kind: [run] for kind, run in runs[taken].items()}

    @staticmethod
    def _run(analysis: Analysis, runner: Runner, seed: int, kind: str) -> dict[int, Outputs]:
        results = runner.run(analysis, seed, kind)
        steps = analysis.steps  # predictions hold no figures, and are too large to keep for every seed
        return {place: {} if step.do == "predict" else results[place] for place, step in enumerate(steps)}

    def _fits(self, place: int, claim: ResultClaim, kind: str) -> bool:
        return (
            claim.stated.keys() <= self._runs[kind][0][place].keys() and self._judge(place, claim, kind).finding.agrees
        )

    def _judge(self, place: int, claim: ResultClaim, kind: str) -> Judgement:
        return claim.set_against([run[place] for run in self._runs[kind]])

    def judge(self, label: str) -> Judgement:
        place, claim = self._claims[label]
        alone = self._judge(place, claim, self._kind)
        finding, working, not_judged = self._together[label]
        if self._analysis.is_seeded:
            either = all(self._fits(place, claim, kind) for kind in SAMPLE_KINDS)
            sampler = "either sample kind" if either else f'sample.kind = "{self._kind}", {SAMPLE_KINDS[self._kind]}'
            working.append(f"Run with {sampler}{'; the other does not fit' * (finding.agrees and not either)}.")
        working += [*self._build_notes, *self._corrections(place, claim)]
        if alone.finding == Audit.NOT_REPRODUCED:
            up_to_it = self._analysis.model_copy(update={"steps": self._analysis.steps[: place + 1]})
            working += explain(claim, up_to_it, self._runner, self._kind)
        return Judgement(self._search.settled(finding), working, not_judged)

    def _corrections(self, place: int, claim: ResultClaim) -> list[str]:
        def shown(run: dict[int, Outputs], name: str) -> str:
            values: Any = run[place][name]
            return " ".join(f"{value:.6g}" for value in values)

        pairs = {
            name: (shown(self._runs[self._kind][0], name), shown(self._corrected, name))
            for name in claim.stated
            if name != "top"
        }
        return [
            f"{name}: R's defect gives {theirs}; without it, the same run gives {ours}."
            for name, (theirs, ours) in pairs.items()
            if theirs != ours
        ]
