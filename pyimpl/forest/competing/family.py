"""Plugs competing risks into the grower. Rows are sorted as for survival, with an event of any cause."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.forest.buffers import Search
from pyimpl.forest.candidates import every_cut
from pyimpl.forest.competing.leaves import CauseCurves, fill_time_lost
from pyimpl.forest.competing.logrank import CauseTerms, score_by_causes
from pyimpl.forest.layout import Training
from pyimpl.forest.survival.outcome import sort_outcome, time_grid
from pyimpl.forest.survival.stopping import outcomes_vary
from pyimpl.forest.table import LABEL, TIME
from pyimpl.jit.lanes import padded
from pyimpl.outcome import Causes


class CompetingCriterion(NamedTuple):
    curves: CauseCurves
    terms: CauseTerms
    gaps: Floats
    curve: Floats

    def can_split(self, members: Indices, drawn: Indices, spare: Indices) -> bool:
        for i in range(1, len(members)):
            if self.curves.causes[members[i]] != self.curves.causes[members[0]]:
                return True
        return outcomes_vary(self.curves.outcome, members, drawn, spare)

    def shortlist(self, members: Indices, codes: Indices, values: Indices, is_first: bool, cuts: Indices) -> int:
        return every_cut(values, cuts)

    def score_splits(
        self, training: Training, members: Indices, drawn: Indices, search: Search, first: int, end: int
    ) -> None:
        score_by_causes(self.curves.outcome.key, self.curves.causes, training, members, search, first, end, self.terms)

    def fill_leaves(self, nodes: Array, members: Indices, values: Floats) -> None:
        fill_time_lost(self.curves, self.gaps, nodes, members, self.terms.times, self.curve, values)


@dataclass(frozen=True)
class CompetingFamily:
    outcome: Causes  # of the rows used, in input order
    codes: Ints  # of the causes, ascending
    grid: Floats
    curves: CauseCurves
    order: Ints
    cause_weights: Floats
    others_stay: bool

    keeps_draw_order = needs_draw_order = False
    outcome_kinds = TIME, LABEL

    @classmethod
    def of(cls, outcome: Causes, codes: Ints, ntime: Any, cause_weights: Floats, others_stay: bool) -> Self:
        grid = time_grid(outcome.of_any_cause, ntime)
        return cls(outcome, codes, grid, *_sorted(outcome, codes, grid), cause_weights, others_stay)

    def with_outcome(self, outcome: Floats) -> Self:
        curves, order = _sorted(own := Causes.of(*outcome), self.codes, self.grid)
        return replace(self, outcome=own, curves=curves, order=order)

    @property
    def width(self) -> int:
        return len(self.codes)

    def criterion(self, training: Training, size: int, is_plain: bool, nsplit: int) -> CompetingCriterion:
        terms = CauseTerms.allocate(size, self.cause_weights, self.others_stay)
        return CompetingCriterion(self.curves, terms, np.diff(self.grid), np.empty(padded(len(self.grid))))


def _sorted(outcome: Causes, codes: Ints, grid: Floats) -> tuple[CauseCurves, Ints]:
    in_order, order = sort_outcome(outcome.of_any_cause, grid)
    causes = np.searchsorted(codes, outcome.status[order], "right").astype(np.uint32)
    return CauseCurves(in_order, causes, len(codes)), order
