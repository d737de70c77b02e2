"""Generated cases for the Cox model."""

from dataclasses import replace
from typing import Any

import pandas as pd
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from parity.ground.case import Case
from parity.procedures.cox.procedure import some_times
from parity.procedures.simulated import COLUMNS, TIMES, factor, generators, optional

# cox.zph inverts the information in the columns' own units.
R_FAILS_WITH = dict.fromkeys(("cox", "cox-weighted"), ("system is computationally singular",))

_KINDS = ("binary", "few values", "continuous", "equal but for rounding", "logical", "ordered", "factor")
_ODDITIES = ("twin", "constant", "unused level")


@st.composite
def cox_cohorts(draw: DrawFn, least: int = 60, most: int = 400) -> pd.DataFrame:
    """With events enough for every coefficient to be finite, as a rule."""
    n, rng = draw(st.integers(least, most)), draw(generators)
    time = TIMES[draw(st.sampled_from([kind for kind in TIMES if kind != "all equal"]))](rng, n)
    frame = pd.DataFrame({"time": time, "event": (rng.random(n) < draw(st.sampled_from([0.7, 0.5, 1]))).astype(int)})
    unit, offset = draw(st.sampled_from([(1, 0), (1, 50), (1e4, 0), (1e-3, 0)]))
    frame["linked"] = (time / time.std() + rng.normal(0, 1.5, n) + offset) * unit
    for kind in draw(st.lists(st.sampled_from(_KINDS), unique=True, max_size=4)):
        is_factor = kind in ("ordered", "factor")
        frame[kind] = factor(rng, n, rng.integers(2, 6), kind == "ordered") if is_factor else COLUMNS[kind](rng, n)
    return frame


@st.composite
def cox_cases(draw: DrawFn) -> Case:
    train, rng = draw(cox_cohorts()), draw(generators)
    arguments: dict[str, Any] = draw(
        optional(
            ties=st.sampled_from(["breslow", "efron"]),
            robust=st.booleans(),
            eps=st.sampled_from([1e-4, 1e-6]),
            timefix=st.booleans(),
            nocenter=st.just([0, 1, 2]),
            strata=st.sampled_from([["centre"], ["centre", "arm"]]),
            transform=st.sampled_from(["km", "rank", "identity"]),
        )
    )
    for name in arguments.get("strata", ()):
        train[name] = factor(rng, len(train), 3) if name == "centre" else rng.integers(1, 3, len(train))
    # R cannot test a term whose coefficients are all missing.
    for oddity in () if "transform" in arguments else draw(st.lists(st.sampled_from(_ODDITIES), unique=True)):
        if oddity == "unused level":
            train[oddity] = factor(rng, len(train), 2).add_categories("unused")
        else:
            train[oddity] = 2 * train["linked"] if oddity == "twin" else 1.0
    test = train.iloc[rng.integers(0, len(train), draw(st.sampled_from([8, 1])))].reset_index(drop=True)
    if draw(st.booleans()):
        holed = draw(st.sampled_from(["linked", "time"]))
        train[holed] = train[holed].mask(rng.random(len(train)) < 0.03)
    return Case("generated", "cox", {"train": train, "test": test, "times": some_times(train)}, arguments)


@st.composite
def weighted_cases(draw: DrawFn) -> Case:
    case, rng = draw(cox_cases()), draw(generators)
    n = len(case.data["train"])
    data = {"sample_weight": rng.integers(1, 5, n) / draw(st.sampled_from([1, 3]))}
    if draw(st.booleans()):
        data["cluster"] = rng.integers(0, n // 2, n).astype(float)
    return replace(case, procedure="cox-weighted", data={**case.data, **data})


STRATEGIES = {"cox": cox_cases(), "cox-weighted": weighted_cases()}
