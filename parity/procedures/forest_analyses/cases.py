"""Cases for the follow-on functions, with small forests."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Case
from parity.procedures.case_inputs import data, labelled, seed_of


def _case(procedure: str, name: str, train: pd.DataFrame, **arguments: Any) -> Case:
    return Case(f"forest-{procedure}/{name}", f"forest-{procedure}", {"train": train}, arguments, seed_of(name))


def cases() -> Iterator[Case]:
    veteran, iris, pima = data("veteran"), labelled("iris"), labelled("Pima")
    # The first row has the second cause. R mistakes the order of causes unless time and status are both integers.
    causes = veteran.assign(event=veteran["event"] * np.where(np.arange(len(veteran)) % 3, 1, 2)).astype(
        {"time": float}
    )
    sales = data("Carseats").rename(columns={"Sales": "y"}).pipe(lambda frame: frame[[*frame.columns[1:], "y"]])
    gaps = veteran.assign(karno=veteran["karno"].mask(np.arange(len(veteran)) % 4 == 1))
    unused_level = sales.assign(ShelveLoc=sales["ShelveLoc"].cat.set_categories(["None", "Bad", "Good", "Medium"]))
    age = {"xvar": 5, "values": [45, 60, 68]}

    yield _case("partial", "veteran/never-out-of-bag", veteran, ntree=3, nodesize=3, **age)
    curve = {"type": "surv", "times": [0.5, 30, 200], "xvar2": [3], "values2": [60]}
    yield _case("partial", "veteran/curves-and-second-variable", veteran, ntree=25, **age, **curve)
    yield _case("partial", "veteran/imputed", gaps, ntree=25, nodesize=3, na_action="na.impute", **age)
    yield _case(
        "partial", "veteran/cause-by-first-appearance", causes, ntree=25, type="cif", times=[90], target=1, **age
    )
    yield _case("partial", "iris/one-class", iris, ntree=10, xvar=3, values=[1.5, 4, 6], target="virginica")
    yield _case("partial", "Carseats/factor", sales, ntree=25, xvar=6, values=[1, 2, 3])

    yield _case("plot", "veteran/survival", veteran, ntree=25, importance=True, use_uno=False, type="surv", npts=7)
    yield _case("plot", "veteran/second-cause", causes, ntree=25, target=2, nvar=3)
    yield _case("plot", "iris/probability", iris, ntree=25, target="versicolor", npts=6)
    yield _case("plot", "Carseats/unused-level", unused_level, ntree=25, importance="permute", nvar=2, npts=8)

    yield _case("summary", "veteran/survival", veteran, ntree=10)
    yield _case("summary", "veteran/competing-risks", causes, ntree=10)
    yield _case("summary", "Carseats/regression", sales, ntree=10)
    yield _case("summary", "iris/never-out-of-bag", iris, ntree=5, seed=-1)
    yield _case("summary", "Pima/two-classes", pima, ntree=30)

    few = {"ntree_try": 4, "nodesize_try": [2, 6]}
    yield _case("tune", "veteran/held-out", veteran, tune="tune_nodesize", sampsize=50, **few)
    yield _case("tune", "veteran/competing-risks", causes, tune="tune", do_best=False, **few)
    yield _case("tune", "iris/grid", iris, tune="tune", **few)
    once = {"method": "golden", "ntree_try": 2, "reps_initial": 1, "reps_final": 2, "max_iter": 2, "seed": 3}
    yield _case("tune", "Carseats/golden", sales[:120], tune="tune", sampsize=40, do_best=False, **once)

    yield _case("subsample", "veteran/survival", veteran, ntree=10, nodesize=5, B=4)
    yield _case("subsample", "veteran/second-cause", causes, ntree=10, nodesize=5, B=4, column=1, kind="permute")
    yield _case("subsample", "iris/own-importance", iris, ntree=10, importance=True, block_size=5, B=4, column=2)
    yield _case("subsample", "Carseats/regression", sales, ntree=10, sampsize=100, B=4, alpha=0.2)

    yield _case("selection", "veteran/low", veteran, ntree=20, conservative="low")
    yield _case("selection", "veteran/from-data", causes, ntree=10, conservative="medium", from_data=True)
    yield _case("selection", "Carseats/high", sales, ntree=10, nodesize=20, conservative="high")
