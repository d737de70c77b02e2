"""Simulated data, awkward on purpose: ties, heavy censoring, tiny n, constant columns, rare levels."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

from parity.ground.case import LARGEST_SEED

_LEVELS_IN_A_MASK = 32

seeds = st.integers(-LARGEST_SEED, LARGEST_SEED)
"""A strategy for seeds that `set.seed` accepts."""
sample_kinds = st.sampled_from(["Rejection", "Rounding"])
generators = st.integers(0, 2**32).map(np.random.default_rng)
"""A strategy for numpy generators."""


def sizes(least: int = 1, most: int = 700) -> SearchStrategy[int]:
    """Generate a number of rows, favouring small ones.

    Parameters
    ----------
    least : int, default=1
        The fewest rows.
    most : int, default=700
        The most rows, which must be 60 or more.

    Returns
    -------
    SearchStrategy
        A strategy for integers.
    """
    return (
        st.integers(least, least + 7)
        | st.integers(least, 60)
        | st.integers(60, min(200, most))
        | st.integers(least, most)
    )


def factor(rng: np.random.Generator, n: int, n_levels: Any, ordered: bool = False, rare: bool = False) -> Any:
    codes = (rng.random(n) ** (4 if rare else 1) * n_levels).astype(int)
    return pd.Categorical.from_codes(codes, pd.Index([f"l{level}" for level in rng.permutation(n_levels)]), ordered)


Kinds = dict[str, Callable[[np.random.Generator, int], Any]]

COLUMNS: Kinds = {
    "binary": lambda rng, n: rng.integers(0, 2, n),
    "few values": lambda rng, n: rng.integers(-2, 3, n),
    "about nsplit values": lambda rng, n: rng.integers(0, 12, n) / 4,
    "continuous": lambda rng, n: rng.normal(size=n),
    "equal but for rounding": lambda rng, n: rng.integers(0, 7, n) * 0.1 + rng.integers(0, 4, n) * 0.1,
    "logical": lambda rng, n: rng.random(n) < 0.3,
    "constant": lambda rng, n: np.ones(n),
    "nearly constant": lambda rng, n: (rng.random(n) < 0.04) * 1.0,
    "ordered": lambda rng, n: factor(rng, n, rng.integers(2, 16), ordered=True),
    "factor": lambda rng, n: factor(rng, n, rng.integers(1, 8)),
    "rare levels": lambda rng, n: factor(rng, n, rng.integers(3, 14), rare=True),
    "many levels": lambda rng, n: factor(rng, n, rng.choice([31, 32, 33, 64, 65, 100])),
}
TIMES: Kinds = {
    "tied, from 0": lambda rng, n: rng.integers(0, 4, n) * 1.0,
    "whole": lambda rng, n: rng.integers(1, 40, n) * 1.0,
    "continuous": lambda rng, n: rng.exponential(100, n),
    "all equal": lambda rng, n: np.full(n, 5.0),
    "tied but for rounding": lambda rng, n: rng.integers(1, 9, n) * 0.1 + rng.integers(0, 3, n) * 0.1,
    "variance near 1e-9": lambda rng, n: rng.integers(1, 20, n) * 1e-5,
}
"""The kinds of survival time by name. Each is a function of a numpy generator and a number of rows."""


@st.composite
def outcomes(draw: DrawFn, n: int | None = None) -> pd.DataFrame:
    """Generate survival outcomes, often with tied times or heavy censoring.

    Parameters
    ----------
    n : int, optional
        The number of rows. By default it is drawn from `sizes()`.

    Returns
    -------
    SearchStrategy
        A strategy for data frames of `time` and `event`, with at least one event.
    """
    n, rng = n or draw(sizes()), draw(generators)
    event = rng.random(n) < draw(st.sampled_from([0.6, 0.1, 0.9, 1.0]))
    event[0] = True
    return pd.DataFrame({"time": TIMES[draw(st.sampled_from(list(TIMES)))](rng, n), "event": event.astype(int)})


@st.composite
def cohorts(draw: DrawFn, n: int | None = None, kinds: Sequence[str] = tuple(COLUMNS)) -> pd.DataFrame:
    """Generate survival outcomes with predictors: numbers, logicals and factors.

    Parameters
    ----------
    n : int, optional
        The number of rows. By default it is drawn from `sizes()`.
    kinds : sequence of str, optional
        The kinds of predictor to choose from, such as "binary", "continuous", "ordered" and "factor". The default is
        every kind.

    Returns
    -------
    SearchStrategy
        A strategy for data frames of `time`, `event` and the predictors.
    """
    frame, rng = draw(outcomes(n)), draw(generators)
    for j, kind in enumerate(draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=7))):
        frame[f"{kind} {j}"] = COLUMNS[kind](rng, len(frame))
    if draw(st.booleans()):
        frame["twin"] = frame.iloc[:, 2]
    if draw(st.integers(0, 4)) == 4:
        frame = frame.iloc[np.append(0, rng.integers(0, len(frame), len(frame) - 1))].reset_index(drop=True)
    return frame


@st.composite
def awkward_new_rows(draw: DrawFn, train: pd.DataFrame, test: pd.DataFrame, are_declared: bool = False) -> Any:
    """Both frames, with missing predictors and labels that no training row has in all but the last new row.

    With `are_declared` such a label is a level of the training factor too, since some models stop at any other.
    """
    train, test, rng = train.copy(), test.copy(), draw(generators)
    has_unseen, has_missing = draw(st.sampled_from([(True, False), (True, True), (False, True), (False, False)]))
    for name in test.columns.drop(["time", "event", "y"], errors="ignore"):
        is_chosen = (rng.random((2, len(test))) < [[0.5], [0.15]]) & (np.arange(len(test)) < len(test) - 1)
        # One more level would pass the end of a mask of 32, where rfsrc's answer is undefined.
        if has_unseen and test[name].dtype == "category" and len(test[name].cat.categories) < _LEVELS_IN_A_MASK - 1:
            test[name] = test[name].cat.add_categories("unseen").mask(is_chosen[0], "unseen")
            train[name] = train[name].cat.add_categories(["unseen"] * are_declared)
        if has_missing and test[name].dtype != bool:
            test[name] = test[name].mask(is_chosen[1])
    return {"train": train, "test": test}


def optional(**arguments: SearchStrategy[Any]) -> SearchStrategy[dict[str, Any]]:
    return st.fixed_dictionaries({}, optional=arguments)


RISKS: Kinds = {
    "tied": lambda rng, n: rng.integers(0, 4, n) * 1.0,
    "continuous": lambda rng, n: rng.normal(size=n),
    "constant": lambda rng, n: np.zeros(n),
    "nearly tied": lambda rng, n: rng.integers(0, 8, n) * 7e-10,
}


@st.composite
def scored_rows(draw: DrawFn, least: int = 2, most: int = 700) -> pd.DataFrame:
    """Generate survival outcomes with predicted risks, which are often tied.

    Parameters
    ----------
    least : int, default=2
        The fewest rows.
    most : int, default=700
        The most rows, which must be 60 or more.

    Returns
    -------
    SearchStrategy
        A strategy for data frames of `time`, `event` and `risk`.
    """
    frame = draw(outcomes(draw(sizes(least, most))))
    return frame.assign(risk=RISKS[draw(st.sampled_from(list(RISKS)))](draw(generators), len(frame)))


_CLASSIFIER_COLUMNS = tuple(kind for kind in COLUMNS if kind != "many levels")


@st.composite
def labelled_rows(draw: DrawFn, n: int, n_classes: int = 2) -> pd.DataFrame:
    """Generate predictors, some with missing values, and a class.

    The first two rows hold the first class and the last, and the class may depend on the first predictor.

    Parameters
    ----------
    n : int
        The number of rows, at least 2.
    n_classes : int, default=2
        The number of classes, from 2 to 4.

    Returns
    -------
    SearchStrategy
        A strategy for data frames of the predictors and a categorical `y`.
    """
    frame, rng = draw(cohorts(n, _CLASSIFIER_COLUMNS)).drop(columns=["time", "event"]), draw(generators)
    lean = pd.factorize(frame.iloc[:, 0], sort=True)[0]
    drawn = rng.random(n) ** draw(st.sampled_from([1, 4])) * 0.999
    codes = (
        np.where(rng.random(n) < draw(st.sampled_from([0, 0.5, 0.9])), lean / (lean.max() + 1), drawn) * n_classes
    ).astype(int)
    codes[:2] = 0, n_classes - 1
    if draw(st.integers(0, 2)) == 2:
        holes = rng.random(frame.shape) < draw(st.sampled_from([0.03, 0.2]))
        holes[:2] = holes[holes.all(axis=1)] = False
        frame = frame.astype(dict.fromkeys(frame.select_dtypes(bool), "boolean")).mask(holes)
    return frame.assign(y=pd.Categorical.from_codes(codes, pd.Index(list("abcd")[:n_classes])))


@st.composite
def labelled_train_and_test(draw: DrawFn, least: int, n_classes: int = 2, are_declared: bool = False) -> dict[str, Any]:
    n, n_new = draw(sizes(least, 500)), draw(st.sampled_from([25, 1, 2]))
    frame = draw(labelled_rows(n + n_new, n_classes))
    data: dict[str, Any] = draw(awkward_new_rows(frame[:n], frame[n:], are_declared))
    return data
