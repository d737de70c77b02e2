"""Inputs for the built-in cases.

They use only arithmetic that every platform rounds alike, because fixtures are tied to a hash of them.
"""

import functools
import zlib

import numpy as np
import pandas as pd

from parity import datasets
from pyimpl.arrays import Floats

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
