"""A study's tables as a reader sees them, on the terminal and in the report. The CSV files keep every digit."""

import pandas as pd

from parity.views.page import Number, Table

_USUAL_DECIMALS = 3
# df is a count, but is held as a float so that it can be undefined.
_DECIMALS = {"df": 0, "f": 2, "statistic": 2, "standard_error": 4, "sum_of_squares": 5, "mean_square": 5}
_LEAST_P_VALUE = 10.0**-_USUAL_DECIMALS


def with_fixed_decimals(table: pd.DataFrame) -> pd.DataFrame:
    """All the numbers of a column get the same decimals, so that their points line up. Counts get none."""
    written = table.copy()
    for name, column in table.select_dtypes("number").items():
        decimals = 0 if pd.api.types.is_integer_dtype(column) else _DECIMALS.get(str(name), _USUAL_DECIMALS)
        cells = [Number(_text(value, decimals, is_p_value=name == "p_value")) for value in column]
        written[name] = pd.Series(cells, table.index, object)
    return written


def _text(value: float, decimals: int, is_p_value: bool) -> str:
    if pd.isna(value):
        return "undefined"
    return f"<{_LEAST_P_VALUE}" if is_p_value and value < _LEAST_P_VALUE else f"{value:z,.{decimals}f}"


def shown(table: pd.DataFrame, caption: str) -> Table:
    return Table(with_fixed_decimals(table).rename(columns=lambda name: name.replace("_", " ")), caption)
