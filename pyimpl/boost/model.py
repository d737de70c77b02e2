"""A boosted ensemble, and everything that can be read from it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyimpl.arrays import Floats, Indices, Ints
from pyimpl.boost.grow import FRAME
from pyimpl.boost.layout import DECISIONS, EVERYTHING, LEAF, LEFT, NODE, RIGHT, SPLIT, Controls, Data, Trees, Weights
from pyimpl.boost.preparing import make_room
from pyimpl.boost.route import find_nodes, routing_room
from pyimpl.boost.stages import Loss, State, boost
from pyimpl.predictors import Predictor

_ROWS_PER_CALL = 2**17


class Fit(NamedTuple):
    trees: Trees
    alpha: Floats
    score: Floats
    weight: Floats


@dataclass(frozen=True)
class Ensemble:
    """Holds what is needed to boost again, since the finer details are worked out only when asked for."""

    predictors: tuple[Predictor, ...]
    data: Data
    controls: Controls
    loss: Loss
    bags: Indices | None  # iterations x rows drawn
    n_iter: int
    _fits: dict[int, Fit] = field(default_factory=dict)

    def fit(self, detail: int = DECISIONS) -> Fit:
        """The same trees whatever the `detail`."""
        if max(self._fits, default=-1) < detail:
            self._fits[detail] = self._boost(self.controls._replace(detail=detail))
        return self._fits[max(self._fits)]

    def _boost(self, controls: Controls) -> Fit:
        data, n = self.data, len(self.data.y)
        bags = np.arange(n, dtype=np.uint32)[np.newaxis] if self.bags is None else self.bags
        work, per_call = (
            make_room(data, bags.shape[1], controls.maxdepth),
            max(1, min(self.n_iter, _ROWS_PER_CALL // n)),
        )
        weights = Weights(np.full(n, 1 / n), *np.empty((3, 2)))
        state = State(
            np.zeros(n), routing_room(n), np.empty(n), np.empty((2, n)), np.zeros(controls.maxdepth + 1, FRAME)
        )
        most_splits = per_call * min(2**controls.maxdepth, bags.shape[1] + 2 * controls.maxdepth + 2)
        stored = most_splits * (
            1 + min(controls.maxcompete, len(data.values)) + min(controls.maxsurrogate, len(data.values))
        )
        nodes, splits = np.empty(2 * most_splits + per_call, NODE), np.empty(stored, SPLIT)
        sides = np.empty(stored * int(data.n_levels.max()), np.int8)
        alpha, batches = np.empty(self.n_iter), []
        kept = self.fit().trees.nodes["split"] != LEAF if self._fits else np.zeros(0, np.bool_)
        for first in range(0, self.n_iter, per_call):
            own = alpha[first : first + per_call]
            batch = Trees(nodes, np.zeros(len(own) + 1, np.int64), splits, sides)
            own_bags = bags if self.bags is None else bags[first:]
            is_bagged = self.bags is not None
            done = boost(data, controls, self.loss, own_bags, is_bagged, weights, work, state, batch, kept, own)
            kept = kept[batch.roots[-1] :]
            if done < len(own):
                raise ValueError(
                    f"The case weights left the range of floating point at iteration {first + done + 1}, where ada "
                    "fails too. The classes may be perfectly separable: use fewer iterations or a smaller nu."
                )
            batches.append(
                Trees(
                    nodes[: batch.roots[-1]].copy(),
                    batch.roots,
                    splits[: work.used[0]].copy(),
                    sides[: work.used[1]].copy(),
                )
            )
        return Fit(_joined(batches), alpha, state.score, weights.of_row)

    def nodes_reached(self, values: Floats) -> Iterator[Indices]:
        """For each tree in turn, in one array that is used again."""
        room = routing_room(values.shape[1])
        has_new_gaps = np.isnan(values[~self.data.has_gaps]).any()
        for tree in range(self.n_iter):
            options = tree, self.data.n_levels, self.controls.usesurrogate, values, room
            # Trees have surrogates only where the training rows might have needed them.
            if find_nodes(self.fit().trees, *options) and has_new_gaps and EVERYTHING not in self._fits:
                find_nodes(self.fit(EVERYTHING).trees, *options)
            yield room[0]

    def running_scores(self, values: Floats) -> Iterator[Floats]:
        """Plain sums, as ada keeps them while fitting."""
        score = np.zeros(values.shape[1])
        for alpha, reached in zip(self.fit().alpha, self.nodes_reached(values), strict=True):
            score = score + alpha * self.fit().trees.nodes["output"][reached]
            yield score

    def split_table(self, trees: Trees) -> pd.DataFrame:
        """Each stored split: its node, its role, and what goes left."""
        nodes = trees.nodes
        counts = (nodes["split"] != LEAF) + nodes["n_competitors"] + nodes["n_surrogates"]
        node = np.repeat(np.arange(len(nodes)), counts)
        place = np.arange(len(node)) - nodes["split"][node]
        role = np.where(place > nodes["n_competitors"][node], "surrogate", np.where(place > 0, "competitor", "split"))
        rules = pd.DataFrame(
            [self._rule(trees, *split[:4]) for split in trees.splits.tolist()], None, _RULE_COLUMNS, object
        )
        table = pd.DataFrame(_positions(trees)).iloc[node].reset_index(drop=True).assign(role=role)
        return table.join(rules.astype({"cut": float})).assign(improve=trees.splits["improve"])

    def node_table(self, trees: Trees) -> pd.DataFrame:
        nodes = trees.nodes
        table = pd.DataFrame(
            _positions(trees) | {name: nodes[name] for name in ("depth", "size", "weight", "risk", "estimate")}
        )
        splits = self.split_table(trees)[[*_RULE_COLUMNS, "improve"]].reindex(nodes["split"]).reset_index(drop=True)
        for name in ("variable", "left", "levels", "right_levels"):
            splits[name] = splits[name].where(nodes["split"] != LEAF, None)
        return table.join(splits)

    def _rule(self, trees: Trees, variable: int, low_side: int, first_side: int, cut: float) -> tuple[Any, ...]:
        predictor = self.predictors[variable]
        if predictor.levels is None:
            return predictor.name, "<" if low_side == LEFT else ">=", cut, None, None
        sides = trees.sides[first_side : first_side + len(predictor.levels)]
        if predictor.ordered:
            sides = np.where(np.arange(len(predictor.levels)) + 1 < cut, low_side, -low_side)
        return (
            predictor.name,
            "in",
            math.nan,
            tuple(predictor.levels[sides == LEFT]),
            tuple(predictor.levels[sides == RIGHT]),
        )


_RULE_COLUMNS = ["variable", "left", "cut", "levels", "right_levels"]


def tree_of_nodes(trees: Trees) -> Ints:
    return np.repeat(np.arange(len(trees.roots) - 1), np.diff(trees.roots))


def _positions(trees: Trees) -> dict[str, Ints]:
    tree = tree_of_nodes(trees)
    return {"tree": tree + 1, "node": np.arange(len(tree)) - trees.roots[tree] + 1}


def _joined(batches: list[Trees]) -> Trees:
    n_splits = n_sides = 0
    for nodes, _, splits, sides in batches:
        nodes["split"][nodes["split"] != LEAF] += n_splits
        splits["levels"] += n_sides
        n_splits, n_sides = n_splits + len(splits), n_sides + len(sides)
    nodes, _, splits, sides = (np.concatenate(parts) for parts in zip(*batches, strict=True))
    return Trees(nodes, np.cumsum(np.concatenate([[0], *(np.diff(batch.roots) for batch in batches)])), splits, sides)
