"""How a model of another library is given R's arguments. docs/porting.md gives the reasons."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

# For each of R's arguments that has a counterpart, the parameters that stand for it.
Translation = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Shape:
    """Of the training data: `columns` counts each indicator of a factor, and `train` is all of it."""

    rows: int
    predictors: int
    columns: int
    train: pd.DataFrame


@dataclass(frozen=True)
class Adapter:
    """`translate` takes all of R's arguments. `lacking` are those that shape R's model even at their defaults.

    `by_rank` are the quantities that the library defines otherwise than R, and `refused` the attributes that it has
    only in order to raise an error. `wrap(model, arguments)` fits it on R's own columns for factors.
    """

    procedure: str
    short_name: str
    path: str  # as MODULE:NAME
    translate: Callable[[Mapping[str, Any], Shape], Translation]
    lacking: tuple[str, ...] = ()
    by_rank: tuple[str, ...] = ()
    refused: tuple[str, ...] = ()
    wrap: Callable[[Any, Mapping[str, Any]], Any] | None = None
