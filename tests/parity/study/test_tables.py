import re

import numpy as np
import pandas as pd
import pytest

from parity.cli import main
from parity.ground.files import DATA_FOLDER
from parity.study.statistics import baseline_table
from parity.study.tables import with_fixed_decimals


@pytest.mark.parametrize(
    ("name", "values", "texts"),
    [
        ("test", [1.0, 0.32, 0.00449, -0.0001, np.nan], ["1.000", "0.320", "0.004", "0.000", "undefined"]),
        ("tn", [0, 7, 2747], ["0", "7", "2,747"]),
        ("df", [2.0, 1194.0, np.nan], ["2", "1,194", "undefined"]),
        ("f", [12345.678, 0.5], ["12,345.68", "0.50"]),
        ("p_value", [0.5, 0.001, 0.0009, 1e-200], ["0.500", "0.001", "<0.001", "<0.001"]),
        ("level", ["1.50", "2"], ["1.50", "2"]),
    ],
)
def test_a_column_has_one_number_of_decimals(name, values, texts):
    assert [str(cell) for cell in with_fixed_decimals(pd.DataFrame({name: values}))[name]] == texts


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([1, 2, 3, 10, 20, 30], ["2.0 (1.5 to 2.5)", "20.0 (15.0 to 25.0)"]),
        ([0, 2, 4, 1e5, 3e5, 5e5], ["2 (1 to 3)", "300000 (200000 to 400000)"]),
        ([0, 2e-5, 4e-5, 0, 0, 0], ["0.00002 (0.00001 to 0.00003)", "0.00000 (0.00000 to 0.00000)"]),
    ],
)
def test_a_predictors_quartiles_share_their_decimals(values, texts):
    table = baseline_table(pd.DataFrame({"x": values, "y": pd.Categorical(list("aaabbb"))}))
    assert table.loc[0, ["outcome a", "outcome b"]].tolist() == texts


@pytest.mark.parametrize(
    ("command", "data", "table", "column"),
    [
        ("survival --time time --event event --folds 3 --set ntree=10", "veteran", "summary", "test"),
        ("boosting --outcome y --set iter=5", "TRACE", "variability", "median"),
    ],
)
def test_tables_are_rounded_for_reading_but_not_in_their_files(tmp_path, capsys, command, data, table, column):
    running = ["--repeats", "1", "--jobs", "1", "--out", str(tmp_path)]
    assert main(["study", *command.split(), str(DATA_FOLDER / f"{data}.csv"), *running]) == 0
    printed, stored = capsys.readouterr().out, pd.read_csv(tmp_path / f"{table}.csv")[column].dropna()
    assert (stored != stored.round(10)).any()
    assert all(f" {value:.3f} " in printed for value in stored)

    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(f'<td class="number">{value:.3f}</td>' in page for value in stored)
    for html in re.findall(r"<table>.*?</table>", page, re.DOTALL):
        rows = [re.findall(r'<td class="(\w+)">(.*?)</td>', row) for row in html.split("<tr>")[2:]]
        for cells in zip(*rows, strict=True):
            numbers = [text for kind, text in cells if kind == "number" and text != "undefined"]
            assert len({len(text.partition(".")[2]) for text in numbers}) <= 1
