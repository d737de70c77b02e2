"""Averages over the trees. Rows go through in blocks, so memory never grows as rows x trees."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.forest.layout import Training, Trees
from pyimpl.forest.route import SKIPPED, route
from pyimpl.forest.sums import TILE, CurveTable, add_curves, add_mortality
from pyimpl.threads import run_tasks

_ROWS_PER_BLOCK = 2**15
_TOTALS_PER_BLOCK = 2**23
_ROUTES_PER_STEP = 2**18
_CACHED_CURVE_VALUES = 2**15


@dataclass(frozen=True)
class Ensemble:
    """The trees applied to the rows in `codes`; with `out_of_bag`, each only to the rows it left out.

    Row i of `codes` is written to row `destination[i]` of an output of `n_outputs` rows. The rest are NaN.
    """

    training: Training
    trees: Trees
    codes: Indices
    destination: Ints
    n_outputs: int
    out_of_bag: bool
    n_threads: int

    def mortality(self) -> Floats:
        result = np.full(self.n_outputs, np.nan)

        def average(block: range) -> Iterator[None]:
            totals, n_trees = np.zeros(len(block)), np.zeros(len(block))
            for last_tree, reached in self._routes(block, n_trees):
                yield add_mortality(self.trees, last_tree, reached, totals)
            result[self._destination(block)] = totals / _or_nan(n_trees)

        self._for_each_block(average, _ROWS_PER_BLOCK)
        return result

    def curves(self, survival: bool) -> Floats:
        n_times = self.training.n_times
        width = math.ceil(n_times / TILE) * TILE
        result = np.empty((self.n_outputs, n_times))
        result[np.bincount(self.destination, minlength=self.n_outputs) == 0] = np.nan

        def average(block: range) -> Iterator[None]:
            totals, n_trees = _aligned_zeros(len(block) * width).reshape(-1, width), np.zeros(len(block))
            table = self._curve_table(len(block), width)
            for last_tree, reached in self._routes(block, n_trees):
                yield add_curves(self.training, self.trees, survival, last_tree, reached, table, totals)
            totals /= _or_nan(n_trees)[:, np.newaxis]
            result[self._destination(block)] = totals[:, :n_times]

        self._for_each_block(average, max(1, min(_ROWS_PER_BLOCK, _TOTALS_PER_BLOCK // width)))
        return result

    def leaves(self) -> Ints:
        """Rows x trees: the node that each row ends in, or SKIPPED."""
        roots = self.trees.roots
        result = np.full((self.n_outputs, len(roots) - 1), SKIPPED)

        def note(block: range) -> Iterator[None]:
            for last_tree, reached in self._routes(block, np.zeros(len(block))):
                trees = slice(last_tree + 1 - len(reached), last_tree + 1)
                result[self._destination(block), trees] = reached[::-1].T + roots[trees]
                yield

        self._for_each_block(note, _ROWS_PER_BLOCK)
        return result

    def _destination(self, block: range) -> Ints:
        return self.destination[block.start : block.stop]

    def _for_each_block(self, task: Callable[[range], Iterator[None]], most_rows: int) -> None:
        rows = range(self.codes.shape[1])
        n_blocks = math.ceil(len(rows) / (most_rows * self.n_threads)) * self.n_threads
        size = math.ceil(len(rows) / n_blocks) if rows else 1
        run_tasks([task(rows[start : start + size]) for start in rows[::size]], self.n_threads)

    def _routes(self, block: range, n_trees: Floats) -> Iterator[tuple[int, Array]]:
        """The leaves reached in a few trees at a time, from the last tree down. Counts into `n_trees`."""
        ntree = len(self.trees.members)
        per_step = min(ntree, max(1, _ROUTES_PER_STEP // len(block)))
        scratch = np.empty((4, len(block)), np.uint32)
        buffer = np.empty((per_step, len(block)), np.int32)
        for last_tree in range(ntree - 1, -1, -per_step):
            reached = buffer[: last_tree + 1]
            by_levels = self.training.by_levels
            route(
                self.trees, by_levels, self.codes, block.start, self.out_of_bag, last_tree, scratch, reached
            )
            n_trees += (reached != SKIPPED).sum(axis=0, dtype=np.int32) if self.out_of_bag else len(reached)
            yield last_tree, reached

    def _curve_table(self, n_rows: int, width: int) -> CurveTable:
        ntree, size = self.trees.members.shape
        most_nodes = int(np.diff(self.trees.roots).max())
        # Each refill of the table costs a pass over the totals, so a large block gets a larger table.
        n_curves = max(_CACHED_CURVE_VALUES // width, n_rows // 4, min(most_nodes // 2 + 1, n_rows))
        return CurveTable(
            curves=_aligned_zeros(n_curves * width + TILE),
            place_of_node=np.empty(most_nodes + 1, np.int64),
            picked=np.empty(ntree + 1, np.int64),
            deaths=np.empty(size, np.uint32),
        )


def _or_nan(n_trees: Floats) -> Floats:
    return np.where(n_trees > 0, n_trees, np.nan)


def _aligned_zeros(length: int) -> Floats:
    """Starting on a cache line, since a vector that straddles two takes twice as long to load."""
    values = np.zeros(length + 8)
    skip = -values.ctypes.data % 64 // values.itemsize
    return values[skip : skip + length]
