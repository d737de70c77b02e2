"""Excel and OpenDocument workbooks."""

import pickle
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import IO, Any

import pandas as pd

from parity.errors import InputError
from parity.reading import limits, workbook_worker
from parity.reading.names import find_table, spelt
from parity.reading.sheet import HEAD_ROWS, ROW, Sheet, find_header, title_notes

_SPARE_MEMORY = 450_000_000
_MEMORY_PER_BYTE = 20  # of the unpacked file; a filled cell takes at least six bytes there
_TOO_SPARSE = (
    "A sheet spans too many cells for the little that the file holds. "
    "Delete any stray cells far below or to the right of the table, or save the table as CSV."
)


def read_workbook(path: Path, table: str | None) -> Sheet:
    rows = _filled_rows(path, table)
    first = {number: list(map(spelt, rows[number])) for number in list(rows)[:HEAD_ROWS]}
    head = [first.get(number, []) for number in range(1, max(first, default=0) + 1)]
    header = find_header(head)
    below = {number: row for number, row in rows.items() if number > header + 1}
    frame = pd.DataFrame(list(below.values()), pd.Index(list(below), name=ROW), head[header], dtype=object)
    return Sheet(frame, title_notes(head, header), is_typed=False)


def _filled_rows(path: Path, table: str | None) -> dict[int, list[Any]]:
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    limits.check_size(size)
    command = [sys.executable, "-P", workbook_worker.__file__, str(path), str(_SPARE_MEMORY + _MEMORY_PER_BYTE * size)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as worker:
        assert worker.stdin is not None
        assert worker.stdout is not None
        try:
            names = _reply(worker.stdout)
            pickle.dump(names if table is None else [find_table(names, table, "sheet")], worker.stdin)
            worker.stdin.flush()
            pickle.dump(find_table(_reply(worker.stdout), None, "sheet with data"), worker.stdin)
            worker.stdin.flush()
            rows: dict[int, list[Any]] = {}
            while reply := _reply(worker.stdout):
                rows[reply[0]] = reply[1]
                limits.check_shape(len(rows), len(reply[1]))
            return rows
        finally:
            worker.kill()


def _reply(stream: IO[bytes]) -> Any:
    try:
        reply = pickle.load(stream)
    except (EOFError, pickle.UnpicklingError):
        raise InputError(_TOO_SPARSE) from None
    if reply == workbook_worker.LOCKED:
        raise InputError("It is protected by a password. Save a copy without one.")
    if isinstance(reply, str):
        raise InputError(_TOO_SPARSE) if "limit exceeded" in reply else ValueError(reply)
    return reply
