"""Grows a tree that stands alone, or a fold's. See docs/internals/rpart.md, "The table of subtrees"."""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Bools, Indices
from pyimpl.jit import kernel
from pyimpl.rpart.controls import Controls
from pyimpl.rpart.grow import grow_tree, start_tree
from pyimpl.rpart.layout import Data
from pyimpl.rpart.methods import AnyOutcome
from pyimpl.rpart.order import Orders
from pyimpl.rpart.screens.binning import bound_screen
from pyimpl.rpart.trees import DECISIONS, EVERYTHING, LEAF, Trees, allocate_tree_buffers, copy_from_buffers
from pyimpl.rpart.workspace import Workspace


class Problem(NamedTuple):
    data: Data
    response: AnyOutcome
    controls: Controls


class Grower:
    """Sorts the predictors once, for any number of trees on all the rows or on some."""

    def __init__(self, problem: Problem) -> None:
        data, response, controls = self.problem = problem
        p, n = data.values.shape
        orders, self._everyone = Orders.allocate(p, n, n), np.arange(n, dtype=np.uint32)
        screen = bound_screen(data, response, controls, orders)
        self._work = Workspace.allocate(data, response, screen, orders, controls.maxdepth)
        self._buffers = allocate_tree_buffers(data, response, controls, n, 1)

    def grow(self, members: Indices | None = None, threshold: float = np.nan, kept: Bools | None = None) -> Trees:
        """Competitors and all surrogates are found only if `kept` marks the splits of an earlier fit of this tree.

        A tree on some `members` is left in the buffers, where the next will overwrite it.
        """
        detail, kept = (DECISIONS, np.zeros(0, np.bool_)) if kept is None else (EVERYTHING, kept)
        members = self._everyone if members is None else members
        _grow(*self.problem, self._everyone, members, threshold, self._work, self._buffers, detail, kept)
        return copy_from_buffers(self._buffers, 1, self._work.used) if members is self._everyone else self._buffers


@kernel
def _grow(
    data: Data,
    response: AnyOutcome,
    controls: Controls,
    everyone: Indices,
    members: Indices,
    threshold: float,
    work: Workspace,
    trees: Trees,
    detail: int,
    kept: Bools,
) -> None:
    start_tree(controls, response, everyone, False, members, work)
    grow_tree(data, controls, response, everyone, len(members), threshold, work, trees, 0, detail, kept)
    for index in range(trees.roots[1]):
        node = trees.nodes[index]
        if node["split"] != LEAF:
            for child in (trees.nodes[index + 1], trees.nodes[node["right"]]):
                child["complexity"] = min(child["complexity"], node["complexity"])
