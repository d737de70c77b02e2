"""Cases for pec's resampling."""

from dataclasses import replace
from typing import Any

import pandas as pd
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from parity.ground.case import Case
from parity.procedures.brier.strategy import cox_cases
from parity.procedures.cox.strategy import cox_cohorts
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


@st.composite
def _of_models(draw: DrawFn, procedure: str, kinds: list[str], methods: list[str]) -> Case:
    train = draw(cox_cohorts(80, 160))
    models = draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=3))
    own = {
        "kaplan-meier": st.just({}),
        "cox": optional(ties=st.just("breslow")),
        "forest": st.fixed_dictionaries({"ntree": st.integers(1, 4)}, optional=_MODEL_ARGUMENTS),
        "survival-tree": st.fixed_dictionaries({"nodesize": st.integers(5, 15)}),
    }
    arguments = {"split_method": draw(st.sampled_from(methods)), "B": draw(st.integers(1, 3)), "models": models}
    arguments["model_arguments"] = [draw(own[model]) for model in models]
    arguments |= draw(optional(M=st.just(2 * len(train) // 3), sample_kind=st.just("Rounding")))
    return Case("generated", procedure, {"train": train}, arguments, draw(seeds))


@st.composite
def cases_of_several_models(draw: DrawFn) -> Case:
    methods = ["Boot632plus", "BootCv", "cv3", "Boot632", "cv5", "none"]
    case = draw(_of_models("pec-models", ["cox", "forest", "survival-tree", "kaplan-meier"], methods))
    more = draw(optional(ipcw_refit=st.just(True), exact=st.booleans()))
    if case.data["train"]["event"].mean() < 0.8 and draw(st.booleans()):
        more |= {"cens_model": "cox", "covariates": ["linked"]}
    return replace(case, arguments={**case.arguments, **more})


@st.composite
def cindex_cases(draw: DrawFn) -> Case:
    case = draw(_of_models("pec-cindex", ["cox", "forest", "survival-tree"], ["BootCv", "Boot632", "none"]))
    time = case.data["train"]["time"]
    more = optional(
        eval_times=st.just([*draw(generators).choice(time, 2).tolist(), float(time.mean()), float(1.5 * time.max())]),
        cens_model=st.just("none"),
        **dict.fromkeys(("tied_predictions_in", "tied_outcome_in", "tied_match_in"), st.booleans()),
    )
    arguments = {**case.arguments, **draw(more)}
    if draw(st.booleans()):  # R's bootstrap reads stray memory if one time stands for several
        n_times = len(arguments.get("eval_times", [0])) if arguments["split_method"] != "none" else 1
        arguments["pred_times"] = [float(time.median())] * n_times
    return replace(case, arguments=arguments)


STRATEGIES = {
    "pec": marginal_cases(),
    "pec-cox": cox_weighted_cases(),
    "pec-models": cases_of_several_models(),
    "pec-cindex": cindex_cases(),
}
