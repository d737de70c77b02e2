"""From a file or a data frame to a table with clean names and typed columns."""

import errno
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
import pandas as pd

from parity.errors import InputError, NoAnswerError
from parity.reading import labelled, limits
from parity.reading.cells import trimmed, type_columns
from parity.reading.delimited import read_delimited
from parity.reading.frames import as_pandas, frame_sheet, read_parquet
from parity.reading.packing import unpacked
from parity.reading.sheet import Sheet, name_columns


class ArrowFrame(Protocol):
    """A polars data frame, an Arrow table and the like."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Data: TypeAlias = str | Path | pd.DataFrame | ArrowFrame | Sheet

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_R_FILES = (".rds", ".rdata", ".rda")
_PARQUET = (".parquet", ".pq")


def read_table(path: str | Path, table: str | None = None) -> pd.DataFrame:
    """Read a whole data file.

    Parameters
    ----------
    path : path
        The file. The ending of its name gives its format.
    table : str, optional
        The sheet or R data frame to read, in a file that has several.

    Returns
    -------
    DataFrame
        The table, indexed by its row numbers.

    Raises
    ------
    InputError
        If the file cannot be read, or a column is doubtful.
    """
    sheet = load(path, table)
    if sheet.faults:
        raise InputError("\n".join(sheet.faults.values()))
    return sheet.frame


def load(data: Data, table: str | None) -> Sheet:
    if isinstance(data, Sheet):
        return data
    if not isinstance(data, str | PathLike):
        if not isinstance(frame := as_pandas(data), pd.DataFrame):
            raise InputError(f"The data is a {type(data).__name__}. Give a path, or a pandas, polars or Arrow table.")
        return _tidied(frame_sheet(frame))
    try:
        sheet = _read(Path(data), table)
        _refuse_totals(sheet.frame)
    except InputError as error:
        raise InputError(f"Cannot read {data}. {error}") from error
    return sheet


def _read(path: Path, table: str | None) -> Sheet:
    try:
        if path.is_dir():
            raise InputError("It is a folder. Name a file in it.")
        if not path.exists():
            raise InputError("There is no such file. Check the path.")
        with unpacked(path) as (plain, ending):
            if not plain.stat().st_size:
                raise InputError("It is empty. Check that it is the file you meant.")
            sheet = _read_format(plain, ending, table)
        limits.check_shape(*sheet.frame.shape)
        return _tidied(sheet)
    except (InputError, NoAnswerError, ImportError):
        raise
    except MemoryError as error:
        raise InputError(f"It does not fit in this computer's memory. {limits.SMALLER}") from error
    except PermissionError as error:
        raise InputError("Permission was denied. Check its permissions, and close any program using it.") from error
    except Exception as error:  # each library has its own errors for a damaged file, down to failed assertions
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.ENAMETOOLONG, errno.EIO, errno.ELOOP):
            raise InputError(f"{error.strerror}. Check the path, its disk and the temporary folder.") from error
        raise InputError(
            f"It is damaged, or is not the {path.suffix or 'text'} file that its name says "
            f"({str(error)[:200] or type(error).__name__}). Save it again, or correct the ending of its name."
        ) from error


def _read_format(path: Path, ending: str, table: str | None) -> Sheet:
    """The slower libraries are imported only when their format is read."""
    if ending in _WORKBOOKS:
        from parity.reading.workbooks import read_workbook

        return read_workbook(path, table)
    if ending in _R_FILES:
        from parity.reading.r_files import read_r

        return read_r(path, table)
    if table is not None:
        raise InputError("--table chooses from an Excel or R file, and this is neither. Leave it out.")
    if ending in _PARQUET:
        return read_parquet(path)
    return labelled.read_labelled(path, ending) if ending in labelled.READERS else read_delimited(path)


def _refuse_totals(frame: pd.DataFrame) -> None:
    """A row of totals would pass for one more patient, with a very long time or a class of its own."""
    numbers = frame.select_dtypes("float")
    above, last = numbers.iloc[:-1], numbers.iloc[-1]
    with np.errstate(invalid="ignore", over="ignore"):  # infinities of both signs
        sums = np.isclose(above.sum(), last, rtol=1e-9) & (last > above.max())
    if len(above) > 5 and sums.sum() >= 2 and 2 * sums.sum() > last.count():
        raise InputError(f"Row {frame.index[-1]} holds the totals of the rows above it. Delete it.")


def _tidied(sheet: Sheet) -> Sheet:
    columns = (trimmed(column, unquote=sheet.separator is not None) for _, column in sheet.frame.items())
    frame = pd.DataFrame(dict(enumerate(columns)), copy=False)
    sheet.frame = frame.set_axis(sheet.frame.columns, axis="columns").dropna(how="all")
    if sheet.frame.empty:
        raise InputError("There are no rows of data. Check that this is the table you meant.")
    name_columns(sheet)
    type_columns(sheet)
    return sheet
