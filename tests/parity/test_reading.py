"""Text files and data frames, as people save them."""

from argparse import ArgumentParser

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from parity.cli.options import add_data
from parity.errors import InputError
from parity.procedures.usage import CLASS_ROLES, SURVIVAL_ROLES
from parity.reading import class_cohort, cohort_from, find_column, read_table, survival_cohort

PLAIN = "days,died,bili,site\n5,1,0.5,Köln\n12,0,1.25,Oslo\n7,1,2.125,Köln\n30,0,3,Bern\n"
EXPECTED = pd.DataFrame(
    {
        "bili": [0.5, 1.25, 2.125, 3],
        "site": pd.Categorical(["Köln", "Oslo", "Köln", "Bern"], ["Bern", "Köln", "Oslo"]),
        "time": [5.0, 12, 7, 30],
        "event": [1, 0, 1, 0],
    }
)
HEADER, *LINES = PLAIN.splitlines()
SEMICOLONS = PLAIN.replace(",", ";").replace(".", ",")


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def patients(**columns):
    rows = len(next(iter(columns.values())))
    return pd.DataFrame({"days": np.arange(rows) + 1.0, "died": np.resize([1, 0], rows), "age": 50.0} | columns)


SAME = {
    "plain": PLAIN,
    "semicolons": SEMICOLONS,
    "semicolons and points": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "Unicode text": PLAIN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "carriage returns": PLAIN.replace("\n", "\r"),
    "no last newline": PLAIN.strip(),
    "blank rows": "\n" + PLAIN.replace("\n", "\n\n,,,\n  \n"),
    "title": "Cohort A, 2020\n\n" + PLAIN,
    "padded title": "Cohort A;;;\nExported;by;hand;\n" + SEMICOLONS,
    "Excel's separator line": "sep=;\n" + SEMICOLONS,
    "spaces": PLAIN.replace(",", " ,\N{NO-BREAK SPACE}"),
    "spaces before quotes": PLAIN.replace(",Köln", ', "Köln"'),
    "upper case": PLAIN.replace("days,died", "DAYS,Died"),
    "empty columns": PLAIN.replace("\n", ",,\n"),
    "a separator after each row": "\n".join([HEADER, *(line + "," for line in LINES)]),
    "a separator after one row": PLAIN.replace("Oslo", "Oslo,"),
    "write.csv": "\n".join(['"",' + HEADER, *(f'"{at}",{line}' for at, line in enumerate(LINES))]),
    "write.table": "\n".join([HEADER, *(f'"{at}",{line}' for at, line in enumerate(LINES))]).replace(",", " "),
    "yes and no": PLAIN.replace(",1,", ",YES,").replace(",0,", ",no,"),
    "true and false": PLAIN.replace(",1,", ",True,").replace(",0,", ",FALSE,"),
}


@pytest.mark.parametrize("form", SAME)
def test_the_way_a_file_was_saved_changes_nothing(saved, form):
    assert_frame_equal(survival_cohort(saved(SAME[form]), "days", "died").frame, EXPECTED, check_exact=True)


REFUSED = {
    "empty": ("\n \n", "It is empty"),
    "only names": (HEADER, "no rows of data"),
    "no names": ("1,0,2\n3,1,4\n", "Row 1 holds numbers"),
    "Latin-1": (PLAIN.encode("latin-1"), "line 2 is not UTF-8"),
    "binary": (b"PK\x03\x04\0\0", "not UTF-8 text"),
    "short row": ("Title\n\n" + PLAIN.replace("1.25,", ""), "Row 5 has 3 cells"),
    "long row": (PLAIN.replace("1.25", "1,25"), "Row 3 has 5 cells"),
    "a name too few": (PLAIN.replace(",bili", ""), "Row 2 has 4 cells"),
    "open quote": (PLAIN.replace("Oslo", '"Oslo'), "Row 3 opens a quotation mark"),
    "duplicate": (PLAIN.replace("site", "bili "), "'bili' is a duplicate: columns 3 and 4"),
    "no name": (PLAIN.replace("bili", ""), "Column 3 holds values but has no name"),
    "misspelt": (PLAIN.replace("days", "day"), "Did you mean 'day'"),
    "negative time": ("\n" + PLAIN.replace("12", "-12"), "negative time, -12, in row 4"),
    "word for a time": (PLAIN.replace("12", "lost"), "'days'.*row 3 has 'lost'"),
    "stray word": (PLAIN.replace("1.25", "<0.1"), "'bili'.*row 3 has '<0.1'.*--factors bili"),
    "infinite": (PLAIN.replace("1.25", "Inf"), "infinite value, inf, in row 3"),
    "no events": (PLAIN.replace(",1,", ",0,"), "'died' has no events"),
    "1 and 2": (PLAIN.replace(",0,", ",2,"), r"1 \(2\), 2 \(2\).*--event-value"),
    "two spellings": (PLAIN.replace("Oslo", "köln"), "'Köln' and, in row 3, 'köln'"),
    "a full stop": (PLAIN.replace("Oslo", "Köln."), "'Köln' and, in row 3, 'Köln.'"),
    "totals": (PLAIN + "\n".join(LINES) + "\n108,4,13.75,Total\n", "Row 10 holds the totals"),
    "thousands comma": (PLAIN.replace("12,", '"1,200",'), "'1,200' in row 3.*thousands"),
    "thousands point": (SEMICOLONS.replace("12;", "1.200;"), "'1.200' in row 3.*thousands"),
    "thousands point alone": ("days;died;age\n1.200;1;50\n30;0;60\n", "'1.200' in row 2.*thousands"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_a_doubtful_file_is_refused_with_the_cause(saved, form):
    content, message = REFUSED[form]
    with pytest.raises(InputError, match=message):
        survival_cohort(saved(content), "days", "died")


def test_a_doubtful_column_matters_only_if_used(saved):
    path = saved('days,died,age,cost\n5,1,50,"1,200"\n6,0,60,7\n')
    assert list(survival_cohort(path, "days", "died", drop=["COST"]).frame) == ["age", "time", "event"]
    with pytest.raises(InputError, match="thousands"):
        read_table(path)


@pytest.mark.parametrize("separator", ",;\t")
def test_another_column_does_not_show_that_commas_are_decimal(saved, separator):
    path = saved('days|died|age|code\n950|1|50|"1,2"\n"1,234"|0|60|3\n'.replace("|", separator))
    for drop in ("code", "age"):
        with pytest.raises(InputError, match=r"'days' has '1,234' in row 3"):
            survival_cohort(path, "days", "died", drop=drop)


@pytest.mark.parametrize("separator", ",\t")
def test_another_column_casts_no_doubt_on_a_decimal_point(saved, separator):
    table = read_table(saved('a|b|c\n1.234|"0,5"|"1,234"\n2.125|3|"0,5"\n'.replace("|", separator)))
    assert table.to_dict("list") == {"a": [1.234, 2.125], "b": [0.5, 3], "c": [1.234, 0.5]}


def test_a_point_between_tabs_is_doubtful_beside_whole_numbers(saved):
    with pytest.raises(InputError, match=r"'1\.234' in row 3"):
        read_table(saved("a\tb\n950\t1\n1.234\t2\n"))


def test_codes_named_as_factors_keep_their_spelling(saved):
    path = saved("days,died,icd\n1,1,250.1\n2,0,250.10\n3,1,008\n4,0,8\n")
    assert survival_cohort(path, "days", "died", factors="icd").frame["icd"].tolist() == ["250.1", "250.10", "008", "8"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("opened", "closed", "row"),
    [("Oslo", "2.125,Köln", 3), ("1.25", "2.125", 3), ("12,", "\n7", 3), ("site", "0.5,Köln", 1)],
)
def test_stray_quotes_that_join_two_rows_are_refused(saved, newline, opened, closed, row):
    text = PLAIN.replace(opened, '"' + opened, 1).replace(closed, closed + '"').strip()
    with pytest.raises(InputError, match=f"Row {row} opens a quotation mark"):
        read_table(saved(text.replace("\n", newline)))


def test_a_cell_of_two_lines_is_read_and_pointed_out(saved):
    cohort = survival_cohort(saved(PLAIN.replace("Oslo", '"Oslo,\nNorway' + "." * 200_000 + '"')), "days", "died")
    assert len(cohort.frame) == 4
    assert "spans two or more lines in 1 row: 3" in cohort.statement[-1]


def test_what_is_not_a_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="folder"):
        read_table(tmp_path)
    with pytest.raises(InputError, match="no such file"):
        read_table(tmp_path / "absent.csv")


def test_numbers_are_read_to_the_last_bit(saved):
    numbers = np.exp(np.random.default_rng(1).normal(0, 30, 5000)).tolist()
    assert read_table(saved("\n".join(["x", *map(repr, numbers)])))["x"].tolist() == numbers


def test_words_for_missing_spare_real_labels(saved):
    table = read_table(saved("x,gene\n1,null\nNA,None\n.,NA\nnull,wild\n#N/A,wild\n"))
    assert table["x"].isna().tolist() == [False, True, True, True, True]
    assert table["gene"].isna().tolist() == [False, False, True, False, False]


def test_the_statement_accounts_for_every_row(saved):
    path = saved("Title\n" + PLAIN + "\n9,,1,Oslo\n9,1,NA,Oslo\n")
    cohort = survival_cohort(path, "days", "died")
    assert cohort.rows.tolist() == [3, 4, 5, 6]
    assert cohort.statement == (
        "Rows: 4 used of 6, 2 dropped.",
        "Dropped 1 row lacking the outcome: died (1). Row numbers: 8.",
        "Dropped 1 row lacking a predictor: bili (1). Row numbers: 9.",
        "Events: 2, where died is 1. Censored: 2, where it is 0.",
        "Predictors: 2. Factors: site (Bern, Köln, Oslo).",
        "Skipped 1 row above the names in row 2.",
    )
    assert survival_cohort(path, "days", "died", keep_incomplete=True).rows.tolist() == [3, 4, 5, 6, 9]
    assert survival_cohort(path, "days", "died", predictors=[]).rows.tolist() == [3, 4, 5, 6, 9]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([f"P{at}" for at in range(24)], "looks like an ID"),
        (pd.Categorical([f"P{at // 2}" for at in range(24)]), "looks like an ID"),
        (["2020-01-31", "3/2/2020"] * 12, "holds dates"),
        (pd.date_range("2020-01-01", periods=24), "holds dates"),
        ([f"{at}%" for at in range(12)] * 4, "row 1 has '0%'"),
    ],
)
def test_unlikely_factors_are_pointed_out_until_asked_for(values, message):
    data = patients(odd=values)
    with pytest.raises(InputError, match=f"'odd'.*{message}"):
        survival_cohort(data, "days", "died")
    assert survival_cohort(data, "days", "died", factors=["odd"]).frame["odd"].dtype == "category"


def test_a_numeric_id_is_pointed_out():
    assert "predictor no looks like an ID" in survival_cohort(patients(no=range(20)), "days", "died").statement[-1]


def test_age_groups_are_a_factor_and_numeric_levels_go_by_size():
    data = patients(group=["<40", "40-59", "60+"] * 2, dose=[10, 9, 2.5] * 2)
    frame = survival_cohort(data, "days", "died", factors="dose").frame
    assert list(frame["group"].cat.categories) == ["40-59", "60+", "<40"]
    assert list(frame["dose"].cat.categories) == ["2.5", "9", "10"]


@pytest.mark.parametrize(
    ("codes", "value", "events"),
    [
        ([1, 2, 2], 2, [0, 1, 1]),
        ([0, 1, 2], "1,2", [0, 1, 1]),
        ([0, 1, 2], ["2.0"], [0, 0, 1]),
        ([0, 1, 1], 0, [1, 0, 0]),
        (["Dead", "alive", "dead"], "DEAD", [1, 0, 1]),
        (["dead, cancer", "alive", "dead"], "dead, cancer", [1, 0, 0]),
    ],
)
def test_event_values(codes, value, events):
    assert survival_cohort(patients(died=codes), "days", "died", event_value=value).frame["event"].tolist() == events


def test_an_event_value_that_never_occurs_is_refused():
    with pytest.raises(InputError, match="never holds '3'"):
        survival_cohort(patients(died=[0, 1, 2]), "days", "died", event_value="1,3")


@pytest.mark.parametrize(
    ("values", "value", "levels", "codes"),
    [
        ([1, 0, 1], None, ["0", "1"], [1, 0, 1]),
        (["Yes", "no", "yes"], None, ["no", "Yes"], [1, 0, 1]),
        (pd.Categorical(["yes", "no", "no"], ["yes", "unsure", "no"]), None, ["no", "yes"], [1, 0, 0]),
        (["case", "control", "case"], "case", ["control", "case"], [1, 0, 1]),
        (["b", "c", "a"], None, ["a", "b", "c"], [1, 2, 0]),
        (["b", "c", "a"], "a,c", ["b", "a or c"], [0, 1, 1]),
    ],
)
def test_classes(values, value, levels, codes):
    y = class_cohort(patients(result=values), "result", event_value=value).frame["y"]
    assert (list(y.cat.categories), y.cat.codes.tolist()) == (levels, codes)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["dead", "alive"], "--event-value"),
        ([1, 2], "--event-value"),
        ([1, 1], "one class"),
        (["dead", "dead"], "one class"),
        ([0.5, 1.5, 2.5], "measurement"),
        (["0", "1", "?"], "row 3 has '\\?'"),
    ],
)
def test_doubtful_classes_are_refused(values, message):
    with pytest.raises(InputError, match=message):
        class_cohort(patients(result=values), "result")


def test_a_predictor_may_have_an_outcomes_name_and_the_data_is_untouched():
    data = patients(time=[7, 8], y=[" a", "b"]).set_axis(["p", "q"])
    before = data.copy()
    frame = survival_cohort(data, "days", "died").frame
    assert (frame["time.1"].tolist(), frame["time"].tolist()) == ([7, 8], [1, 2])
    assert class_cohort(data, "died").frame["y.1"].tolist() == ["a", "b"]
    assert_frame_equal(data, before)


def test_names_that_differ_only_in_case_must_be_typed_exactly():
    assert find_column(["Age", "AGE"], "AGE") == "AGE"
    with pytest.raises(InputError, match="'Age' or 'AGE'"):
        find_column(["Age", "AGE"], "age")


def test_options_choose_the_columns(saved):
    survival, classes = ArgumentParser(), ArgumentParser()
    add_data(survival, SURVIVAL_ROLES)
    add_data(classes, CLASS_ROLES)
    path = str(saved(PLAIN))
    options = survival.parse_args([path, "--time", "days", "--event", "died", "--predictors", "Site, bili"])
    assert list(cohort_from(options).frame) == ["site", "bili", "time", "event"]
    assert list(cohort_from(options, predictors=[]).frame) == ["time", "event"]
    with pytest.raises(InputError, match="is the outcome"):
        cohort_from(options, predictors=["days"])
    options = classes.parse_args([path, "--outcome", "died", "--drop", "days", "--drop", "site"])
    assert list(cohort_from(options).frame) == ["bili", "y"]
