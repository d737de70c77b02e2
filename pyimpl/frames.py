"""Other libraries' tables and columns as pandas', with their names and types."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

_READY = (pd.DataFrame, pd.Series, pd.Categorical, np.ndarray, list)


def as_pandas(values: Any) -> Any:
    """A Polars or Arrow table or column as a data frame or series. Anything else is left as it is."""
    if isinstance(values, _READY):
        return values
    if type(values).__module__ == "pyarrow.lib":
        return values.to_pandas()  # narwhals takes no arrays or record batches, and drops a column's dictionary
    wrapped = nw.from_native(values, pass_through=True, allow_series=True)
    if isinstance(wrapped, nw.LazyFrame):
        raise ValueError("A lazy frame holds no rows yet. Collect it first.")
    if not isinstance(wrapped, nw.DataFrame | nw.Series):
        return values
    converted: Any = wrapped.to_pandas()
    if not wrapped.implementation.is_polars():
        return converted
    if isinstance(wrapped, nw.Series):
        return _with_polars_levels(converted, wrapped.dtype)
    for name, dtype in wrapped.schema.items():
        if dtype in (nw.Enum, nw.Categorical):
            converted[name] = _with_polars_levels(converted[name], dtype)
    return converted


def _with_polars_levels(column: "pd.Series[Any]", dtype: Any) -> "pd.Series[Any]":
    """An Enum is Polars' one way to say `factor(levels = )`. A Categorical's own order is an accident of loading."""
    if dtype == nw.Enum:
        return column.cat.as_unordered()
    if dtype == nw.Categorical:
        return column.cat.set_categories(pd.Index(sorted(column.dropna().unique())))
    return column


def declared_factor(column: Any) -> "pd.Categorical | None":
    """A column of pandas' as a categorical, if its type states levels."""
    dtype = getattr(column, "dtype", None)
    if isinstance(dtype, pd.CategoricalDtype):
        return column if isinstance(column, pd.Categorical) else column.array
    if isinstance(dtype, pd.ArrowDtype) and hasattr(dtype.pyarrow_dtype, "index_type"):  # a dictionary
        return declared_factor(as_pandas(pd.array(column).__arrow_array__()))
    return None
