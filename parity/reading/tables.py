"""From a file or a data frame to a table with clean names and typed columns."""

from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.reading import formats
from parity.reading.cells import trimmed, type_columns
from parity.reading.delimited import read_delimited
from parity.reading.sheet import ROW, Sheet, name_columns, numbered

Data: TypeAlias = str | Path | pd.DataFrame | Sheet

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_R_FILES = (".rds", ".rdata", ".rda")
_PARQUET = (".parquet", ".pq")
_LABELLED = {
    ".dta": "read_dta",
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def read_table(path: str | Path, table: str | None = None) -> pd.DataFrame:
    """The whole file, indexed by its row numbers. `table` is the sheet or R object, where there are several."""
    sheet = load(path, table)
    if sheet.faults:
        raise InputError("\n".join(sheet.faults.values()))
    return sheet.frame


def load(data: Data, table: str | None) -> Sheet:
    if isinstance(data, Sheet):
        return data
    if isinstance(data, pd.DataFrame):
        return _tidied(Sheet(data if data.index.name == ROW and data.index.is_unique else numbered(data)))
    try:
        sheet = _tidied(_read(Path(data), table))
        _refuse_totals(sheet.frame)
    except InputError as error:
        raise InputError(f"Cannot read {data}. {error}") from error
    return sheet


def _read(path: Path, table: str | None) -> Sheet:
    if path.is_dir():
        raise InputError("It is a folder. Name a file in it.")
    if not path.exists():
        raise InputError("There is no such file. Check the path.")
    if path.is_file() and not path.stat().st_size:
        raise InputError("It is empty. Check that it is the file you meant.")
    try:
        return _read_format(path, table)
    except (InputError, ImportError, MemoryError):
        raise
    except PermissionError as error:
        raise InputError("Permission was denied. Check its permissions, and close any program using it.") from error
    except Exception as error:  # each library has its own errors for a damaged file, down to failed assertions
        raise InputError(
            f"It is damaged, or is not the {path.suffix or 'text'} file that its name says "
            f"({str(error)[:200] or type(error).__name__}). Save it again, or correct the ending of its name."
        ) from error


def _read_format(path: Path, table: str | None) -> Sheet:
    ending = path.suffix.lower() or path.name.lower()  # R's workspace is called just .RData
    if ending in _WORKBOOKS:
        return formats.read_workbook(path, table)
    if ending in _R_FILES:
        from parity.reading.r_files import read_r

        return read_r(path, table)
    if table is not None:
        raise InputError("--table chooses from an Excel or R file, and this is neither. Leave it out.")
    if ending in _PARQUET:
        return formats.read_parquet(path)
    return formats.read_labelled(path, _LABELLED[ending]) if ending in _LABELLED else read_delimited(path)


def _refuse_totals(frame: pd.DataFrame) -> None:
    """A row of totals would pass for one more patient, with a very long time or a class of its own."""
    numbers = frame.select_dtypes("float")
    above, last = numbers.iloc[:-1], numbers.iloc[-1]
    with np.errstate(invalid="ignore"):  # infinities of both signs
        sums = np.isclose(above.sum(), last, rtol=1e-9) & (last > above.max())
    if len(above) > 5 and sums.sum() >= 2 and 2 * sums.sum() > last.count():
        raise InputError(f"Row {frame.index[-1]} holds the totals of the rows above it. Delete it.")


def _tidied(sheet: Sheet) -> Sheet:
    frame = pd.DataFrame({at: trimmed(column) for at, (_, column) in enumerate(sheet.frame.items())}, copy=False)
    sheet.frame = frame.set_axis(sheet.frame.columns, axis="columns").dropna(how="all")
    if sheet.frame.empty:
        raise InputError("There are no rows of data. Check that this is the table you meant.")
    name_columns(sheet)
    type_columns(sheet)
    return sheet
