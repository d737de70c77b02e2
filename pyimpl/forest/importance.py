"""Variable importance and the error by number of trees. Both take the trees in blocks, from the last one down.

Rules: docs/internals/randomForestSRC.md, "Importance".
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pyimpl.arrays import Floats, Ints
from pyimpl.checks import require_room
from pyimpl.forest.family import ErrorRate
from pyimpl.forest.model import Forest
from pyimpl.forest.permutation import Permutation, add_permuted
from pyimpl.forest.totals import N_TOTALS, N_TREES, VALUE, add_values, mean_value, or_nan
from pyimpl.threads import run_tasks

_VALUES_PER_STEP = 2**21


def errors_by_trees(forest: Forest, error_rate: ErrorRate, counts: Ints) -> Floats:
    """The out-of-bag error of the last `counts` trees, for ascending counts."""
    ensemble, rows = forest.on_training_rows(True, 1), range(len(forest.input_row))
    totals, errors = np.zeros((N_TOTALS, len(rows))), np.empty(len(counts))
    end = len(forest.trees.members)
    for k, start in enumerate((end - counts).tolist()):
        for routes in ensemble.routes(rows, range(start, end)):
            add_values(forest.trees, routes, totals)
        errors[k], end = error_rate.errors(mean_value(totals)[np.newaxis])[0], start
    return errors


@dataclass(frozen=True)
class Importance:
    forest: Forest
    error_rate: ErrorRate
    r_defects: bool

    def measure(self, kind: str, seeds: Ints, variables: Ints, block_size: int, n_threads: int) -> Floats:
        """The mean rise in a block's error. Trees left over, and blocks that have no error rate, do not count."""
        ends = range(len(seeds), block_size - 1, -block_size)
        require_room(len(ends), len(variables), "Raise block_size, or name fewer predictors.")
        rises = np.empty((len(ends), len(variables)))

        def measure(blocks: range) -> Iterator[None]:
            own = Permutation.allocate(kind, seeds, variables, self.forest.training, self.forest.trees)
            for block in blocks:
                unpermuted, start = np.zeros((2, N_TOTALS, len(self.forest.input_row)))
                yield from self._permute(range(ends[block] - block_size, ends[block]), own, unpermuted, start)
                yield from self._score(own, unpermuted, start, rises[block])

        shares = [range(first, len(ends), n_threads) for first in range(min(n_threads, len(ends)))]
        run_tasks(map(measure, shares), n_threads)
        rises = rises[~np.isnan(rises[:, 0])]
        return rises.mean(axis=0) if len(rises) else np.full(len(variables), np.nan)

    def _permute(self, trees: range, own: Permutation, unpermuted: Floats, start: Floats) -> Iterator[None]:
        """Fill in the rows' totals. `own.change` is counted from `start`."""
        forest, training, rows = self.forest, self.forest.training, range(len(self.forest.input_row))
        ensemble = forest.on_training_rows(True, 1)
        for routes in ensemble.routes(rows, trees, max(1, _VALUES_PER_STEP // own.change.size)):
            add_values(forest.trees, routes, unpermuted)
            if not forest.imputed:
                add_permuted(forest.trees, training.by_levels, training.codes, training.position, routes, own)
            yield
        if forest.imputed:
            # R now gives a missing value its leaf's summary, which may lead to another leaf even if unpermuted.
            for tree, codes in forest.imputer.codes_by_tree(trees):
                (routes,) = replace(ensemble, codes=codes, imputed=None).routes(rows, range(tree, tree + 1))
                add_values(forest.trees, routes, start)
                add_permuted(forest.trees, training.by_levels, codes, training.position, routes, own)
                yield
        else:
            start[:] = unpermuted
        for tree in trees if self.r_defects else ():
            # R's unpermuted error takes all the rows of a tree that has left none out.
            if np.bitwise_count(forest.trees.in_bag[tree]).sum() == len(rows):
                (routes,) = replace(ensemble, out_of_bag=False).routes(rows, range(tree, tree + 1))
                add_values(forest.trees, routes, unpermuted)

    def _score(self, own: Permutation, unpermuted: Floats, start: Floats, rise: Floats) -> Iterator[None]:
        before = self.error_rate.errors(mean_value(unpermuted)[np.newaxis])
        is_same = np.array_equal(start, unpermuted)
        rise[:] = (before if is_same else self.error_rate.errors(mean_value(start)[np.newaxis])) - before
        changed, per_step = np.flatnonzero(own.changed), max(1, _VALUES_PER_STEP // start.shape[1])
        for first in range(0, len(changed), per_step):
            turns = changed[first : first + per_step]
            rise[turns] = self.error_rate.errors((start[VALUE] + own.change[turns]) / or_nan(start[N_TREES])) - before
            own.change[turns], own.changed[turns] = 0, False
            yield
