"""Averages the leaves' curves over the trees, a block of rows at a time.

Rules: docs/internals/randomForestSRC.md, "Ensembles".
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.checks import require_room
from pyimpl.forest.ensemble import ROUTES_PER_STEP, Ensemble
from pyimpl.forest.survival.curves import FIRST_CURVE, GROUP, LeafCurves, LeafTable, add_curves
from pyimpl.forest.survival.leaves import HAZARD, SURVIVAL
from pyimpl.forest.survival.logrank import EventTimes
from pyimpl.forest.totals import N_TREES, VALUE, or_nan
from pyimpl.jit.lanes import LANES, aligned_zeros, padded
from pyimpl.outcome import as_numbers
from pyimpl.steps import StepFunction

_TOTALS_PER_BLOCK = 2**23
_VALUES_PER_STEP = 2**17
_FEWER_CURVES = "Ask for a few times with times=, or for some rows at a time, or fit with a smaller ntime."


class Prediction(NamedTuple):
    """What a survival forest or tree predicts for some rows. A row that has no prediction is NaN throughout.

    Attributes
    ----------
    mortality : ndarray of shape (n_rows,)
        The cumulative hazard summed over the model's `unique_times_`. A high value means an early event.
    cumulative_hazard : ndarray of shape (n_rows, n_times)
        The mean of the leaves' Nelson-Aalen curves, at `unique_times_`.
    survival : ndarray of shape (n_rows, n_times)
        The mean of the leaves' Kaplan-Meier curves, at `unique_times_`.
    """

    mortality: Floats
    cumulative_hazard: Floats
    survival: Floats


@dataclass(frozen=True)
class CurveEnsemble:
    ensemble: Ensemble
    leaf_curves: LeafCurves

    def curves(self, kinds: Sequence[int], points: Ints | None = None) -> Floats:
        """Kinds x rows x times, at these `points` of the grid or at all."""
        curves: Floats = self.with_values(kinds, n_sets=1, points=points)[1][0]
        return curves

    def at_times(self, kinds: Sequence[int], grid: Floats, times: ArrayLike, start: float) -> list[Array]:
        """Only the points that those times fall on are kept, so a few times take little memory."""
        points = np.unique(np.append(np.searchsorted(grid, as_numbers(times, "times"), "right") - 1, 0).clip(0))
        return [np.asarray(StepFunction(grid[points], each, start)(times)) for each in self.curves(kinds, points)]

    def predictions(self, also_out_of_bag: bool = False) -> list[Prediction]:
        mortality, curves = self.with_values([HAZARD, SURVIVAL], n_sets=1 + also_out_of_bag)
        return [Prediction(risk, *pair) for risk, pair in zip(mortality, curves, strict=True)]

    def with_values(self, kinds: Sequence[int], n_sets: int, points: Ints | None = None) -> tuple[Floats, Floats]:
        """The first value as sets x rows, and curves as sets x kinds x rows x times. A second set is out of bag."""
        ensemble, n_kinds, n_times = self.ensemble, len(kinds), self.leaf_curves.outcome.n_times
        n_tiles = math.ceil((FIRST_CURVE + n_kinds * n_times) / LANES)
        width = n_tiles * LANES
        kept, n_kept = (slice(n_times), n_times) if points is None else (points, len(points))
        require_room(n_sets * n_kinds * ensemble.n_outputs, n_kept, _FEWER_CURVES)
        mortality = np.full((n_sets, ensemble.n_outputs), np.nan)
        curves = np.empty((n_sets, n_kinds, ensemble.n_outputs, n_kept))

        def average(block: range) -> Iterator[None]:
            tiles = aligned_zeros((n_tiles, len(block), n_sets * LANES))
            table = self._table(kinds, len(block), width)
            for routes in ensemble.routes(block, per_step=len(table.starts) * GROUP):
                add_curves(self.leaf_curves, ensemble.trees, routes, table, tiles)
                yield
            del table
            rows = ensemble.destination_of(block)
            for index, own in enumerate(np.split(tiles, n_sets, axis=2)):
                n_trees = or_nan(own[0, :, N_TREES, np.newaxis, np.newaxis])
                totals = np.divide(own.transpose(1, 0, 2), n_trees, order="C").reshape(len(block), -1)
                mortality[index, rows] = totals[:, VALUE]
                for kind in range(n_kinds):
                    curves[index, kind][rows] = totals[:, FIRST_CURVE + kind * n_times :][:, kept]

        ensemble.for_each_block(average, max(1, _TOTALS_PER_BLOCK // width))
        curves[:, :, np.isnan(mortality[0])] = np.nan
        return mortality, curves

    def _table(self, kinds: Sequence[int], n_rows: int, width: int) -> LeafTable:
        ntree, size = self.ensemble.trees.members.shape
        n_nodes = np.diff(self.ensemble.trees.roots)
        reachable = np.minimum(n_nodes[:: self.ensemble.step] // 2 + 1, n_rows)
        wanted = min(_VALUES_PER_STEP / (width * reachable.mean()), ROUTES_PER_STEP / n_rows, ntree)
        n_groups = math.ceil(wanted / GROUP)
        n_leaves = np.add.reduceat(reachable, np.arange(0, ntree, n_groups * GROUP)).max()
        return LeafTable(
            kinds=np.array(kinds),
            one_leaf=aligned_zeros((padded(width),)),
            values=aligned_zeros((width // LANES, (n_leaves + 1) * LANES)),
            starts=np.empty((n_groups, n_rows, GROUP), np.uint32),
            left_out=np.zeros((n_groups, n_rows, GROUP)),
            start_of_node=np.empty(n_nodes.max() + 1, np.uint32),
            times=EventTimes.allocate(size),
        )
