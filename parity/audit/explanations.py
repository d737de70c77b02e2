"""Likely reasons why a figure was not reproduced. They are always tried in pyimpl."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from parity.audit.analysis import (
    ROUNDINGS,
    Analysis,
    Fit,
    Pec,
    Predict,
    Split,
    last_of,
    predicts_out_of_bag,
)
from parity.audit.builds import Build, earlier_builds
from parity.audit.limits import FEWEST_SEEDS
from parity.audit.results import ResultClaim
from parity.audit.running import SAMPLE_KINDS, Runner
from parity.audit.script import as_figures
from parity.errors import InputError
from parity.explain import brier_variants, concordance_variants
from parity.ground.case import Outputs
from parity.ground.frames import outcome_of, predictors_of
from parity.procedures.outcomes.classes import CLASSES, table_figures
from parity.procedures.outcomes.survival import SURVIVAL, c_figures
from parity.procedures.registry import MODELS

_YEAR_IF_NOT_GIVEN = 2015
_SEEDS = 2 * FEWEST_SEEDS
_MOST_SHOWN = 6
_SETS = {"oob": "out of bag", "train": "in sample", "test": "on the test rows"}

# The same figures over one or more seeds, under each label.
Trials = dict[str, list[Outputs]]


def explain(claim: ResultClaim, analysis: Analysis, runner: Runner, sample_kind: str) -> list[str]:
    """`analysis` ends at the claim's step."""
    runner = replace(runner, live=False)
    trials: Trials = {}
    for label, other, own_runner, kind in _other_analyses(analysis, runner, sample_kind):
        with contextlib.suppress(
            ValueError, InputError
        ):  # an alternative that cannot be fitted to these data explains nothing
            trials[label] = [own_runner.run(other, seed, kind)[-1] for seed in _seeds_for(other)]
    trials |= _other_scores(analysis, runner, _seeds_for(analysis), sample_kind)
    # They are listed from one change to two. One run that gives the figure says more than a range that holds it.
    ranked = sorted(trials.items(), key=lambda each: len(each[1]) > 1)
    fitting = {label: found for label, runs in ranked if (found := claim.set_against(runs)).finding.agrees}
    if not fitting:
        return [f"None of the {len(trials)} explanations tried gives the stated figures."]
    lines = [
        f"  {label} ({found.working[0].removesuffix('.')})" for label, found in list(fitting.items())[:_MOST_SHOWN]
    ]
    if len(fitting) > _MOST_SHOWN:
        lines.append(f"  and {len(fitting) - _MOST_SHOWN} more")
    return [
        f"{len(fitting)} of the {len(trials)} explanations tried would fit. That is possible, not proof. "
        "Likeliest first:",
        *lines,
    ]


def builds_to_try(analysis: Analysis) -> list[Build]:
    """A seed means another forest in another release. With no seed, only the defaults of the year matter."""
    is_open = analysis.forests and not any("version" in step.settings for step in analysis.forests)
    return (
        earlier_builds(analysis.year, analysis.version)
        if is_open and analysis.is_seeded and analysis.openmp is None
        else []
    )


def _seeds_for(analysis: Analysis) -> range:
    return range(1, 2 if analysis.is_seeded else _SEEDS + 1)


def _other_analyses(analysis: Analysis, runner: Runner, kind: str) -> Iterator[tuple[str, Analysis, Runner, str]]:
    def with_steps(steps: list[Any]) -> Analysis:
        return analysis.model_copy(update={"steps": steps})

    unseeded = [step for step in analysis.steps if step.do != "seed"]
    yield "without R's defects", analysis, replace(runner, r_defects=False), kind
    if analysis.is_seeded:
        yield from ((label, analysis, runner, other) for other, label in SAMPLE_KINDS.items() if other != kind)
        for rounding in ROUNDINGS:
            steps = [
                step.model_copy(update={"rounding": rounding}) if isinstance(step, Split) else step
                for step in analysis.steps
            ]
            if _sizes(steps, len(runner.frame)) != _sizes(analysis.steps, len(runner.frame)):
                for other, sampler in SAMPLE_KINDS.items():
                    label = f"the split's size rounded {rounding.replace('nearest', 'to the nearest')}"
                    yield label + f", with {sampler}" * (other != kind), with_steps(steps), runner, other
        yield from ((str(build), analysis.under(build.arguments), runner, kind) for build in builds_to_try(analysis))
        if unseeded:
            yield "another seed", with_steps(unseeded), runner, kind
    if isinstance(pec := analysis.steps[-1], Pec):
        changes: dict[str, dict[str, Any]] = {
            "the apparent error": {"split_method": "none", "B": None, "M": None},
            "pec's other grid of times": {"exact": not pec.exact},
            "marginal weights" if pec.covariates else "Cox weights on every predictor": {
                "covariates": None if pec.covariates else list(predictors_of(runner.frame))
            },
        }
        for label, change in changes.items():
            if (changed := pec.model_copy(update=change)) != pec:
                yield label, with_steps([*analysis.steps[:-1], changed]), runner, kind
    for name, model in MODELS.items():
        if model.other_defaults:
            found = model.other_defaults(analysis.year or _YEAR_IF_NOT_GIVEN)
            # Another release drew other random numbers, so its model can be matched only over seeds.
            start = unseeded if found.another_release else analysis.steps
            if (steps := _with_defaults(start, name, dict(found.arguments))) != start:
                yield found.label, with_steps(steps), runner, kind


def _sizes(steps: list[Any], n: int) -> list[int]:
    try:
        return [step.rows_drawn(n) for step in steps if isinstance(step, Split)]
    except InputError:  # rounded so, it would leave no row
        return []


def _with_defaults(steps: list[Any], model: str, defaults: dict[str, Any]) -> list[Any]:
    return [
        step.model_copy(update={"settings": defaults | step.arguments()})
        if isinstance(step, Fit | Pec) and step.model == model and defaults.keys() - step.arguments()
        else step
        for step in steps
    ]


def _other_scores(analysis: Analysis, runner: Runner, seeds: range, kind: str) -> Trials:
    """The same model, predicting each set of rows that it can, under every convention."""
    steps, score = analysis.steps, analysis.steps[-1]
    if score.do not in ("score", "brier"):
        return {}
    before = steps[: last_of(steps, "predict")]
    stated: Any = steps[len(before)]
    fit: Any = before[last_of(before, "fit")]
    possible = {"oob": predicts_out_of_bag(fit.model), "train": True, "test": last_of(before, "split") >= 0}
    sets: list[Any] = sorted((on for on in _SETS if possible[on]), key=lambda on: on != stated.on)
    script = [*before, *(Predict(do="predict", on=on) for on in sets), score]
    trials: Trials = defaultdict(list)
    for seed in seeds:
        for on, predicted in zip(sets, runner.predictions(script, seed, kind)[len(before) : -1], strict=True):
            for label, figures in _readings(score, predicted, on == "test", runner):
                trials[f"{_SETS[on]}, {label}"].append(figures)
    return {label: runs for label, runs in trials.items() if len(runs) == len(seeds)}


def _readings(score: Any, predicted: Outputs, is_test: bool, runner: Runner) -> Iterator[tuple[str, Outputs]]:
    rows = runner.rows(predicted)
    if runner.outcome is CLASSES:
        classes = rows["y"].cat.categories
        for positive in (1, 0)[: 1 + (len(classes) == 2)]:
            figures = table_figures(runner.engine, rows, predicted["predicted"], positive)
            yield f"with {classes[positive]} as the positive class", as_figures(figures)
        return
    if runner.outcome is not SURVIVAL:
        yield "scored alike", runner.score(score, predicted)
        return
    y, train = outcome_of(rows), outcome_of(runner.rows(predicted, "train_rows")) if is_test else None
    if score.do == "brier":
        variants = brier_variants(y, predicted["survival"], predicted["times"], train=train, end=score.horizon)
        yield from ((label, {"ibs": np.array([value])}) for label, value in variants.items())
    else:
        yield from (
            (label, c_figures(c)) for label, c in concordance_variants(y, predicted["predicted"], train=train).items()
        )
