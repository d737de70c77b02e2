"""Parquet files, and data frames of pandas, polars and Arrow."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from parity.errors import InputError
from parity.reading import limits
from parity.reading.names import listed
from parity.reading.sheet import ROW, Sheet, numbered


def as_pandas(data: Any) -> Any:
    """A frame of another library as one of pandas. Anything else is left as it is."""
    is_table = hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns")
    return _from_arrow(pa.table(data)) if is_table and not isinstance(data, pd.DataFrame) else data


def frame_sheet(frame: pd.DataFrame) -> Sheet:
    index = frame.index
    if index.name == ROW and index.is_unique and index.dtype.kind == "i":  # as `read_table` gives it
        return Sheet(frame)
    return _with_index(frame)


def read_parquet(path: Path) -> Sheet:
    import pyarrow.parquet

    try:  # the list of a file's columns begins with one entry for the table itself
        about = pyarrow.parquet.ParquetFile(path, thrift_container_size_limit=limits.MOST_COLUMNS + 1).metadata
    except OSError as error:
        if "size limit" in str(error):
            raise InputError(
                f"It has more columns or row groups than the limit of {limits.MOST_COLUMNS:,}. {limits.SMALLER}"
            ) from error
        raise
    limits.check_shape(about.num_rows, about.num_columns)
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    parts = [group.column(at) for group in groups for at in range(group.num_columns)]
    limits.check_size(sum(max(part.total_uncompressed_size, part.num_values * limits.CELL_BYTES) for part in parts))
    _check_text_size(path, about)
    with pyarrow.parquet.ParquetFile(path) as file:
        frame = _from_arrow(file.read())
    sheet = _with_index(frame)
    if None in frame.index.names and not isinstance(frame.index, pd.RangeIndex):
        sheet.notes.append("Left out the index, which has no name and holds row names.")
    return sheet


def _check_text_size(path: Path, about: Any) -> None:
    """Parquet stores a repeated text once, so its own sizes do not say how large a column becomes."""
    import pyarrow.compute
    import pyarrow.parquet

    columns = [about.schema.column(at) for at in range(about.num_columns)]
    texts = [each.path for each in columns if each.physical_type == "BYTE_ARRAY" and each.path == each.name]
    size = 0
    with pyarrow.parquet.ParquetFile(path, read_dictionary=texts) as file:
        for batch in file.iter_batches(columns=texts) if texts else ():
            for text in (column for column in batch.columns if pa.types.is_dictionary(column.type)):
                lengths = pyarrow.compute.binary_length(text.dictionary.cast(pa.large_binary()))
                size += pyarrow.compute.sum(lengths.take(text.indices)).as_py() or 0
            limits.check_size(size)


def _from_arrow(table: Any) -> pd.DataFrame:
    frame: pd.DataFrame = table.to_pandas(date_as_object=False)
    for field in table.schema:
        marks = b" ".join(field.metadata or ())
        if b"_PL_ENUM" in marks:  # polars' one way to give levels, so it does not mean an ordered factor
            frame[field.name] = frame[field.name].cat.as_unordered()
        elif b"_PL_CATEGORICAL" in marks:  # its levels come in the order in which polars happened to meet them
            frame[field.name] = frame[field.name].astype(object).astype("category")
    return frame


def _with_index(frame: pd.DataFrame) -> Sheet:
    """An index with a name is a column that was set aside."""
    levels = {name: at for at, name in enumerate(frame.index.names) if name is not None and name not in frame.columns}
    if not levels:
        return Sheet(numbered(frame))
    index = pd.DataFrame({name: frame.index.get_level_values(at) for name, at in levels.items()})
    whole = pd.concat([index, frame.reset_index(drop=True)], axis="columns")
    return Sheet(numbered(whole), [f"Read the index as data: {listed(levels)}."])
