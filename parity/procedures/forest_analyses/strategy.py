"""Generated cases for the follow-on functions, on forests of every family."""

from typing import Any

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from parity.ground.case import Case
from parity.procedures.simulated import COLUMNS, generators, optional, seeds

R_FAILS_WITH = {
    "forest-partial": ("rfsrc discarded a tree",),
    "forest-plot": ("rfsrc discarded a tree", "dim(X) must have a positive length"),
    "forest-summary": ("rfsrc discarded a tree", "no row was out of bag"),
    "forest-tune": ("no trial has an error",),
    "forest-subsample": ("rfsrc discarded a tree", "a subsample lacks one of the causes"),
    "forest-selection": ("rfsrc discarded a tree", "max.subtree needs a split"),
}
_FAMILIES = st.sampled_from(["survival", "causes", "numbers", "classes"])
_KINDS = st.sampled_from(["permute", "random", "anti", True])
_COLUMNS = st.lists(st.sampled_from([kind for kind in COLUMNS if kind != "many levels"]), min_size=1, max_size=5)
_TYPES = {"survival": ["mort", "surv", "chf"], "causes": ["years.lost", "cif", "chf"]}


@st.composite
def _rows(draw: DrawFn, family: str, least: int, with_gaps: bool = False) -> pd.DataFrame:
    """The outcome depends on the first predictor. Each cause or class has a sixth of the rows or more."""
    n, rng = draw(st.integers(least, 160)), draw(generators)
    signal = rng.normal(size=n).round(draw(st.sampled_from([1, 8])))
    X = pd.DataFrame(
        {"signal": signal} | {f"{kind} {j}": COLUMNS[kind](rng, n) for j, kind in enumerate(draw(_COLUMNS))}
    )
    if with_gaps:
        X["signal"] = X["signal"].mask(rng.random(n) < 0.15)
        X[X.columns[1]] = X.iloc[:, 1].mask((rng.random(n) < 0.1) & (X.dtypes.iloc[1] != "bool"))
    noisy = signal + rng.normal(size=n)
    if family == "numbers":
        return X.assign(y=(noisy * draw(st.sampled_from([1, 30]))).round(draw(st.sampled_from([0, 6]))))
    if family == "classes":
        k, n_unused = draw(st.integers(2, 4)), draw(st.sampled_from([0, 0, 0, 1]))
        codes = (noisy.argsort().argsort() / n) ** draw(st.sampled_from([1, 1.5])) * k
        return X.assign(y=pd.Categorical.from_codes(codes.astype(int), pd.Index(list("cadbe")[: k + n_unused])))
    statuses = (
        [0, 1, 1] if family == "survival" else draw(st.sampled_from([[0, 1, 2], [0, 1, 2, 3], [1, 2], [0, 2, 5]]))
    )
    time = np.ceil(np.exp(noisy) * draw(st.sampled_from([4, 1000])))
    return pd.concat([pd.DataFrame({"time": time, "event": rng.permutation(np.resize(statuses, n))}), X], axis=1)


def _of_family(family: str) -> dict[str, Any]:
    """Strategies for the arguments that only some families have."""
    if family in _TYPES:
        return {"use_uno": st.booleans(), "ntime": st.sampled_from([0, 5, 20])}
    return {"perf_type": st.just("brier")} if family == "classes" else {}


@st.composite
def _forests(draw: DrawFn, least: int = 24, whole_outcomes: bool = False) -> tuple[str, pd.DataFrame, dict[str, Any]]:
    family, gaps = draw(_FAMILIES), draw(st.sampled_from(["", "", "", "na.omit", "na.impute"]))
    train = draw(_rows(family, least + 20 * bool(gaps), bool(gaps)))
    arguments: dict[str, Any] = {"ntree": draw(st.integers(2, 20)), "nodesize": draw(st.sampled_from([1, 3, 6]))}
    arguments |= draw(
        optional(
            mtry=st.integers(1, 4),
            nsplit=st.sampled_from([0, 1, 4]),
            samptype=st.just("swr"),
            sampsize=st.integers(least // 2, least - 4),
            nodedepth=st.integers(1, 5),
            importance=_KINDS,
            block_size=st.integers(1, 5),
            seed=st.integers(-(10**6), -1),
            **_of_family(family),
        )
    )
    if gaps and not whole_outcomes and draw(st.booleans()):
        outcome = "y" if "y" in train else draw(st.sampled_from(["time", "event"]))
        train[outcome] = train[outcome].mask(draw(generators).random(len(train)) < 0.1)
    arguments |= draw(optional(nimpute=st.integers(2, 3))) if gaps == "na.impute" else {}
    arguments |= {"splitrule": "random"} if draw(st.integers(0, 7)) == 7 else {}
    return family, train, arguments | ({"na_action": gaps} if gaps else {})


def _targets(train: pd.DataFrame) -> dict[str, Any]:
    if "y" in train:
        return {"target": st.sampled_from(list(train["y"].cat.categories))} if train["y"].dtype == "category" else {}
    causes = sorted(set(train["event"].dropna().astype(int).tolist()) - {0})
    return {"target": st.sampled_from(causes)} if len(causes) > 1 else {}


@st.composite
def partial_cases(draw: DrawFn) -> Case:
    family, train, arguments = draw(_forests())
    X = train.drop(columns=["time", "event", "y"], errors="ignore")

    def values_of(position: int) -> Any:
        if (column := X.iloc[:, position - 1]).dtype == "category":
            return st.integers(1, len(column.cat.categories))
        return st.sampled_from([-9.0, 0.05, 9.0, *column.dropna().astype(float).tolist()])

    first, *others = draw(st.lists(st.integers(1, X.shape[1]), min_size=1, max_size=3, unique=True))
    # R's get.partial.plot.data fails on a single value.
    arguments |= {"xvar": first, "values": sorted(draw(st.sets(values_of(first), min_size=2, max_size=4)))}
    if others:
        arguments |= {"xvar2": others, "values2": [draw(values_of(each)) for each in others]}
    if family in _TYPES and (kind := draw(st.sampled_from(_TYPES[family]))) != _TYPES[family][0]:
        arguments |= {"type": kind, "times": draw(st.lists(st.sampled_from([0.5, 3, 20, 900]), min_size=1, max_size=3))}
    return Case(
        "generated", "forest-partial", {"train": train}, arguments | draw(optional(**_targets(train))), draw(seeds)
    )


@st.composite
def plot_cases(draw: DrawFn) -> Case:
    family, train, arguments = draw(_forests())
    types = {"survival": ["mort", "rel.freq", "surv"], "causes": _TYPES["causes"]}.get(family)
    own = {"type": st.sampled_from(types)} if types else {}
    # R fails if it thins a predictor to no more values than `granule`.
    arguments |= draw(optional(npts=st.integers(6, 12), granule=st.integers(1, 5), **own, **_targets(train)))
    return Case("generated", "forest-plot", {"train": train}, arguments, draw(seeds))


@st.composite
def summary_cases(draw: DrawFn) -> Case:
    _, train, arguments = draw(_forests(whole_outcomes=True))  # R's figures are not defined otherwise
    return Case("generated", "forest-summary", {"train": train}, arguments, draw(seeds))


@st.composite
def tune_cases(draw: DrawFn) -> Case:
    family, tune = draw(_FAMILIES), draw(st.sampled_from(["tune", "tune_nodesize"]))
    train = draw(_rows(family, 70, draw(st.booleans())))
    arguments: dict[str, Any] = {"tune": tune, "ntree_try": draw(st.integers(2, 6))}
    if draw(st.integers(0, 2)) == 2:
        arguments |= {"method": "golden", "reps_initial": 1, "reps_final": 2, "max_iter": draw(st.integers(1, 4))}
        arguments |= draw(optional(final_window=st.integers(1, 6)))
    else:
        arguments["nodesize_try"] = [1, *draw(st.lists(st.integers(2, 30), max_size=3))]
    own: dict[str, Any] = {"mtry": st.integers(1, 3)}
    if tune == "tune":
        own = {"mtry_start": st.integers(1, 7), "step_factor": st.just(2), "strikeout": st.integers(0, 2)}
        arguments["do_best"] = draw(st.integers(0, 3)) == 3
    shared = {"sampsize": st.integers(20, 45), "nsplit": st.integers(0, 3), "seed": st.integers(-(10**6), 10**6)}
    arguments |= draw(optional(samptype=st.just("swr"), **shared, **own, **_of_family(family)))
    return Case("generated", "forest-tune", {"train": train}, arguments, draw(seeds))


@st.composite
def subsample_cases(draw: DrawFn) -> Case:
    family, train, arguments = draw(_forests(least=60))
    arguments["B"] = draw(st.integers(2, 5))
    own = {"column": st.integers(0, 1)} if family in ("causes", "classes") else {}
    settings = {"subratio": st.sampled_from([0.5, 0.7]), "stratify": st.just(False), "alpha": st.just(0.2)}
    arguments |= draw(optional(kind=_KINDS, block=st.integers(1, 4), **settings, **own))
    return Case("generated", "forest-subsample", {"train": train}, arguments, draw(seeds))


@st.composite
def selection_cases(draw: DrawFn) -> Case:
    _, train, arguments = draw(_forests())
    if draw(st.booleans()):
        arguments = {"ntree": arguments["ntree"], "from_data": True}
    arguments["conservative"] = draw(st.sampled_from(["low", "medium", "high"]))
    return Case("generated", "forest-selection", {"train": train}, arguments, draw(seeds))


STRATEGIES = {
    "forest-partial": partial_cases(),
    "forest-plot": plot_cases(),
    "forest-summary": summary_cases(),
    "forest-tune": tune_cases(),
    "forest-subsample": subsample_cases(),
    "forest-selection": selection_cases(),
}
