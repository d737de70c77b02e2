"""Variable importance and the error by number of trees. Both take the trees in blocks, from the last one down."""

from collections.abc import Iterator

import numpy as np

from pyimpl.arrays import Floats, Ints
from pyimpl.forest.disturb import Disturbance, disturb
from pyimpl.forest.errors import Scoring
from pyimpl.forest.model import Forest
from pyimpl.forest.sums import CURVES, MORTALITY, N_TREES, add_mortality, mean_mortality, or_nan
from pyimpl.threads import run_tasks

_VALUES_PER_STEP = 2**21


def errors_by_trees(forest: Forest, scoring: Scoring, counts: Ints) -> Floats:
    """The out-of-bag error of the last `counts` trees, for ascending counts."""
    ensemble, rows = forest.on_training_rows(True, 1), range(len(scoring.place))
    totals, errors = np.zeros((CURVES, len(rows))), np.empty(len(counts))
    end = len(forest.trees.members)
    for k, start in enumerate((end - counts).tolist()):
        for routes in ensemble.routes(rows, range(start, end)):
            add_mortality(forest.trees, routes, totals)
        errors[k], end = scoring.errors(mean_mortality(totals)[np.newaxis])[0], start
    return errors


def importance(
    forest: Forest, scoring: Scoring, kind: str, seeds: Ints, variables: Ints, block_size: int, n_threads: int
) -> Floats:
    """The mean rise in a block's error. Trees left over, and blocks that have no error rate, do not count."""
    ends = range(len(seeds), block_size - 1, -block_size)
    rises = np.empty((len(ends), len(variables)))

    def measure(blocks: range) -> Iterator[None]:
        own = Disturbance.allocate(kind, seeds, variables, forest.training, forest.trees)
        for block in blocks:
            yield from _measure_block(forest, scoring, range(ends[block] - block_size, ends[block]), own, rises[block])

    run_tasks([measure(range(first, len(ends), n_threads)) for first in range(min(n_threads, len(ends)))], n_threads)
    rises = rises[~np.isnan(rises[:, 0])]
    return rises.mean(axis=0) if len(rises) else np.full(len(variables), np.nan)


def _measure_block(forest: Forest, scoring: Scoring, trees: range, own: Disturbance, rise: Floats) -> Iterator[None]:
    training, n = forest.training, len(scoring.place)
    totals = np.zeros((CURVES, n))
    for routes in forest.on_training_rows(True, 1).routes(range(n), trees, max(1, _VALUES_PER_STEP // own.change.size)):
        add_mortality(forest.trees, routes, totals)
        disturb(forest.trees, training.by_levels, training.codes, training.position, routes, own)
        yield
    changed, per_step = np.flatnonzero(own.changed), max(1, _VALUES_PER_STEP // n)
    for start in range(0, len(changed) + 1, per_step):
        turns = changed[start : start + per_step]
        sums = np.vstack([totals[MORTALITY], totals[MORTALITY] + own.change[turns]])
        errors = scoring.errors(sums / or_nan(totals[N_TREES]))
        if start == 0:
            rise[:] = errors[0] * 0
        rise[turns] = errors[1:] - errors[0]
        own.change[turns], own.changed[turns] = 0, False
        yield
