"""From cells of text to numbers, logicals and labels."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from parity.reading.names import listed
from parity.reading.sheet import NUMBER, TEXT, Sheet

Column: TypeAlias = "pd.Series[Any]"

_MISSING = ["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "."]
# Among words these may be labels: a null genotype, or Na for sodium.
_MISSING_NUMBER = ["na", "n/a", "nan", "null"]
_THOUSANDS = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"


def is_text(column: Column) -> bool:
    return bool(column.dtype == TEXT)


def trimmed(column: Column) -> Column:
    """Text loses its outer spaces, and empty cells become missing. Other columns are left alone."""
    if not (pd.api.types.is_object_dtype(column) or isinstance(column.dtype, pd.StringDtype) or _is_arrow_text(column)):
        return column
    text = column.astype(TEXT).str.strip()
    if text.str.startswith('"').any():  # a space after the separator hides the quotes from the parser
        text = text.str.replace(r'^"\s*(.*?)\s*"$', r"\1", regex=True)
    return text.mask(text == "")


def type_columns(sheet: Sheet) -> None:
    """A column becomes numbers or logicals only if all of it is. The rest stays text."""
    columns = {str(name): column for name, column in sheet.frame.items()}
    numerals, commas = {}, []
    for name in [name for name, column in columns.items() if is_text(column)]:
        text = columns[name] = columns[name].mask(columns[name].isin(_MISSING))
        if (numbers := _numbers(text)) is not None:
            columns[name], numerals[name] = numbers, text
        elif (lower := text.str.lower()).dropna().isin(["true", "false"]).all():
            columns[name] = lower == "true"
        elif (numbers := _numbers(_plainly(lower))) is not None:
            columns[name], numerals[name] = numbers, text
            commas += [name] if text.str.contains(",", regex=False).any() else []
    if commas or sheet.separator == ";":
        sheet.faults |= _doubts(numerals, sheet.separator)
    if commas:
        sheet.notes.append(f"Read commas as decimal marks in {listed(commas)}.")
    sheet.frame = pd.DataFrame(columns, copy=False)


def _is_arrow_text(column: Column) -> bool:
    return isinstance(column.dtype, pd.ArrowDtype) and column.dtype.kind in "UO"


def _plainly(lower: Column) -> Column:
    """With decimal points, ASCII minus signs and no words for a missing number."""
    return lower.mask(lower.isin(_MISSING_NUMBER)).str.replace(",", ".").str.replace("\N{MINUS SIGN}", "-")


def _numbers(text: Column) -> "Column | None":
    """Arrow rounds correctly, where the parser of pandas can miss the last bit."""
    try:
        pa.array(text.iloc[:100]).cast(pa.float64())  # failing is slow, so fail on a few
        numbers = pa.array(text).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return pd.Series(np.asarray(numbers), text.index)


def _doubts(numerals: dict[str, Column], separator: str | None) -> dict[str, str]:
    """1,234 and 1.234 are decimals only if other cells, such as 0,5, show that the mark is a decimal mark."""
    marked = {
        (name, mark): cells
        for name, text in numerals.items()
        for mark in ",."
        if len(cells := text[text.str.contains(mark, regex=False, na=False)])
    }
    proven = {key for key, cells in marked.items() if not cells.str.fullmatch(_THOUSANDS).all()}
    decimal_marks = {mark for _, mark in proven}
    doubtful_marks = ",." if separator == ";" or "," in decimal_marks else ","
    return {
        name: f"Column {name!r} has {cells.iloc[0]!r} in row {cells.index[0]}, where {mark!r} could be a decimal mark "
        "or a thousands separator. Save the numbers without thousands separators, with decimal points, and with "
        "commas between cells."
        for (name, mark), cells in marked.items()
        if (name, mark) not in proven and decimal_marks != {mark} and mark in doubtful_marks
    }


def is_numeral(text: Column) -> Column:
    return text.str.fullmatch(NUMBER, na=False)
