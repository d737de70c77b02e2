"""Shares the growing of a forest out in batches of trees, and joins the results."""

import math
import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Floats, Indices, Ints, copy_records
from pyimpl.checks import require_memory
from pyimpl.coding import Coding
from pyimpl.forest.gaps import Donors, Gaps, Missing
from pyimpl.forest.grow import Nursery, grow_trees
from pyimpl.forest.layout import LEAF, NODE, Limits, Training, Trees
from pyimpl.forest.leaves import mortality_scratch
from pyimpl.forest.logrank import NodeTerms
from pyimpl.forest.route import Imputed, Routes, route, routing_scratch
from pyimpl.forest.rules import LEVELS_PER_WORD
from pyimpl.forest.sampling import Sampling
from pyimpl.forest.search import Search
from pyimpl.forest.stream import tree_seeds
from pyimpl.forest.sums import CURVES, add_mortality, mean_mortality
from pyimpl.forest.urn import Weights
from pyimpl.forest.variants import LOGRANK, Variant, grow_variants
from pyimpl.threads import run_tasks

_ROWS_PER_BATCH = 2**17
_CELLS_PER_ROW = 8  # imputing this many values takes about as long as growing on one row
_SMALLEST_SHARE = 8
_MANY_ROWS = 5000  # from which one tree can take a noticeable time


class Plan(NamedTuple):
    limits: Limits
    sampling: Sampling
    rule: int = LOGRANK
    variable_weights: Weights = Weights()


class Planted(NamedTuple):
    trees: Trees
    oob_mortality: Floats  # of each row of `training`
    imputed: Imputed | None
    last_stream: Ints  # the last tree's stream of splits


def plant(training: Training, coding: Coding, missing: Missing, plan: Plan, seed: int, n_threads: int) -> Planted:
    planting = _Planting(training, coding, missing, plan, seed, n_threads)
    tasks = [planting.grow_batches() for _ in range(min(n_threads, plan.sampling.ntree))]
    run_tasks(tasks, n_threads, has_long_steps=plan.sampling.size >= _MANY_ROWS)
    return Planted(
        planting.joined(), mean_mortality(planting.out_of_bag_totals), planting.imputed, planting.last_stream
    )


def require_memory_for(plan: Plan, n: int, has_gaps: bool) -> None:
    """An estimate: each tree keeps its sample and its nodes, and the search has room for every candidate."""
    limits, ntree, size = plan.limits, plan.sampling.ntree, plan.sampling.size
    leaves = min(size / limits.nodesize, n, 2 ** min(limits.nodedepth, 32))
    per_tree = 4 * size + (4 * n if has_gaps else n / 8) + 2 * leaves * NODE.itemsize
    # Up to n rows, the search takes no more than a few copies of the data.
    search = limits.mtry * (4 * max(size - n, 0) + 16 * max(min(limits.nsplit or size, size) - n, 0))
    what = f"ntree={ntree:,} trees of {size:,} rows each"
    require_memory(ntree * per_tree + search, n, what, "Lower ntree or sampsize, or raise nodesize.")


def is_usual(plan: Plan, missing: Missing) -> bool:
    """Whether the tuned kernel can grow this forest."""
    return plan.rule == LOGRANK and not len(plan.variable_weights.items) and not len(missing.rows)


class _Planting:
    """Batches are handed out from the last tree down, the order in which their mortality is added."""

    def __init__(
        self, training: Training, coding: Coding, missing: Missing, plan: Plan, seed: int, n_threads: int
    ) -> None:
        limits, sampling = plan.limits, plan.sampling
        self.coding, self.missing, self.plan = coding, missing, plan
        n, ntree = len(training.time), sampling.ntree
        self.training, self.limits, self.sampling, self.n_threads = training, limits, sampling, n_threads
        self.sample_seeds, self.split_seeds, _ = tree_seeds(seed, ntree)
        work = max(n, sampling.size, sampling.weights.n_copies, n * len(missing.columns) // _CELLS_PER_ROW)
        self.largest_batch = min(ntree, max(1, _ROWS_PER_BATCH // work))
        self.imputed = Imputed.allocate(missing.rows, ntree, sampling.size) if len(missing.rows) else None
        self.members = np.empty((ntree, sampling.size), np.uint32)
        self.in_bag = np.empty((ntree, math.ceil(n / 8)), np.uint8)
        self.out_of_bag_totals = np.zeros((CURVES, n))
        self.lock = threading.Lock()
        self.n_unclaimed = self.n_unadded = ntree
        self.early: dict[int, tuple[Trees, Routes]] = {}
        self.added: list[Trees] = []

    def grow_batches(self) -> Iterator[None]:
        training, size = self.training, self.sampling.size
        words = int(training.n_codes[training.by_levels].max(initial=-1)) // LEVELS_PER_WORD + 1
        terms, search = NodeTerms.allocate(size), Search.allocate(training, self.limits, size, words)
        nursery = Nursery(
            nodes=np.empty(self.largest_batch * 2 * size, NODE),
            level_sets=np.empty(self.largest_batch * size * words, np.uint32),
            waiting=np.empty(size, np.uint32),
            steps=mortality_scratch(training.n_times),
        )
        scratch = routing_scratch(len(training.time))
        extra = None if is_usual(self.plan, self.missing) else self._scratch_for_variants()
        while (batch := self._claim()).stop:
            trees = self._grow(batch, (nursery, terms, search), extra)
            routes = Routes(len(trees.members) - 1, 0, np.empty((len(trees.members), len(training.time)), np.int32))
            route(trees, training.by_levels, training.codes, True, scratch, routes)
            if self.imputed:
                self.imputed.overrule(routes, batch.stop - 1)
            self._add_in_turn(batch, trees, routes)
            yield

    def _claim(self) -> slice:
        """Batches shrink toward the end, so that the threads finish together."""
        with self.lock:
            end = self.n_unclaimed
            fair_share = max(end // self.n_threads, self.largest_batch // _SMALLEST_SHARE, 1)
            self.n_unclaimed = max(0, end - min(self.largest_batch, fair_share))
            return slice(self.n_unclaimed, end)

    def _grow(
        self, batch: slice, scratch: tuple[Nursery, NodeTerms, Search], extra: tuple[Variant, Donors, Gaps] | None
    ) -> Trees:
        training, limits, (nursery, _, search) = self.training, self.limits, scratch
        drawn, streams = self.sampling.draw(batch, self.sample_seeds, training.position)
        seeds, members = self.split_seeds[batch], self.members[batch]
        counts, roots = np.zeros((len(drawn), len(training.time)), np.uint32), np.zeros(len(drawn) + 1, np.int64)
        if extra is None:
            n_words = grow_trees(training, limits, seeds, drawn, counts, members, roots, *scratch)
        else:
            gaps, members[:] = extra[2], np.sort(drawn)
            gaps.streams[: len(drawn)] = streams
            self._require_donors(drawn)
            np.put_along_axis(counts, members, 1, axis=1)
            n_words = grow_variants(training, limits, seeds, drawn, members, roots, *scratch, *extra)
            if self.imputed:
                self.imputed.leaves[batch] = gaps.reached[: len(drawn), self.imputed.rows]
        if batch.stop == self.sampling.ntree:
            self.last_stream = search.stream.copy()
        self.in_bag[batch] = np.packbits(counts > 0, axis=1, bitorder="little")
        nodes = copy_records(nursery.nodes[: roots[-1]])
        return Trees(nodes, roots, nursery.level_sets[:n_words].copy(), members, self.in_bag[batch])

    def _require_donors(self, drawn: Indices) -> None:
        columns = self.missing.columns
        for rows in drawn if len(columns) else ():
            if all(np.all(self.training.codes[column, rows] == self.training.n_codes[column]) for column in columns):
                names = [self.coding.predictors[column].name for column in columns]
                raise ValueError(
                    f"A tree's sample has no value at all of {names}. R would discard the tree, which is not "
                    "supported. Drop these nearly empty columns, or raise sampsize."
                )

    def _scratch_for_variants(self) -> tuple[Variant, Donors, Gaps]:
        size, n = self.sampling.size, len(self.training.time)
        donors = Donors.allocate(self.training, self.coding, self.missing, size, n)
        gaps = Gaps.allocate(self.missing, donors.codes, True, size, self.largest_batch)
        return Variant.allocate(self.plan.rule, self.plan.variable_weights, size, n), donors, gaps

    def _add_in_turn(self, batch: slice, trees: Trees, routes: Routes) -> None:
        with self.lock:
            self.early[batch.stop] = trees, routes
            while self.n_unadded in self.early:
                trees, routes = self.early.pop(self.n_unadded)
                add_mortality(trees, routes, self.out_of_bag_totals)
                self.added.append(trees)
                self.n_unadded -= len(trees.members)

    def joined(self) -> Trees:
        batches, n_words = self.added[::-1], 0
        for nodes, _, level_sets, _, _ in batches:
            if len(level_sets):
                nodes["rule"][(nodes["variable"] != LEAF) & self.training.by_levels[nodes["variable"]]] += n_words
                n_words += len(level_sets)
        return Trees(
            nodes=copy_records(*(batch.nodes for batch in batches)),
            roots=np.cumsum(np.concatenate([[0], *(np.diff(batch.roots) for batch in batches)])),
            level_sets=np.concatenate([batch.level_sets for batch in batches]),
            members=self.members,
            in_bag=self.in_bag,
        )
