"""Takes rows and columns out of a case. Hypothesis cannot: it draws a whole column from one seed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Array, Case

_NOT_PREDICTORS = ["time", "event", "y", "risk", "group", "predicted"]


def frames_of(case: Case) -> dict[str, pd.DataFrame]:
    return {name: value for name, value in case.data.items() if isinstance(value, pd.DataFrame)}


def size(case: Case) -> tuple[int, int, int]:
    """Rows, values and arguments."""
    n_values = sum(value.size for value in case.data.values())
    return sum(map(len, frames_of(case).values())), n_values, len(case.arguments)


def smaller_cases(case: Case) -> Iterator[Case]:
    """The largest cuts come first. Some are not valid cases, which R or the judge will say."""
    frames = frames_of(case)
    if "test" in frames:
        yield replace(case, data={name: value for name, value in case.data.items() if name != "test"})
    for name, frame in frames.items():
        if not (name == "train" and "samp" in case.data):  # each tree's counts must keep their sum
            yield from (_with_rows(case, name, kept) for kept in _subsets(len(frame)))
    predictors = next(iter(frames.values()), pd.DataFrame()).columns.drop(_NOT_PREDICTORS, errors="ignore")
    for column in predictors if len(predictors) > 1 else ():
        yield _with(case, **{name: frame.drop(columns=column, errors="ignore") for name, frame in frames.items()})
    for kept in _subsets(len(case.data.get("times", ()))):
        yield _with(
            case, times=case.data["times"][kept], **{name: each[:, kept] for name, each in _by_time(case).items()}
        )


def _by_time(case: Case) -> dict[str, Array]:
    """The predictions that have a row for each scored row and a column for each time."""
    return {name: case.data[name] for name in ("survival", "risk", "rival") if name in case.data}


def _subsets(n: int) -> Iterator[Array]:
    """All but a half, all but a quarter, and so on down to all but one."""
    width = n // 2
    while width:
        yield from (np.delete(np.arange(n), slice(start, start + width)) for start in range(0, n, width))
        width //= 2


def _with_rows(case: Case, name: str, kept: Array) -> Case:
    aligned = {key: each[kept] for key, each in _by_time(case).items()} if name == "scored" else {}
    return _with(case, **{name: case.data[name].iloc[kept].reset_index(drop=True)}, **aligned)


def _with(case: Case, **data: Any) -> Case:
    return replace(case, data={**case.data, **data})
