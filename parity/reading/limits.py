"""How large a table may be. Each reader checks before it unpacks the table into memory."""

from parity.errors import InputError

MOST_BYTES = 1_000_000_000
MOST_BZIP2_BYTES = 250_000_000  # its size is known only by unpacking it, which is slow
MOST_COLUMNS = 100_000
MOST_ROWS = 10_000_000
MOST_LINE_BYTES = 4_000_000  # in a text file
CELL_BYTES = 8

SMALLER = "Save only the rows and columns that you need."


def check_size(size: float, most: int | None = None) -> None:
    most = most or MOST_BYTES
    if size > most:
        raise InputError(f"Unpacked, it is larger than the limit of {most // 10**6:,} MB. {SMALLER}")


def check_shape(rows: int = 0, columns: int = 0) -> None:
    for count, most, what in ((columns, MOST_COLUMNS, "columns"), (rows, MOST_ROWS, "rows")):
        if count > most:
            raise InputError(f"It has more {what} than the limit of {most:,}. {SMALLER}")
    check_size(rows * columns * CELL_BYTES)
