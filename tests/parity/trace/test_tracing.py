"""parity trace on whole scripts."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from parity.cli import main
from parity.trace.documents import code_of
from parity.trace.page import without_data
from pyimpl import ClassificationTree
from rbridge import default_environment

HERE = Path(__file__).parent
CALL = re.compile(
    r"\b(rfsrc|predict|vimp|max\.subtree|(?:cv\.|prune\.|misclass\.)?tree|prune\.misclass|ada|varplot|coxph)[(,]"
)
TREE = "library(tree)\nfit <- tree(Species ~ ., iris)\n"


def traced(script, *options):
    status = main(["trace", str(script), "--json", str(script.with_suffix(".json")), *map(str, options)])
    return status, json.loads(script.with_suffix(".json").read_text())["verdicts"]


@pytest.fixture
def trace(tmp_path):
    def run(code, *options, name="script.R"):
        (tmp_path / name).write_text(code)
        return traced(tmp_path / name, *options)

    return run


@pytest.mark.live
def test_every_call_gets_a_verdict_at_its_line_and_the_script_is_unchanged(tmp_path, chromium):
    for name in ("models.R", "helpers.R"):
        shutil.copy(HERE / name, tmp_path)
    status, verdicts = traced(tmp_path / "models.R", "--html", tmp_path / "page.html")
    expected = [
        (name, number, call[1], "# not covered" in line)
        for name in ("models.R", "helpers.R")
        for number, line in enumerate((HERE / name).read_text().splitlines(), 1)
        if not line.startswith("suppress") and (call := CALL.search(line))
    ]
    found = [(each["file"], each["line"], each["function"], each["status"] == "not covered") for each in verdicts]
    assert (status, sorted(found)) == (3, sorted(expected))
    assert {each["status"] for each in verdicts} == {"identical", "within tolerance", "not covered"}
    by_line = {each["line"]: each for each in verdicts if each["file"] == "models.R"}
    assert [by_line[line]["calls"] for line in (18, 23, 48, 52)] == [12, 12, 2, 2]
    assert [by_line[line]["drew"] for line in (40, 41)] == [False, True]
    assert ("R ignores the argument tree.err." in by_line[7]["notes"], by_line[7]["not_judged"]) == (
        True,
        ["proximity"],
    )
    assert by_line[7]["corrections"][0]["output"] == "oob_error"
    assert "5.1" not in by_line[31]["evidence"]["call"]  # do.call puts the rows in the call

    with_us, environment = (tmp_path / "results.txt").read_text(), default_environment()
    subprocess.run([environment.rscript, "models.R"], cwd=tmp_path, env=environment.script_variables(), check=True)
    assert (tmp_path / "results.txt").read_text() == with_us

    rows = chromium(tmp_path / "page.html").rows
    assert ["9", "ranking <- vimp(fit)", "within tolerance", "vimp, with a figure that R gets wrong"] in rows


@pytest.mark.live
def test_a_difference_in_one_round_of_a_loop_is_found(trace, monkeypatch):
    right = ClassificationTree.predict_proba
    monkeypatch.setattr(
        ClassificationTree, "predict_proba", lambda self, X: right(self, X) * (1 + 1e-9 * (len(X) == 3))
    )
    status, (fit, loop) = trace(TREE + "for (n in 1:5) predict(fit, iris[1:n, ])\n")
    assert (status, fit["status"], loop["status"], loop["calls"]) == (1, "identical", "differs", 5)
    assert loop["notes"] == ["Of these calls: 4 identical, 1 differs. This is call 3."]


@pytest.mark.live
@pytest.mark.parametrize(
    ("code", "line", "words", "n_calls"),
    [
        (TREE + "f <- function() {\n  1\n  stop('no such thing')\n}\nf()\n", 5, "R stopped here: no such thing", 1),
        (TREE + "\nx <- (1 +* 2)\n", 4, "unexpected", 1),
        (TREE + "quit(status = 2)\n", 3, "quit with status 2", 1),
        (TREE + "quit()\nfit <- tree(Species ~ ., iris)\n", 3, "before its end", 1),
        (TREE + "repeat {}\n", 3, "stopped here after 4 s", 1),
        ("x <- mean(1:3)\n", 1, "no call", 0),
        (TREE + "library(nosuchpackage)\nnosuchother::f()\n", 1, "--packages nosuchpackage,nosuchother", 0),
    ],
)
def test_a_script_that_does_not_end_well_is_no_pass(trace, code, line, words, n_calls):
    status, (*calls, last) = trace(code, *["--timeout", 4] * ("repeat" in code))
    assert (status, last["status"], last["line"], len(calls)) == (3, "not run", line, n_calls)
    assert words in last["reason"]


@pytest.mark.live
def test_a_document_keeps_its_line_numbers_and_caret_is_seen_through(trace):
    chunks = [
        "```{r setup}\nset.seed(1); two <- droplevels(iris[51:150, ])\n```",
        "```{r, eval=FALSE}\nstop()\n```\n```{python}\n1 +\n```\n```{r}\n#| eval: false\nstop()\n```",
        '```{r}\ngrid <- data.frame(iter = 3, maxdepth = 1, nu = 0.1)\nfit <- caret::train(Species ~ ., two, "ada", '
        'tuneGrid = grid, trControl = caret::trainControl("cv", 2))\n```',
    ]
    status, verdicts = trace("# Title\n\n" + "\nText\n".join(chunks) + "\n", name="report.Rmd")
    assert (status, {each["line"] for each in verdicts}) == (0, {20})
    assert sum(each["calls"] for each in verdicts if each["function"] == "ada") == 3


def test_inline_code_is_named_as_not_run():
    assert code_of("The error is `r error`.\n```{r}\nx\n```\n") == ("\n\nx\n\n\n", ("the document's inline R code",))


def test_rows_typed_into_a_script_stay_off_the_page():
    ages = ", ".join(map(str, range(40, 60)))
    code = f"age <- c({ages})\nd <- read.table(text = 'a b\n1 x\n2 y')\nc(1, 2, 3) # it's 4\n"
    assert (
        without_data(code)
        == "age <- c(<values left out>)\nd <- read.table(text = <values left out>\n\n)\nc(1, 2, 3) # it's 4\n"
    )


@pytest.mark.parametrize(("name", "words"), [("absent.R", "Cannot read"), (__file__, "not an R script")])
def test_bad_input_is_refused(name, words, capsys):
    assert (main(["trace", name]), words in capsys.readouterr().err) == (2, True)


@pytest.mark.live
def test_each_way_of_filling_in_missing_values_agrees_or_is_not_covered(trace):
    status, verdicts = trace(
        'library(randomForestSRC); data(pbc, package = "randomForestSRC")\n'
        "pbc$days[seq(3, 418, 9)] <- NA; pbc$status[seq(5, 418, 7)] <- NA\n"
        'once <- rfsrc(Surv(days, status) ~ ., pbc, ntree = 4, na.action = "na.impute", block.size = 2)\n'
        'new <- predict(once, pbc[250:350, ], na.action = "na.impute")\n'
        'again <- rfsrc(Surv(days, status) ~ ., pbc, ntree = 3, na.action = "na.impute", nimpute = 2)\n'
        "complete <- rfsrc(Surv(days, status) ~ ., pbc, ntree = 3, nimpute = 2)\n"
        'filled <- predict(complete, pbc, na.action = "na.random")\n'
        'whole <- predict(complete, na.omit(pbc), na.action = "na.random")\n'
    )
    assert (status, [each["line"] for each in verdicts if each["status"] == "not covered"], len(verdicts)) == (
        3,
        [7],
        6,
    )
