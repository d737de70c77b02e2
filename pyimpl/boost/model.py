"""A boosted ensemble, which is fitted again whenever more detail is asked for."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Floats, Indices
from pyimpl.boost.outputs import DISCRETE, GENTLE, REAL, fill_outputs
from pyimpl.boost.stages import Settings, State, boost
from pyimpl.rpart.controls import Controls
from pyimpl.rpart.layout import Data
from pyimpl.rpart.methods import Signs, anova, classification
from pyimpl.rpart.order import Orders
from pyimpl.rpart.route import Routing, find_nodes
from pyimpl.rpart.screens.joint_bins import sign_screen
from pyimpl.rpart.trees import (
    CLASSES,
    DECISIONS,
    EVERYTHING,
    LEAF,
    Trees,
    allocate_tree_buffers,
    concatenate,
    copy_from_buffers,
)
from pyimpl.rpart.workspace import Workspace

_ROWS_PER_CALL = 2**17


class Fit(NamedTuple):
    trees: Trees
    alpha: Floats
    score: Floats
    weight: Floats


@dataclass(frozen=True)
class Ensemble:
    """Holds what is needed to boost again, since the finer details are worked out only when asked for."""

    data: Data
    y: Floats  # -1 or 1
    controls: Controls
    settings: Settings
    bags: Indices | None  # iterations x rows drawn
    n_iter: int
    _fits: dict[int, Fit] = field(default_factory=dict)

    def fit(self, detail: int = CLASSES) -> Fit:
        """The same trees whatever the `detail`."""
        detail = detail if self.settings.type == DISCRETE else max(detail, DECISIONS)
        if max(self._fits, default=-1) < detail:
            self._fits[detail] = self._boost(detail)
        return self._fits[max(self._fits)]

    def _boost(self, detail: int) -> Fit:
        data, y, controls, settings, n = self.data, self.y, self.controls, self.settings, len(self.y)
        bags = np.arange(n, dtype=np.uint32)[np.newaxis] if self.bags is None else self.bags
        weight, per_call = np.full(n, 1 / n), max(1, min(self.n_iter, _ROWS_PER_CALL // n))
        is_regression = settings.type == GENTLE
        response = Signs(
            *(anova.make_response(y, weight) if is_regression else classification.make_response(y > 0, weight))
        )
        screen, orders = sign_screen(data, controls.maxdepth), Orders.allocate(len(data.values), n, bags.shape[1])
        work = Workspace.allocate(data, response, screen, orders, controls.maxdepth)
        buffers = allocate_tree_buffers(data, response, controls, bags.shape[1], per_call)
        state = State(y, np.zeros(n), Routing.allocate(n), np.empty(len(buffers.nodes)), np.empty(n), np.empty((2, n)))
        alpha, batches = np.empty(self.n_iter), []
        kept = self.fit().trees.nodes["split"] != LEAF if self._fits else np.zeros(0, np.bool_)
        for first in range(0, self.n_iter, per_call):
            own, own_bags = alpha[first : first + per_call], bags[first * settings.is_bagged :]
            done = boost(data, controls, response, settings, own_bags, work, state, buffers, detail, kept, own)
            if done < len(own):
                raise ValueError(
                    f"The case weights left the range of floating point at iteration {first + done + 1}, where ada "
                    "fails too. The classes may be perfectly separable: use fewer iterations or a smaller nu."
                )
            batches.append(copy_from_buffers(buffers, done, work.used))
            kept = kept[buffers.roots[done] :]
        return Fit(concatenate(batches), alpha, state.score, weight)

    def outputs(self, is_guarded: bool = True) -> Floats:
        """What each node adds to the score, before the stage weight."""
        trees = self.fit().trees
        output = np.empty(len(trees.nodes))
        fill_outputs(trees, self.settings.type, is_guarded, output)
        return output

    def estimates(self) -> Floats:
        """For each node: a class as -1 or 1, the second class's probability, or a mean."""
        return self.fit().trees.statistics[:, 1] if self.settings.type == REAL else self.outputs()

    def nodes_reached(self, values: Floats) -> Iterator[Indices]:
        """For each tree in turn, in one array that is used again."""
        routing = Routing.allocate(values.shape[1])
        is_newly_missing = np.isnan(values[~self.data.has_missing]).any()
        for tree in range(self.n_iter):
            options = tree, self.data.n_levels, self.controls.usesurrogate, values, routing
            # Trees have surrogates only where the training rows might have needed them.
            if find_nodes(self.fit().trees, *options) and is_newly_missing and EVERYTHING not in self._fits:
                find_nodes(self.fit(EVERYTHING).trees, *options)
            yield routing.reached

    def running_scores(self, values: Floats) -> Iterator[Floats]:
        """Plain sums, as ada keeps them while fitting."""
        score, output = np.zeros(values.shape[1]), self.outputs()
        for alpha, reached in zip(self.fit().alpha, self.nodes_reached(values), strict=True):
            score = score + alpha * output[reached]
            yield score
