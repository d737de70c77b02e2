"""The parts of a survival data frame, whose columns are the predictors, time and event."""

import numpy as np
import pandas as pd

from pyimpl import survival_outcome
from pyimpl.arrays import Array


def outcome_of(frame: pd.DataFrame) -> Array:
    return survival_outcome(frame["time"].array, frame["event"].array)


def predictors_of(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.drop(columns=["time", "event"])


def representative_rows(frame: pd.DataFrame, most: int) -> Array:
    """Positions of about `most` rows, evenly spaced, among which each level and each column's missing values occur."""
    spaced = np.linspace(0, len(frame) - 1, min(len(frame), most)).round().astype(np.int64)
    is_shown = np.isin(np.arange(len(frame)), spaced)
    for _, column in frame.items():
        kinds = column.cat.codes.to_numpy() if column.dtype == "category" else column.isna().to_numpy()
        found, first = np.unique(kinds, return_index=True)
        is_shown[first[~np.isin(found, kinds[is_shown])]] = True
    return np.flatnonzero(is_shown)
