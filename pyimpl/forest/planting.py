"""Shares the growing of a forest out in batches of trees, and joins the results."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pyimpl.arrays import Array, Indices, Ints
from pyimpl.forest.grow import Nursery, grow_trees
from pyimpl.forest.layout import LEAF, NODE, Limits, Training, Trees
from pyimpl.forest.logrank import NodeTerms
from pyimpl.forest.sampling import draw_samples
from pyimpl.forest.search import Search
from pyimpl.forest.stream import tree_seeds
from pyimpl.jit.lanes import padded
from pyimpl.threads import run_tasks

_ROWS_PER_BATCH = 2**16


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


def plant(training: Training, limits: Limits, sampling: Sampling, seed: int, n_threads: int) -> Trees:
    n, ntree, size = len(training.time), sampling.ntree, sampling.size
    sample_seeds, split_seeds = tree_seeds(seed, ntree)
    per_batch = max(1, min(_ROWS_PER_BATCH // max(n, size), math.ceil(ntree / (4 * n_threads))))
    words = int(training.n_codes[training.by_levels].max(initial=-1)) // 32 + 1
    members = np.empty((ntree, size), np.uint32)
    in_bag = np.empty((ntree, math.ceil(n / 8)), np.uint8)
    n_nodes = np.empty(ntree, np.int64)
    unclaimed = iter(range(0, ntree, per_batch))
    grown: dict[int, tuple[Array, Indices]] = {}

    def grow_batches() -> Iterator[None]:
        terms, search = NodeTerms.allocate(size), Search.allocate(training, limits, size, words)
        nursery = Nursery(
            nodes=np.empty(per_batch * 2 * size, NODE),
            level_sets=np.empty(per_batch * size * words, np.uint32),
            waiting=np.empty(size, np.uint32),
            curve=np.empty(padded(training.n_times)),
        )
        for first in unclaimed:
            batch = slice(first, first + per_batch)
            counts = _in_bag_counts(training, sampling, batch, sample_seeds[batch], search.stream)
            in_bag[batch] = np.packbits(counts > 0, axis=1, bitorder="little")
            words_used = grow_trees(
                training,
                limits,
                split_seeds[batch],
                counts,
                members[batch],
                n_nodes[batch],
                nursery,
                terms,
                search,
            )
            grown[first] = (
                _copy(nursery.nodes[: n_nodes[batch].sum()]),
                nursery.level_sets[:words_used].copy(),
            )
            yield

    run_tasks([grow_batches() for _ in range(min(n_threads, ntree))], n_threads)
    roots = np.concatenate([[0], np.cumsum(n_nodes)])
    nodes, level_sets = _join(training, grown, roots)
    return Trees(nodes, roots, level_sets, members, in_bag)


def _in_bag_counts(
    training: Training, sampling: Sampling, batch: slice, seeds: Ints, stream: Ints
) -> Indices:
    counts = np.zeros((len(seeds), len(training.time)), np.uint32)
    if sampling.given is None:
        pool = np.empty_like(training.position)
        draw_samples(seeds, sampling.replace, sampling.size, training.position, stream, pool, counts)
    else:
        counts[:, training.position] = sampling.given[batch]
    return counts


def _copy(nodes: Array) -> Array:
    return nodes.view(np.uint8).copy()  # numpy copies records a field at a time


def _join(training: Training, grown: dict[int, tuple[Array, Indices]], roots: Ints) -> tuple[Array, Indices]:
    nodes = np.empty(roots[-1], NODE)
    all_sets = []
    words_before = 0
    for first in sorted(grown):
        node_bytes, level_sets = grown.pop(first)
        batch = nodes[roots[first] :][: len(node_bytes) // NODE.itemsize]
        batch.view(np.uint8)[:] = node_bytes
        if len(level_sets):
            batch["rule"][(batch["variable"] != LEAF) & training.by_levels[batch["variable"]]] += words_before
        all_sets.append(level_sets)
        words_before += len(level_sets)
    return nodes, np.concatenate(all_sets)
