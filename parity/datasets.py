"""The data sets that ship with the project. fixtures/README.md gives their credits."""

import json

import pandas as pd

from parity.errors import InputError
from parity.files import DATA_FOLDER


def load(name: str) -> pd.DataFrame:
    """A data frame with columns time and event, and factors as categoricals with R's order of levels."""
    factors = json.loads((DATA_FOLDER / "factors.json").read_text(encoding="utf-8"))
    if name not in factors:
        raise InputError(f"There is no data set {name!r}. Choose from {', '.join(factors)}.")
    dtypes = {column: pd.CategoricalDtype(**levels) for column, levels in factors[name].items()}
    return pd.read_csv(DATA_FOLDER / f"{name}.csv", dtype=dtypes, float_precision="round_trip")
