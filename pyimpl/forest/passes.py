"""One pass of growing a whole forest. Only `nimpute` makes more than one.

Rules: docs/internals/randomForestSRC-imputation.md, "Several passes".
"""

import functools
import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Floats
from pyimpl.forest.batches import Batch, Grower, Plan
from pyimpl.forest.ensemble import Ensemble
from pyimpl.forest.family import Family
from pyimpl.forest.filling import Fillings, OutcomeSummaries, Tally, out_of_bag_only
from pyimpl.forest.layout import Training, Trees
from pyimpl.forest.route import Imputed, Routes, route, routing_scratch
from pyimpl.forest.stand_ins import fill_leaves_with
from pyimpl.forest.stream import Streams
from pyimpl.forest.table import Table, with_cells
from pyimpl.forest.totals import add_values, mean_value, new_totals


def filled_by_a_pass(training: Training, table: Table, plan: Plan[Family], streams: Streams, n_threads: int) -> Floats:
    """The table's columns x rows in input order, as a pass before the last leaves them. Its trees are not kept."""
    missing, tally = table.missing, Tally(table, table.missing.cell_column)

    def receive(batch: Batch) -> Callable[[], object]:
        assert batch.incomplete
        summaries = batch.incomplete.by_cell(len(batch.trees.members))
        if not plan.sampling.is_everyone:
            summaries = out_of_bag_only(summaries, missing.cell_row, batch.trees.in_bag)
        return lambda: tally.add(summaries)

    Grower(training, table, plan, streams, len(missing.columns)).grow(range(plan.sampling.ntree), receive, n_threads)
    return with_cells(table.observed_values(), tally.filled_for_training(streams.splits))


class Grown(NamedTuple):
    trees: Trees
    oob_prediction: Floats  # the rows of `training` x width
    imputed: Imputed | None
    leaf_family: Family  # whose rows the trees' members are
    outcome_summaries: OutcomeSummaries | None
    fillings: Fillings


def grow_forest(training: Training, table: Table | None, plan: Plan[Family], streams: Streams, n_threads: int) -> Grown:
    """The last pass, whose trees are kept."""
    if table and not table.is_filled and len(table.outcome_cells):
        return _grow_imputing_outcomes(training, table, plan, streams, n_threads)
    kept = _KeptTrees(Grower(training, table, plan, streams))
    kept.grower.grow(range(plan.sampling.ntree)[:: plan.rules.tree_step], kept.receive, n_threads)
    return Grown(kept.joined(), mean_value(kept.oob_totals).T, kept.imputed, plan.family, None, Fillings({}, {}))


class _KeptTrees:
    """Collects the batches, and adds up their leaf values for the rows that they left out."""

    def __init__(self, grower: Grower) -> None:
        self.grower, table, sampling = grower, grower.table, grower.plan.sampling
        rows = table.missing.rows_lacking_from(table.first_predictor) if table and not table.is_filled else None
        self.imputed = None if rows is None or not len(rows) else Imputed.allocate(rows, sampling.ntree, sampling.size)
        self.oob_totals = new_totals(grower.plan.family.width, len(grower.training.position))
        self.batches: dict[int, Trees] = {}
        self.scratch_of = functools.cache(lambda thread: routing_scratch(len(grower.training.position)))

    def keep(self, batch: Batch) -> None:
        self.batches[batch.numbers.start] = batch.trees
        if self.imputed and batch.incomplete:
            self.imputed.leaves[batch.numbers] = batch.incomplete.reached[: len(batch.trees.members), self.imputed.rows]

    def receive(self, batch: Batch) -> Callable[[], object]:
        self.keep(batch)
        training, trees, n = self.grower.training, batch.trees, self.oob_totals.shape[1]
        step = self.grower.plan.rules.tree_step
        routes = Routes(range(len(trees.members))[::step][0], step, 0, np.empty((len(trees.members), n), np.int32))
        route(
            trees,
            training.by_levels,
            training.codes,
            training.by_row,
            True,
            self.scratch_of(threading.get_ident()),
            routes,
        )
        if self.imputed:
            self.imputed.overrule(routes, batch.numbers.start)
        return lambda: add_values(trees, routes, self.oob_totals)

    def joined(self) -> Trees:
        return self.grower.joined([self.batches[first] for first in sorted(self.batches)])


def _grow_imputing_outcomes(
    training: Training, table: Table, plan: Plan[Family], streams: Streams, n_threads: int
) -> Grown:
    cells, ntree, n = table.outcome_cells, plan.sampling.ntree, len(training.position)
    rows, columns = table.missing.cell_row[cells], table.missing.cell_column[cells]
    kept = _KeptTrees(Grower(training, table, plan, streams, len(np.unique(columns))))
    in_leaves, out_of_bag = np.empty((ntree, len(cells))), OutcomeSummaries(table, np.empty((ntree, len(cells))))

    def receive(batch: Batch) -> Callable[[], object]:
        assert batch.incomplete
        kept.keep(batch)
        summaries = batch.incomplete.by_cell(len(batch.trees.members), cells)
        out_of_bag.by_tree[batch.numbers] = out_of_bag_only(summaries, rows, batch.trees.in_bag)
        # A leaf's estimates take its summary for a missing number or label, but its last draw for a time.
        if table.has_time:
            summaries[:, columns == 0] = batch.incomplete.last_time[: len(summaries), rows[columns == 0]]
        is_coded = table.has_time or table.takes_mode[0]
        in_leaves[batch.numbers] = table.decode(columns, summaries) if is_coded else summaries
        return lambda: None

    def grow(trees: range) -> None:
        kept.grower.grow(trees, receive, n_threads)

    fillings = Fillings({}, {})
    if plan.trees_per_error:
        fillings = out_of_bag.fillings(streams.splits, plan.trees_per_error, plan.with_importance, grow)
    else:
        grow(range(ntree))
    trees = kept.joined()
    family = fill_leaves_with(in_leaves, table, plan.family, training, trees)
    oob = Ensemble(
        training, trees, training.codes, np.arange(n), n, True, n_threads, kept.imputed, plan.rules.tree_step
    ).mean()
    return Grown(trees, oob, kept.imputed, family, out_of_bag, fillings)
