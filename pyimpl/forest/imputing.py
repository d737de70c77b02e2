"""Repeats a grown forest's imputation, for new rows, for importance, and for the imputed data.

Rules: docs/internals/randomForestSRC-imputation.md.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.coding import Coding
from pyimpl.forest.filling import Tally, out_of_bag_only
from pyimpl.forest.layout import Training, Trees
from pyimpl.forest.missing import Donors, IncompleteRows, repeat_imputation
from pyimpl.forest.releases import Rules
from pyimpl.forest.route import Imputed
from pyimpl.forest.sampling import Sampling
from pyimpl.forest.stream import hand_on
from pyimpl.forest.table import LABEL, Missing, Table, with_cells
from pyimpl.threads import run_tasks

_CELLS_PER_BATCH = 2**20


class NewRows(NamedTuple):
    """They have the columns of the training `Table`."""

    values: Floats
    codes: Indices  # of the predictors. Those of the outcome are never read
    missing: Missing
    streams: Ints  # per tree

    @classmethod
    def of(cls, outcome: Floats, values: Floats, coding: Coding, streams: Ints) -> Self:
        codes = np.vstack([np.zeros(outcome.shape, np.uint32), coding.encode(values)])
        values = np.vstack([outcome, values])
        return cls(values, codes, Missing.of(np.isnan(values), np.arange(values.shape[1], dtype=np.uint32)), streams)


@dataclass(frozen=True)
class Imputer:
    """After several passes, its training data are those of the last, and so complete."""

    training: Training
    coding: Coding
    outcome: Floats  # columns x rows, in input order
    outcome_kinds: tuple[str, ...]
    trees: Trees
    sampling: Sampling
    rules: Rules
    sample_streams: Ints  # as each tree found its own
    split_streams: Ints  # as the fit left those of the first tree and the last

    @cached_property
    def table(self) -> Table:
        return Table.of(self.outcome, self.outcome_kinds, self.training, self.coding)

    def _repeated(
        self, trees: range, summarised: bool, new: NewRows | None = None, step: int = 1
    ) -> Iterator[tuple[slice, IncompleteRows]]:
        """Each batch of `trees`, and what became of the `new` rows, whose streams move on, or of the training rows."""
        table, size = self.table, self.sampling.size
        missing, codes = (new.missing, new.codes.copy()) if new else (Missing.none(), table.codes[:, :0].copy())
        n_rows = max(size, len(table.position), codes.shape[1])
        hands_on = new is not None and self.rules.shares_streams
        per_batch = min(1 if hands_on else len(trees), max(1, _CELLS_PER_BATCH // (n_rows * len(codes))))
        n_nodes = int(np.diff(self.trees.roots[trees.start : trees.stop + 1]).max())
        n_own = len(table.missing.columns) * (summarised and not new)
        donors = Donors.allocate(table, size, n_rows)
        own = IncompleteRows.allocate(table.missing, donors.codes, True, size, per_batch, n_nodes, n_own)
        others = IncompleteRows.allocate(
            missing, codes, False, size, per_batch, n_nodes, len(missing.columns) * summarised
        )
        for first in trees[::per_batch][::step]:
            batch = slice(first, min(first + per_batch, trees.stop))
            if new and hands_on:
                hand_on(new.streams, first)
            samples = self.sample_streams[batch].copy()
            drawn = self.sampling.draw(batch, samples, table.position)
            streams = samples, new.streams[batch] if new else samples
            repeat_imputation(self.trees, self.training.by_levels, first, drawn, donors, (own, others), streams)
            yield batch, others if new else own

    def leaves(self, new: NewRows, n_threads: int) -> Imputed:
        ntree = self.sampling.ntree
        imputed = Imputed.allocate(new.missing.rows_lacking_from(len(self.outcome)), ntree, self.sampling.size)

        def note(trees: range) -> Iterator[None]:
            for batch, incomplete in self._repeated(trees, False, new):
                imputed.leaves[batch] = incomplete.reached[: batch.stop - batch.start, imputed.rows]
                yield

        share = ntree if self.rules.shares_streams else -(-ntree // n_threads)
        run_tasks([note(range(first, min(first + share, ntree))) for first in range(0, ntree, share)], n_threads)
        return imputed

    def codes_by_tree(self, trees: range) -> Iterator[tuple[int, Indices]]:
        """The training rows' predictors as each tree leaves them, in the order of adding. One array serves for all."""
        table, missing = self.table, self.table.missing
        codes, coding = table.codes.copy(), table.coding.of_only(missing.columns)
        for batch, incomplete in self._repeated(trees, True, step=self.rules.tree_step):
            values = np.nan_to_num(incomplete.summaries[: batch.stop - batch.start])
            summaries: Array = coding.encode(values.reshape(-1, len(missing.columns)).T).T.reshape(values.shape)
            by_cell = incomplete._replace(summaries=summaries).by_cell(len(values))
            for tree in range(batch.start, batch.stop)[:: self.rules.tree_step]:
                codes[missing.cell_column, missing.cell_row] = by_cell[tree - batch.start]
                yield tree, codes[table.first_predictor :]

    def training_values(self) -> Floats:
        """Predictors x rows, in input order."""
        return self._filled_table()[len(self.outcome) :]

    def training_outcome(self) -> Floats:
        return self._filled_table()[: len(self.outcome)]

    def _filled_table(self) -> Floats:
        table, missing = self.table, self.table.missing
        tally = Tally(table, missing.cell_column)
        for batch, incomplete in self._repeated(range(self.sampling.ntree), True) if len(missing.rows) else ():
            summaries, in_bag = incomplete.by_cell(batch.stop - batch.start), self.trees.in_bag[batch]
            tally.add(summaries if self.sampling.is_everyone else out_of_bag_only(summaries, missing.cell_row, in_bag))
        return with_cells(table.observed_values(), tally.filled_for_training(self.split_streams.copy()))

    def new_values(self, new: NewRows) -> tuple[Floats, Floats]:
        """All their columns; and the outcome alone, which R fills first if it works out an error."""
        columns, outcome = new.missing.cell_column, new.values[: len(self.outcome)]
        is_outcome = columns < len(outcome)
        of_all, of_outcome = Tally(self.table, columns), Tally(self.table, columns[is_outcome])
        for batch, incomplete in self._repeated(range(self.sampling.ntree), True, new) if len(columns) else ():
            summaries = incomplete.by_cell(batch.stop - batch.start)
            of_all.add(summaries)
            of_outcome.add(summaries[:, is_outcome] if is_outcome.any() else ())
        has_no_event = self.table.has_time and not np.nansum(outcome[1])
        if not (has_no_event or (self.outcome_kinds == (LABEL,) and self.sampling.is_everyone)):
            outcome = with_cells(outcome, of_outcome.filled(new.streams[-1]))
        return with_cells(new.values, of_all.filled(new.streams[-1])), outcome
