import json
import re
from decimal import Decimal

import pandas as pd
import pytest

from parity.cli import main
from tests.pyimpl.worked_example import RISK, Y, survival_at

TIMES = range(1, 7)
FRAME = pd.DataFrame({"days": Y["time"], "died": Y["event"].astype(int), "score": RISK}).assign(
    **{f"S_{time}": survival_at([time])[:, 0] for time in TIMES},
    **{f"F{time}.0": 1 - survival_at([time])[:, 0] for time in TIMES},
)


@pytest.fixture
def explain(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, frame=FRAME):
        frame.to_csv("data.csv", index=False)
        metric, *options = line.split()
        status = main(["explain", metric, "data.csv", "--time", "days", "--event", "died", *options])
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("line", "status", "expected"),
    [
        ("concordance --risk SCORE", 0, r"harrell +0\.887097 +0\.112903"),
        ("concordance --risk score --value 13.24%", 0, r"randomForestSRC\+complement = 13\.2353%.*1 - C"),
        ("concordance --risk score --value 0.886", 3, r"No convention gives 0\.886. The nearest(?s:.*)more digits"),
        ("concordance --risk score --value 0.8870001", 1, r"The nearest are:\n  harrell(?s:.*)readings were tried"),
        ("concordance --risk score --horizon 1", 0, r"harrell +1\.000000(?s:.*)ipcw +not computed. No pair"),
        ("brier --survival S_*", 0, r"pec +0\.166942(?s:.*)pec-cox +not computed. .*--predictors"),
        ("brier --risk F* --predictors score", 0, r"pec-cox +0\.150644"),
        ("brier --survival S_5,S_1,S_2,S_4 --value 0.8784", 0, r"randomForestSRC\+area"),
        ("brier --survival S_* --at 2 --value 27.09", 0, r"scikit-survival = 27\.0880%"),
        ("brier --survival S_2 --times 2", 0, r"pec +0\.234912"),
        ("brier --survival S_* --start 1.5 --horizon 4.5 --value 0.170104", 0, r"pec\+r-defects"),
        ("concordance --risk score --value 0,7", 2, "not a figure"),
        ("concordance --risk score --between harrell nobody", 2, "Choose from harrell"),
        ("concordance --risk score --between uno uno+train-weights", 2, "give --train"),
        ("concordance --risk score --horizon 0.5", 2, "No pair of rows is comparable"),
        ("brier --survival F*", 2, "use --risk"),
        ("brier --survival score --times 1", 2, "no probability, 8, in row 2"),
        ("brier --survival score", 2, "does not hold one time"),
        ("brier --survival S_* --times 1,2", 2, "one for each"),
        ("brier --survival S_* --at 2.5", 2, "no predictions at time 2.5"),
    ],
)
def test_what_the_command_says(explain, line, status, expected):
    found, output = explain(line)
    assert found == status
    assert re.search(expected, output), output


def test_numbered_columns_are_not_taken_for_times(explain):
    status, output = explain("brier --survival V*", FRAME.rename(columns=lambda name: name.replace("S_", "V")))
    assert (status, "--times" in output) == (2, True)


def test_printed_steps_add_up_and_name_the_rows_of_the_file(explain):
    incomplete = FRAME.iloc[:2].assign(days=[None, 1], score=[1, None])
    _, output = explain("concordance --risk score --between harrell pec", pd.concat([incomplete, FRAME]))
    *terms, total = map(Decimal, re.findall(r"^[ =]?([+-]?0\.\d{6})  ", output, re.MULTILINE))
    assert (terms[0], sum(terms), total) == (Decimal("0.887097"), total, Decimal("0.790433"))
    assert "rows 5 and 7: credit 0.5 -> credit 1" in output  # 2 and 4 of the example, below a header and two rows
    assert "Scored: 10." in output


def test_training_rows_give_the_weights_of_the_packages_that_use_them(explain):
    FRAME.assign(died=1).to_csv("train.csv", index=False)  # no censoring, so every weight is 1
    _, output = explain("concordance --risk score --train train.csv")
    for label, value in [("ipcw", "0.887097"), ("ipcw+test-weights", "0.810155"), ("\nuno", "0.789050")]:
        assert re.search(f"{re.escape(label)} +{value}", output)


def test_reports(explain, tmp_path):
    explain(
        "brier --survival S_* --value 0.9000001 --between pec scikit-survival --json a.json --junit a.xml --html a.html"
    )
    (verdict,) = json.loads((tmp_path / "a.json").read_text())["verdicts"]
    assert (verdict["status"], verdict["matches"]) == ("unexplained", [])
    assert verdict["figures"][0]["value"] == verdict["steps"][0]["before"] == pytest.approx(0.166942)
    assert "<failure" in (tmp_path / "a.xml").read_text()
    assert "From pec to scikit-survival" in (tmp_path / "a.html").read_text()
