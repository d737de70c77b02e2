"""Generated cases for the Brier score."""

from typing import Any

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from parity.ground.case import Case
from parity.procedures.simulated import COLUMNS, TIMES, cohorts, factor, generators, optional, outcomes, seeds, sizes

CONVENTIONS = {"brier": ("pec", "randomForestSRC", "ipred")}
ASSUMED = {"brier": {"convention": "pec"}, "brier-cox": {"convention": "pec-cox"}}


@st.composite
def brier_cases(draw: DrawFn) -> Case:
    scored, rng = draw(outcomes(draw(sizes(2)))), draw(generators)
    scored.loc[1, "time"] = scored["time"].max() or 1.0  # some follow-up
    longest = scored["time"].max()
    observed = rng.choice(scored["time"], draw(st.integers(0, 6)))
    times = np.unique([longest / 2, *observed, *rng.uniform(0, 1.3 * longest, draw(st.integers(1, 4)))])
    arguments: dict[str, Any] = {"convention": draw(st.sampled_from(CONVENTIONS["brier"]))}
    data: dict[str, Any] = {"scored": scored, "times": times, "survival": rng.random((len(scored), len(times)))}
    if arguments["convention"] == "pec":
        arguments |= draw(optional(start=st.just(longest / 5), end=st.just(longest / 2.5)))
    elif arguments["convention"] == "randomForestSRC" and draw(st.booleans()):
        data["train"] = draw(outcomes(draw(sizes(2))))
    return Case("generated", "brier", data, arguments)


@st.composite
def cox_cases(draw: DrawFn) -> Case:
    """Enough censored rows for R's fit to converge."""
    n, rng = draw(st.integers(80, 400)), draw(generators)
    time = TIMES[draw(st.sampled_from(["tied, from 0", "whole", "continuous"]))](rng, n)
    scored = pd.DataFrame(
        {"time": time, "event": rng.integers(0, 2, n), "linked": time + rng.normal(0, 2 * time.std(), n)}
    )
    for kind in draw(st.lists(st.sampled_from(["binary", "few values", "continuous", "logical"]), unique=True)):
        scored[kind] = COLUMNS[kind](rng, n)
    if draw(st.booleans()):
        scored["factor"] = factor(rng, n, 3, ordered=draw(st.booleans()))
    times = np.unique([*rng.choice(time, 4), time.max()])
    data: dict[str, Any] = {"scored": scored, "times": times, "survival": rng.random((n, len(times)))}
    return Case("generated", "brier-cox", data, {"convention": "pec-cox"})


@st.composite
def forest_cases(draw: DrawFn) -> Case:
    rows, rng = draw(cohorts(draw(sizes(12)), ("binary", "few values", "continuous", "logical"))), draw(generators)
    rows.loc[1:2, "event"] = 0  # R stops if no row is censored
    rows.loc[1, "time"] = rows["time"].max() + 1
    times = np.unique([*rng.choice(rows["time"], 4), *rng.uniform(0, rows["time"].max(), 2)])
    data: dict[str, Any] = {"scored": rows, "times": times}
    if draw(st.booleans()):
        data |= {"train": rows, "scored": rows.iloc[rng.integers(0, len(rows), len(rows) // 2)].reset_index(drop=True)}
    data["survival"] = rng.random((len(data["scored"]), len(times)))
    return Case(
        "generated", "brier-forest", data, {"convention": "randomForestSRC", "censoring": "forest"}, draw(seeds)
    )


STRATEGIES = {"brier": brier_cases(), "brier-cox": cox_cases(), "brier-forest": forest_cases()}
