"""Reads a workbook in a process of its own, with capped memory.

calamine holds every cell between the first and the last that is filled. A small file with one far cell can ask for
hundreds of gigabytes, and Rust then ends the whole process. Both sides send pickles. The worker lists the sheets,
is told which to open, lists those with data, is told one, and sends each filled row with its number and last None.
An error is sent as text.
"""

import contextlib
import pickle
import sys
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

LOCKED = "locked"


def send(reply: Any) -> None:
    pickle.dump(reply, sys.stdout.buffer)


def ask(names: list[str]) -> Any:
    send(names)
    sys.stdout.flush()
    return pickle.load(sys.stdin.buffer)


def opened(path: str) -> CalamineWorkbook:
    """By its contents, whatever its ending. Only an opening by the ending says why a file cannot be read."""
    try:
        with Path(path).open("rb") as file:
            return CalamineWorkbook.from_filelike(file)
    except CalamineError:
        return CalamineWorkbook.from_path(path)


def serve(path: str) -> None:
    with opened(path) as book:
        names = ask([each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet])
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    sheet = sheets[ask([name for name, sheet in sheets.items() if sheet.start is not None])]
    for number, row in enumerate(sheet.iter_rows(), 1):
        if row.count("") < len(row):
            send((number, [""] * (sheet.total_width + 1 - len(row)) + row))
    send(None)


if __name__ == "__main__":
    with contextlib.suppress(ImportError, ValueError):  # only Linux is sure to have the cap
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[2]),) * 2)
    try:
        serve(sys.argv[1])
    except MemoryError:
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        send(LOCKED if isinstance(error, PasswordError) else str(error))
