"""A fitted tree and its prunings. See docs/internals/rpart.md, "Pruning and importance"."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Ints
from pyimpl.jit import kernel
from pyimpl.jit.longsum import long_sum
from pyimpl.rpart.layout import ANOVA
from pyimpl.rpart.route import Routing, find_nodes
from pyimpl.rpart.single import Grower, Problem
from pyimpl.rpart.subtrees import cut_short, parents, subtree_table
from pyimpl.rpart.trees import LEAF, Trees, node_of_splits
from pyimpl.rpart.validation import Folds, resting_nodes


@dataclass(frozen=True)
class Grown:
    """It keeps its training rows, since competitors and most surrogates are found only when they are asked for."""

    problem: Problem
    trees: Trees

    @cached_property
    def in_full(self) -> Trees:
        return Grower(self.problem).grow(kept=self.trees.nodes["split"] != LEAF)

    def nodes_reached(self, values: Floats) -> Array:
        data, routing = self.problem.data, Routing.allocate(values.shape[1])
        options = 0, data.n_levels, self.problem.controls.usesurrogate, values, routing
        if find_nodes(self.trees, *options) and np.isnan(values[~data.has_missing]).any():
            find_nodes(self.in_full, *options)
        return np.asarray(routing.reached)


@dataclass(frozen=True)
class Tree:
    """A grown tree with some of its splits taken away. Positions count only the nodes that are left."""

    grown: Grown
    is_split: Bools  # for each node that was grown
    is_credited: Bools  # the splits that count towards importance
    table: Floats

    @classmethod
    def grow(cls, problem: Problem, folds: Folds, r_defects: bool) -> Self:
        grower = Grower(problem)
        trees = grower.grow()
        is_split = trees.nodes["split"] != LEAF
        return cls(Grown(problem, trees), is_split, is_split, subtree_table(grower, trees, folds, r_defects))

    @cached_property
    def is_present(self) -> Bools:
        return np.append(True, self.is_split[parents(self.grown.trees.nodes)[1:]])

    @cached_property
    def nodes(self) -> Array:
        """Their fields `split` and `right` are those of the grown tree."""
        return np.asarray(self.grown.trees.nodes[self.is_present])

    @property
    def statistics(self) -> Floats:
        return np.asarray(self.grown.trees.statistics[self.is_present])

    @cached_property
    def _positions(self) -> Ints:
        """In preorder, the last node left before one that was taken away is the leaf that replaced it."""
        return np.asarray(self.is_present.cumsum() - 1)

    def nodes_reached(self, values: Floats) -> Ints:
        return np.asarray(self._positions[self.grown.nodes_reached(values)])

    def resting_nodes(self) -> Ints:
        return self._positions[resting_nodes(self.grown.problem, self.grown.trees)]

    def numbers(self) -> Ints:
        """rpart's, by which the children of node k are 2k and 2k + 1."""
        nodes = self.grown.trees.nodes
        parent, numbers = parents(nodes), np.ones(len(nodes), np.int64)
        for depth in range(1, nodes["depth"].max() + 1):
            own = np.flatnonzero(nodes["depth"] == depth)
            numbers[own] = 2 * numbers[parent[own]] + (own != parent[own] + 1)
        return numbers[self.is_present]

    def complexities(self) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(self.nodes["complexity"] * (1 / self.nodes["risk"][0]))

    def pruned(self, cp: float) -> Self:
        smaller = self.snipped(self.complexities() <= cp)
        if np.array_equal(smaller.is_split, self.is_split):
            return self
        return replace(smaller, table=cut_short(self.table, cp))

    def snipped(self, becomes_leaf: Bools) -> Self:
        is_split, parent = self.is_split & ~becomes_leaf[self._positions], parents(self.grown.trees.nodes)
        for _ in range(self.nodes["depth"].max()):
            is_split &= is_split[parent]
        return replace(self, is_split=is_split, is_credited=is_split)

    def in_full(self) -> Trees:
        """With every split, competitor and surrogate of the nodes that are left."""
        full = self.grown.in_full
        nodes, is_split = full.nodes[self.is_present], self.is_split[self.is_present]
        for name in ("n_competitors", "n_surrogates"):
            nodes[name] *= is_split
        counts = is_split + nodes["n_competitors"] + nodes["n_surrogates"]
        nodes["split"], nodes["right"] = (
            np.where(is_split, counts.cumsum() - counts, LEAF),
            self._positions[nodes["right"]] * is_split,
        )
        splits = full.splits[self.is_split[node_of_splits(full)]]
        return Trees(nodes, self.statistics, np.array([0, len(nodes)]), splits, full.sides)

    def importance(self) -> Floats:
        """For each predictor, its credit from splits and then from surrogates."""
        full, (data, response, _) = self.grown.in_full, self.grown.problem
        owner = node_of_splits(full)
        nodes, splits = full.nodes[owner], full.splits
        place = np.arange(len(owner)) - nodes["split"]
        credit = splits["improve"][nodes["split"]] * (nodes["risk"] if response.method == ANOVA else 1)
        credit = np.where(place > 0, credit * splits["adjusted"], credit)
        counted = np.flatnonzero(self.is_credited[owner] & ((place == 0) | (place > nodes["n_competitors"])))
        counted = counted[np.lexsort((place[counted] > 0, splits["variable"][counted]))]
        totals = np.empty(len(data.values))
        _sum_runs(credit[counted], np.searchsorted(splits["variable"][counted], np.arange(len(totals) + 1)), totals)
        return totals


@kernel
def _sum_runs(terms: Floats, starts: Ints, totals: Floats) -> None:
    for run in range(len(totals)):
        totals[run] = long_sum(terms[starts[run] : starts[run + 1]])
