"""Generated cases for rpart's trees."""

from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from parity.ground.case import Case
from parity.procedures.regression_tree.strategy import NOISE
from parity.procedures.simulated import TIMES, Kinds, generators, labelled_train_and_test, optional, sample_kinds, seeds

_WEIGHTS: Kinds = {
    "whole": lambda rng, n: rng.integers(1, 4, n) * 1.0,
    "fractions": lambda rng, n: rng.random(n) + 0.05,
    "summing to 1": lambda rng, n: np.full(n, 1 / n),
    "some of 0": lambda rng, n: np.append(np.ones(4), rng.integers(0, 3, n) / 10)[:n],
}


@st.composite
def _inputs(draw: DrawFn, n_classes: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """Data whose outcome is a class, and the arguments that every method takes."""
    data, rng = draw(labelled_train_and_test(least=6, n_classes=n_classes, are_declared=True)), draw(generators)
    n, p = len(data["train"]), data["train"].shape[1] - 1
    arguments = draw(
        optional(
            cp=st.sampled_from([0, 0.001, 0.05, -1]),
            minsplit=st.sampled_from([2, 5, 10]),
            minbucket=st.integers(1, 4),
            maxdepth=st.integers(1, 5),
            xval=st.sampled_from([0, 1, 3, 25]),
            maxcompete=st.integers(0, 2),
            maxsurrogate=st.integers(0, 2),
            usesurrogate=st.integers(0, 1),
            surrogatestyle=st.just(1),
            sample_kind=sample_kinds,
        )
    )
    if draw(st.integers(0, 5)) == 5:
        arguments["cost"] = (rng.integers(1, 5, p) / 2).tolist()
    if draw(st.integers(0, 2)) == 2:
        data["weights"] = _WEIGHTS[draw(st.sampled_from(list(_WEIGHTS)))](rng, n)
    if "xval" not in arguments and draw(st.integers(0, 3)) == 3:
        data["xval"] = np.arange(n) % 4 + draw(st.sampled_from([1.0, 0.0]))
    return data, arguments


@st.composite
def _rate_arguments(draw: DrawFn, data: dict[str, Any]) -> dict[str, Any]:
    arguments = draw(optional(shrink=st.sampled_from([0.5, 0, 3]), error=st.just("sqrt")))
    if not np.all(data.get("weights", 1)):  # without shrinkage, R may then crash
        arguments["shrink"] = 2
    if draw(st.integers(0, 3)) == 3:
        data["offset"] = draw(generators).normal(size=len(data["train"]))
    return arguments


@st.composite
def survival_cases(draw: DrawFn) -> Case:
    (data, arguments), rng = draw(_inputs(3)), draw(generators)
    times, share = TIMES[draw(st.sampled_from(list(TIMES)))], draw(st.sampled_from([0.6, 0.1, 0.9, 1.0]))
    for name in ("train", "test"):
        codes = data[name]["y"].cat.codes.to_numpy()
        time, event = (
            times(rng, len(codes)) * (1 + codes),
            (rng.random(len(codes)) < share) | (np.arange(len(codes)) < 2),
        )
        data[name] = data[name].drop(columns="y").assign(time=time + (time == 0) / 2, event=event.astype(int))
    return Case("generated", "rpart-survival", data, arguments | draw(_rate_arguments(data)), draw(seeds))


@st.composite
def regression_cases(draw: DrawFn) -> Case:
    (data, arguments), rng = draw(_inputs(4)), draw(generators)
    is_poisson, noise = draw(st.integers(0, 2)) == 2, NOISE[draw(st.sampled_from(list(NOISE)))]
    offset, unit = draw(st.sampled_from([0, 0, 100, -1e6])), draw(st.sampled_from([1, 1, 1e-3, 1e5]))
    for name in ("train", "test"):
        codes = data[name]["y"].cat.codes.to_numpy(float)
        counts = rng.poisson(codes + 0.3) + (np.arange(len(codes)) < 2) * 1.0
        data[name] = data[name].assign(y=counts if is_poisson else (codes + noise(rng, len(codes)) + offset) * unit)
    if is_poisson:
        arguments |= {"method": "poisson"} | draw(_rate_arguments(data))
    return Case("generated", "rpart-regression", data, arguments, draw(seeds))


@st.composite
def classification_cases(draw: DrawFn) -> Case:
    n_classes = draw(st.sampled_from([2, 2, 3, 4]))
    (data, arguments), rng = draw(_inputs(n_classes)), draw(generators)
    prior = (rng.multinomial(16 - n_classes, np.full(n_classes, 1 / n_classes)) + 1) / 16  # R wants a sum of exactly 1
    loss = rng.integers(1, 8, (n_classes, n_classes)) / 2 * (1 - np.eye(n_classes))
    arguments |= draw(
        optional(split=st.just("information"), prior=st.just(prior.tolist()), loss=st.just(loss.tolist()))
    )
    return Case("generated", "rpart-classification", data, arguments, draw(seeds))


STRATEGIES = {
    "rpart-survival": survival_cases(),
    "rpart-regression": regression_cases(),
    "rpart-classification": classification_cases(),
}
