"""Shares the growing of a forest out in batches of trees, and joins the results."""

import math
import threading
from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from pyimpl.arrays import Floats, Indices, Ints, copy_records
from pyimpl.checks import require_memory
from pyimpl.coding import Coding
from pyimpl.forest.buffers import Search, SearchOptions, TreeBuffers
from pyimpl.forest.family import Criterion, Family
from pyimpl.forest.grow import grow_trees
from pyimpl.forest.layout import LEAF, NODE, Limits, Training, Trees
from pyimpl.forest.missing import Donors, IncompleteRows, Missing
from pyimpl.forest.route import Imputed, Routes, route, routing_scratch
from pyimpl.forest.rules import LEVELS_PER_WORD
from pyimpl.forest.sampling import Sampling
from pyimpl.forest.stream import tree_seeds
from pyimpl.forest.totals import add_values, mean_value, new_totals
from pyimpl.forest.weighted_sampling import Weights
from pyimpl.threads import run_tasks

_ROWS_PER_BATCH = 2**17
_CELLS_PER_ROW = 8  # imputing this many values takes about as long as growing on one row
_SMALLEST_SHARE = 8
_MANY_ROWS = 5000  # from which one tree can take a noticeable time


_Family = TypeVar("_Family", bound=Family, covariant=True)


class Plan(NamedTuple, Generic[_Family]):
    family: _Family
    limits: Limits
    sampling: Sampling
    random_splits: bool = False  # with an mtry of 1
    variable_weights: Weights = Weights()

    def is_plain(self, missing: Missing) -> bool:
        """Whether the grower can do without its options and its imputation."""
        is_weighted = len(self.variable_weights.items) > 0
        return not (self.random_splits or is_weighted or self.family.needs_draw_order or len(missing.rows))


class Grown(NamedTuple):
    trees: Trees
    oob_prediction: Floats  # width x the rows of `training`
    imputed: Imputed | None
    last_stream: Ints  # the last tree's stream of splits


def grow_forest(
    training: Training, coding: Coding, missing: Missing, plan: Plan[Family], seed: int, n_threads: int
) -> Grown:
    batches = _Batches(training, coding, missing, plan, seed, n_threads)
    tasks = [batches.grow() for _ in range(min(n_threads, plan.sampling.ntree))]
    run_tasks(tasks, n_threads, has_long_steps=plan.sampling.size >= _MANY_ROWS)
    return Grown(batches.joined(), mean_value(batches.out_of_bag_totals), batches.imputed, batches.last_stream)


def require_memory_for(plan: Plan[Family], n: int, has_missing: bool) -> None:
    """An estimate: each tree keeps its sample and its nodes, and the search has room for every candidate."""
    limits, ntree, size = plan.limits, plan.sampling.ntree, plan.sampling.size
    leaves = min(size / limits.nodesize, n, 2 ** min(limits.nodedepth, 32))
    per_tree = 4 * size + (4 * n if has_missing else n / 8) + 2 * leaves * (NODE.itemsize + 8 * plan.family.width)
    # Up to n rows, the search takes no more than a few copies of the data.
    per_member = 8 if has_missing else 4
    search = limits.mtry * (per_member * max(size - n, 0) + 16 * max(min(limits.nsplit or size, size) - n, 0))
    what = f"ntree={ntree:,} trees of {size:,} rows each"
    require_memory(ntree * per_tree + search, n, what, "Lower ntree or sampsize, or raise nodesize.")


class _Workspace(NamedTuple):
    """One thread's arguments for `grow_trees`."""

    buffers: TreeBuffers
    search: Search
    criterion: Criterion
    options: SearchOptions | None
    imputation: tuple[Donors, IncompleteRows] | None
    keeps_draw_order: bool


class _Batches:
    """Batches are handed out from the last tree down, the order in which their leaf values are added."""

    def __init__(
        self, training: Training, coding: Coding, missing: Missing, plan: Plan[Family], seed: int, n_threads: int
    ) -> None:
        limits, sampling = plan.limits, plan.sampling
        self.coding, self.missing, self.plan = coding, missing, plan
        n, ntree = len(training.position), sampling.ntree
        self.training, self.limits, self.sampling, self.n_threads = training, limits, sampling, n_threads
        self.sample_seeds, self.split_seeds, _ = tree_seeds(seed, ntree)
        work = max(n, sampling.size, sampling.weights.n_copies, n * len(missing.columns) // _CELLS_PER_ROW)
        self.largest_batch = min(ntree, max(1, _ROWS_PER_BATCH // work))
        self.imputed = Imputed.allocate(missing.rows, ntree, sampling.size) if len(missing.rows) else None
        self.members = np.empty((ntree, sampling.size), np.uint32)
        self.in_bag = np.empty((ntree, math.ceil(n / 8)), np.uint8)
        self.out_of_bag_totals = new_totals(plan.family.width, n)
        self.lock = threading.Lock()
        self.n_unclaimed = self.n_unadded = ntree
        self.early: dict[int, tuple[Trees, Routes]] = {}
        self.added: list[Trees] = []

    def grow(self) -> Iterator[None]:
        training, workspace = self.training, self._workspace()
        scratch = routing_scratch(len(training.position))
        while (batch := self._claim()).stop:
            trees = self._grow_batch(batch, workspace)
            routes = Routes(len(trees.members) - 1, 0, np.empty((len(trees.members), len(training.position)), np.int32))
            route(trees, training.by_levels, training.codes, True, scratch, routes)
            if self.imputed:
                self.imputed.overrule(routes, batch.stop - 1)
            self._add_in_turn(batch, trees, routes)
            yield

    def _workspace(self) -> _Workspace:
        training, plan, missing, size = self.training, self.plan, self.missing, self.sampling.size
        words = int(training.n_codes[training.by_levels].max(initial=-1)) // LEVELS_PER_WORD + 1
        buffers = TreeBuffers.allocate(self.largest_batch, size, words, plan.family.width)
        search = Search.allocate(training, self.limits, size, words)
        criterion = plan.family.criterion(training, size, plan.is_plain(missing))
        if plan.is_plain(missing):
            return _Workspace(buffers, search, criterion, None, None, plan.family.keeps_draw_order)
        # Both are given whichever is needed, so that a family has two kernels to compile and not four.
        has_missing = len(missing.rows) > 0
        options = SearchOptions.allocate(plan.random_splits, plan.variable_weights, has_missing, self.limits.mtry, size)
        donors = Donors.allocate(training, self.coding, missing, size, len(training.position))
        incomplete = IncompleteRows.allocate(missing, donors.codes, True, size, self.largest_batch)
        return _Workspace(buffers, search, criterion, options, (donors, incomplete), plan.family.keeps_draw_order)

    def _claim(self) -> slice:
        """Batches shrink toward the end, so that the threads finish together."""
        with self.lock:
            end = self.n_unclaimed
            fair_share = max(end // self.n_threads, self.largest_batch // _SMALLEST_SHARE, 1)
            self.n_unclaimed = max(0, end - min(self.largest_batch, fair_share))
            return slice(self.n_unclaimed, end)

    def _grow_batch(self, batch: slice, workspace: _Workspace) -> Trees:
        training, (buffers, search, _, _, imputation, _) = self.training, workspace
        drawn, streams = self.sampling.draw(batch, self.sample_seeds, training.position)
        seeds, members = self.split_seeds[batch], self.members[batch]
        counts, roots = np.zeros((len(drawn), len(training.position)), np.uint32), np.zeros(len(drawn) + 1, np.int64)
        if imputation:
            imputation[1].streams[: len(drawn)] = streams
            self._require_donors(drawn)
        n_words = grow_trees(training, self.limits, seeds, drawn, counts, members, roots, *workspace)
        if imputation and self.imputed:
            self.imputed.leaves[batch] = imputation[1].reached[: len(drawn), self.imputed.rows]
        if batch.stop == self.sampling.ntree:
            self.last_stream = search.stream.copy()
        self.in_bag[batch] = np.packbits(counts > 0, axis=1, bitorder="little")
        nodes = copy_records(buffers.nodes[: roots[-1]])
        values = np.where(nodes["variable"][:, np.newaxis] == LEAF, buffers.values[: roots[-1]], np.nan)
        return Trees(nodes, values, roots, buffers.level_sets[:n_words].copy(), members, self.in_bag[batch])

    def _require_donors(self, drawn: Indices) -> None:
        columns = self.missing.columns
        for rows in drawn if len(columns) else ():
            if all(np.all(self.training.codes[column, rows] == self.training.n_codes[column]) for column in columns):
                names = [self.coding.predictors[column].name for column in columns]
                raise ValueError(
                    f"A tree's sample has no value at all of {names}. R would discard the tree, which is not "
                    "supported. Drop these nearly empty columns, or raise sampsize."
                )

    def _add_in_turn(self, batch: slice, trees: Trees, routes: Routes) -> None:
        with self.lock:
            self.early[batch.stop] = trees, routes
            while self.n_unadded in self.early:
                trees, routes = self.early.pop(self.n_unadded)
                add_values(trees, routes, self.out_of_bag_totals)
                self.added.append(trees)
                self.n_unadded -= len(trees.members)

    def joined(self) -> Trees:
        batches, n_words = self.added[::-1], 0
        for nodes, _, _, level_sets, _, _ in batches:
            if len(level_sets):
                nodes["rule"][(nodes["variable"] != LEAF) & self.training.by_levels[nodes["variable"]]] += n_words
                n_words += len(level_sets)
        return Trees(
            nodes=copy_records(*(batch.nodes for batch in batches)),
            values=np.concatenate([batch.values for batch in batches]),
            roots=np.cumsum(np.concatenate([[0], *(np.diff(batch.roots) for batch in batches)])),
            level_sets=np.concatenate([batch.level_sets for batch in batches]),
            members=self.members,
            in_bag=self.in_bag,
        )
