"""Cases for forests of every family, and for survival trees."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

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
_TREE_ARGUMENTS = {"nodedepth": st.integers(0, 6), "seed": _OWN_SEEDS}
_OF_TIMES: dict[str, SearchStrategy[Any]] = {"ntime": _GRIDS, "use_uno": st.booleans()}


def _lean(frame: pd.DataFrame, rng: np.random.Generator) -> Array:
    """From 0 to just under 1. For some share of the rows it follows the first predictor."""
    rank = pd.factorize(frame.iloc[:, 2], sort=True)[0]
    follows = rng.random(len(frame)) < rng.choice([0, 0.5, 0.9])
    return np.asarray(np.where(follows, rank / (rank.max() + 1), rng.random(len(frame)) ** rng.choice([1, 4])))


def _with_causes(frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    codes = np.array([(1, 2), (1, 2), (1, 2, 3), (2, 3), (1, 3, 5, 9)][rng.integers(5)])
    status = frame["event"].to_numpy() * codes[(_lean(frame, rng) * len(codes)).astype(int)]
    status[:2] = codes[[0, -1]]
    return frame.assign(event=status)


def _with_numbers(frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """The times lend their ties and their tiny variances."""
    y = frame["time"] + rng.choice([0, 1, 50]) * _lean(frame, rng)
    y = y > y.median() if rng.random() < 0.1 else (y + rng.choice([0, 0, 100, -1e6])) * rng.choice([1, 1, 1e-3, 1e5])
    return frame.assign(y=y)


def _with_classes(frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    n_levels = rng.choice([2, 2, 3, 5, 12])
    codes = (_lean(frame, rng) * n_levels).astype(int)
    codes[:2] = 0, n_levels - 1
    levels = pd.Index([f"c{level}" for level in rng.permutation(n_levels)])
    return frame.assign(y=pd.Categorical.from_codes(codes, levels, ordered=rng.random() < 0.2))


class _Family(NamedTuple):
    """`outcome` gives a survival cohort this family's outcome. The first `least_rows` make it a valid one."""

    outcome: Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]
    least_rows: int
    split_rules: tuple[str, ...]
    arguments: Mapping[str, SearchStrategy[Any]]


_FAMILIES = {
    "forest": _Family(lambda frame, rng: frame, 1, ("logrankscore", "random"), _OF_TIMES),
    "competing-forest": _Family(_with_causes, 2, ("logrank", "logrank", "random"), _OF_TIMES),
    "regression-forest": _Family(_with_numbers, 1, ("mse", "random"), {}),
    "classification-forest": _Family(_with_classes, 2, ("gini", "random"), {"perf_type": st.just("brier")}),
}


@st.composite
def _train_and_test(draw: DrawFn, family: _Family, impute: bool = False) -> dict[str, Any]:
    n = draw(sizes(_FEWEST_TO_IMPUTE if impute else family.least_rows))
    n_new = draw(st.sampled_from([15, 0, 1, 2, 15]))
    frame = family.outcome(draw(cohorts(n + n_new)), draw(generators))
    if "y" in frame:
        frame = frame[["y", *frame.columns[2:-1]]]
    width = 1 if "y" in frame else 2  # of the outcome
    if impute or draw(st.integers(0, 3)) == 3:
        rng = draw(generators)
        holes = rng.random(frame.shape) < (rng.choice([0, 0.04, 0.3, 0.9], frame.shape[1]) if impute else 0.04)
        holes[: family.least_rows] = False
        holes[1 if impute else -1, : width if impute else None] = False  # so that no row is empty, or a new row is left
        if impute:
            holes[:, :width] &= rng.random((len(frame), width)) < rng.choice([0, 0.3, 0.3], width)
            holes[:n, width] = np.arange(n) == 1
        frame = frame.astype(dict.fromkeys(frame.select_dtypes(bool), "boolean")).mask(holes)
    if family.outcome is _with_causes:  # R's predict stops at a cause that the fit did not have
        used = frame[:n] if impute else frame[:n].dropna(axis="columns", how="all").dropna()
        frame = frame.assign(event=frame["event"].where(frame["event"].isin([*used["event"], np.nan]), 0))
    return dict(draw(awkward_new_rows(frame[:n], frame[n:]))) if n_new else {"train": frame}


@st.composite
def _weights(draw: DrawFn, n: int) -> Array:
    """The first is never 0."""
    rng = draw(generators)
    kinds = [rng.integers(1, 4, n), rng.integers(1, 30, n), rng.random(n), rng.integers(1, 4, n) / 4, np.full(n, 0.1)]
    is_kept = (rng.random(n) >= draw(st.sampled_from([0, 0, 0.2, 0.7]))) | (np.arange(n) == 0)
    return np.asarray(kinds[draw(st.integers(0, len(kinds) - 1))] * is_kept, np.float64)


@st.composite
def forest_cases(draw: DrawFn, procedure: str = "forest", impute: bool = False) -> Case:
    """A quarter of them impute anyway."""
    family, impute = _FAMILIES[procedure], impute or draw(st.integers(0, 3)) == 3
    data = draw(_train_and_test(family, impute))
    n = len(data["train"] if impute else data["train"].dropna())
    arguments: dict[str, Any] = {"ntree": draw(st.integers(1, 12)), "nodesize": draw(st.sampled_from([1, 2, 3, 5, 15]))}
    arguments |= draw(
        optional(
            mtry=st.integers(1, 9),
            nsplit=st.sampled_from([0, 1, 2, 3, 7, 15, 40]),
            **family.arguments,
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
        arguments |= {"na_action": "impute"} | draw(optional(nimpute=st.integers(1, 4)))
    if rule := draw(st.sampled_from([None, None, None, *family.split_rules])):
        arguments["splitrule"] = rule
    if draw(st.integers(0, 3)) == 3:
        arguments["xvar_wt"] = draw(_weights(len(data["train"].columns.difference(["time", "event", "y"])))).tolist()
    if procedure == "competing-forest":
        used = data["train"] if impute else data["train"].dropna(axis="columns", how="all").dropna()
        n_causes = used["event"][used["event"] > 0].nunique()
        arguments |= draw(optional(cause=st.integers(1, n_causes) | _weights(n_causes).map(np.ndarray.tolist)))
    if sampling in ("swor", "swr") and draw(st.integers(0, 2)) == 2:
        data["case_wt"] = draw(_weights(len(data["train"])))
        data["case_wt"][1:2] *= not impute
        if impute:  # the few rows that have weight must not all lack an outcome
            data["case_wt"] *= data["train"].filter(["time", "event", "y"]).notna().all(axis=1).to_numpy()
        drawable = (data["case_wt"] > 0) & (impute | data["train"].notna().all(axis=1))
        if sampling == "swor" and drawable.sum() < n:
            arguments["sampsize"] = draw(st.integers(1, int(drawable.sum())))
    arguments |= draw(optional(max_subtree=st.just(True)))
    if sampling != "none":
        arguments |= draw(optional(importance=_KINDS, block_size=st.integers(1, 14), vimp=_KINDS, vimp_seed=_OWN_SEEDS))
    if procedure == "classification-forest" and arguments["ntree"] == 1:
        arguments.pop("vimp", None)  # R's then gives every predictor the figures of the first
    return Case("generated", procedure, data, arguments, draw(seeds))


@st.composite
def tree_cases(draw: DrawFn) -> Case:
    arguments = draw(optional(nodesize=st.integers(1, 10), ntime=_GRIDS, **_TREE_ARGUMENTS))
    return Case("generated", "survival-tree", draw(_train_and_test(_FAMILIES["forest"])), arguments, draw(seeds))


STRATEGIES = {"survival-tree": tree_cases()} | {name: forest_cases(name) for name in _FAMILIES}
