"""Excel, Parquet, Stata, SPSS, SAS and R files."""

import struct
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal

from parity.comparing.user_cases import make_case
from parity.errors import InputError
from parity.reading import class_cohort, read_table, survival_cohort
from parity.reading.tables import load

CODES = ["250.1", "250.10", "008", "8"]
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


@pytest.mark.parametrize("ending", ["xlsx", "parquet", "rds", "RData", "dta", "sav", "sas7bdat", "xpt", "csv.zip"])
def test_a_wrongly_named_file_is_refused(tmp_path, ending):
    DATA.to_csv(tmp_path / f"a.{ending}", compression=None)
    with pytest.raises(InputError, match="damaged, or is not"):
        read_table(tmp_path / f"a.{ending}")


@pytest.fixture(scope="module")
def from_r(r_session, tmp_path_factory):
    folder = tmp_path_factory.mktemp("from_r")
    return folder, r_session.call("write_files", {"folder": str(folder)}, [Path(__file__).with_suffix(".R")])


@pytest.mark.parametrize(
    ("name", "table"), [("cohort.rds", None), ("one.RData", None), ("two.rda", "cohort"), ("models.RData", "cohort")]
)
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
        ("long.rds", {}, "more rows than the limit"),
        ("wide.rds", {}, "more columns than the limit"),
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


@pytest.mark.parametrize("name", ["coded.rds", "zstd.rds"])
def test_text_and_user_missing_values_from_r(from_r, name):
    sheet = load(from_r[0] / name, None)
    frame = survival_cohort(sheet, "days", "status", event_value=1, factors="icd", keep_incomplete=True).frame
    assert frame["event"].tolist() == [1, 0, 1]
    assert sheet.frame["icd"].tolist() == CODES
    assert sheet.frame["age"].fillna(-1).tolist() == [50, -1, 60, -1]
    assert sheet.frame["arm"].cat.codes.tolist() == [0, -1, 1, 0]
    if "spelt" in sheet.frame:
        assert sheet.frame["spelt"].fillna("").tolist() == ["1e+05", "", "0.333333333333333", "2"]


TEXTS = pd.DataFrame({"days": [1.0, 2, 3, 4], "died": [1.0, 0, 1, 0], "icd": CODES})
WRITERS = {
    "a.parquet": pd.DataFrame.to_parquet,
    "a.dta": pyreadstat.write_dta,
    "a.sav": pyreadstat.write_sav,
    "a.xpt": pyreadstat.write_xport,
}


@pytest.mark.parametrize("name", WRITERS)
def test_text_stays_text(tmp_path, name):
    data = TEXTS.assign(region=["NA", "EU", ".", '"EU"'], flag=["true", "false"] * 2)
    WRITERS[name](data, str(tmp_path / name))
    for source in (tmp_path / name, data, pa.table(data)):
        frame = survival_cohort(source, "days", "died").frame
        assert frame.iloc[:, :3].to_dict("list") == data.iloc[:, 2:].to_dict("list")
        assert class_cohort(source, "icd", event_value="250.1").frame["y"].cat.codes.tolist() == [1, 0, 0, 0]


def test_codes_in_a_workbook_stay_text_and_its_numbers_are_never_doubtful(tmp_path):
    rows = [["icd", "x"], *zip(CODES, [1.234, 950, "0,5", "NA"], strict=True)]
    table = read_table(workbook(tmp_path / "a.xlsx", data=rows))
    assert (table["icd"].tolist(), table["x"].dropna().tolist()) == (CODES, [1.234, 950, 0.5])


def test_many_numbers_stored_as_text_serve_as_times_but_not_silently_as_a_predictor():
    data = pd.DataFrame({"days": map(str, range(60)), "died": 1, "age": [str(40 + at % 12) for at in range(60)]})
    assert survival_cohort(data, "days", "died", predictors=[]).frame["time"].tolist() == list(range(60))
    with pytest.raises(InputError, match=r"'age' is text.*Store them as numbers"):
        survival_cohort(data, "days", "died")


@pytest.mark.parametrize("index", ["days", ["dose", "days"]])
def test_a_named_index_is_data(tmp_path, index):
    DATA.set_index(index).to_parquet(tmp_path / "a.parquet")
    for source in (tmp_path / "a.parquet", DATA.set_index(index), DATA.set_index(index, drop=False)):
        frame = survival_cohort(source, "days", "died").frame
        assert (frame["time"].tolist(), frame["dose"].tolist()) == ([5, 12, 7], [2, 1, 2])


@pytest.mark.parametrize("name", ["a.dta", "a.sav"])
def test_a_labelled_event_is_named_by_its_code_or_its_label(tmp_path, name):
    labels = {"died": {0: "Alive", 1: "Dead"}, "dose": {1: "Dead", 2: "Dead"}}
    WRITERS[name](DATA, str(tmp_path / name), variable_value_labels=labels)
    for value in (1, "1.0", "dead"):
        assert survival_cohort(tmp_path / name, "days", "died", event_value=value).frame["event"].tolist() == [1, 0, 1]
    assert class_cohort(tmp_path / name, "died", event_value=0).frame["y"].cat.categories[1] == "Alive"
    with pytest.raises(InputError, match="code 2 also has the label 'Dead'"):
        survival_cohort(tmp_path / name, "days", "dose", event_value=1)


def test_a_transport_file_from_windows(tmp_path):
    path = tmp_path / "a.xpt"
    pyreadstat.write_xport(DATA.assign(site="K#ln"), str(path), column_labels={"bili": "#mol/l"})
    path.write_bytes(path.read_bytes().replace(b"#mol", b"\xb5mol").replace(b"K#ln", b"K\xf6ln"))
    assert read_table(path)["site"].tolist() == ["Köln"] * 3


@pytest.mark.parametrize(
    ("name", "form", "new_year"),
    [("a.sav", "DATE11", 12_219_379_200), ("a.dta", "%td", 3653), ("a.xpt", "DATE9.", 3653)],
)
def test_a_date_out_of_range_is_missing(tmp_path, name, form, new_year):
    WRITERS[name](DATA.assign(seen=[new_year, 1e15, np.nan]), str(tmp_path / name), variable_format={"seen": form})
    assert read_table(tmp_path / name)["seen"].dropna().tolist() == [pd.Timestamp("1970-01-01")]


def test_a_binary_workbook_with_a_chart_sheet(tmp_path):
    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128]) + bytes([len(body)]) + body

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    kinds = ("chartsheet", "worksheet")
    listing = b"".join(record(0x9C, bytes(8) + text(kind) + text(kind)) for kind in kinds)
    links = "".join(f'<Relationship Id="{kind}" Target="{kind}s/sheet1.bin"/>' for kind in kinds)
    cells = record(0, bytes(17)) + record(6, bytes(8) + text("days"))
    cells += record(0, struct.pack("<I13x", 1)) + record(5, struct.pack("<8xd", 7))
    with zipfile.ZipFile(tmp_path / "a.xlsb", "w") as book:
        book.writestr("xl/workbook.bin", listing + record(0x90) + record(0x9D) + record(0x84))
        book.writestr("xl/_rels/workbook.bin.rels", f"<Relationships>{links}</Relationships>")
        book.writestr("xl/chartsheets/sheet1.bin", record(0x81) + record(0x82))
        book.writestr("xl/worksheets/sheet1.bin", record(0x94, bytes(16)) + record(0x91) + cells + record(0x92))
    assert read_table(tmp_path / "a.xlsb").to_dict("list") == {"days": [7]}


@pytest.mark.parametrize("odd", [[[1], [2], [3]], [b"\xff"] * 3, [1j] * 3, pd.period_range("2020", periods=3)])
def test_a_column_of_another_type_matters_only_if_used(odd):
    assert len(survival_cohort(DATA.assign(odd=odd), "days", "died", drop="odd").frame) == 3
    with pytest.raises(InputError, match="'odd'"):
        survival_cohort(DATA.assign(odd=odd), "days", "died")


def test_polars_factors_have_the_levels_that_r_would_give(tmp_path):
    labels = ["z", "a", "z"]
    data = pl.from_pandas(DATA).with_columns(
        met=pl.Series(labels, dtype=pl.Categorical), given=pl.Series(labels, dtype=pl.Enum(["z", "m", "a"]))
    )
    data.write_parquet(tmp_path / "a.parquet")
    expected = pd.DataFrame({"met": pd.Categorical(labels), "given": pd.Categorical(labels, ["z", "m", "a"])})
    for source in (data, tmp_path / "a.parquet"):
        assert_frame_equal(
            survival_cohort(source, "days", "died", predictors="met,given").frame[["met", "given"]], expected
        )


def test_a_file_that_crashes_its_reader_is_damaged(tmp_path, monkeypatch):
    (tmp_path / "pyreadstat.py").write_text("import os; os._exit(139)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    pyreadstat.write_sav(DATA, str(tmp_path / "a.sav"))
    with pytest.raises(InputError, match=r"damaged.*crashed"):
        read_table(tmp_path / "a.sav")


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.table])
def test_compare_takes_polars_and_arrow_tables(convert):
    case, _ = make_case("survival-curve", convert(DATA), {"time": "days", "event": "died"}, {}, 1, False)
    assert case.data["scored"].to_dict("list") == {"time": [5, 12, 7], "event": [1, 0, 1]}
