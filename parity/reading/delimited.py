"""CSV and its relatives, as cells of text. Rows are numbered as a spreadsheet would show them."""

import csv
import gzip
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import webencodings

from parity.errors import InputError
from parity.reading.names import counted
from parity.reading.sheet import HEAD_ROWS, ROW, TEXT, Sheet, find_header, title_notes

_SEPARATORS = "\t;|,"  # the first wins a tie, since commas may be decimal marks
_HEAD_CHARACTERS = 1 << 22
_BLOCK_BYTES = 1 << 24
_NOT_TEXT = (
    'Save it as "CSV UTF-8". If it is an Excel, R or other binary file, give its name the ending of that format.'
)


def read_delimited(path: Path) -> Sheet:
    text = _text(path)
    start = text[:_HEAD_CHARACTERS]
    separator = _separator(start)
    head = _records(start, separator)
    header = find_header(head)
    names = [name.strip().strip('"') for name in head[header]]
    width = _usual_width(head[header + 1 :])[0] or len(names)
    cells = _cells(text, separator, width, header + 1)
    if len(cells) + header + 1 < text.count("\n"):
        _refuse_open_quotes(cells, separator)
    # R's write.table gives its quoted row names no heading, not even an empty one.
    if (
        width == len(names) + 1
        and re.search(rf'\n"{re.escape(str(cells.iat[0, 0]))}"', start)
        and _used(cells[width - 1])
    ):
        names.insert(0, "")
    if any(names[width:]) or any(_used(cells[at]) for at in range(len(names), width)):
        row = next(at + 1 for at in range(header + 1, len(head)) if len(head[at]) == width)
        raise _ragged(row, width, len(names), separator)
    cells = cells.set_axis((names + [""] * width)[:width], axis="columns")
    return Sheet(cells, title_notes(head, header), separator=separator)


def _used(column: "pd.Series[str]") -> bool:
    return bool((column.str.strip() != "").any())


def _text(path: Path) -> str:
    content = gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path.read_bytes()
    try:
        text: str = webencodings.decode(content, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"The encoding of line {line} is not UTF-8. {_NOT_TEXT}") from error
    if "\0" in text:
        raise InputError(f"It holds zero bytes, so it is not UTF-8 text. {_NOT_TEXT}")
    return text


def _records(text: str, separator: str) -> list[list[str]]:
    return list(islice(csv.reader(io.StringIO(text, newline=""), delimiter=separator), HEAD_ROWS))


def _usual_width(records: list[list[str]]) -> tuple[int, int]:
    """The commonest number of cells, and how many records have it."""
    widths = Counter(len(record) for record in records if any(map(str.strip, record)))
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def _separator(start: str) -> str:
    """The one that cuts the most rows into the same number of cells. Spaces serve only if no other does."""
    for candidates in (_SEPARATORS, " "):
        shapes = {}
        for separator in candidates:
            try:
                shapes[separator] = _usual_width(_records(start, separator))
            except csv.Error:  # a cell of absurd length, as the wrong separator makes of a very wide table
                continue
        if counts := {separator: count for separator, (width, count) in shapes.items() if width > 1}:
            return max(counts, key=counts.__getitem__)
    return ","


def _cells(text: str, separator: str, width: int, skipped: int) -> pd.DataFrame:
    """Every cell below the first `skipped` records."""
    uneven: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        uneven[row.number] = row.text
        return "skip"

    names = [str(at) for at in range(width)]
    table = pyarrow.csv.read_csv(
        pa.py_buffer(text.encode()),
        # With threads, Arrow does not number the rows that it sets aside.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    rows = pd.RangeIndex(1, len(table) + len(uneven) + 1).difference(list(uneven))
    cells: pd.DataFrame = table.to_pandas(types_mapper=lambda _: TEXT).set_axis(rows)
    cells = cells.set_axis(range(width), axis="columns").loc[skipped + 1 :]
    mended = {row: _evened(row, line, separator, width) for row, line in uneven.items() if row > skipped}
    if mended:
        cells = pd.concat([cells, pd.DataFrame.from_dict(mended, orient="index", dtype=TEXT)]).sort_index()
    return cells.rename_axis(ROW)


def _evened(row: int, line: str, separator: str, width: int) -> list[str]:
    """Empty cells at the end do no harm. A short row is not padded, as any of its cells may be the lost one."""
    cells = _records(line, separator)[0]
    if not any(map(str.strip, cells)):
        return [""] * width
    if len(cells) < width or any(map(str.strip, cells[width:])):
        raise _ragged(row, len(cells), width, separator)
    return cells[:width]


def _ragged(row: int, found: int, expected: int, separator: str) -> InputError:
    return InputError(
        f"Row {row} has {counted(found, 'cell')} where the table has {counted(expected, 'column')}. Look there for "
        f"a separator ({separator!r}) too many or too few, an unclosed quotation mark, or a note to delete."
    )


def _refuse_open_quotes(cells: pd.DataFrame, separator: str) -> None:
    """An unclosed quotation mark swallows whole rows into one cell."""
    mark = re.escape(separator)
    whole_row = rf"\n(?:[^{mark}\n]*{mark}){{{min(cells.shape[1] - 1, 1000)}}}[^{mark}\n]*(?:\n|$)"
    for _, column in cells.items():
        broken = column[column.str.contains("\n", regex=False)]
        if (swallowing := broken.str.contains(whole_row)).any():
            raise InputError(f"Row {swallowing.idxmax()} opens a quotation mark that it does not close. Remove it.")
