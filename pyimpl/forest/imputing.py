"""Repeats a grown forest's imputation, for new rows, for importance, and for the imputed data.

Rules: docs/internals/randomForestSRC.md, "Missing values".
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints
from pyimpl.coding import Coding
from pyimpl.forest.layout import Training, Trees
from pyimpl.forest.missing import Donors, IncompleteRows, Missing, repeat_imputation
from pyimpl.forest.route import Imputed
from pyimpl.forest.sampling import Sampling, started_streams
from pyimpl.forest.stream import pick_each, tree_seeds
from pyimpl.threads import run_tasks

_CELLS_PER_BATCH = 2**20


@dataclass(frozen=True)
class Imputer:
    training: Training
    coding: Coding
    trees: Trees
    missing: Missing
    sampling: Sampling
    seed: int
    last_stream: Ints  # the last tree's stream of splits, as growing left it

    @cached_property
    def sample_seeds(self) -> Ints:
        seeds: Ints = tree_seeds(self.seed, self.sampling.ntree)[0]
        return seeds

    def _repeated(
        self,
        trees: range,
        summarised: bool,
        new: Missing | None = None,
        codes: Indices | None = None,
        seed: int = 0,
        descending: bool = False,
    ) -> Iterator[tuple[range, IncompleteRows]]:
        """Each batch of `trees`, and what became of the `new` rows, or else of the training rows."""
        training, size = self.training, self.sampling.size
        codes = training.codes[:, :0].copy() if codes is None else codes.copy()
        n_rows = max(size, len(training.position), codes.shape[1])
        per_batch = min(len(trees), max(1, _CELLS_PER_BATCH // (n_rows * len(codes))))
        n_nodes = summarised * int(np.diff(self.trees.roots[trees.start : trees.stop + 1]).max())
        donors = Donors.allocate(training, self.coding, self.missing, size, n_rows)
        own = IncompleteRows.allocate(self.missing, donors.codes, True, size, per_batch, 0 if new else n_nodes)
        others = IncompleteRows.allocate(new or Missing.none(), codes, False, size, per_batch, n_nodes)
        new_seeds = tree_seeds(seed, self.sampling.ntree)[0] if new else self.sample_seeds
        for first in trees[::per_batch][:: -1 if descending else 1]:
            batch = slice(first, min(first + per_batch, trees.stop))
            drawn, streams = self.sampling.draw(batch, self.sample_seeds, training.position)
            own.streams[: len(drawn)], others.streams[: len(drawn)] = streams, started_streams(new_seeds[batch])
            repeat_imputation(self.trees, training.by_levels, first, drawn, donors, (own, others))
            yield range(first, batch.stop), others if new else own

    def leaves(self, is_missing: Bools, codes: Indices, seed: int, n_threads: int) -> Imputed:
        ntree, new = self.sampling.ntree, _in_new_rows(is_missing)
        imputed = Imputed.allocate(new.rows, ntree, self.sampling.size)

        def note(trees: range) -> Iterator[None]:
            for batch, incomplete in self._repeated(trees, False, new, codes, seed):
                imputed.leaves[batch.start : batch.stop] = incomplete.reached[: len(batch), imputed.rows]
                yield

        share = -(-ntree // n_threads)
        run_tasks([note(range(first, min(first + share, ntree))) for first in range(0, ntree, share)], n_threads)
        return imputed

    def codes_by_tree(self, trees: range) -> Iterator[tuple[int, Indices]]:
        """The training rows as each tree leaves them, from the last tree down. One array serves for all."""
        codes, missing = self.training.codes.copy(), self.missing
        coding = self.coding.of_only(missing.columns)
        for batch, incomplete in self._repeated(trees, True, descending=True):
            values = np.nan_to_num(incomplete.summaries[: len(batch)])
            summaries = coding.encode(values.reshape(-1, len(missing.columns)).T).T.reshape(values.shape)
            for tree, filled in [*zip(batch, _by_cell(missing, incomplete.reached, summaries), strict=True)][::-1]:
                codes[missing.cell_column, missing.cell_row] = filled
                yield tree, codes

    def training_values(self) -> Floats:
        """Predictors x rows, in input order."""
        values = self._observed_values()
        self._fill(values, None, None, 0)
        return values[:, self.training.position]

    def new_values(self, values: Floats, seed: int) -> Floats:
        values = values.copy()
        self._fill(values, _in_new_rows(np.isnan(values)), self.coding.encode(values), seed)
        return values

    def _observed_values(self) -> Floats:
        codes, coding = self.training.codes, self.coding
        values: Floats = coding.distinct.take(coding.starts[:-1, np.newaxis] + codes, mode="clip")
        values[coding.factors] = codes[coding.factors]
        values[codes == self.training.n_codes[:, np.newaxis]] = np.nan
        return values

    def _fill(self, values: Floats, new: Missing | None, codes: Indices | None, seed: int) -> None:
        """The mean or mode of a value's leaves; for a training row, of those reached out of bag, if there are bags."""
        missing = new or self.missing
        column, row = missing.cell_column, missing.cell_row
        if not len(row):
            return
        is_factor = np.isin(column, self.coding.factors)
        first_vote = np.append(0, np.cumsum(self.training.n_codes[column] * is_factor))
        total, count, votes = np.zeros(len(row)), np.zeros(len(row)), np.zeros(first_vote[-1], np.int32)
        for batch, incomplete in self._repeated(range(self.sampling.ntree), True, new, codes, seed):
            for tree, filled in zip(batch, _by_cell(missing, incomplete.reached, incomplete.summaries), strict=False):
                counts: Bools = ~np.isnan(filled)
                if not (new or self.sampling.is_everyone):
                    counts &= np.unpackbits(self.trees.in_bag[tree], bitorder="little")[row] == 0
                total += np.where(counts, filled, 0)
                count += counts
                voting = np.flatnonzero(counts & is_factor)
                votes[first_vote[voting] + filled[voting].astype(np.int64)] += 1
        values[column, row] = total / np.maximum(count, 1)
        # Tied modes are settled by a draw. Then, by column, a value that no tree gave is drawn from all training rows.
        voted, unfilled = np.flatnonzero(is_factor & (count > 0)), np.flatnonzero(count == 0)
        cells = np.append(voted, unfilled[np.argsort(column[unfilled], kind="stable")])
        observed = [each[~np.isnan(each)] for each in self._observed_values()[:, self.training.position]]
        choices = [_modes(votes[first_vote[cell] : first_vote[cell + 1]]) for cell in voted.tolist()]
        choices += [observed[j] for j in column[cells[len(voted) :]]]
        sizes = np.array([len(each) for each in choices], np.int64)
        is_drawn, picks = (sizes > 1) | (count[cells] == 0), np.zeros_like(sizes)
        picks[is_drawn] = pick_each(incomplete.streams[len(batch) - 1] if new else self.last_stream, sizes[is_drawn])
        values[column[cells], row[cells]] = [each[at] for each, at in zip(choices, picks, strict=True)]


def _in_new_rows(is_missing: Bools) -> Missing:
    return Missing.of(is_missing, np.arange(is_missing.shape[1], dtype=np.uint32))


def _by_cell(missing: Missing, reached: Array, summaries: Array) -> Iterator[Array]:
    """For each tree, the summary that each missing value meets in its leaf."""
    slot = np.searchsorted(missing.columns, missing.cell_column)
    return (own[leaves[missing.cell_row], slot] for own, leaves in zip(summaries, reached, strict=False))


def _modes(votes: Array) -> Array:
    return np.flatnonzero(votes == votes.max())
