"""The data sets that ship with the project. fixtures/README.md gives their credits."""

import json
from typing import Any

import pandas as pd

from parity.errors import InputError
from parity.ground.files import DATA_FOLDER


def load(name: str) -> pd.DataFrame:
    """Load one of the data sets that ship with r-parity.

    Parameters
    ----------
    name : str
        The name of the data set, such as "veteran", "pbc", "GBSG2", "Pima" or "Carseats". The error for an unknown name
        lists them all.

    Returns
    -------
    DataFrame
        The data. A survival outcome is in `time` and `event`, and a class is in `y`. Factors are categoricals, with R's
        order of levels.

    Raises
    ------
    InputError
        If there is no data set of that name.
    """
    columns = json.loads((DATA_FOLDER / "columns.json").read_text(encoding="utf-8"))
    if name not in columns:
        raise InputError(f"There is no data set {name!r}. Choose from {', '.join(columns)}.")
    # Read as text, because the number parser of pandas before 3.1 can miss the last bit.
    text = pd.read_csv(DATA_FOLDER / f"{name}.csv", dtype=object)
    return pd.DataFrame({column: _typed(text[column], kind) for column, kind in columns[name].items()})


def _typed(text: "pd.Series[Any]", kind: Any) -> Any:
    return pd.Categorical(text, **kind) if isinstance(kind, dict) else text.to_numpy().astype(float).astype(kind)
