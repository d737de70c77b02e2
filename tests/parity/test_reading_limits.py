"""Compressed files, and files past a limit."""

import bz2
import gzip
import io
import lzma
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from parity.errors import InputError
from parity.reading import limits, read_table


def zipped(content, *names):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names or ("a.csv", "__MACOSX/._a.csv"):
            archive.writestr(name, content)
    return buffer.getvalue()


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
    "zip": zipped,
}


@pytest.fixture
def a_megabyte(monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 10**6)
    monkeypatch.setattr(limits, "MOST_BZIP2_BYTES", 10**6)


@pytest.mark.usefixtures("a_megabyte")
@pytest.mark.parametrize("ending", PACKERS)
def test_a_compressed_file_is_read_if_whole_and_within_the_limit(tmp_path, ending):
    path, pack = tmp_path / f"a.csv.{ending}", PACKERS[ending]
    path.write_bytes(pack(b"a,b\n1,2\n"))
    assert read_table(path).to_dict("list") == {"a": [1], "b": [2]}
    path.write_bytes(pack(b"a,b\n" + b"1,2\n" * 1000)[:-12])
    with pytest.raises(InputError, match="damaged"):
        read_table(path)
    path.write_bytes(pack(b"a\n" + b"x" * 10**6))
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_table(path)


def test_any_format_may_be_compressed_but_an_archive_holds_one_file(tmp_path):
    pd.DataFrame({"a": [1.5]}).to_stata(tmp_path / "a.dta.gz", write_index=False)
    assert read_table(tmp_path / "a.dta.gz").to_dict("list") == {"a": [1.5]}
    (tmp_path / "a.zip").write_bytes(zipped(b"a\n1\n", "one.csv", "two.csv"))
    with pytest.raises(InputError, match=r"holds one\.csv, two\.csv"):
        read_table(tmp_path / "a.zip")


LONG, WORDY = pd.DataFrame({"a": np.zeros(130_000)}), pd.DataFrame({"a": ["x" * 200] * 6000})
LARGE = {
    "long.parquet": LONG.to_parquet,
    "wordy.parquet": WORDY.to_parquet,
    "long.zsav": lambda path: pyreadstat.write_sav(LONG, path, compress=True),
    "wordy.zsav": lambda path: pyreadstat.write_sav(WORDY, path, compress=True),
    "long.csv": lambda path: LONG.astype(int).to_csv(path, index=False),
    "a.xlsx": lambda path: path.write_bytes(zipped(b" " * 600_000, "xl/a.xml", "xl/b.xml")),
}


@pytest.mark.usefixtures("a_megabyte")
@pytest.mark.parametrize("name", LARGE)
def test_a_small_file_with_too_large_a_table_is_refused(tmp_path, name):
    LARGE[name](tmp_path / name)
    assert (tmp_path / name).stat().st_size < limits.MOST_BYTES
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_table(tmp_path / name)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a," * 100_001 + "\n1\n", "more columns"),
        ("a\n" + "1\n" * 10_000_001, "more rows"),
        ("a\n1\n" + "x" * 5_000_000, "Line 3 is longer"),
    ],
    ids=["wide", "long", "long line"],
)
def test_too_many_columns_or_rows_are_refused(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "a.csv")


@pytest.mark.skipif(sys.platform != "linux", reason="memory is capped only on Linux")
@pytest.mark.parametrize("far", ["XFD1048576", "BZ1000000"])
def test_a_far_cell_is_refused_unless_another_sheet_is_chosen(tmp_path, far):
    book = openpyxl.Workbook()
    book.active["A1"], book.active[far] = "a", 1
    other = book.create_sheet("other")
    other["A1"], other["A2"] = "b", 2
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="stray cells"):
        read_table(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx", "other").to_dict("list") == {"b": [2]}
