"""From cells to numbers, logicals and labels. Each column is judged by its own cells alone."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from parity.reading.names import listed, spelt
from parity.reading.sheet import NUMBER, TEXT, Sheet, not_plain

Column: TypeAlias = "pd.Series[Any]"

MISSING = ["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "."]
# Among words these may be labels: a null genotype, or Na for sodium.
_MISSING_NUMBER = ["na", "n/a", "nan", "null"]
_THOUSANDS = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
# What pandas finds in a column of Python objects.
_OBJECT_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")
_OBJECT_TYPES = dict.fromkeys(_OBJECT_NUMBERS, "float64") | {"boolean": "boolean", "timedelta": "timedelta64[us]"}


def is_text(column: Column) -> bool:
    return bool(column.dtype == TEXT)


def is_numeral(text: Column) -> Column:
    return text.str.fullmatch(NUMBER, na=False)


def trimmed(column: Column, unquote: bool) -> Column:
    """Text loses its outer spaces, and empty cells become missing. Objects of one type get that type."""
    if isinstance(column.dtype, pd.ArrowDtype):
        column = pa.chunked_array(pa.array(column)).to_pandas(date_as_object=False).set_axis(column.index)
    if column.dtype == np.float16:  # which pandas cannot make a factor of
        return column.astype(float)
    if column.dtype == object and pd.api.types.infer_dtype(column) not in ("string", "empty"):
        cells = [cell.strip() or None if isinstance(cell, str) else cell for cell in column]
        column = pd.Series(cells, column.index, object)
        column = column.where(column.notna(), None)
        if (kind := pd.api.types.infer_dtype(column)) != "string":
            return column.astype(_OBJECT_TYPES.get(kind, "object"))  # type: ignore[call-overload,no-any-return]
    if not (column.dtype == object or isinstance(column.dtype, pd.StringDtype)):
        return column
    text = column.astype(TEXT).str.strip()
    if unquote and text.str.startswith('"').any():  # a space after the separator hides the quotes from the parser
        text = text.str.replace(r'^"\s*(.*?)\s*"$', r"\1", regex=True)
    return text.mask(text == "")


def type_columns(sheet: Sheet) -> None:
    """Text in a format that has types stays text. Other cells become numbers or logicals if all in the column are."""
    columns, commas = {}, []
    for name, column in ((str(name), column) for name, column in sheet.frame.items()):
        if column.dtype.kind == "c" or (column.dtype == object and not column.map(_is_single).all()):
            sheet.faults[name] = not_plain(name)
            column = pd.Series(np.nan, column.index)
        elif column.dtype == object or (is_text(column) and not sheet.is_typed):
            column, has_commas = _typed(sheet, name, column)
            commas += [name] * has_commas
        columns[name] = column
    if commas:
        sheet.notes.append(f"Read commas as decimal marks in {listed(commas)}.")
    sheet.frame = pd.DataFrame(columns, copy=False)


def _is_single(cell: object) -> bool:
    return not (isinstance(cell, bytes) or pd.api.types.is_list_like(cell))


def _typed(sheet: Sheet, name: str, cells: Column) -> tuple[Column, bool]:
    """The column, and whether it had decimal commas. `cells` are text, or text mixed with other objects."""
    # The text of a float gives the same float back.
    text = cells if is_text(cells) else cells.map(spelt, na_action="ignore").astype(TEXT)
    text, has_commas = text.mask(text.isin(MISSING)), False
    if (numbers := _numbers(text)) is None:
        if (lower := text.str.lower()).dropna().isin(["true", "false"]).all():
            return lower == "true", False
        if (numbers := _numbers(_plainly(lower))) is None:
            return text, False
        has_commas = bool(text.str.contains(",", regex=False).any())
    text = text.mask(numbers.isna())
    if sheet.separator is not None:
        sheet.numerals[name] = text
    elif is_text(cells) and are_codes(text, numbers):  # a workbook's column that was made text on purpose
        return text, False
    written = text if is_text(cells) else text[[isinstance(cell, str) for cell in cells]]
    if (has_commas or sheet.separator != ",") and (doubt := _doubt(name, written, numbers, sheet.separator)):
        sheet.faults[name] = doubt
    return numbers, has_commas and name not in sheet.faults


def are_codes(text: Column, numbers: Column) -> bool:
    """Whether the numbers lose something of the text: the zeros of 008, or the difference of 250.1 and 250.10."""
    return bool(text.str.match(r"0\d", na=False).any() or text.nunique() > numbers.nunique())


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


def _doubt(name: str, text: Column, numbers: Column, separator: str | None) -> str | None:
    """1,234 and 1.234 may be thousands, unless another cell of the column, such as 0,5, shows a decimal mark."""
    if not text.str.fullmatch(_THOUSANDS).any():  # as most columns, which saves time in a wide table
        return None
    marked = {mark: text[text.str.contains(mark, regex=False, na=False)] for mark in ",."}
    for mark, cells in marked.items():
        if cells.empty or not cells.str.fullmatch(_THOUSANDS).all():
            continue
        # A point is a decimal mark unless something speaks against it, as 950 does beside 1.234.
        if len(marked[","]) or separator == ";" or ((numbers % 1 == 0) & (numbers.abs() >= 10)).drop(cells.index).any():
            return (
                f"Column {name!r} has {cells.iloc[0]!r} in row {cells.index[0]}, where {mark!r} could be a decimal "
                "mark or a thousands separator. Save the numbers without thousands separators, with decimal points, "
                "and with commas between cells."
            )
    return None
