"""Adds seeds to each side until every measure is within its margin, or one is beyond it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from parity.candidates.models import SURVIVAL
from parity.case import Case, Outputs
from parity.equivalence.intervals import ROW_GAP, mean_gap, row_gap
from parity.equivalence.scoring import Run, has_detail, hold_out, score
from parity.options.margins import MARGINS, MOST_SEEDS, key_of
from parity.verdict import Interval, Sides, Status

Engine = Callable[[Case], Outputs]

_FIRST_LOOK = 10
_RISK = 0.05  # of calling a gap at the margin equivalent, shared among the looks
_SEED_RANGE = 100_000
_TWIN_TRIALS = 3


@dataclass(frozen=True)
class Judgement:
    """`follows_r` says that the candidate has R's random numbers after all."""

    status: Status
    intervals: tuple[Interval, ...]
    n_seeds: int
    notes: tuple[str, ...]
    sides: Sides
    follows_r: bool


def judge_statistically(
    case: Case, r: Engine, other: Engine, margins: Mapping[str, float] = MARGINS, most_seeds: int = MOST_SEEDS
) -> Judgement:
    """Raises NoAnswerError if there is too little to judge by, and CandidateError if `other` fails."""
    split = hold_out(case)
    seeds = np.random.default_rng(case.seed % 2**32).permutation(_SEED_RANGE)[: 2 * most_seeds] + 1
    r_cases, other_cases = ([replace(split, seed=int(seed)) for seed in seeds[side::2]] for side in (0, 1))
    first = other(other_cases[0])
    is_detailed = has_detail(first)

    def run(engine: Engine, each: Case) -> Run:
        return score(each, engine(each), is_detailed)

    r_runs: list[Run] = []
    other_runs = [score(split, first, is_detailed)]
    looks = _looks(most_seeds)
    for n_seeds in looks:
        other_runs += [run(other, each) for each in other_cases[len(other_runs) : n_seeds]]
        r_runs += [run(r, each) for each in r_cases[len(r_runs) : n_seeds]]
        intervals = _intervals(r_runs, other_runs, margins, _RISK / len(looks))
        if (status := _overall(intervals)) != Status.INCONCLUSIVE:
            break
    notes = [
        f"Judged statistically: {n_seeds} seeds a side, fitted on {len(split.data['train']):,} rows and scored on "
        f"{len(split.data['test']):,} others, with {1 - 2 * _RISK / len(looks):.1%} intervals. "
        f"The {ROW_GAP} stands beside R's own spread from seed to seed."
    ]
    if status == Status.INCONCLUSIVE:
        notes.append("An interval crosses its margin. More seeds (--seeds) may settle it.")
    if status == Status.EQUIVALENT and case.procedure in SURVIVAL and not is_detailed:
        status = Status.INCONCLUSIVE
        notes.append("The candidate gives no survival curves, and risks alone cannot show equivalence.")
    follows_r = status != Status.DIFFERS and all(
        _is_twin(run(other, r_cases[place]), r_runs, place) for place in range(_TWIN_TRIALS)
    )
    sides = Sides(case.procedure, _by_row(r_runs), _by_row(other_runs))
    return Judgement(status, intervals, n_seeds, tuple(notes), sides, follows_r)


def _looks(most_seeds: int) -> list[int]:
    return [most_seeds] if most_seeds < 2 * _FIRST_LOOK else [*_looks(most_seeds // 2), most_seeds]


def _intervals(
    r: Sequence[Run], other: Sequence[Run], margins: Mapping[str, float], tail: float
) -> tuple[Interval, ...]:
    scores = {name: [np.array([run.scores[name] for run in side]) for side in (r, other)] for name in r[0].scores}
    r_rows, other_rows = (np.array([run.rows.ravel() for run in side]) for side in (r, other))
    return (
        *(mean_gap(name, ours, theirs, margins[key_of(name)], tail) for name, (ours, theirs) in scores.items()),
        row_gap(r_rows, other_rows, margins[key_of(ROW_GAP)], tail),
    )


def _overall(intervals: Sequence[Interval]) -> Status:
    found = {interval.status for interval in intervals}
    return next(status for status in (Status.DIFFERS, Status.INCONCLUSIVE, Status.EQUIVALENT) if status in found)


def _is_twin(run: Run, r_runs: Sequence[Run], place: int) -> bool:
    """Whether it is under half as far from R's run on the same seed as from any other."""
    distances = np.array([np.linalg.norm(run.rows - each.rows) for each in r_runs])
    return bool(2 * distances[place] < np.delete(distances, place).min())


def _by_row(runs: Sequence[Run]) -> Outputs:
    """For drawing: survival halfway through follow-up, or the chance of the second class."""
    middle = np.array([run.rows[:, run.rows.shape[1] // 2] for run in runs])
    return {"row_mean": middle.mean(axis=0), "row_spread": middle.std(axis=0, ddof=1)}
