"""Variable importance and the error by number of trees. Both take the trees in blocks, in the order of adding.

Rules: docs/internals/randomForestSRC.md, "Importance".
"""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from pyimpl.arrays import Floats, Ints
from pyimpl.checks import require_room
from pyimpl.forest.family import ErrorRate
from pyimpl.forest.model import Forest
from pyimpl.forest.permutation import BY_TREE, Draws, Permutation, add_permuted
from pyimpl.forest.totals import N_TREES, add_values, mean_value, new_totals, or_nan
from pyimpl.threads import run_tasks

_VALUES_PER_STEP = 2**21


def errors_by_trees(forest: Forest, error_rate: Callable[[int], ErrorRate], counts: Ints) -> list[Floats]:
    """The out-of-bag errors once `counts` trees are added, which ascend. Each count has its `error_rate`."""
    ensemble, rows = forest.on_training_rows(True, 1), range(len(forest.input_row))
    totals, errors = new_totals(forest.trees.values.shape[1], len(rows)), []
    order = range(len(forest.trees.members))[:: ensemble.step]
    for done, count in pairwise([0, *counts.tolist()]):
        for routes in ensemble.routes(rows, order[done:count][:: ensemble.step]):
            add_values(forest.trees, routes, totals)
        errors.append(error_rate(count).errors(mean_value(totals)[np.newaxis])[0])
    return errors


@dataclass(frozen=True)
class Importance:
    forest: Forest
    error_rate: Callable[[int], ErrorRate]  # of the block that ends before this tree
    r_defects: bool

    def measure(self, kind: str, draws: Draws, variables: Ints, block_size: int, n_threads: int) -> Floats:
        """Variables x errors: the mean rise in a block's error. Trees left over do not count, nor does a NaN."""
        forest, ntree, width = self.forest, len(self.forest.trees.members), self.forest.trees.values.shape[1]
        from_first, from_last = range(block_size, ntree + 1, block_size), range(ntree, block_size - 1, -block_size)
        ends = from_first if forest.rules.takes_first_tree_first else from_last
        n_threads = n_threads if draws.owner == BY_TREE else 1
        require_room(len(ends) * width, len(variables), "Raise block_size, or name fewer predictors.")
        require_room(len(self.forest.input_row) * width, len(variables), "Name fewer predictors at a time.")
        by_block: dict[int, Floats] = {}

        def measure(share: range) -> Iterator[None]:
            own = Permutation.allocate(kind, forest.rules, draws, variables, forest.training, forest.trees)
            for end in share:
                unpermuted = yield from self._permute(range(end - block_size, end), own)
                by_block[end] = yield from self._rises(own, unpermuted, self.error_rate(end))

        run_tasks([measure(ends[first::n_threads]) for first in range(min(n_threads, len(ends)))], n_threads)
        rises = np.array([by_block[end] for end in ends])
        return np.asarray(np.nansum(rises, axis=0) / or_nan(np.sum(~np.isnan(rises), axis=0)))

    def _permute(self, trees: range, own: Permutation) -> Generator[None, None, Floats]:
        """Fill in the totals of `own`, and return those that they are measured against."""
        forest, training, rows = self.forest, self.forest.training, range(len(self.forest.input_row))
        ensemble, unpermuted = forest.on_training_rows(True, 1), np.zeros_like(own.start)
        own.start[:], own.changed[:] = 0, False
        for routes in ensemble.routes(rows, trees, max(1, _VALUES_PER_STEP // own.permuted.size)):
            add_values(forest.trees, routes, unpermuted)
            if not forest.imputed:
                add_permuted(forest.trees, training.by_levels, training.codes, training.position, routes, own)
            yield
        # R now gives a missing value its leaf's summary, which may lead to another leaf even if unpermuted.
        for tree, codes in forest.imputer.codes_by_tree(trees) if forest.imputed else ():
            (routes,) = replace(ensemble, codes=codes, imputed=None).routes(rows, range(tree, tree + 1))
            add_permuted(forest.trees, training.by_levels, codes, training.position, routes, own)
            yield
        for tree in trees if self.r_defects else ():
            # R's unpermuted error takes all the rows of a tree that has left none out.
            if np.bitwise_count(forest.trees.in_bag[tree]).sum() == len(rows):
                (routes,) = replace(ensemble, out_of_bag=False).routes(rows, range(tree, tree + 1))
                add_values(forest.trees, routes, unpermuted)
        return unpermuted

    def _rises(self, own: Permutation, unpermuted: Floats, error_rate: ErrorRate) -> Generator[None, None, Floats]:
        before = error_rate.errors(mean_value(unpermuted)[np.newaxis])
        is_same = np.array_equal(own.start, unpermuted)
        if_unused = before if is_same else error_rate.errors(mean_value(own.start)[np.newaxis])
        rises = np.repeat(if_unused - before, len(own.variables), axis=0)
        changed, per_step = np.flatnonzero(own.changed), max(1, _VALUES_PER_STEP // own.permuted[0].size)
        for first in range(0, len(changed), per_step):
            turns = changed[first : first + per_step]
            rises[turns] = error_rate.errors(own.permuted[turns] / or_nan(own.start[N_TREES])) - before
            yield
        return rises
