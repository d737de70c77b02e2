"""Cases for survival forests and trees."""

from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from parity.case import Case
from parity.strategies.data import (
    cohorts,
    generators,
    optional,
    seeds,
    sizes,
)

_GRIDS = st.sampled_from([0, 1, 2, 7, 150]) | st.lists(st.integers(0, 50), min_size=2, max_size=5).map(sorted)
_OWN_SEEDS = st.integers(-(10**7), 10**7)
_KINDS = st.sampled_from(["permute", "random", "anti", True])
_TREE_ARGUMENTS = {"nodedepth": st.integers(0, 6), "ntime": _GRIDS, "seed": _OWN_SEEDS}


@st.composite
def _train_and_test(draw: DrawFn) -> dict[str, Any]:
    n, n_new = draw(sizes()), draw(st.sampled_from([0, 1, 2, 15]))
    frame = draw(cohorts(n + n_new))
    if draw(st.integers(0, 3)) == 3:
        holes = draw(generators).random(frame.shape) < 0.04
        holes[[0, -1]] = False
        frame = frame.astype(dict.fromkeys(frame.select_dtypes(bool), "boolean")).mask(holes)
    return {"train": frame[:n]} | ({"test": frame[n:]} if n_new else {})


@st.composite
def forest_cases(draw: DrawFn) -> Case:
    data = draw(_train_and_test())
    arguments: dict[str, Any] = {"ntree": draw(st.integers(1, 12)), "nodesize": draw(st.sampled_from([1, 2, 3, 5, 15]))}
    arguments |= draw(
        optional(
            mtry=st.integers(1, 9),
            nsplit=st.sampled_from([0, 1, 2, 3, 7, 15, 40]),
            use_uno=st.booleans(),
            **_TREE_ARGUMENTS,
        )
    )
    sampling = draw(st.sampled_from(["swor", "swr", "swor", "swr", "none", "by.user"]))
    if sampling == "by.user":
        n = len(data["train"].dropna())
        data["samp"] = draw(generators).multinomial(n, np.full(n, 1 / n), arguments["ntree"]).T
    if sampling in ("none", "by.user"):
        arguments["bootstrap"] = sampling
    else:
        arguments |= {"samptype": sampling} | draw(optional(sampsize=st.integers(1, 2 * len(data["train"]))))
    arguments |= draw(optional(max_subtree=st.just(True)))
    if sampling != "none":
        arguments |= draw(optional(importance=_KINDS, block_size=st.integers(1, 14), vimp=_KINDS, vimp_seed=_OWN_SEEDS))
    return Case("generated", "forest", data, arguments, draw(seeds))


@st.composite
def tree_cases(draw: DrawFn) -> Case:
    arguments = draw(optional(nodesize=st.integers(1, 10), **_TREE_ARGUMENTS))
    return Case("generated", "survival-tree", draw(_train_and_test()), arguments, draw(seeds))
