"""`sample` with `prob`.

Rules: docs/internals/r-random.md, "Sampling with weights".
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from pyimpl.arrays import Floats, Ints
from pyimpl.jit import kernel, step
from pyimpl.outcome import as_numbers
from pyimpl.random.draws import index_below, uniform

_ALIAS_ITEMS = 200


def sample(generator: Generator, rounding: bool, prob: ArrayLike, n: int, replace: bool, picked: Ints) -> None:
    """Fill `picked` with positions from 0 to n - 1."""
    chance = as_numbers(prob, "prob").copy()
    if chance.shape != (n,) or not np.all(np.isfinite(chance) & (chance >= 0)):
        raise ValueError(f"prob must hold one finite, non-negative number for each of the {n} items.")
    if np.count_nonzero(chance) < max(1, 0 if replace else len(picked)):
        raise ValueError("Too few items have a positive prob for a sample of this size.")
    chance /= np.cumsum(chance)[-1]  # left to right, as R adds them
    items = np.arange(n)
    if replace and np.count_nonzero(n * chance > 0.1) > _ALIAS_ITEMS:
        chance *= n
        queue = np.concatenate([items[chance < 1], items[chance >= 1][::-1]])
        _pair_up(chance, queue, int(np.count_nonzero(chance < 1)), items)
        _draw_by_alias(generator, rounding, chance + np.arange(n), items, picked)
        return
    _sort_decreasing(chance, items)
    if replace:
        _draw_with_replacement(generator, np.cumsum(chance), items, picked)
    else:
        _draw_without_replacement(generator, chance, items, picked)


@step
def _sink(chance: Floats, items: Ints, parent: int, size: int) -> None:
    while 2 * parent + 1 < size:
        child = 2 * parent + 1
        if child + 1 < size and chance[child + 1] < chance[child]:
            child += 1
        if chance[parent] <= chance[child]:
            return
        _exchange(chance, items, parent, child)
        parent = child


@step
def _exchange(chance: Floats, items: Ints, a: int, b: int) -> None:
    chance[a], chance[b] = chance[b], chance[a]
    items[a], items[b] = items[b], items[a]


@kernel
def _sort_decreasing(chance: Floats, items: Ints) -> None:
    """A heapsort, because the order it leaves equal chances in decides which item is drawn."""
    for parent in range(len(chance) // 2 - 1, -1, -1):
        _sink(chance, items, parent, len(chance))
    for size in range(len(chance) - 1, 0, -1):
        _exchange(chance, items, 0, size)
        _sink(chance, items, 0, size)


@kernel
def _draw_with_replacement(generator: Generator, cumulative: Floats, items: Ints, picked: Ints) -> None:
    for i in range(len(picked)):
        target = uniform(generator)
        at = 0
        while at < len(items) - 1 and cumulative[at] < target:
            at += 1
        picked[i] = items[at]


@kernel
def _draw_without_replacement(generator: Generator, chance: Floats, items: Ints, picked: Ints) -> None:
    mass = 1.0
    for i in range(len(picked)):
        last = len(items) - 1 - i
        target = mass * uniform(generator)
        at, cumulative = 0, chance[0]
        while at < last and cumulative < target:
            at += 1
            cumulative += chance[at]
        picked[i] = items[at]
        mass -= chance[at]
        for later in range(at, last):
            chance[later], items[later] = chance[later + 1], items[later + 1]


@kernel
def _pair_up(share: Floats, queue: Ints, donor: int, alias: Ints) -> None:
    """Walker's table. `queue` lists the shares below 1, then from `donor` on those that top them up."""
    if donor == 0:
        return
    for taker in queue[:-1]:
        if donor == len(queue):
            return
        alias[taker] = queue[donor]
        share[queue[donor]] += share[taker] - 1
        if share[queue[donor]] < 1:
            donor += 1


@kernel
def _draw_by_alias(generator: Generator, rounding: bool, limit: Floats, alias: Ints, picked: Ints) -> None:
    for i in range(len(picked)):
        if rounding:
            point = uniform(generator) * len(limit)
            cell = int(point)
        else:
            cell = index_below(generator, rounding, len(limit))
            point = cell + uniform(generator)
        picked[i] = cell if point < limit[cell] else alias[cell]
