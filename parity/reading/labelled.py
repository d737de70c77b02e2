"""Stata, SPSS and SAS, and the labelled codes that R's haven keeps from them."""

import pickle
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from parity.reading import limits
from parity.reading.names import listed, spaced, spelt
from parity.reading.sheet import Sheet, numbered

DAY = 86_400
_SAS_DATES = (
    (r"DATETIME|DATEAMPM|(E|B|IS)8601D[TZN]", "1960-01-01", 1),
    (r"DATE|DDMMYY|MMDDYY|YYMMDD|(E|B|IS)8601DA|WEEKDAT|WORDDAT|MONYY", "1960-01-01", DAY),
)
# The formats that mark dates, each with its first day and the seconds in its unit.
_STATA_DATES = ((r"%-?t[cC]", "1960-01-01", 0.001), (r"%-?t?d", "1960-01-01", DAY))
_SPSS_DATES = ((r"[AEJS]?DATE|YMDHMS|QYR|MOYR|WKYR", "1582-10-14", 1),)
READERS = {
    ".dta": ("read_dta", _STATA_DATES),
    ".sav": ("read_sav", _SPSS_DATES),
    ".zsav": ("read_sav", _SPSS_DATES),
    ".por": ("read_por", _SPSS_DATES),
    ".sas7bdat": ("read_sas7bdat", _SAS_DATES),
    ".xpt": ("read_xport", _SAS_DATES),
}
_CALENDAR = (-62_135_596_800, 253_402_300_799)  # the years 1 to 9999, in seconds from 1970


def read_labelled(path: Path, ending: str) -> Sheet:
    reader, date_formats = READERS[ending]
    notes = []
    try:
        frame, about = _read(reader, path)
    except ValueError as error:
        # Transport files, and older ones of the other kinds, do not say what their encoding is.
        if ending == ".por" or not re.search("decode|encoding", str(error)):
            raise
        frame, about = _read(reader, path, encoding="WINDOWS-1252")
        notes.append("Read its text as Windows-1252, since it is not UTF-8.")
    sheet = Sheet(numbered(frame), notes)
    for name, column in sheet.frame.items():
        form = about.original_variable_types.get(name) or ""
        calendars = [calendar for pattern, *calendar in date_formats if re.match(pattern, form)]
        if calendars and column.dtype.kind in "fi":
            sheet.frame[name] = as_dates(column.to_numpy(float), *calendars[0])
        elif labels := about.variable_value_labels.get(name):
            sheet.frame[name] = with_labels(sheet, name, column, labels, about.variable_measure.get(name) == "ordinal")
    return sheet


def _pyreadstat(reader: str, path: Path, **options: object) -> tuple[Any, Any]:
    command = [sys.executable, "-P", str(Path(__file__).with_name("labelled_worker.py"))]
    worker = subprocess.run(command, input=pickle.dumps((reader, str(path), options)), capture_output=True)
    if isinstance(reply := "its reader crashed" if worker.returncode else pickle.loads(worker.stdout), str):
        raise ValueError(reply)
    return reply[0], SimpleNamespace(**reply[1])


def _read(reader: str, path: Path, **encoding: str) -> tuple[pd.DataFrame, Any]:
    _, about = _pyreadstat(reader, path, metadataonly=True, **encoding)
    rows, columns = max(about.number_rows or 0, 0), about.number_columns
    limits.check_shape(rows, columns)
    row_bytes = sum(max(width, limits.CELL_BYTES) for width in about.variable_storage_width.values())
    limits.check_size(rows * row_bytes)
    # A file need not say how many rows it has.
    most = 0 if rows else min(limits.MOST_ROWS, limits.MOST_BYTES // max(row_bytes, 1)) + 1
    # pyreadstat's own conversion gives up on the whole file for one date out of range.
    cells, about = _pyreadstat(reader, path, disable_datetime_conversion=True, row_limit=most, **encoding)
    frame = pd.DataFrame(cells).infer_objects()
    limits.check_size(len(frame) * row_bytes)
    return frame, about


def as_dates(counts: Any, first_day: Any, unit_seconds: Any) -> Any:
    """A date outside the calendar is missing."""
    with np.errstate(over="ignore", invalid="ignore"):
        seconds = counts * unit_seconds + np.datetime64(first_day, "s").astype(float)
        return np.where((_CALENDAR[0] <= seconds) & (seconds <= _CALENDAR[1]), seconds, np.nan).astype("datetime64[s]")


def with_labels(sheet: Sheet, name: object, codes: Any, labels: Mapping[Any, str], ordered: bool = False) -> Any:
    """A factor in the order of the codes, if every code that occurs has a label. Otherwise the codes."""
    present = set(pd.Series(codes).dropna()) - {""}
    used = {code: labels[code] for code in sorted(present & set(labels))}
    if len(used) < len(present):
        if used:
            meanings = listed(f"{spelt(code)} = {label}" for code, label in used.items())
            sheet.notes.append(f"Kept the codes of {name}, as only some have labels ({meanings}).")
        return codes
    sheet.codes[spaced(name)] = {spelt(code): label for code, label in used.items()}
    return pd.Categorical(pd.Series(codes).map(used), list(dict.fromkeys(used.values())), ordered)
