"""Fills each missing value from the summaries that it met in its leaves.

Rules: docs/internals/randomForestSRC-imputation.md, "Filling".
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.forest.missing import snap_times
from pyimpl.forest.stream import pick_each
from pyimpl.forest.table import Table


class Tally:
    """The summaries of some missing values, which are in these `columns`, as trees are added."""

    def __init__(self, table: Table, columns: Ints) -> None:
        self.table, self.columns, self.takes_mode = table, columns, table.takes_mode[columns]
        self.n_choices = table.coding.n_codes[columns] * self.takes_mode
        self.first_vote = np.cumsum(self.n_choices) - self.n_choices
        self.total, self.count = np.zeros((2, len(columns)))
        self.votes = np.zeros(self.n_choices.sum(), np.int32)

    def add(self, by_tree: Iterable[Floats]) -> "Tally":
        """A tree that has no say on a value gives NaN. The order of the trees shows in a mean's last bits."""
        for summaries in by_tree:
            counts = ~np.isnan(summaries)
            self.total += np.where(counts, summaries, 0)
            self.count += counts
            voting = np.flatnonzero(counts & self.takes_mode)
            self.votes[self.first_vote[voting] + summaries[voting].astype(np.int64)] += 1
        return self

    def filled(self, stream: Ints) -> Floats:
        """The mean or mode of each value. Tied modes are drawn first, and then the values that no tree gave."""
        table, values = self.table, self.total / np.maximum(self.count, 1)
        if len(voted := np.flatnonzero(self.takes_mode)):
            first = self.first_vote[voted]
            is_mode = self.votes == np.repeat(np.maximum.reduceat(self.votes, first), self.n_choices[voted])
            n_modes = np.add.reduceat(is_mode, first, dtype=np.int64)
            chosen, is_tied = np.cumsum(n_modes) - n_modes, (n_modes > 1) & (self.count[voted] > 0)
            chosen[is_tied] += pick_each(stream, n_modes[is_tied])
            values[voted] = table.decode(self.columns[voted], np.flatnonzero(is_mode)[chosen] - first)
        for column in np.unique(self.columns[self.count == 0]):
            cells, codes = (self.columns == column) & (self.count == 0), table.observed[column, table.position]
            codes = codes[codes != table.coding.n_codes[column]]
            picks = pick_each(stream, np.full(cells.sum(), len(codes)))
            values[cells] = table.decode(self.columns[cells], codes[picks])
        return values

    def filled_for_training(self, split_streams: Ints) -> Floats:
        """The last tree's stream settles the values, and then the first tree's moves each time to an observed one."""
        values = self.filled(split_streams[-1])
        if self.table.has_time and len(times := values[self.columns == 0]):
            snap_times(times, self.table.coding.values_of(0), split_streams[0])
            values[self.columns == 0] = times
        return values


def out_of_bag_only(summaries: Floats, rows: Indices, in_bag: Array) -> Floats:
    """Trees x the missing values of these `rows`, with NaN where the row is in the tree's bag."""
    return np.where(in_bag[:, rows >> 3] >> (rows & 7) & 1, np.nan, summaries)


class Fillings(NamedTuple):
    """The values that R gives to the missing outcomes when it works out an error."""

    so_far: dict[int, Floats]  # by the number of trees
    of_block: dict[int, Floats]  # by the end of a block of trees, for importance


@dataclass(frozen=True)
class OutcomeSummaries:
    table: Table
    by_tree: Floats  # trees x missing outcomes, with NaN for a row in the bag

    def fillings(
        self, streams: Ints, block_size: int, with_importance: bool, grow: Callable[[range], None] | None = None
    ) -> Fillings:
        """After k trees, R draws from the stream of tree number k. So in a fit, each block must `grow` only now."""
        ntree, columns = len(self.by_tree), self.table.missing.cell_column[self.table.outcome_cells]
        fillings, running = Fillings({}, {}), Tally(self.table, columns)
        for end in range(ntree, 0, -block_size):
            block = range(end)[: -block_size - 1 : -1]
            if grow:
                grow(block)
            count = ntree - block[-1]
            # R takes the trees as they were grown, or in their own order once all are there.
            tally = running.add(self.by_tree[block]) if count < ntree else Tally(self.table, columns).add(self.by_tree)
            fillings.so_far[count] = tally.filled(streams[count - 1])
            if with_importance and len(block) == block_size:
                tally = tally if end == ntree else Tally(self.table, columns).add(self.by_tree[block])
                fillings.of_block[end] = tally.filled(streams[count - 1])
        return fillings
