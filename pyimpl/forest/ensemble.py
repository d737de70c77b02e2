"""Averages over the trees. Rows go through in blocks, so memory never grows as rows x trees."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Floats, Indices, Ints
from pyimpl.checks import require_room
from pyimpl.forest.layout import Training, Trees
from pyimpl.forest.logrank import EventTimes
from pyimpl.forest.route import SKIPPED, Imputed, Routes, route, routing_scratch
from pyimpl.forest.sums import (
    CURVES,
    GROUP,
    MORTALITY,
    N_TREES,
    LeafTable,
    add_curves,
    add_mortality,
    mean_mortality,
    or_nan,
)
from pyimpl.jit.lanes import LANES, aligned_zeros, padded
from pyimpl.threads import run_tasks

_ROWS_PER_BLOCK = 2**15
_TOTALS_PER_BLOCK = 2**23
_ROUTES_PER_STEP = 2**18
_VALUES_PER_STEP = 2**17
_FEWER_CURVES = "Ask for a few times with times=, or for some rows at a time, or fit with a smaller ntime."


class Prediction(NamedTuple):
    """Mortality for each row, and its curves at the model's `unique_times_`."""

    mortality: Floats
    cumulative_hazard: Floats
    survival: Floats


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
    imputed: Imputed | None = None

    def mortality(self) -> Floats:
        result = np.full(self.n_outputs, np.nan)

        def average(block: range) -> Iterator[None]:
            totals = np.zeros((CURVES, len(block)))
            for routes in self.routes(block):
                add_mortality(self.trees, routes, totals)
                yield
            result[self._destination(block)] = mean_mortality(totals)

        self._for_each_block(average, _ROWS_PER_BLOCK)
        return result

    def curves(self, survival: bool, points: Ints | None = None) -> Floats:
        """At these `points` of the grid, or at all."""
        curves: Floats = self._with_curves([survival], n_sets=1, points=points)[1][0, 0]
        return curves

    def predictions(self, also_out_of_bag: bool = False) -> list[Prediction]:
        mortality, curves = self._with_curves([False, True], n_sets=1 + also_out_of_bag)
        return [Prediction(risk, *pair) for risk, pair in zip(mortality, curves, strict=True)]

    def leaves(self) -> Ints:
        """Rows x trees: the node that each row ends in, or SKIPPED."""
        roots = self.trees.roots
        require_room(self.n_outputs, len(roots) - 1, "Ask for the leaves of some rows at a time.")
        result = np.full((self.n_outputs, len(roots) - 1), SKIPPED)

        def note(block: range) -> Iterator[None]:
            for last_tree, _, reached in self.routes(block):
                trees = slice(last_tree + 1 - len(reached), last_tree + 1)
                result[self._destination(block), trees] = reached[::-1].T + roots[trees]
                yield

        self._for_each_block(note, _ROWS_PER_BLOCK)
        return result

    def _with_curves(self, is_survival: list[bool], n_sets: int, points: Ints | None = None) -> tuple[Floats, Floats]:
        """Mortality as sets x rows, and curves as sets x kinds x rows x times."""
        n_kinds, n_times = len(is_survival), self.training.n_times
        n_tiles = math.ceil((CURVES + n_kinds * n_times) / LANES)
        width = n_tiles * LANES
        kept, n_kept = (slice(n_times), n_times) if points is None else (points, len(points))
        require_room(n_sets * n_kinds * self.n_outputs, n_kept, _FEWER_CURVES)
        mortality = np.full((n_sets, self.n_outputs), np.nan)
        curves = np.empty((n_sets, n_kinds, self.n_outputs, n_kept))

        def average(block: range) -> Iterator[None]:
            tiles = aligned_zeros((n_tiles, len(block), n_sets * LANES))
            table = self._table(is_survival, len(block), width)
            for routes in self.routes(block, per_step=len(table.starts) * GROUP):
                add_curves(self.training, self.trees, routes, table, tiles)
                yield
            del table
            for index, own in enumerate(np.split(tiles, n_sets, axis=2)):
                n_trees = or_nan(own[0, :, N_TREES, np.newaxis, np.newaxis])
                totals = np.divide(own.transpose(1, 0, 2), n_trees, order="C").reshape(len(block), -1)
                mortality[index, self._destination(block)] = totals[:, MORTALITY]
                for kind in range(n_kinds):
                    curves[index, kind][self._destination(block)] = totals[:, CURVES + kind * n_times :][:, kept]

        self._for_each_block(average, max(1, min(_ROWS_PER_BLOCK, _TOTALS_PER_BLOCK // width)))
        curves[:, :, np.isnan(mortality[0])] = np.nan
        return mortality, curves

    def _destination(self, block: range) -> Ints:
        return self.destination[block.start : block.stop]

    def _for_each_block(self, task: Callable[[range], Iterator[None]], most_rows: int) -> None:
        rows = range(self.codes.shape[1])
        n_blocks = math.ceil(len(rows) / (most_rows * self.n_threads)) * self.n_threads
        size = math.ceil(len(rows) / n_blocks) if rows else 1
        run_tasks([task(rows[start : start + size]) for start in rows[::size]], self.n_threads)

    def routes(self, block: range, trees: range | None = None, per_step: int = 0) -> Iterator[Routes]:
        """A few trees at a time, from the last tree down."""
        trees = trees or range(len(self.trees.members))
        per_step = min(len(trees), per_step or max(1, _ROUTES_PER_STEP // len(block)))
        scratch = routing_scratch(len(block))
        reached = np.empty((per_step, len(block)), np.int32)
        for last_tree in trees[::-per_step]:
            routes = Routes(last_tree, block.start, reached[: last_tree + 1 - trees.start])
            route(self.trees, self.training.by_levels, self.codes, self.out_of_bag, scratch, routes)
            if self.imputed:
                self.imputed.overrule(routes, last_tree)
            yield routes

    def _table(self, is_survival: list[bool], n_rows: int, width: int) -> LeafTable:
        ntree, size = self.trees.members.shape
        n_nodes = np.diff(self.trees.roots)
        reachable = np.minimum(n_nodes[::-1] // 2 + 1, n_rows)
        wanted = min(_VALUES_PER_STEP / (width * reachable.mean()), _ROUTES_PER_STEP / n_rows, ntree)
        n_groups = math.ceil(wanted / GROUP)
        n_leaves = np.add.reduceat(reachable, np.arange(0, ntree, n_groups * GROUP)).max()
        return LeafTable(
            is_survival=np.array(is_survival),
            one_leaf=aligned_zeros((padded(width),)),
            values=aligned_zeros((width // LANES, (n_leaves + 1) * LANES)),
            starts=np.empty((n_groups, n_rows, GROUP), np.uint32),
            left_out=np.zeros((n_groups, n_rows, GROUP)),
            start_of_node=np.empty(n_nodes.max() + 1, np.uint32),
            times=EventTimes.allocate(size),
        )
