"""CSV and its relatives, as cells of text. Rows are numbered as a spreadsheet would show them."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import webencodings

from parity.errors import InputError
from parity.reading import limits
from parity.reading.names import counted, listed
from parity.reading.packing import chunks, head_of
from parity.reading.sheet import HEAD_ROWS, ROW, TEXT, Sheet, find_header, title_notes

_SEPARATORS = "\t;|,"  # the first wins a tie, since commas may be decimal marks
_HEAD_BYTES = 2 * limits.MOST_LINE_BYTES
_NOT_TEXT = (
    'Save it as "CSV UTF-8". If it is an Excel, R or other binary file, give its name the ending of that format.'
)
_ZERO_BYTES = f"It holds zero bytes, so it is not UTF-8 text. {_NOT_TEXT}"


def read_delimited(path: Path) -> Sheet:
    start, lines = _start(path), _count_lines(path)
    separator = _separator(start)
    head = _records(start, separator)
    header = find_header(head)
    names = [name.strip().strip('"') for name in head[header]]
    width = _usual_width(head[header + 1 :])[0] or len(names)
    limits.check_shape(lines - header - 1, width)
    _refuse_stray_quotes(pd.DataFrame(head[header : header + 1], [header + 1], dtype=TEXT), separator)
    cells = _cells(_text(path), separator, width, header + 1)
    notes = title_notes(head, header)
    if len(cells) + header + 1 < lines and (spanning := _refuse_stray_quotes(cells, separator)):
        notes.append(
            f"A quoted cell spans two or more lines in {counted(len(spanning), 'row')}: {listed(spanning, 5)}. "
            "If it should not, remove the stray quotation marks."
        )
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
    return Sheet(cells, notes, separator=separator, is_typed=False)


def _used(column: "pd.Series[str]") -> bool:
    return bool((column.str.strip() != "").any())


def _start(path: Path) -> str:
    """The first lines, refused if they are too wide to be split into cells."""
    content = head_of(path, _HEAD_BYTES)
    start: str = webencodings.decode(content, "utf-8")[0]
    if "\0" in start:
        raise InputError(_ZERO_BYTES)
    lines = list(islice(io.StringIO(start, newline=""), HEAD_ROWS))
    limits.check_shape(columns=max((line.count(mark) + 1 for line in lines for mark in _SEPARATORS + " "), default=0))
    return start if len(content) < _HEAD_BYTES else start[: max(start.rfind("\n"), start.rfind("\r"))]


def _count_lines(path: Path) -> int:
    """Refuses too long a line before the file is in memory."""
    feeds = returns = unfinished = 0
    chunk = b""
    with path.open("rb") as file:
        for chunk in chunks(file):
            codes = np.frombuffer(chunk, np.uint8)
            feeds += int(np.count_nonzero(codes == ord("\n")))
            returns += int(np.count_nonzero(codes == ord("\r"))) if b"\r" in chunk else 0
            end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))
            unfinished = len(chunk) + (unfinished if end < 0 else -end - 1)
            if unfinished > limits.MOST_LINE_BYTES:
                raise InputError(
                    f"Line {max(feeds, returns) + 1} is longer than the limit of "
                    f"{limits.MOST_LINE_BYTES // 10**6} MB. {limits.SMALLER}"
                )
    return max(feeds, returns) + (not chunk.rstrip(b"\0").endswith((b"\n", b"\r")))


def _text(path: Path) -> str:
    content = path.read_bytes()
    try:
        text: str = webencodings.decode(content, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"The encoding of line {line} is not UTF-8. {_NOT_TEXT}") from error
    if "\0" in text:
        raise InputError(_ZERO_BYTES)
    return text


def _records(text: str, separator: str) -> list[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # a long cell is no error
    return list(islice(csv.reader(io.StringIO(text, newline=""), delimiter=separator), HEAD_ROWS))


def _usual_width(records: list[list[str]]) -> tuple[int, int]:
    """The commonest number of cells, and how many records have it."""
    widths = Counter(len(record) for record in records if any(map(str.strip, record)))
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def _separator(start: str) -> str:
    """The one that cuts the most rows into the same number of cells. Spaces serve only if no other does."""
    for candidates in (_SEPARATORS, " "):
        shapes = {separator: _usual_width(_records(start, separator)) for separator in candidates}
        if counts := {separator: count for separator, (width, count) in shapes.items() if width > 1}:
            return max(counts, key=counts.__getitem__)
    return ","


def _cells(text: str, separator: str, width: int, skipped: int) -> pd.DataFrame:
    """Every cell below the first `skipped` records."""
    uneven: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        uneven[row.number] = row.text
        return "skip"

    names, content = [str(at) for at in range(width)], text.encode()
    table = pyarrow.csv.read_csv(
        pa.py_buffer(content),
        # With threads, Arrow does not number the rows that it sets aside. No row may be longer than a block.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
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


def _refuse_stray_quotes(cells: pd.DataFrame, separator: str) -> list[int]:
    """A stray quotation mark swallows rows, or the end of one and the start of the next, into one cell.

    Gives the other rows in which a cell spans lines.
    """
    width, spanning = cells.shape[1], set()
    for at, (_, column) in enumerate(cells.items()):
        for row, cell in column[column.str.contains(r"[\r\n]")].items():
            first, *others = (line.count(separator) for line in re.split(r"\r\n?|\n", cell))
            if width - 1 in others or (first, others[-1]) == (width - 1 - at, at):
                raise InputError(f"Row {row} opens a quotation mark that it does not close. Remove it.")
            spanning.add(row)
    return sorted(spanning)  # type: ignore[arg-type]
