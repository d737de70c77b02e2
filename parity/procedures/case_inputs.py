"""Inputs for the built-in cases.

They use only arithmetic that every platform rounds alike, because fixtures are tied to a hash of them.
"""

import functools
import zlib
from typing import Any

import numpy as np
import pandas as pd

from parity import datasets
from parity.ground.case import Case
from pyimpl.arrays import Floats

_NEW_ROWS = 40

data = functools.cache(datasets.load)

# A strong predictor in each data set, and the direction in which it means danger.
_MARKERS = {
    "veteran": ("karno", -1),
    "pbc": ("bili", 1),
    "GBSG2": ("pnodes", 1),
    "WHAS500": ("age", 1),
    "peakVO2": ("peak.vo2", -1),
    "cost": ("strokeScore", -1),
    "simulated-ties": ("score", 1),
    "simulated-censored": ("marker", 1),
}


def seed_of(name: str) -> int:
    """A different seed for each case, which stays the same when others are added."""
    return zlib.crc32(name.encode()) % 10_000


def split(frame: pd.DataFrame, every: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Training rows, and every so-manyth row as a test set."""
    held_out = np.arange(len(frame)) % every == 0
    return frame[~held_out], frame[held_out]


def with_risk(name: str) -> pd.DataFrame:
    column, direction = _MARKERS[name]
    return data(name)[["time", "event"]].assign(risk=direction * data(name)[column])


def survival_from_risk(scored: pd.DataFrame, times: Floats) -> Floats:
    """Made-up curves that fall faster as risk rises."""
    rate = scored["risk"].rank().to_numpy() * (4 / len(scored) / scored["time"].max())
    return np.asarray(1 / (1 + np.outer(rate, times)))


def labelled(name: str) -> pd.DataFrame:
    """Survival data is classified by its event, or for WHAS500 by death within 30 days."""
    frame = data(name)
    if "y" in frame:
        return frame
    if name == "Carseats":
        X, is_second = frame.drop(columns="Sales"), frame["Sales"] > 8
    elif name == "WHAS500":
        X, is_second = frame.drop(columns=["time", "event", "los"]), (frame["event"] == 1) & (frame["time"] <= 30)
    else:
        X, is_second = frame.drop(columns=["time", "event"]), frame["event"] == 1
    return X.assign(y=pd.Categorical.from_codes(is_second.astype(int), pd.Index(["no", "yes"])))


def held_out(frame: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return dict(zip(("train", "test"), split(frame, max(4, len(frame) // _NEW_ROWS)), strict=True))


def labelled_case(procedure: str, name: str, inputs: dict[str, pd.DataFrame] | None = None, **arguments: Any) -> Case:
    inputs = inputs or held_out(labelled(name.partition("/")[0]))
    return Case(f"{procedure}/{name}", procedure, inputs, arguments, seed_of(name))


def as_jobs_ask(procedure: str, name: str, wanted: tuple[str, ...], **arguments: Any) -> Case:
    """A case with the outputs that a model gives only on request."""
    frames = dict(zip(("train", "test"), split(data(name), 10), strict=True))
    return Case(f"{procedure}/{name}/on-request", procedure, frames, arguments, seed_of(procedure), wanted=wanted)
