"""A call's inputs as Parquet files, and the Python that reads each back."""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from parity.procedures.calls import NotCoveredError

# For each form of input: what follows pd.read_parquet(...) in the port, and the same as a function.
_FORMS: dict[str, tuple[str, Any]] = {
    "frame": ("", lambda frame: frame),
    "matrix": (".to_numpy()", lambda frame: frame.to_numpy()),
    "vector": ('["value"].to_numpy()', lambda frame: frame["value"].to_numpy()),
    "pandas vector": ('["value"].array', lambda frame: frame["value"].array),
}


def as_parquet(value: Any) -> tuple[bytes, str]:
    """The file's content and the input's form. Raises NotCoveredError unless it reads back as it is."""
    try:
        frame, form = _as_frame(value)
        content = frame.to_parquet(index=False)
        read = pd.read_parquet(io.BytesIO(content))
        pd.testing.assert_frame_equal(read, frame, check_exact=True, check_column_type=False)
    except (AssertionError, ValueError, pa.ArrowException):
        raise NotCoveredError("Parquet cannot hold its data as they are, such as two columns of one name") from None
    return content, form


def _as_frame(value: Any) -> tuple[pd.DataFrame, str]:
    if isinstance(value, pd.DataFrame):
        return value.reset_index(drop=True), "frame"
    if np.ndim(value) == 2:
        return pd.DataFrame(value).rename(columns=str), "matrix"
    return pd.DataFrame({"value": value}), "vector" if isinstance(value, np.ndarray) else "pandas vector"


def reading(file: str, form: str) -> str:
    return f"pd.read_parquet(DATA / {json.dumps(file, ensure_ascii=False)}){_FORMS[form][0]}"


def read(path: Path, form: str) -> Any:
    return _FORMS[form][1](pd.read_parquet(path))
