"""Shares the growing of a forest out in batches of trees, and joins the results."""

import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.forest.grow import Nursery, grow_trees
from pyimpl.forest.layout import LEAF, NODE, Limits, Training, Trees
from pyimpl.forest.leaves import LEAVES_AT_ONCE
from pyimpl.forest.logrank import NodeTerms
from pyimpl.forest.route import Routes, route, routing_scratch
from pyimpl.forest.rules import LEVELS_PER_WORD
from pyimpl.forest.sampling import draw_samples
from pyimpl.forest.search import Search
from pyimpl.forest.stream import tree_seeds
from pyimpl.forest.sums import CURVES, add_mortality, mean_mortality
from pyimpl.jit.lanes import padded
from pyimpl.threads import run_tasks

_ROWS_PER_BATCH = 2**17
_SMALLEST_SHARE = 8


@dataclass(frozen=True)
class Sampling:
    """`size` rows for each of `ntree` trees: drawn, or as `given` in counts of trees x input rows."""

    ntree: int
    size: int
    replace: bool = False
    given: Array | None = None

    @classmethod
    def everyone(cls, ntree: int, n: int) -> "Sampling":
        return cls(ntree, n, given=np.broadcast_to(1, (ntree, n)))


def plant(training: Training, limits: Limits, sampling: Sampling, seed: int, n_threads: int) -> tuple[Trees, Floats]:
    """The trees, and the out-of-bag mortality of each row of `training`."""
    planting = _Planting(training, limits, sampling, seed, n_threads)
    run_tasks([planting.grow_batches() for _ in range(min(n_threads, sampling.ntree))], n_threads)
    return planting.joined(), mean_mortality(planting.out_of_bag_totals)


class _Planting:
    """Batches are handed out from the last tree down, the order in which their mortality is added."""

    def __init__(self, training: Training, limits: Limits, sampling: Sampling, seed: int, n_threads: int) -> None:
        n, ntree = len(training.time), sampling.ntree
        self.training, self.limits, self.sampling, self.n_threads = training, limits, sampling, n_threads
        self.sample_seeds, self.split_seeds, _ = tree_seeds(seed, ntree)
        self.largest_batch = min(ntree, max(1, _ROWS_PER_BATCH // max(n, sampling.size)))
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
            curves=np.zeros((LEAVES_AT_ONCE, padded(training.n_times))),
        )
        scratch = routing_scratch(len(training.time))
        while (batch := self._claim()).stop:
            trees = self._grow(batch, nursery, terms, search)
            routes = Routes(len(trees.members) - 1, 0, np.empty((len(trees.members), len(training.time)), np.int32))
            route(trees, training.by_levels, training.codes, True, scratch, routes)
            self._add_in_turn(batch, trees, routes)
            yield

    def _claim(self) -> slice:
        """Batches shrink toward the end, so that the threads finish together."""
        with self.lock:
            end = self.n_unclaimed
            fair_share = max(end // self.n_threads, self.largest_batch // _SMALLEST_SHARE, 1)
            self.n_unclaimed = max(0, end - min(self.largest_batch, fair_share))
            return slice(self.n_unclaimed, end)

    def _grow(self, batch: slice, nursery: Nursery, terms: NodeTerms, search: Search) -> Trees:
        drawn, seeds, members = self._draw(batch, search.stream), self.split_seeds[batch], self.members[batch]
        counts, roots = np.zeros((len(drawn), len(self.training.time)), np.uint32), np.zeros(len(drawn) + 1, np.int64)
        n_words = grow_trees(self.training, self.limits, seeds, drawn, counts, members, roots, nursery, terms, search)
        self.in_bag[batch] = np.packbits(counts > 0, axis=1, bitorder="little")
        nodes = _bytes(nursery.nodes[: roots[-1]]).copy().view(NODE)
        return Trees(nodes, roots, nursery.level_sets[:n_words].copy(), members, self.in_bag[batch])

    def _draw(self, batch: slice, stream: Ints) -> Indices:
        position, sampling = self.training.position, self.sampling
        drawn = np.empty_like(self.members[batch])
        if sampling.given is None:
            draw_samples(self.sample_seeds[batch], sampling.replace, position, stream, np.empty_like(position), drawn)
        else:
            drawn[:] = [np.repeat(position, counts) for counts in sampling.given[batch]]
        return drawn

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
            nodes=np.concatenate([_bytes(batch.nodes) for batch in batches]).view(NODE),
            roots=np.cumsum(np.concatenate([[0], *(np.diff(batch.roots) for batch in batches)])),
            level_sets=np.concatenate([batch.level_sets for batch in batches]),
            members=self.members,
            in_bag=self.in_bag,
        )


def _bytes(nodes: Array) -> Array:
    """numpy copies records a field at a time, and bytes all at once."""
    return nodes.view(np.uint8)
