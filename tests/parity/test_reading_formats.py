"""Excel, Parquet, Stata, SPSS, SAS and R files."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal

from parity.errors import InputError
from parity.reading import read_table, survival_cohort

DATA = pd.DataFrame({"days": [5.0, 12, 7], "died": [1.0, 0, 1], "bili": [0.1, 1.234, 2 / 3], "dose": [2.0, 1, 2]})
DOSES = {1: "low", 2: "high", 9: "not asked"}


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_with_a_title_a_margin_and_numbers_as_text(tmp_path):
    rows = [[], ["Cohort A"], [None, " Days", "died", 365], [None, 5, True, 1.234], [], [None, "12 ", False, 2 / 3]]
    cohort = survival_cohort(workbook(tmp_path / "a.xlsx", data=rows), "days", "died")
    assert cohort.frame.to_dict("list") == {"365": [1.234, 2 / 3], "time": [5, 12], "event": [1, 0]}
    assert cohort.rows.tolist() == [4, 6]


def test_a_point_is_doubtful_in_a_workbook_with_decimal_commas(tmp_path):
    with pytest.raises(InputError, match=r"'1\.814' in row 2"):
        read_table(workbook(tmp_path / "a.xlsx", data=[["days", "bili"], ["1.814", "0,5"], [30, 2]]))


def test_one_of_several_sheets_must_be_chosen(tmp_path):
    path = workbook(tmp_path / "a.xlsx", First=[["a"], [1]], Second=[["a"], [2]])
    assert read_table(path, "second")["a"].tolist() == [2]
    with pytest.raises(InputError, match="First, Second with --table"):
        read_table(path)


def test_parquet_keeps_the_order_of_levels(tmp_path):
    dose = pd.Categorical(["high", "low", "high"], ["low", "mid", "high"], ordered=True)
    DATA.assign(dose=dose).to_parquet(tmp_path / "a.parquet")
    assert_frame_equal(read_table(tmp_path / "a.parquet").reset_index(drop=True), DATA.assign(dose=dose))


@pytest.mark.parametrize(
    ("name", "write", "more"),
    [("a.dta", pyreadstat.write_dta, {}), ("a.sav", pyreadstat.write_sav, {"variable_measure": {"dose": "ordinal"}})],
)
def test_value_labels_become_levels_if_every_value_has_one(tmp_path, name, write, more):
    write(DATA, str(tmp_path / name), variable_value_labels={"dose": DOSES, "days": {5: "first visit"}}, **more)
    dose = pd.Categorical(["high", "low", "high"], ["low", "high"], ordered=bool(more))
    assert_frame_equal(read_table(tmp_path / name).reset_index(drop=True), DATA.assign(dose=dose), check_exact=True)
    assert "5 = first visit" in survival_cohort(tmp_path / name, "days", "died").statement[-1]


def test_sas_transport(tmp_path):
    pyreadstat.write_xport(DATA, str(tmp_path / "a.xpt"))
    assert_frame_equal(read_table(tmp_path / "a.xpt").reset_index(drop=True), DATA, check_exact=True)


@pytest.mark.parametrize("ending", ["xlsx", "parquet", "rds", "RData", "dta", "sav", "sas7bdat", "xpt", "csv.gz"])
def test_a_wrongly_named_file_is_refused(tmp_path, ending):
    DATA.to_csv(tmp_path / f"a.{ending}", compression=None)
    with pytest.raises(InputError, match="damaged, or is not"):
        read_table(tmp_path / f"a.{ending}")


@pytest.fixture(scope="module")
def from_r(r_session, tmp_path_factory):
    folder = tmp_path_factory.mktemp("from_r")
    return folder, r_session.call("write_files", {"folder": str(folder)}, [Path(__file__).with_suffix(".R")])


@pytest.mark.parametrize(("name", "table"), [("cohort.rds", None), ("one.RData", None), ("two.rda", "cohort")])
def test_files_written_by_r(from_r, name, table):
    folder, known = from_r
    cohort = survival_cohort(folder / name, "days", "died", drop="seen,surv", keep_incomplete=True, table=table)
    expected = {
        "score": [*known["score"][:2], np.nan],
        "site": pd.Categorical(["Köln", "Oslo", "bern"], ["Köln", "Oslo", "bern"]),
        "dose": pd.Categorical(["low", "high", "low"], ["low", "mid", "high"]),
        "grade": pd.Categorical(["z", "a", "z"], ["z", "a"], ordered=True),
        "sex": pd.Categorical(["female", "male", "male"], ["male", "female"]),
        "time": [5.0, 12, 30],
        "event": [1, 0, 1],
    }
    assert_frame_equal(cohort.frame, pd.DataFrame(expected), check_exact=True)
    assert cohort.rows.tolist() == [1, 2, 4]


@pytest.mark.parametrize(
    ("name", "choices", "message"),
    [
        ("cohort.rds", {}, "'surv' is a matrix"),
        ("cohort.rds", {"drop": "surv"}, "'seen' holds dates"),
        ("two.rda", {}, "other, cohort with --table"),
        ("two.rda", {"table": "other"}, "'a' is a duplicate"),
        ("vector.rds", {}, "no data frame"),
    ],
)
def test_doubtful_r_files_are_refused(from_r, name, choices, message):
    with pytest.raises(InputError, match=message):
        survival_cohort(from_r[0] / name, "days", "died", **choices)


@pytest.mark.parametrize("name", ["plain.csv", "plain2.csv", "plain.txt"])
def test_text_written_by_r_gives_the_cohort_of_its_rds_with_rs_levels(from_r, name):
    folder, known = from_r
    text, rds = (survival_cohort(folder / each, "days", "died", factors="label").frame for each in (name, "plain.rds"))
    assert_frame_equal(text, rds, check_exact=True)
    assert list(text["label"].cat.categories) == list(known["levels"])
