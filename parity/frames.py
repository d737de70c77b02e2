"""The parts of a survival data frame, whose columns are the predictors, time and event."""

import pandas as pd

from pyimpl import survival_outcome
from pyimpl.arrays import Array


def outcome_of(frame: pd.DataFrame) -> Array:
    return survival_outcome(frame["time"].array, frame["event"].array)


def predictors_of(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.drop(columns=["time", "event"])
