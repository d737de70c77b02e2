"""Averages over the trees. Rows go through in blocks, so memory never grows as rows x trees.

Rules: docs/internals/randomForestSRC.md, "Ensembles".
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from pyimpl.arrays import Floats, Indices, Ints
from pyimpl.checks import require_room
from pyimpl.forest.layout import Training, Trees
from pyimpl.forest.route import SKIPPED, Imputed, Routes, route, routing_scratch
from pyimpl.forest.totals import add_values, mean_value, new_totals
from pyimpl.threads import run_tasks

_ROWS_PER_BLOCK = 2**15
ROUTES_PER_STEP = 2**18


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
    imputed: Imputed | None
    step: int  # from each tree to the next that is added

    def mean(self) -> Floats:
        """Rows x width: the mean of each row's leaf values."""
        width = self.trees.values.shape[1]
        result = np.full((self.n_outputs, width), np.nan)

        def average(block: range) -> Iterator[None]:
            totals = new_totals(width, len(block))
            for routes in self.routes(block):
                add_values(self.trees, routes, totals)
                yield
            result[self.destination_of(block)] = mean_value(totals).T

        self.for_each_block(average)
        return result

    def leaves(self) -> Ints:
        """Rows x trees: the node that each row ends in, or SKIPPED."""
        roots = self.trees.roots
        require_room(self.n_outputs, len(roots) - 1, "Ask for the leaves of some rows at a time.")
        result = np.full((self.n_outputs, len(roots) - 1), SKIPPED)

        def note(block: range) -> Iterator[None]:
            for routes in self.routes(block):
                trees = routes.trees()
                result[np.ix_(self.destination_of(block), trees)] = routes.reached.T + roots[trees]
                yield

        self.for_each_block(note)
        return result

    def destination_of(self, block: range) -> Ints:
        return self.destination[block.start : block.stop]

    def for_each_block(self, task: Callable[[range], Iterator[None]], most_rows: int | None = None) -> None:
        most_rows = min(most_rows or _ROWS_PER_BLOCK, _ROWS_PER_BLOCK)
        rows = range(self.codes.shape[1])
        n_blocks = math.ceil(len(rows) / (most_rows * self.n_threads)) * self.n_threads
        size = math.ceil(len(rows) / n_blocks) if rows else 1
        run_tasks([task(rows[start : start + size]) for start in rows[::size]], self.n_threads)

    def routes(self, block: range, trees: range | None = None, per_step: int = 0) -> Iterator[Routes]:
        """A few trees at a time, in the order that they are added. `trees` ascend."""
        trees = (trees or range(len(self.trees.members)))[:: self.step]
        per_step = min(len(trees), per_step or max(1, ROUTES_PER_STEP // len(block)))
        scratch = routing_scratch(len(block))
        reached = np.empty((per_step, len(block)), np.int32)
        for done in range(0, len(trees), per_step):
            routes = Routes(trees[done], self.step, block.start, reached[: len(trees) - done])
            route(
                self.trees,
                self.training.by_levels,
                self.codes,
                self.training.by_row[:0],
                self.out_of_bag,
                scratch,
                routes,
            )
            if self.imputed:
                self.imputed.overrule(routes)
            yield routes
