"""Excel, Parquet, Stata, SPSS and SAS. Each library is imported only when its format is read."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from parity.reading.names import find_table, listed, spelt
from parity.reading.sheet import HEAD_ROWS, TEXT, Sheet, find_header, numbered, title_notes


def read_workbook(path: Path, table: str | None) -> Sheet:
    from python_calamine import CalamineWorkbook

    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names}
    filled = [name for name, sheet in sheets.items() if sheet.start is not None]
    cells = sheets[find_table(filled, table, "sheet with data")].to_python(skip_empty_area=False)
    rows = [list(map(spelt, row)) for row in cells]  # the text of a float gives the same float back
    header = find_header(rows[:HEAD_ROWS])
    frame = pd.DataFrame(rows[header + 1 :], columns=rows[header], dtype=TEXT)
    return Sheet(numbered(frame, header + 2), title_notes(rows, header))


def read_parquet(path: Path) -> Sheet:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        return Sheet(numbered(file.read().to_pandas()))


def read_labelled(path: Path, reader: str) -> Sheet:
    """A column becomes a factor, in the order of its codes, if every value in it has a label."""
    import pyreadstat

    frame, about = getattr(pyreadstat, reader)(str(path))
    sheet = Sheet(numbered(frame))
    for name, labels in about.variable_value_labels.items():
        present = set(frame[name].dropna()) - {""}
        if present <= set(labels):
            ordered = about.variable_measure.get(name) == "ordinal"
            sheet.frame[name] = labelled_factor(frame[name], labels, ordered)
        elif used := [f"{spelt(code)} = {label}" for code, label in labels.items() if code in present]:
            sheet.notes.append(f"Kept the codes of {name}, as only some have labels ({listed(used)}).")
    return sheet


def labelled_factor(codes: Any, labels: Mapping[Any, str], ordered: bool = False) -> pd.Categorical:
    """Labels of codes that never occur, such as those for kinds of missing value, make no level."""
    present = sorted(set(pd.Series(codes).dropna()) & set(labels))
    levels = list(dict.fromkeys(labels[code] for code in present))
    return pd.Categorical(pd.Series(codes).map({code: labels[code] for code in present}), levels, ordered)
