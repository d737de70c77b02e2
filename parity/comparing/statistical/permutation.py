"""Whether two sides' runs can be told apart at all.

A port that is R's algorithm on other random numbers gives runs that could as well be R's. So the runs are dealt
out between the sides at random, many times, and the real division must not stand out. That needs no assumption
about how the values are distributed.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from parity.comparing.statistical.intervals import scale_of
from pyimpl.arrays import Array

N_DEALS = 2000
FALSE_ALARMS = 0.002
AT_SECOND_TEST = 0.0005  # the part of them that is kept for a second test, on more seeds
_LEAST_SPREAD = 1e-4  # as a share of an output's scale; below it lies rounding, which single precision may change


def departure(tables: Mapping[str, tuple[Array, Array]]) -> tuple[float, str]:
    """The chance of standing out so far, and in words what stands out most.

    Each table is R's and the other's seeds x rows x columns.
    """
    n = len(next(iter(tables.values()))[0])
    deals = np.tile(np.repeat([-1, 1], n) / n, (N_DEALS, 1))
    deals[1:] = np.random.default_rng(0).permuted(deals[1:], axis=1)
    scores = {
        f"{aspect} {name}": (statistic - statistic.mean()) / max(statistic.std(), _LEAST_SPREAD)
        for name, sides in tables.items()
        for aspect, statistic in _statistics(np.concatenate(sides), deals)
    }
    # Taking the largest in each deal allows for having looked at many things.
    largest = np.max(list(scores.values()), axis=0)
    return float(np.mean(largest >= largest[0] - 1e-9)), max(scores, key=lambda words: scores[words][0])


def _statistics(runs: Array, deals: Array) -> Iterator[tuple[str, Array]]:
    """Each is a size of the difference between the sides, for every deal."""
    known = ~np.isnan(runs)
    mean = np.nansum(runs, axis=0, dtype=float) / np.maximum(known.sum(axis=0), 1)
    deviations = np.where(known, runs - mean, 0) / scale_of(mean)
    cells = deviations.reshape(len(runs), -1)
    products = cells @ cells.T / cells.shape[1]
    yield "the pattern of", np.sqrt(np.maximum(np.sum(deals @ products * deals, axis=1), 0))
    yield "the spread from seed to seed of", np.abs(deals @ np.sqrt(np.diag(products)))
    is_balanced = np.abs(deviations.sum(axis=2)).max() < _LEAST_SPREAD  # probabilities, which add up to 1
    by_row = deviations[..., -1] if is_balanced else deviations.mean(axis=2)
    yield "the level of", np.abs(deals @ by_row.mean(axis=1))
    for aspect, parts in (("a few rows of", by_row), ("a few columns of", deviations.mean(axis=1))):
        spreads = np.maximum(parts.std(axis=0), 10 * _LEAST_SPREAD)
        yield aspect, np.abs(deals @ (parts / spreads)).max(axis=1) * spreads.mean()
