"""Leaf estimates where outcomes are missing. A member that lacks one has another in each tree.

So each such member of each tree is replaced by a stand-in, which is a further row of a family made for the purpose.

Rules: docs/internals/randomForestSRC-imputation.md, "Leaves".
"""

import numpy as np

from pyimpl.arrays import Floats, Indices
from pyimpl.forest.family import Criterion, Family
from pyimpl.forest.layout import Training, Trees
from pyimpl.forest.table import Table
from pyimpl.jit import kernel


def fill_leaves_with(imputed: Floats, table: Table, family: Family, training: Training, trees: Trees) -> Family:
    """Rewrite the members and values of `trees`, and return the family whose rows the members now are.

    `imputed` is trees x missing outcomes.
    """
    outcome, missing = table.observed_values()[: table.first_predictor], table.missing
    cell_of = np.full(outcome.shape, -1)
    cell_of[missing.cell_column[table.outcome_cells], missing.cell_row[table.outcome_cells]] = range(imputed.shape[1])
    tree, slot = np.nonzero(cell_of.max(axis=0)[trees.members] >= 0)
    cells, members = cell_of[:, trees.members[tree, slot]], family.order[trees.members]
    stand_ins = np.where(cells >= 0, imputed[tree, cells], outcome[:, members[tree, slot]])
    members[tree, slot] = outcome.shape[1] + np.arange(len(tree))
    family = family.with_outcome(np.hstack([outcome, stand_ins]))
    trees.members[:] = np.argsort(family.order)[members]
    if not family.keeps_draw_order:
        _sort_within_leaves(trees)
    _fill_leaves(family.criterion(training, trees.members.shape[1], False, 0), trees)
    return family


def _sort_within_leaves(trees: Trees) -> None:
    starts = np.zeros(trees.members.shape, np.int64)
    starts[np.repeat(np.arange(len(starts)), np.diff(trees.roots)), trees.nodes["start"]] = 1
    in_order: Indices = np.sort(np.cumsum(starts, axis=1) << 32 | trees.members, axis=1).astype(np.uint32)
    trees.members[:] = in_order


@kernel
def _fill_leaves(criterion: Criterion, trees: Trees) -> None:
    for tree in range(len(trees.members)):
        root, end = trees.roots[tree], trees.roots[tree + 1]
        criterion.fill_leaves(trees.nodes[root:end], trees.members[tree], trees.values[root:])
