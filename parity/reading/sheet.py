"""A table on its way in, whatever its format: its header, its names, and what was noticed about it."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from parity.errors import InputError
from parity.reading.names import counted, spaced

ROW = "row"
TEXT = pd.StringDtype("pyarrow")
NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?"
HEAD_ROWS = 200  # the header and the separator are looked for among this many


@dataclass
class Sheet:
    """`frame` is indexed by the user's row numbers. A fault stops a run only if its column is used."""

    frame: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)
    separator: str | None = None
    is_typed: bool = True  # whether the format tells columns of text from columns of numbers
    numerals: dict[str, "pd.Series[str]"] = field(default_factory=dict)  # how a text file wrote its numbers
    codes: dict[str, dict[str, str]] = field(default_factory=dict)  # the label of each code, in a labelled column


def not_plain(name: str) -> str:
    return (
        f"Column {name!r} is a matrix, a list or other compound data. Make plain columns of it, or use --drop {name!r}."
    )


def numbered(frame: pd.DataFrame, first: int = 1) -> pd.DataFrame:
    return frame.set_axis(pd.RangeIndex(first, first + len(frame), name=ROW))


def find_header(head: Sequence[Sequence[str]]) -> int:
    """The position of the row of names, below any titles."""
    filled = {at: [cell for cell in row if cell.strip()] for at, row in enumerate(head)}
    filled = {at: cells for at, cells in filled.items() if cells}
    if not filled:
        raise InputError("It is empty. Check that it is the file you meant.")
    usual = statistics.median_high(map(len, filled.values()))
    header, *below = (at for at, cells in filled.items() if 2 * len(cells) > usual)
    for at in below:
        # A title of several cells has fuller words beneath it. Row names have no heading, so column 1 is not counted.
        fuller = len(filled[at]) - bool(head[at][0].strip()) > len(filled[header]) - bool(head[header][0].strip())
        if not fuller or _are_numbers(filled[at]).any():
            break
        header = at
    if _are_numbers(filled[header]).all():
        raise InputError(f"Row {header + 1} holds numbers where the columns' names should be. Add a row of names.")
    return header


def title_notes(head: Sequence[Sequence[str]], header: int) -> list[str]:
    titles = sum(any(map(str.strip, row)) for row in head[:header])
    return [f"Skipped {counted(titles, 'row')} above the names in row {header + 1}."] if titles else []


def name_columns(sheet: Sheet) -> None:
    """Trim the names, refuse duplicates, and deal with columns that have none."""
    frame = sheet.frame
    names: dict[str, int] = {}
    for at, label in enumerate(frame.columns):
        name, column = spaced(label), frame.iloc[:, at]
        if not name:
            if column.isna().all():
                continue
            if not names and column.notna().all() and column.is_unique:
                sheet.notes.append("Left out the first column, which has no name and holds row names.")
                continue
            name = f"column {at + 1}"
            sheet.faults[name] = f"Column {at + 1} holds values but has no name. Name it, or use --drop {name!r}."
        if name in names:
            raise InputError(
                f"The name {name!r} is a duplicate: columns {names[name] + 1} and {at + 1} both have it. "
                "Give every column a name of its own."
            )
        names[name] = at
    sheet.frame = frame.iloc[:, list(names.values())].set_axis(list(names), axis="columns")


def _are_numbers(cells: Sequence[str]) -> "pd.Series[bool]":
    return pd.Series(cells, dtype=TEXT).str.strip().str.fullmatch(NUMBER)
