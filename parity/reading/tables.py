"""From a file to a data frame."""

from pathlib import Path

import pandas as pd

from parity.errors import InputError


def read_table(path: str | Path, table: str | None = None) -> pd.DataFrame:
    try:
        frame = pd.read_csv(path, float_precision="round_trip")
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    return frame.set_axis(pd.RangeIndex(2, len(frame) + 2))
