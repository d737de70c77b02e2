"""Parts the rows into those that each run is fitted on and those that it predicts."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from parity.errors import NoAnswerError
from parity.ground.case import Array, Case, Outputs
from parity.ground.frames import representative_rows
from parity.ground.output import Output
from parity.procedures.base import CURVE_ROW, NEW_ROW, ROW
from parity.procedures.registry import MODELS

_MOST_HELD_OUT = 2000
_LEAST_HELD_OUT = 20
_MOST_TRAINING_ROWS = 300  # that are predicted too


@dataclass(frozen=True)
class Split:
    """The new rows of `case` are the `n_held_out` rows that skill is scored on, and then some training rows.

    `train_rows` and `new_rows` are their places in the whole data, to which `is_incomplete` refers.
    """

    case: Case
    n_held_out: int
    train_rows: Array
    new_rows: Array
    is_incomplete: Array

    @property
    def held_out(self) -> pd.DataFrame:
        frame: pd.DataFrame = self.case.data["test"][: self.n_held_out]
        return frame

    def rows_of(self, output: Output) -> Array | None:
        """The places in the whole data that an output's first axis stands for, if it runs over rows."""
        shown = self.train_rows[self.case.data["curve_rows"] - 1]
        by_axis = {ROW: self.train_rows, NEW_ROW: self.new_rows, CURVE_ROW: shown}
        return by_axis.get(output.axes[0]) if output.axes else None

    def describe(self, output: Output, index: int, r: Outputs) -> str:
        rows = self.rows_of(output)
        return output.axes[0](index, r) if rows is None else f"row {rows[index] + 1}"


def hold_out(case: Case) -> Split:
    """A third of the rows, alike in outcome and in being complete."""
    model, frame = MODELS[case.procedure], case.data["train"].reset_index(drop=True)
    is_incomplete = frame.isna().any(axis="columns")
    is_usable = frame[list(model.outcome.columns)].notna().all(axis="columns")
    is_usable &= ~is_incomplete | model.takes_incomplete_rows(model.arguments(case))
    usable = frame[is_usable]
    share = min(1 / 3, _MOST_HELD_OUT / max(len(usable), 1))
    strata = usable.groupby([model.outcome.strata(usable), is_incomplete[is_usable]], observed=True)
    held_out = strata.sample(frac=share, random_state=case.seed % 2**32).sort_index()
    too_few = f"{_LEAST_HELD_OUT} rows, and has {len(held_out)}" if len(held_out) < _LEAST_HELD_OUT else ""
    if need := too_few or model.outcome.shortage(held_out, usable):
        raise NoAnswerError(f"Too little data to judge statistically. The held-out third needs {need}.")
    train = usable.drop(index=held_out.index)
    shown = representative_rows(train, _MOST_TRAINING_ROWS)
    test = pd.concat([held_out, train.iloc[shown]])
    data = {"train": train, "test": test, "curve_rows": shown + 1}
    data |= {name: case.data[name][train.index] for name in model.data_arguments if name in case.data}
    # An argument with a value for each row must lose the rows that are held out.
    per_row = {
        name: np.asarray(value)[train.index].tolist()
        for name, value in case.arguments.items()
        if name in model.data_arguments
    }
    split = replace(case, data=data, arguments={**case.arguments, **per_row})
    return Split(split, len(held_out), train.index.to_numpy(), test.index.to_numpy(), is_incomplete.to_numpy())
