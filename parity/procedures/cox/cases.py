"""Cases for the Cox model."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Case
from parity.procedures.case_inputs import data
from parity.procedures.cox.procedure import some_times


def _case(name: str, train: pd.DataFrame, by_row: dict[str, Any] | None = None, **arguments: Any) -> Case:
    procedure = "cox-weighted" if by_row else "cox"
    inputs = {"train": train, "test": train.dropna().iloc[::30].head(6), "times": some_times(train, 5)}
    return Case(f"{procedure}/{name}", procedure, inputs | (by_row or {}), arguments)


def cases() -> Iterator[Case]:
    veteran, pbc, gbsg2 = data("veteran"), data("pbc"), data("GBSG2").iloc[::4]
    yield _case("veteran/default", veteran, transform="km")
    yield _case("veteran/breslow-strata", veteran, ties="breslow", strata=["celltype", "trt"], transform="rank")
    yield _case("veteran/singular", veteran.assign(months=veteran["age"] * 12, constant=1.0), robust=True)
    yield _case("veteran/infinite", veteran.assign(censored=1.0 - veteran["event"]))
    yield _case("veteran/out-of-steps", veteran, iter_max=2)
    yield _case("veteran/small-unit", veteran.assign(age=veteran["age"] * 1e6))
    yield _case("pbc/incomplete-rows-years", pbc.assign(time=np.ceil(pbc["time"] / 365)).iloc[::2])
    yield _case("GBSG2/ordered-factor", gbsg2, transform="log", eps=1e-4)
    counts = 1.0 + np.arange(len(veteran)) % 3
    yield _case("veteran/counts", veteran, {"sample_weight": counts}, strata=["trt"], transform="identity")
    yield _case(
        "veteran/fractions-clusters", veteran, {"sample_weight": counts / 4, "cluster": veteran["age"].to_numpy(float)}
    )
