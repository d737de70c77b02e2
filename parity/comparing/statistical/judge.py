"""Adds seeds to each side until every measure is within its margin, or one is beyond it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from parity.comparing.statistical.held_out import Split, hold_out
from parity.comparing.statistical.impossible import impossibility
from parity.comparing.statistical.margins import MARGINS, MOST_SEEDS
from parity.comparing.statistical.measures import Measures, Run
from parity.comparing.statistical.permutation import AT_SECOND_TEST, FALSE_ALARMS
from parity.errors import NoAnswerError
from parity.ground.case import Case, Outputs
from parity.ground.output import Output, Scale
from parity.ground.verdict import Interval, Sides, Status
from parity.judging.candidates import CandidateError
from parity.judging.candidates.verdicts import ranked_outputs
from parity.judging.engines import run_pyimpl
from parity.procedures.model import Engine
from parity.procedures.registry import BY_NAME, MODELS

_FIRST_LOOK = 10
_RISK = 0.05  # of calling a gap at the margin equivalent, shared among the looks
_SEED_RANGE = 100_000
_TWIN_TRIALS = 3
_SUSPECT, _MORE_SEEDS = 0.05, 4  # a p-value that calls for a second test, and how many times the seeds it gets
_IGNORES_SEED = (
    "The candidate gave the same result on every seed, where R's changes: it ignores the seed. "
    "Pass random_state on to whatever draws in it."
)
_DEPARTS = (
    "Decided by {}, which sets the candidate's runs apart from R's. No measure is shown to pass its margin, "
    f"but R's algorithm on other random numbers would stand out so only once in {1 / FALSE_ALARMS:.0f} comparisons. "
    "To accept any difference within the margins, state one with --margin."
)
_NOT_REPEATABLE = "The candidate gave two results on one seed, so it ignores the seed and cannot be repeated."


@dataclass(frozen=True)
class Judgement:
    """`judged` names the outputs behind the intervals. `follows_r` says that it has R's random numbers after all."""

    status: Status
    intervals: tuple[Interval, ...]
    judged: tuple[str, ...]
    n_seeds: int
    reason: str
    notes: tuple[str, ...]
    not_judged: tuple[str, ...]
    sides: Sides
    follows_r: bool


def _is_comparable_across_seeds(output: Output) -> bool:
    return output.scale not in (None, Scale.FIXED, Scale.DRAWS) and not output.by_node


def judge_statistically(
    case: Case,
    r: Engine,
    other: Engine,
    margins: Mapping[str, float] = MARGINS,
    most_seeds: int = MOST_SEEDS,
    by_rank: Collection[str] = (),
    margins_suffice: bool = False,
) -> Judgement:
    """Unless `margins_suffice`, a candidate within them must also be one that cannot be told from R.

    Raises NoAnswerError if there is too little to judge by, and CandidateError if `other` fails.
    """
    trial = _Trial(hold_out(case), r, other, most_seeds, by_rank, case.wanted)
    looks = _looks(most_seeds)
    for n_seeds in looks:
        trial.extend(n_seeds)
        intervals = trial.intervals(margins, _RISK / len(looks))
        status, ignores_seed = _overall(intervals), trial.ignores_seed()
        if status != Status.INCONCLUSIVE or ignores_seed:
            break
    split, judged = trial.split, tuple(output.name for output in trial.judged)
    notes = [
        f"Judged statistically: {', '.join(judged)}. Each side was fitted on {len(split.train_rows):,} rows with "
        f"{n_seeds} seeds and scored on {split.n_held_out:,} others, with {1 - 2 * _RISK / len(looks):.1%} intervals."
    ]
    follows_r = status != Status.DIFFERS and all(map(trial.is_twin, range(_TWIN_TRIALS)))
    reason = ""
    if ignores_seed:
        status, reason = Status.DIFFERS if status == Status.DIFFERS else Status.INCONCLUSIVE, _IGNORES_SEED
    elif status != Status.DIFFERS and not margins_suffice and (sign := trial.departure()):
        status, reason = Status.DIFFERS, _DEPARTS.format(sign)
    elif status == Status.INCONCLUSIVE:
        notes.append("More seeds (--seeds) may settle it.")
    if len(trial.r_runs) > n_seeds:
        notes.append(f"The permutation test was in doubt, and was repeated with {len(trial.r_runs)} seeds.")
    if not (ignores_seed or trial.is_repeatable()):
        notes.append(_NOT_REPEATABLE)
    if status == Status.EQUIVALENT and not trial.is_decisive:
        status = Status.INCONCLUSIVE
        decisive = " or ".join(MODELS[case.procedure].outcome.decisive)
        reason = f"The candidate gives no {decisive} on R's scale, and the rest cannot show equivalence."
    n_unseen = len(split.train_rows) + split.n_held_out - len(split.new_rows)
    not_judged = (f"predictions for {n_unseen:,} of the training rows",) * bool(n_unseen)
    not_judged += ("any difference smaller than the margins",) * margins_suffice
    sides = Sides(case.procedure, *(trial.by_row(runs) for runs in (trial.r_runs, trial.other_runs)))
    return Judgement(status, intervals, judged, n_seeds, reason, tuple(notes), not_judged, sides, follows_r)


def _looks(most_seeds: int) -> list[int]:
    return [most_seeds] if most_seeds < 2 * _FIRST_LOOK else [*_looks(most_seeds // 2), most_seeds]


def _overall(intervals: Sequence[Interval]) -> Status:
    found = {interval.status for interval in intervals}
    return next(status for status in (Status.DIFFERS, Status.INCONCLUSIVE, Status.EQUIVALENT) if status in found)


class _Trial:
    """The runs of both sides on one split, each side with seeds of its own."""

    def __init__(
        self,
        split: Split,
        r: Engine,
        other: Engine,
        most_seeds: int,
        by_rank: Collection[str],
        among: Collection[str] | None,
    ) -> None:
        self.split, self._r, self._other = split, r, other
        procedure = BY_NAME[split.case.procedure]
        self._model = model = MODELS[procedure.name]
        seeds = np.random.default_rng(split.case.seed % 2**32).permutation(_SEED_RANGE)[: 2 * most_seeds] + 1
        self._r_seeds, self._other_seeds = seeds[::2].tolist(), seeds[1::2].tolist()
        listed = [
            each
            for each in procedure.outputs
            if _is_comparable_across_seeds(each) and each.name in (among or [each.name])
        ]
        self._wanted = ("times", "tree_counts", *(each.name for each in listed))
        first = other(self._case(self._other_seeds[0]))
        self._wanted = ("times", "tree_counts", *(each.name for each in listed if each.name in first))
        self._reference = r(self._case(self._r_seeds[0]))
        self.judged = [each for each in listed if each.name in first.keys() & self._reference.keys()]
        self._ranked = ranked_outputs(self.judged, first, by_rank)
        on_new_rows = [each.name for each in self.judged if each.name.startswith("new_") and each.axes]
        if not on_new_rows:
            raise NoAnswerError("The candidate predicts nothing for new rows, so it cannot be judged statistically.")
        decisive = [name for name in model.outcome.decisive if name in on_new_rows and name not in self._ranked]
        self.is_decisive, self._main = bool(decisive), (decisive or on_new_rows)[0]
        self._measures = Measures(split, self.judged, self._ranked, self._main, self._reference)
        self.r_runs, self.other_runs = [self._measures.run(self._reference)], [self._checked(first)]
        self._corrected_runs: list[Run] = []

    def _case(self, seed: int) -> Case:
        return replace(self.split.case, seed=seed, wanted=self._wanted)

    def _checked(self, outputs: Outputs) -> Run:
        if lacking := [each.name for each in self.judged if each.name not in outputs]:
            raise CandidateError(f"it gave {lacking[0]} on one seed and not on another")
        if fault := impossibility(self.split.case, self._reference, outputs, self._ranked):
            raise CandidateError(f"on part of the rows, it gave what R could not on any seed. {fault}")
        return self._measures.run(outputs)

    def _run_other(self, seed: int) -> Run:
        return self._checked(self._other(self._case(seed)))

    def extend(self, n_seeds: int) -> None:
        self.other_runs += map(self._run_other, self._other_seeds[len(self.other_runs) : n_seeds])
        waiting = self._r_seeds[len(self.r_runs) : n_seeds]
        self.r_runs += [self._measures.run(self._r(self._case(seed))) for seed in waiting]

    def intervals(self, margins: Mapping[str, float], tail: float) -> tuple[Interval, ...]:
        """Where R has a defect, an output may be either R's or the right one."""
        names = [each.name for each in self.judged]
        found = self._measures.intervals(self.r_runs, self.other_runs, margins, tail, names)
        for name in (each.name for each in self.judged if each.has_defect):
            as_r = [each for each in found if each.output == name]
            if as_r and (status := _overall(as_r)) != Status.EQUIVALENT:
                as_right = self._measures.intervals(self._corrected(), self.other_runs, margins, tail, [name])
                if _overall(as_right) not in (status, Status.DIFFERS):
                    found = [each for each in found if each.output != name] + as_right
        return tuple(found)

    def departure(self) -> str:
        """What tells the runs apart, if anything does. The margins can be met on too few seeds to show it."""
        n_seeds, most = len(self.r_runs), len(self._r_seeds)
        chance, sign = self._least_departure()
        if chance <= FALSE_ALARMS - AT_SECOND_TEST * (n_seeds < most):
            return sign
        if chance > _SUSPECT or n_seeds == most:
            return ""
        self.extend(min(_MORE_SEEDS * n_seeds, most))
        chance, sign = self._least_departure()
        return sign if chance <= AT_SECOND_TEST else ""

    def _least_departure(self) -> tuple[float, str]:
        """From R's runs, or from the same without R's defects."""
        found = self._measures.departure(self.r_runs, self.other_runs)
        if found[0] > _SUSPECT:
            return found
        return max(self._measures.departure(self._corrected(), self.other_runs), found, key=lambda each: each[0])

    def _corrected(self) -> list[Run]:
        """pyimpl fits R's model from R's seeds, and reports it without the defects."""
        for seed in self._r_seeds[len(self._corrected_runs) : len(self.r_runs)]:
            self._corrected_runs.append(self._measures.run(run_pyimpl(self._case(seed), r_defects=False)))
        return self._corrected_runs

    def _distance(self, one: Run, another: Run) -> float:
        return float(np.linalg.norm(np.nan_to_num(one.values[self._main] - another.values[self._main])))

    def ignores_seed(self) -> bool:
        r_varies, other_varies = (
            any(self._distance(run, runs[0]) for run in runs) for runs in (self.r_runs, self.other_runs)
        )
        return self._model.is_random(self._model.arguments(self.split.case)) and r_varies and not other_varies

    def is_repeatable(self) -> bool:
        again, first = self._run_other(self._other_seeds[0]), self.other_runs[0]
        return 1000 * self._distance(again, first) <= self._distance(self.other_runs[1], first)

    def is_twin(self, place: int) -> bool:
        """Whether it is under half as far from R's run on the same seed as from any other."""
        run = self._run_other(self._r_seeds[place])
        distances = np.array([self._distance(run, each) for each in self.r_runs])
        return bool(2 * distances[place] < np.delete(distances, place).min())

    def by_row(self, runs: Sequence[Run]) -> Outputs:
        """For drawing: the main output in its middle column, such as survival halfway along the grid."""
        tables = (run.values[self._main] for run in runs)
        middle = np.array([table[: self.split.n_held_out, table.shape[1] // 2] for table in tables], float)
        return {
            "row_mean": middle.mean(axis=0),
            "row_spread": middle.std(axis=0, ddof=1),
            "shown": np.array(self._main),
        }
