"""Compares pyimpl or a candidate with R on a user's data: first exactly, then if need be statistically."""

import re
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from parity.candidates import Candidate, CandidateError, judge_candidate, load
from parity.candidates.building import MODELS
from parity.candidates.exact import failure
from parity.case import Case, Outputs
from parity.engines import LiveR
from parity.equivalence import judge_statistically
from parity.equivalence.eligibility import why_exact
from parity.equivalence.scoring import PREDICTIONS
from parity.errors import InputError, NoAnswerError
from parity.fixture import Answer
from parity.judge import judge_pyimpl
from parity.options.compare import PROCEDURES
from parity.options.margins import MOST_SEEDS, checked_margins
from parity.user_cases import arguments_for, make_case, shown_rows
from parity.verdict import Divergence, Status, Verdict
from rbridge import RSession

_FOLLOWS_R = "On the same seed it stays far closer to R than R's other seeds do, so it has R's random numbers."


def compare(
    procedure: str,
    data: Any,
    *,
    candidate: Any = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 1,
    exact: bool = False,
    margins: Mapping[str, float] | None = None,
    seeds: int = MOST_SEEDS,
    session: RSession | None = None,
    **columns: Any,
) -> Verdict:
    """`parity compare` as a function. `data` is a data frame or a path, and `columns` are time=, event= and so on.

    Raises InputError for bad input. The verdict's notes begin with the account of the rows used.
    """
    comparison = Comparison(procedure, data, columns, settings or {}, seed, candidate, exact, margins or {}, seeds)
    with RSession(timeout=None) as own:  # starts only if it is used
        verdict = comparison.judge(LiveR(session or own))
    return replace(verdict, notes=(*comparison.cohort.statement, *verdict.notes))


class Comparison:
    """Making one checks all the input, and does not start R."""

    def __init__(
        self,
        procedure: str,
        data: Any,
        columns: Mapping[str, Any],
        settings: Mapping[str, Any],
        seed: int,
        candidate: Any,
        exact: bool,
        margins: Mapping[str, float],
        seeds: int,
    ) -> None:
        if procedure not in PROCEDURES:
            raise InputError(f"There is no procedure {procedure!r}. Choose from {', '.join(PROCEDURES)}.")
        self._exact, self._margins, self._seeds = exact, checked_margins(margins, seeds), seeds
        self._candidate = None if candidate is None else load(candidate)
        if self._candidate:
            self._candidate.require_fit_for(procedure)
            settings = self._candidate.usual_settings | dict(settings)
        with_gaps = not (self._candidate and self._candidate.has_adapter)
        self.case, self.cohort = make_case(
            procedure, data, columns, arguments_for(procedure, settings), seed, with_gaps
        )

    def judge(self, r: LiveR) -> Verdict:
        started, candidate = time.perf_counter(), self._candidate
        try:
            answer = r.answer(self.case)
        except NoAnswerError as error:
            return Verdict(self.case.name, Status.NOT_RUN, candidate.name if candidate else "pyimpl", reason=str(error))
        verdict = judge_candidate(self.case, answer, candidate) if candidate else judge_pyimpl(self.case, answer)
        verdict = self._with_users_rows(verdict)
        if candidate and self.case.procedure in MODELS and verdict.sides and not (verdict.status.agrees or self._exact):
            if reason := why_exact(self.case, candidate, verdict.sides):
                verdict = _held_to_exactness(verdict, reason)
            else:
                verdict = self._statistically(r, answer, candidate, verdict)
        return replace(verdict, seconds=time.perf_counter() - started)

    def _statistically(self, r: LiveR, answer: Answer, candidate: Candidate, exact: Verdict) -> Verdict:
        try:
            found = judge_statistically(
                self.case,
                lambda case: _rs_predictions(r, case),
                lambda case: candidate.run(case, PREDICTIONS),
                self._margins,
                self._seeds,
            )
        except CandidateError as error:
            return failure(self.case, answer, candidate, error)
        except NoAnswerError as error:
            return replace(exact, status=Status.INCONCLUSIVE, reason=str(error))
        if found.follows_r and exact.divergence and not candidate.has_adapter:
            return _held_to_exactness(exact, _FOLLOWS_R)
        notes = [*found.notes, *exact.notes]
        first = None if candidate.has_adapter else exact.divergence
        if first and found.status.agrees:
            notes.append(
                f"It is not R's very model: it first differs in {first.output} at {first.where}, where R has {first.r} "
                f"and it has {first.other}. If it is meant to be, add --exact."
            )
        sides = found.sides
        if first and exact.sides and not found.status.agrees:  # so that a node can be drawn
            sides = replace(sides, r=exact.sides.r | sides.r, other=exact.sides.other | sides.other)
        divergence = None if found.status.agrees else first
        changes: dict[str, Any] = {"intervals": found.intervals, "notes": tuple(notes), "sides": sides, "reason": ""}
        return replace(exact, status=found.status, divergence=divergence, **changes)

    def _with_users_rows(self, verdict: Verdict) -> Verdict:
        """Rows are numbered among those used, and the user knows them by their place in the file."""
        rows = self.cohort.rows
        new_rows = rows[shown_rows(len(rows))]

        def rename(match: re.Match[str]) -> str:
            index = int(match[2]) - 1
            if match[1] and index >= len(new_rows):
                return f"mixed row {index - len(new_rows) + 1}"
            return f"row {(new_rows if match[1] else rows)[index]}"

        def renamed(divergence: Divergence) -> Divergence:
            where, worst = (
                re.sub(r"\b(new )?row (\d+)", rename, text) for text in (divergence.where, divergence.worst)
            )
            return replace(divergence, where=where, worst=worst)

        divergence = verdict.divergence and renamed(verdict.divergence)
        # The error rate on mixed rows is a check, and no figure of the user's.
        corrections = tuple(renamed(each) for each in verdict.corrections if each.output != "new_error")
        return replace(verdict, divergence=divergence, corrections=corrections)


def _held_to_exactness(verdict: Verdict, reason: str) -> Verdict:
    return replace(verdict, notes=(*verdict.notes, f"Not judged statistically. {reason}"))


def _rs_predictions(r: LiveR, case: Case) -> Outputs:
    outputs = r.answer(case).outputs
    if case.procedure == "adaboost":  # its own labels can be the wrong way round
        levels = np.asarray(case.data["train"]["y"].cat.categories.astype(str), str)
        return outputs | {"new_class": levels[(outputs["new_score"] > 0).astype(np.intp)]}
    return outputs
