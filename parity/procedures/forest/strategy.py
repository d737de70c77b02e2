"""Cases for survival forests and trees."""

from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from parity.ground.case import Array, Case
from parity.procedures.simulated import (
    awkward_new_rows,
    cohorts,
    generators,
    optional,
    seeds,
    sizes,
)

_GRIDS = st.sampled_from([0, 1, 2, 7, 150]) | st.lists(st.integers(0, 50), min_size=2, max_size=5).map(sorted)
# R discards a tree whose sample has no value of any incomplete column, and may then crash. So for imputing there are
# enough rows, and a column that lacks just one value.
_FEWEST_TO_IMPUTE = 12
_OWN_SEEDS = st.integers(-(10**7), 10**7)
_KINDS = st.sampled_from(["permute", "random", "anti", True])
_TREE_ARGUMENTS = {"nodedepth": st.integers(0, 6), "ntime": _GRIDS, "seed": _OWN_SEEDS}


@st.composite
def _train_and_test(draw: DrawFn, impute: bool = False) -> dict[str, Any]:
    n, n_new = draw(sizes(_FEWEST_TO_IMPUTE if impute else 1)), draw(st.sampled_from([15, 0, 1, 2, 15]))
    frame = draw(cohorts(n + n_new))
    if impute or draw(st.integers(0, 3)) == 3:
        rng = draw(generators)
        holes = rng.random(frame.shape) < (rng.choice([0, 0.04, 0.3, 0.9], frame.shape[1]) if impute else 0.04)
        holes[0] = False
        holes[np.s_[:, :2] if impute else -1] = False  # outcomes are not imputed, and omitting must leave a new row
        if impute:
            holes[:n, 2] = np.arange(n) == 1
        frame = frame.astype(dict.fromkeys(frame.select_dtypes(bool), "boolean")).mask(holes)
    return dict(draw(awkward_new_rows(frame[:n], frame[n:]))) if n_new else {"train": frame}


@st.composite
def _weights(draw: DrawFn, n: int) -> Array:
    """The first is never 0."""
    rng = draw(generators)
    kinds = [rng.integers(1, 4, n), rng.integers(1, 30, n), rng.random(n), rng.integers(1, 4, n) / 4, np.full(n, 0.1)]
    is_kept = (rng.random(n) >= draw(st.sampled_from([0, 0, 0.2, 0.7]))) | (np.arange(n) == 0)
    return np.asarray(kinds[draw(st.integers(0, len(kinds) - 1))] * is_kept, np.float64)


@st.composite
def forest_cases(draw: DrawFn) -> Case:
    impute = draw(st.integers(0, 3)) == 3
    data = draw(_train_and_test(impute))
    n = len(data["train"] if impute else data["train"].dropna())
    arguments: dict[str, Any] = {"ntree": draw(st.integers(1, 12)), "nodesize": draw(st.sampled_from([1, 2, 3, 5, 15]))}
    arguments |= draw(
        optional(
            mtry=st.integers(1, 9),
            nsplit=st.sampled_from([0, 1, 2, 3, 7, 15, 40]),
            use_uno=st.booleans(),
            **_TREE_ARGUMENTS,
        )
    )
    least = _FEWEST_TO_IMPUTE if impute else 1
    sampling = draw(st.sampled_from(["swor", "swr", "swor", "swr", "none", "by.user"]))
    if sampling == "by.user":
        data["samp"] = draw(generators).multinomial(n, np.full(n, 1 / n), arguments["ntree"]).T
    if sampling in ("none", "by.user"):
        arguments["bootstrap"] = sampling
    else:
        arguments |= {"samptype": sampling} | draw(optional(sampsize=st.integers(least, 2 * len(data["train"]))))
    if impute:
        arguments["na_action"] = "impute"
    if rule := draw(st.sampled_from([None, None, None, "logrankscore", "random"])):
        arguments["splitrule"] = rule
    if draw(st.integers(0, 3)) == 3:
        arguments["xvar_wt"] = draw(_weights(data["train"].shape[1] - 2)).tolist()
    if sampling in ("swor", "swr") and draw(st.integers(0, 2)) == 2:
        data["case_wt"] = draw(_weights(len(data["train"])))
        data["case_wt"][1:2] *= not impute
        drawable = (data["case_wt"] > 0) & (impute | data["train"].notna().all(axis=1))
        if sampling == "swor" and drawable.sum() < n:
            arguments["sampsize"] = draw(st.integers(1, int(drawable.sum())))
    arguments |= draw(optional(max_subtree=st.just(True)))
    if sampling != "none":
        arguments |= draw(optional(importance=_KINDS, block_size=st.integers(1, 14), vimp=_KINDS, vimp_seed=_OWN_SEEDS))
    return Case("generated", "forest", data, arguments, draw(seeds))


@st.composite
def tree_cases(draw: DrawFn) -> Case:
    arguments = draw(optional(nodesize=st.integers(1, 10), **_TREE_ARGUMENTS))
    return Case("generated", "survival-tree", draw(_train_and_test()), arguments, draw(seeds))


STRATEGIES = {"forest": forest_cases(), "survival-tree": tree_cases()}
