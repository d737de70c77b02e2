"""Compares pyimpl or a candidate with R on a user's data: first exactly, then if need be statistically."""

import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from parity.comparing.statistical import judge_statistically
from parity.comparing.statistical.eligibility import differing_outputs, why_exact
from parity.comparing.statistical.impossible import impossibility
from parity.comparing.statistical.margins import MOST_SEEDS, checked_margins
from parity.comparing.user_cases import make_case
from parity.errors import InputError, NoAnswerError
from parity.ground.case import Outputs
from parity.ground.fixture import Answer
from parity.ground.output import Scale
from parity.ground.timeout import checked_timeout
from parity.ground.verdict import Divergence, Status, Verdict
from parity.judging.candidates import Candidate, CandidateError, opened
from parity.judging.candidates.calling import Notes
from parity.judging.candidates.verdicts import failure, judge_run, ranked_outputs
from parity.judging.engines import LiveR, run_pyimpl
from parity.judging.exact import judge_pyimpl
from parity.procedures.base import shown_rows
from parity.procedures.registry import BY_NAME, MODELS
from parity.procedures.usage import usages
from parity.reading.names import split_commas
from rbridge import RSession

_FOLLOWS_R = "On the same seed it stays far closer to R than R's other seeds do, so it has R's random numbers."
_SAME_ON_ANOTHER_SEED = "The candidate gives the same result on another seed, where R's changes: it ignores the seed."


@dataclass(frozen=True)
class Terms:
    """How to compare, as `compare` describes it."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    r_settings: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 1
    exact: bool = False
    by_rank: Iterable[str] = ()
    margins: Mapping[str, float] = field(default_factory=dict)
    seeds: int = MOST_SEEDS


def compare(
    procedure: str,
    data: Any,
    *,
    candidate: Any = None,
    settings: Mapping[str, Any] | None = None,
    r_settings: Mapping[str, Any] | None = None,
    seed: int = 1,
    exact: bool = False,
    by_rank: Iterable[str] = (),
    margins: Mapping[str, float] | None = None,
    seeds: int = MOST_SEEDS,
    timeout: float | None = None,
    session: RSession | None = None,
    **columns: Any,
) -> Verdict:
    """Run a procedure on your data in R and in Python, and judge whether the two agree.

    This is the command `parity compare` as a function. It installs R on first use.

    Parameters
    ----------
    procedure : str
        What to compute, such as "forest", "adaboost" or "concordance". `parity compare --help` lists the procedures.
    data : data frame or path
        A pandas, Polars or Arrow table, or the path of a data file.
    candidate : estimator, function or str, optional
        The code to judge, or its name as "MODULE:NAME", "path/to/file.py:NAME" or the short name of an adapter. A
        candidate that is given by name runs in a process of its own. By default pyimpl is judged.
    settings : mapping, optional
        Arguments for both R and Python, in either language's spelling, such as `{"ntree": 100}`.
    r_settings : mapping, optional
        Arguments for R alone, for a candidate that already has its own setting.
    seed : int, default=1
        The seed for both sides, as in `set.seed`.
    exact : bool, default=False
        Whether the candidate must give R's very model. Otherwise a model with its own random numbers is judged
        statistically.
    by_rank : iterable of str, optional
        Outputs that the candidate defines in its own way, such as "mortality". Only their ranks are judged.
    margins : mapping of str to float, optional
        The differences that the statistical judge accepts, such as `{"c_index": 0.03}`. Giving any margin leaves out
        the judge's permutation test.
    seeds : int, default=160
        The most seeds that the statistical judge may run on each side.
    timeout : float, optional
        The seconds allowed for each run of R, and of a candidate that is given by name. By default there is no limit.
    session : RSession, optional
        An R session to use, with its own timeout, so that many comparisons start R only once.
    **columns
        The columns that the procedure needs, such as `time="days"`, `event="died"`, `outcome=` or `risk=`, and the
        choices that `parity.reading.survival_cohort` takes.

    Returns
    -------
    Verdict
        The result. Its notes begin with an account of the rows that were used.

    Raises
    ------
    InputError
        If the data, the settings or the candidate cannot be used as given.
    """
    terms = Terms(settings or {}, r_settings or {}, seed, exact, by_rank, margins or {}, seeds)
    with opened(candidate, checked_timeout(timeout)) as loaded, RSession(timeout=timeout) as own:  # starts if used
        comparison = Comparison(procedure, data, columns, loaded, terms)
        verdict = comparison.judge(LiveR(session or own))
    return replace(verdict, notes=(*comparison.cohort.statement, *verdict.notes))


class Comparison:
    """Making one checks all the input, and does not start R."""

    def __init__(
        self, procedure: str, data: Any, columns: Mapping[str, Any], candidate: Candidate | None, terms: Terms
    ) -> None:
        if procedure not in usages():
            raise InputError(f"There is no procedure {procedure!r}. Choose from {', '.join(usages())}.")
        self._terms, self._margins = terms, checked_margins(terms.margins, terms.seeds)
        shared, for_r = (BY_NAME[procedure].known(each) for each in (terms.settings, terms.r_settings))
        if both := sorted(shared.keys() & for_r.keys()):
            raise InputError(f"{both[0]} is set both for R alone and for both sides. Keep one of the two.")
        if candidate:
            candidate.require_fit_for(procedure)
            candidate = replace(candidate, withheld=tuple(for_r), by_rank=_checked_quantities(procedure, terms.by_rank))
            shared = ({"convention": candidate.traits.convention} if candidate.traits.convention else {}) | shared
        elif for_r or terms.by_rank:
            raise InputError("--set-r and --by-rank describe a candidate. Add --candidate, or leave them out.")
        self._candidate = candidate
        with_incomplete = not (candidate and candidate.traits.stands_for)
        arguments = BY_NAME[procedure].arguments_for(shared | for_r)
        self.case, self._prepared = make_case(procedure, data, columns, arguments, terms.seed, with_incomplete)
        self.cohort = self._prepared.cohort

    def judge(self, r: LiveR) -> Verdict:
        started, candidate = time.perf_counter(), self._candidate
        try:
            self.case = r.following(self.case)
            answer = r.answer(self.case)
        except NoAnswerError as error:
            return Verdict(self.case.name, Status.NOT_RUN, candidate.name if candidate else "pyimpl", reason=str(error))
        if candidate:
            try:
                verdict = self._judge_candidate(r, answer, candidate)
            except CandidateError as error:
                verdict = failure(self.case, answer, candidate, error)
        else:
            verdict = judge_pyimpl(self.case, answer)
        not_judged = (*verdict.not_judged, *self._prepared.not_judged)
        return replace(self._with_users_rows(verdict), not_judged=not_judged, seconds=time.perf_counter() - started)

    def _judge_candidate(self, r: LiveR, answer: Answer, candidate: Candidate) -> Verdict:
        outputs, notes = candidate.run(self.case, answer.outputs)
        verdict = judge_run(self.case, answer, candidate.name, outputs, notes)
        if verdict.status.agrees or not (verdict.sides and self.case.procedure in MODELS):
            return verdict
        ranked = ranked_outputs(BY_NAME[self.case.procedure].outputs, outputs, notes.by_rank)
        if fault := impossibility(self.case, answer.outputs, outputs, ranked):
            reason = f"{fault} No seed of R's could give that."
            return replace(verdict, status=Status.DIFFERS, reason=reason)
        if self._terms.exact:
            return self._with_word_on_seed(verdict, candidate, outputs, notes)
        if reason := why_exact(self.case, candidate, verdict.sides, ranked):
            return self._with_word_on_seed(_held_to_exactness(verdict, reason), candidate, outputs, notes)
        try:
            return self._statistically(r, candidate, verdict, notes, ranked)
        except NoAnswerError as error:
            return replace(verdict, status=Status.INCONCLUSIVE, reason=str(error))

    def _with_word_on_seed(self, verdict: Verdict, candidate: Candidate, outputs: Outputs, notes: Notes) -> Verdict:
        model, moved = MODELS[self.case.procedure], replace(self.case, seed=self.case.seed ^ 2)
        if not (verdict.sides and notes.is_seeded and model.is_random(model.arguments(self.case))):
            return verdict
        moved = replace(moved, wanted=tuple(outputs))
        if _are_alike(outputs, candidate.run(moved)[0]) and not _are_alike(run_pyimpl(moved), verdict.sides.r):
            return replace(verdict, notes=(*verdict.notes, _SAME_ON_ANOTHER_SEED))
        return verdict

    def _statistically(
        self, r: LiveR, candidate: Candidate, exact: Verdict, notes: Notes, ranked: list[str]
    ) -> Verdict:
        assert exact.sides
        found = judge_statistically(
            replace(self.case, wanted=tuple(exact.sides.other)),
            lambda case: r.answer(case).outputs,
            lambda case: candidate.run(case)[0],
            self._margins,
            self._terms.seeds,
            notes.by_rank,
            margins_suffice=bool(self._terms.margins or candidate.traits.stands_for),
        )
        may_be_rs = not candidate.traits.stands_for and not differing_outputs(exact.sides) <= set(ranked)
        if found.follows_r and may_be_rs:
            return _held_to_exactness(exact, _FOLLOWS_R)
        first, sides = exact.divergence if may_be_rs else None, found.sides
        remarks = [*found.notes, *exact.notes]
        if first and found.status.agrees:
            remarks.append(
                f"It is not R's very model: it first differs in {first.output} at {first.where}, where R has {first.r} "
                f"and it has {first.other}. If it is meant to be, add --exact."
            )
        elif first:  # so that a node can be drawn
            sides = replace(sides, r=exact.sides.r | sides.r, other=exact.sides.other | sides.other)
        return replace(
            exact,
            status=found.status,
            divergence=None if found.status.agrees else first,
            intervals=found.intervals,
            notes=tuple(remarks),
            not_judged=(*exact.not_judged, *self._by_chance(exact.sides.other, found.judged), *found.not_judged),
            sides=sides,
            reason=found.reason,
        )

    def _by_chance(self, given: Outputs, judged: tuple[str, ...]) -> list[str]:
        listed = BY_NAME[self.case.procedure].outputs
        left = [each.name for each in listed if each.name in given.keys() - set(judged) and each.scale != Scale.FIXED]
        lines = (
            [f"{', '.join(names)}, which other seeds change"] if (names := [n for n in left if n != "times"]) else []
        )
        return lines + ["which of two equally likely classes a row is given"] * ("new_class" in judged)

    def _with_users_rows(self, verdict: Verdict) -> Verdict:
        """Rows are numbered among those used, and the user knows them by their place in the file."""
        rows = self.cohort.rows

        def rename(match: re.Match[str]) -> str:
            index, known = int(match[2]) - 1, rows[shown_rows(self.cohort.frame)] if match[1] else rows
            return f"mixed row {index - len(known) + 1}" if index >= len(known) else f"row {known[index]}"

        def renamed(text: str) -> str:
            return re.sub(r"\b(new )?row (\d+)", rename, text)

        def placed(divergence: Divergence) -> Divergence:
            return replace(divergence, where=renamed(divergence.where), worst=renamed(divergence.worst))

        return replace(
            verdict,
            divergence=verdict.divergence and placed(verdict.divergence),
            # The error rate on mixed rows is a check, and no figure of the user's.
            corrections=tuple(placed(each) for each in verdict.corrections if each.output != "new_error"),
            intervals=tuple(replace(each, where=renamed(each.where)) for each in verdict.intervals),
            notes=tuple(renamed(note) if "--exact" in note else note for note in verdict.notes),
        )


def _held_to_exactness(verdict: Verdict, reason: str) -> Verdict:
    return replace(verdict, notes=(*verdict.notes, f"Not judged statistically. {reason}"))


def _are_alike(one: Outputs, another: Outputs) -> bool:
    numeric = (name for name, values in one.items() if values.dtype.kind == "f" and name in another)
    return all(
        one[name].shape == another[name].shape and np.allclose(one[name], another[name], equal_nan=True)
        for name in numeric
    )


def _checked_quantities(procedure: str, typed: Iterable[str]) -> tuple[str, ...]:
    outputs = [each for each in BY_NAME[procedure].outputs if each.can_be_ranked]
    known = {each.name: each.quantity for each in outputs} | {each.quantity: each.quantity for each in outputs}
    names = [name.lower() for name in split_commas(typed, ())]
    if unknown := [name for name in names if name not in known]:
        choices = ", ".join(dict.fromkeys(known.values())) or "none of its outputs"
        raise InputError(f"{unknown[0]!r} cannot be judged by rank. For {procedure}, --by-rank takes {choices}.")
    return tuple(known[name] for name in names)
