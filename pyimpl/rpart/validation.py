"""Cross-validation, and the errors of single rows. See docs/internals/rpart.md, "Cross-validation"."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from pyimpl.arrays import Bools, Floats, Indices, Ints
from pyimpl.checks import whole_number
from pyimpl.jit import kernel, step
from pyimpl.outcome import as_numbers
from pyimpl.random import RRandom
from pyimpl.rpart.controls import Controls
from pyimpl.rpart.layout import ANOVA, CLASS, Data, Response
from pyimpl.rpart.methods import poisson
from pyimpl.rpart.methods.classification import IN_RISK, LOSS
from pyimpl.rpart.route import rule_of, side_of, surrogate_side
from pyimpl.rpart.single import Grower, Problem
from pyimpl.rpart.trees import LEAF, LEFT, NOWHERE, RIGHT, Trees


class Folds(NamedTuple):
    labels: Ints  # of the rows
    n_folds: int  # the labels from 1 to this are held out in turn

    @classmethod
    def of(cls, xval: Any, kept_rows: Bools, stream: RRandom, r_defects: bool) -> "Folds":
        n = int(kept_rows.sum())
        if np.ndim(xval) == 0:
            count = whole_number("xval", xval, 0, 2**31 - 1)
            return cls((stream.sample(n) - 1) % count + 1 if count else np.zeros(n, np.int64), count)
        labels = as_numbers(xval, "xval")
        if (
            labels.shape not in ((n,), kept_rows.shape)
            or not ((labels >= 0) & (labels < 2**31)).all()
            or (labels % 1).any()
        ):
            raise ValueError(
                f"xval must be a number of folds, or a whole number from 0 up for each of the {len(kept_rows)} rows."
            )
        labels = labels if len(labels) == n else labels[kept_rows]
        distinct, codes = np.unique(labels, return_inverse=True)
        return cls(labels.astype(np.int64) if r_defects else codes + 1, len(distinct))


def _fold_trees(
    grower: Grower, folds: Folds, threshold: float, tests: Floats
) -> Iterator[tuple[Trees, Indices, Floats]]:
    """Each fold's tree, its held-out rows, and the complexities to test, which shrink with the weight of its rows."""
    weight = grower.problem.response.weight
    before, (members, held_out) = weight.cumsum()[-1], np.empty((2, len(weight)), np.uint32)
    for fold in range(1, min(folds.n_folds, len(weight) + 1) + 1):
        n_members, total = _hold_out(folds.labels, fold, weight, members, held_out)
        if not total:
            raise ValueError(
                f"Fold {fold} holds all the weight, so no tree can be grown without it. Use other folds, or xval=0."
            )
        threshold, tests, before = threshold * (total / before), tests * (total / before), total
        if n_members < len(weight):
            yield grower.grow(members[:n_members], threshold), held_out[: len(weight) - n_members], tests


@kernel
def _hold_out(labels: Ints, fold: int, weight: Floats, members: Indices, held_out: Indices) -> tuple[int, float]:
    """List the rows outside the fold and those in it. Returns the number and weight of the first."""
    count, total = 0, 0.0
    for row in range(len(labels)):
        members[np.uint64(count)] = held_out[np.uint64(row - count)] = row
        count, total = count + (labels[row] != fold), total + weight[row] * (labels[row] != fold)
    return count, total


def held_out_errors(
    grower: Grower, folds: Folds, threshold: float, tests: Floats, r_defects: bool
) -> tuple[Floats, Floats]:
    """At each complexity in `tests`, the total error of the held-out rows and its standard error."""
    sums = np.zeros((3, len(tests)))
    for trees, rows, scaled in _fold_trees(grower, folds, threshold, tests):
        _test(*grower.problem, trees, rows, scaled, True, r_defects, sums, np.empty((0, 0), np.int64))
    return sums[0], np.sqrt(sums[1] - sums[0] * sums[0] / grower.problem.response.weight.cumsum()[-1])


def held_out_values(grower: Grower, folds: Folds, threshold: float, tests: Floats) -> Floats:
    """Rows x complexities: the value of the node that each row reaches in the tree grown without its fold."""
    values = np.full((len(folds.labels), len(tests)), np.nan)
    for trees, rows, scaled in _fold_trees(grower, folds, threshold, tests):
        reached = np.empty((len(rows), len(tests)), np.int64)
        _test(*grower.problem, trees, rows, scaled, True, False, np.zeros((3, len(tests))), reached)
        values[rows] = trees.nodes["value"][reached]
    return values


def resting_nodes(problem: Problem, trees: Trees) -> Ints:
    """Where fitting left each row: rpart's `where`."""
    n = len(problem.response.y)
    reached = np.empty((n, 1), np.int64)
    _test(*problem, trees, np.arange(n, dtype=np.uint32), np.array([-np.inf]), False, False, np.zeros((3, 1)), reached)
    return reached[:, 0]


def stranded_risk(problem: Problem, trees: Trees) -> Floats:
    """For each node, the part of its risk that comes from rows which neither child took."""
    nodes, risk = trees.nodes, np.zeros(len(trees.nodes))
    if nodes["size"][nodes["split"] == LEAF].sum() < nodes["size"][0]:
        _add_stranded(problem.response, trees, resting_nodes(problem, trees), risk)
    return risk


@kernel
def _add_stranded(response: Response, trees: Trees, resting: Ints, risk: Floats) -> None:
    for row in range(len(resting)):
        node = trees.nodes[resting[row]]
        if node["split"] != LEAF and response.weight[row] > 0:
            risk[resting[row]] += _error(response, row, node["value"], poisson.DEVIANCE, False) * response.weight[row]


@step
def _error(response: Response, row: int, value: float, variant: int, is_transposed: bool) -> float:
    y = response.y[row]
    if response.method == ANOVA:
        return float((y - value) * (y - value))
    if response.method == CLASS:
        truth, guess = (int(value), int(y)) if is_transposed else (int(y), int(value))
        return float(response.parameters[IN_RISK, int(y)] * response.parameters[LOSS + truth, guess])
    return poisson.error(y, value * response.exposure[row], variant)


@kernel
def _test(
    data: Data,
    response: Response,
    controls: Controls,
    trees: Trees,
    rows: Indices,
    tests: Floats,
    is_held_out: bool,
    r_defects: bool,
    sums: Floats,
    reached: Ints,
) -> None:
    """Add to the errors and their squares in `sums`, whose last row holds the latest errors. `reached` may be empty."""
    totals, squares, errors = sums[0], sums[1], sums[2]
    for i in range(len(rows)):
        row, index, first, is_stranded = int(np.int64(rows[i])), 0, 0, False
        while first < len(tests):
            node, last = trees.nodes[index], first
            while last < len(tests) and (is_stranded or not tests[last] < node["complexity"]):
                last += 1
            if last > first and not (is_stranded and r_defects):  # R leaves the errors of earlier rows in place
                error = _error(response, row, node["value"], response.variant, r_defects)
                for j in range(first, last):
                    errors[np.uint64(j)] = error
            for j in range(first, last if len(reached) else 0):
                reached[i, j] = index
            first = last
            if first < len(tests):
                side = _side(data, controls, trees, node, row, is_held_out)
                index, is_stranded = (
                    index + 1 if side == LEFT else node["right"] if side == RIGHT else index,
                    side == NOWHERE,
                )
        weight = response.weight[row]
        for j in range(len(tests)):
            totals[j] += errors[j] * weight
            squares[j] += errors[j] * errors[j] * weight


@step
def _side(data: Data, controls: Controls, trees: Trees, node: np.void, row: int, is_held_out: bool) -> int:
    if node["split"] == LEAF:
        return NOWHERE
    split = trees.splits[node["split"]]
    value = data.values[split["variable"], row]
    side = side_of(value, rule_of(split, data.n_levels, trees.sides, True))
    if side != NOWHERE or not controls.usesurrogate or (np.isfinite(value) and not is_held_out):
        return side
    side = surrogate_side(trees, node, data.n_levels, data.values, row, True)
    if side != NOWHERE or controls.usesurrogate < 2:
        return side
    return RIGHT if is_held_out and node["heavier"] == NOWHERE else int(node["heavier"])
