"""A slow port of `set.seed`, `sample` and `runif`."""

import math

import numpy as np

from tests.parity.planted.work import numbered


def port(case, work):
    engine = _seeded(case.seed, work)
    n = case.arguments["x"]
    size = case.arguments.get("size", n)
    if "prob" in case.data:
        drawn = _weighted(engine, case.data["prob"], size, work)
    elif case.arguments.get("replace"):
        drawn = [_index(engine, n, work) + 1 for _ in range(size)]
    else:
        drawn = _without_replacement(engine, n, size, work)
    work.note("sample", drawn, numbered("position", size))
    uniforms = np.random.Generator(engine).random(5) if work.errs("53-bit uniforms") else engine.random_raw(5) / 2**32
    work.note("runif", uniforms, numbered("position", 5))


def _seeded(seed, work):
    if work.errs("numpy's seeding"):
        return np.random.MT19937(seed)
    words = [seed]
    for _ in range(675):
        words.append((69069 * words[-1] + 1) % 2**32)
    engine = np.random.MT19937()
    engine.state = {"bit_generator": "MT19937", "state": {"key": np.array(words[52:], np.uint32), "pos": 624}}
    return engine


def _index(engine, n, work):
    if work.errs("the sampler of R before 3.6"):
        return engine.random_raw() * n >> 32
    if n == 1 and work.errs("no draw for a forced pick"):
        return 0
    bits = math.ceil(math.log2(n))
    while True:
        joined = 0
        for _ in range(bits // 16 + 1):
            joined = joined << 16 | engine.random_raw() >> 16
        if joined % 2**bits < n:
            return joined % 2**bits


def _without_replacement(engine, n, size, work):
    pool, drawn = list(range(1, n + 1)), []
    for _ in range(size):
        index = _index(engine, len(pool), work)
        if not work.errs("the pool keeps its order"):
            pool[index], pool[-1] = pool[-1], pool[index]
            index = -1
        drawn.append(pool.pop(index))
    return drawn


def _weighted(engine, weights, size, work):
    chances = weights / weights.sum()
    is_stable = work.errs("a stable sort of probabilities")
    pool = list(np.argsort(-chances, kind="stable")) if is_stable else _heap_order(chances)
    mass, drawn = 1.0, []
    for _ in range(size):
        index = np.searchsorted(np.cumsum(chances[pool])[:-1], mass * engine.random_raw() / 2**32)
        mass -= chances[pool[index]]
        drawn.append(pool.pop(index) + 1)
    return drawn


def _heap_order(keys):
    heap = list(range(len(keys)))

    def sink(parent, end):
        while children := [child for child in (2 * parent + 1, 2 * parent + 2) if child < end]:
            child = min(children, key=lambda slot: keys[heap[slot]])
            if keys[heap[parent]] <= keys[heap[child]]:
                return
            heap[parent], heap[child], parent = heap[child], heap[parent], child

    for parent in reversed(range(len(heap) // 2)):
        sink(parent, len(heap))
    for end in reversed(range(1, len(heap))):
        heap[0], heap[end] = heap[end], heap[0]
        sink(0, end)
    return heap
