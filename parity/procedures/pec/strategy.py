"""Cases for pec's resampling."""

from dataclasses import replace
from typing import Any

import pandas as pd
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from parity.ground.case import Case
from parity.procedures.brier.strategy import cox_cases
from parity.procedures.simulated import cohorts, generators, optional, seeds, sizes

_METHODS = ("none", "cv2", "cv3", "CV5", "loocv", "BootCv", "Boot632", "Boot632plus", ".632+")
_MODEL_ARGUMENTS = {"nodesize": st.integers(1, 15), "ntime": st.sampled_from([0, 7]), "seed": st.integers(1, 99)}


@st.composite
def _case(draw: DrawFn, train: pd.DataFrame) -> Case:
    n, longest = len(train), float(train["time"].max())
    method = draw(st.sampled_from([method for method in _METHODS if method != "loocv" or n < 15]))
    arguments: dict[str, Any] = {"split_method": method, "B": draw(st.integers(1, 3))}
    asked = [longest, longest / 3, 2 * longest, *draw(generators).choice(train["time"], 2).tolist()]
    arguments |= draw(
        optional(
            M=st.integers(n // 2, n),
            times=st.just(asked),
            exact=st.booleans(),
            start=st.just(longest / 5),
            end=st.just(longest / 2.5),
            sample_kind=st.just("Rounding"),
        )
    )
    # A forest needs an event in every resample.
    models = ["kaplan-meier", "forest", "survival-tree"] if train["event"].sum() >= 25 else ["kaplan-meier"]
    arguments["model"] = draw(st.sampled_from(models[::-1]))
    if arguments["model"] != "kaplan-meier":
        trees = {"ntree": draw(st.integers(1, 4))} if arguments["model"] == "forest" else {}
        arguments["model_arguments"] = trees | draw(optional(**_MODEL_ARGUMENTS))
    return Case("generated", "pec", {"train": train}, arguments, draw(seeds))


@st.composite
def marginal_cases(draw: DrawFn) -> Case:
    train = draw(cohorts(draw(sizes(5, 200))))
    train.loc[1, "time"] = train["time"].max() or 1.0  # some follow-up
    return draw(_case(train))


@st.composite
def cox_weighted_cases(draw: DrawFn) -> Case:
    train = draw(cox_cases()).data["scored"]
    case = draw(_case(train))
    weights = {"cens_model": "cox"} | draw(optional(covariates=st.just(["linked"])))
    return replace(case, procedure="pec-cox", arguments={**case.arguments, **weights})


STRATEGIES = {"pec": marginal_cases(), "pec-cox": cox_weighted_cases()}
