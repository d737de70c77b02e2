"""Plugs right-censored survival into the grower."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.forest.buffers import Search
from pyimpl.forest.layout import INADMISSIBLE, Training
from pyimpl.forest.survival.leaves import fill_mortality, mortality_scratch
from pyimpl.forest.survival.logrank import NodeTerms, prepare_terms, score_by_logrank
from pyimpl.forest.survival.logrankscore import Scores, score_by_scores
from pyimpl.forest.survival.outcome import SortedOutcome, sort_outcome, time_grid
from pyimpl.forest.survival.stopping import outcomes_vary
from pyimpl.forest.survival.sweep import Sweep, shortlist_cuts
from pyimpl.forest.table import LABEL, TIME
from pyimpl.outcome import Outcome

SPLIT_RULES = ("logrank", "logrankscore", "random")


class SurvivalCriterion(NamedTuple):
    """A part that is None is not compiled. A plain forest lacks `scores`, and has a `sweep` only to try every cut."""

    outcome: SortedOutcome
    min_events: int
    terms: NodeTerms
    steps: Floats
    sweep: Sweep | None
    scores: Scores | None

    def can_split(self, members: Indices, drawn: Indices, spare: Indices) -> bool:
        return outcomes_vary(self.outcome, members, drawn, spare)

    def shortlist(self, members: Indices, codes: Indices, values: Indices, is_first: bool, cuts: Indices) -> int:
        key, terms = self.outcome.key, self.terms
        return shortlist_cuts(self.sweep, key, members, is_first, terms, values, codes, self.min_events, cuts)

    def score_splits(
        self, training: Training, members: Indices, drawn: Indices, search: Search, first: int, end: int
    ) -> None:
        if score_by_scores(self.scores, self.outcome, training, members, drawn, search, first, end):
            return
        if prepare_terms(self.outcome.key, members, self.terms):
            score_by_logrank(training, search, self.terms, self.min_events, first, end)
        else:  # all the node's events lack the predictor
            for candidate in range(first, end):
                search.score[candidate] = INADMISSIBLE

    def fill_leaves(self, nodes: Array, members: Indices, values: Floats) -> None:
        fill_mortality(self.outcome, nodes, members, self.terms.times, self.steps, values)


@dataclass(frozen=True)
class SurvivalFamily:
    outcome: Outcome  # of the rows used, in input order
    grid: Floats
    sorted_outcome: SortedOutcome
    order: Ints
    splitrule: str
    min_events: int

    width = 1
    keeps_draw_order = False
    outcome_kinds = TIME, LABEL

    @classmethod
    def of(cls, outcome: Outcome, ntime: Any, splitrule: str, min_events: int) -> Self:
        grid = time_grid(outcome, ntime)
        return cls(outcome, grid, *sort_outcome(outcome, grid), splitrule, min_events)

    def with_outcome(self, outcome: Floats) -> Self:
        in_order, order = sort_outcome(own := Outcome.of(*outcome), self.grid)
        return replace(self, outcome=own, sorted_outcome=in_order, order=order)

    @property
    def needs_draw_order(self) -> bool:
        return self.splitrule == "logrankscore"

    def criterion(self, training: Training, size: int, is_plain: bool, nsplit: int) -> SurvivalCriterion:
        # The other forests all share one compiled kernel, so they have the scores whether or not they want them.
        return SurvivalCriterion(
            outcome=self.sorted_outcome,
            min_events=self.min_events,
            terms=NodeTerms.allocate(size),
            steps=mortality_scratch(len(self.grid)),
            sweep=Sweep.allocate(size, int(training.n_codes.max())) if is_plain and not nsplit else None,
            scores=None if is_plain else Scores.allocate(self.splitrule == "logrankscore", size, len(self.order)),
        )
