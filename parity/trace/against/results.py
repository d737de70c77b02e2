"""Sets two results of a Python call side by side."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Outputs
from parity.ground.output import Output
from parity.ground.tolerances import EXACT, ROUNDING
from parity.ground.verdict import Divergence, Status
from parity.judging.divergence import compare
from parity.judging.engines import as_array


def figures(result: Any) -> Outputs:
    """Each array in a result, by its name."""
    return {name: as_array(value) for name, value in _parts("result", result)}


def _parts(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if hasattr(value, "_asdict"):
        value = value._asdict()
    elif dataclasses.is_dataclass(value) or (callable(value) and hasattr(value, "x")):
        value = {key: each for key, each in vars(value).items() if not key.startswith("_")}
    elif isinstance(value, tuple):
        value = dict(enumerate(value, 1))
    elif isinstance(value, list | np.ndarray) and np.ndim(first := next(iter(np.ravel(value[:1])), 0)) == 0:
        value = dict(enumerate(value, 1)) if callable(first) else value
    if isinstance(value, Mapping | pd.DataFrame):
        for key, each in value.items():
            yield from _parts(f"{name}.{key}", each)
    else:
        yield name, value


def compare_figures(expected: Outputs, actual: Outputs) -> tuple[Status, Divergence | None]:
    def position(index: int, _: Outputs) -> str:
        return f"position {index + 1}"

    def is_number(name: str) -> bool:
        return all(side[name].dtype.kind in "biuf" for side in (expected, actual) if name in side)

    outputs = [
        Output(name, ROUNDING if is_number(name) else EXACT, (position,) * values.ndim)
        for name, values in expected.items()
    ]
    expected, actual = (
        {
            name: values if name not in expected or is_number(name) else values.astype(str)
            for name, values in side.items()
        }
        for side in (expected, actual)
    )
    return compare(outputs, expected, actual)
