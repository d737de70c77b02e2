"""The nested subtrees that rpart lists in its `cptable`. See docs/internals/rpart.md, "The table of subtrees"."""

import numpy as np

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.jit import kernel
from pyimpl.rpart.single import Grower
from pyimpl.rpart.trees import LEAF, Trees
from pyimpl.rpart.validation import Folds, held_out_errors, stranded_risk

COLUMNS = ["CP", "nsplit", "rel_error", "xerror", "xstd"]


def parents(nodes: Array) -> Ints:
    """The root is its own."""
    parent, inner = np.zeros(len(nodes), np.int64), np.flatnonzero(nodes["split"] != LEAF)
    parent[inner + 1] = parent[nodes["right"][inner]] = inner
    return parent


def subtree_table(grower: Grower, trees: Trees, folds: Folds, r_defects: bool) -> Floats:
    """Without two folds it has only the first three of the `COLUMNS`."""
    nodes = trees.nodes
    complexity, is_inner = nodes["complexity"], nodes["split"] != LEAF
    threshold, is_lone = grower.problem.controls.cp * nodes["risk"][0], len(nodes) == 1
    limits = complexity[:1] if is_lone else np.append(np.unique(complexity[is_inner])[::-1], threshold)
    # The first subtree in which each node is split, and the first that has it at all.
    split_from = np.where(is_inner, np.searchsorted(-limits[:-1], -complexity, "right"), len(limits))
    present_from = np.append(0, split_from[parents(nodes)[1:]])
    risk = np.zeros(len(limits))
    _add_risks(
        present_from,
        split_from,
        nodes["risk"].copy(),
        np.zeros(len(nodes)) if r_defects else stranded_risk(grower.problem, trees),
        risk,
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = 1 / nodes["risk"][0]
        columns = [limits * scale, np.bincount(split_from, minlength=len(limits) + 1)[:-1].cumsum(), risk * scale]
        if folds.n_folds > 1 and is_lone and r_defects:
            columns += [np.zeros(1) * scale] * 2
        elif folds.n_folds > 1 and len(folds.labels) == 1:
            columns += [np.full(1, np.nan)] * 2
        elif folds.n_folds > 1:
            tests = np.append(np.inf if is_lone else 10 * limits[0], np.sqrt(limits[:-1] * limits[1:]))
            columns += [
                each * scale
                for each in held_out_errors(grower, folds, np.inf if is_lone else threshold, tests, r_defects)
            ]
    return np.column_stack(columns)


@kernel
def _add_risks(present_from: Ints, split_from: Ints, as_leaf: Floats, as_split: Floats, risk: Floats) -> None:
    for node in range(len(as_leaf)):
        for subtree in range(present_from[node], split_from[node]):
            risk[subtree] += as_leaf[node]
        for subtree in range(split_from[node], len(risk) if as_split[node] else 0):
            risk[subtree] += as_split[node]


def cut_short(table: Floats, cp: float) -> Floats:
    """The table of a tree that has been pruned at `cp`."""
    table = table[np.sort(np.unique(np.maximum(table[:, 0], cp), return_index=True)[1])]
    table[-1, 0] = cp
    return table
