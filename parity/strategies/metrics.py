"""Cases for the metrics, curves and tables."""

from typing import Any

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

from parity.case import Case
from parity.strategies.data import (
    COLUMNS,
    TIMES,
    factor,
    generators,
    optional,
    outcomes,
    scored_rows,
    sizes,
)

CONVENTIONS = {
    "concordance": ("harrell", "uno", "randomForestSRC", "randomForestSRC-uno", "pec"),
    "brier": ("pec", "randomForestSRC"),
}


@st.composite
def concordance_cases(draw: DrawFn) -> Case:
    data: dict[str, Any] = {"scored": draw(scored_rows())}
    convention = draw(st.sampled_from(CONVENTIONS["concordance"]))
    arguments: dict[str, Any] = {"convention": convention}
    if convention in ("harrell", "uno", "pec"):
        arguments |= draw(optional(tau=st.sampled_from(sorted(set(data["scored"]["time"])))))
    if convention == "pec":
        switches = dict.fromkeys(("tied_predictions_in", "tied_outcome_in", "tied_match_in"), st.booleans())
        arguments |= draw(optional(weight=st.just("none"), **switches))
    if convention == "randomForestSRC-uno" and draw(st.booleans()):
        data["train"] = draw(outcomes())
    return Case("generated", "concordance", data, arguments)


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
    elif draw(st.booleans()):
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


def curve_cases() -> SearchStrategy[Case]:
    return outcomes().map(lambda scored: Case("generated", "survival-curve", {"scored": scored}))


@st.composite
def logrank_cases(draw: DrawFn) -> Case:
    """Each group has an early event and a late censoring, or R's variance matrix would be singular."""
    n_groups = draw(st.integers(2, 5))
    scored = draw(outcomes())
    groups = np.arange(n_groups)
    anchors = pd.DataFrame(
        {"time": np.repeat([0, scored["time"].max() + 1], n_groups), "event": np.repeat([1, 0], n_groups)}
    )
    labels = np.concatenate([groups, groups, draw(generators).integers(0, n_groups, len(scored))])
    return Case("generated", "logrank", {"scored": pd.concat([anchors, scored]).assign(group=labels)})


@st.composite
def table_cases(draw: DrawFn) -> Case:
    n, rng = draw(sizes()), draw(generators)
    shares = st.sampled_from([0, 0.1, 0.5, 1])
    scored = pd.DataFrame({name: (rng.random(n) < draw(shares)) * 1 for name in ("y", "predicted")})
    arguments: dict[str, Any] = {"positive": draw(st.integers(0, 1))} | draw(
        optional(confidence=st.sampled_from([0.8, 0.99]))
    )
    return Case("generated", "classification-table", {"scored": scored}, arguments)
