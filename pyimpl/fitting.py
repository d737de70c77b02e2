"""What models of classes and of numbers share: the rows that they use, and a random stream that outlasts the fit."""

import copy
from typing import Any

import numpy as np
import pandas as pd

from pyimpl.arrays import Bools, Floats
from pyimpl.estimator import Estimator
from pyimpl.frames import as_pandas
from pyimpl.random import RRandom


def as_column(y: Any) -> Any:
    y = as_pandas(y)
    return y.iloc[:, 0] if isinstance(y, pd.DataFrame) and y.shape[1] == 1 else y


def rows_to_keep(values: Floats, has_outcome: Bools, needs_every_value: bool, keeps_empty_rows: bool) -> Bools:
    """An empty row lacks every predictor. rpart drops it, and tree keeps it in the root."""
    if not len(values) or values.shape[1] != len(has_outcome):
        raise ValueError(
            f"X has shape {values.shape[::-1]}. It needs a predictor, and one row for each of the "
            f"{len(has_outcome)} values of y."
        )
    if keeps_empty_rows and not needs_every_value:
        return has_outcome
    missing = np.isnan(values)
    return np.asarray(has_outcome & ~(missing.any(axis=0) if needs_every_value else missing.all(axis=0)))


class SeededEstimator(Estimator):
    random_state: int | RRandom | None
    _stream_after_fit: RRandom

    def _stream(self) -> RRandom:
        """The user's own stream, or else one that each call takes up from where the fit left it."""
        return self.random_state if isinstance(self.random_state, RRandom) else copy.deepcopy(self._stream_after_fit)
