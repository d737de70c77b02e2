import contextlib
import io
import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from parity.cli import main
from parity.errors import InputError
from parity.procedures.calls import NotCoveredError
from parity.trace.port import folder, inputs
from parity.trace.port.naming import Names
from parity.trace.port.testing import Port

STORED = Path(__file__).parents[1] / "stored" / "port-format-1.zip"  # never rewrite this file
SCRIPT = """\
suppressMessages({library(randomForestSRC); library(tree); library(survival)})
data(veteran, package = "randomForestSRC")
unseeded <- rfsrc(Surv(time, status) ~ age + karno, veteran, ntree = 2)
set.seed(1)
noise <- runif(7)
train <- veteran[1:100, ]; test <- veteran[101:137, ]
my.fit <- rfsrc(Surv(time, status) ~ ., train, ntree = 5)
lambda <- predict(my.fit, test)
cox <- coxph(Surv(time, status) ~ age, train, ties = "exact")
flowers <- transform(iris, Species = factor(Species, c("virginica", "unused", "setosa", "versicolor")))
grow <- function(rows, size) tree(Species ~ ., rows, minsize = size)
fits <- list()
for (i in 1:12) {
  fits[[i]] <- grow(flowers[-(1:i), ], 10)
}
labels <- predict(fits[[9]], flowers, type = "class")
whole <- tree(Species ~ ., flowers)
suppressWarnings(set.seed(2, sample.kind = "Rounding"))
cv <- cv.tree(whole, K = 3)
cat(sprintf("%.17g", my.fit$err.rate[5]), file = "error.txt")
"""


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    home = tmp_path_factory.mktemp("traced")
    (home / "analysis.R").write_text(SCRIPT)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        main(["trace", str(home / "analysis.R"), "--out", str(home / "out")])
    return home / "out", printed.getvalue()


@pytest.fixture
def copy(traced, tmp_path):
    return shutil.copytree(traced[0], tmp_path / "copy")


def failures(port):
    found, checked = {}, Port(port)
    for variable, line in runpy.run_path(str(port / "test_port.py"))["RESULTS"].items():
        try:
            checked.assert_matches(variable, line)
        except pytest.fail.Exception as failure:
            found[variable] = str(failure)
    return found


def contents(path):
    return {each.relative_to(path): each.is_file() and each.read_bytes() for each in path.rglob("*")}


@pytest.mark.live
class TestTracedScript:
    def test_port_keeps_the_scripts_words(self, traced):
        text = (traced[0] / "port.py").read_text()
        for expected in (
            "# analysis.R:7: rfsrc(Surv(time, status) ~ ., train, ntree = 5)\n",
            '\nmy_fit = RandomSurvivalForest(\n    ntree=5, version="3.6.0", r_defects=R_DEFECTS',
            "\nlambda_ = my_fit.predict_all(X_test)\n",
            "# NOT PORTED: analysis.R:9: coxph(",
            "# analysis.R:4: set.seed(1)\nstream.set_seed(1)\n",
            "7 numbers that R drew in the code at line 5.\nstream.runif(7)\n",
            'stream.set_seed(2)\nstream.sample_kind = "Rounding"\n',
        ):
            assert expected in text
        assert text.count("stream.random_seed =") == 1  # for the fit before any seed

    def test_loop_is_cut_short_but_for_the_fit_that_is_used(self, traced):
        text, variables = (traced[0] / "port.py").read_text(), runpy.run_path(str(traced[0] / "port.py"))
        assert "labels = fits_6.predict(" in text
        assert "fits_7" not in text
        assert len(variables["X_rows_6"]) == 150 - 9
        assert "Of the 12 calls at analysis.R:11, the port has the first 5." in traced[1]
        assert "NOT PORTED: the rest of a loop" in text

    def test_default_is_the_right_figure_and_the_switch_gives_rs(self, traced, copy):
        in_r = pytest.approx(float((traced[0].parent / "error.txt").read_text()), rel=1e-12)
        assert runpy.run_path(str(copy / "port.py"))["my_fit"].oob_error_ != in_r
        (copy / "port.py").write_text((copy / "port.py").read_text().replace("DEFECTS = False", "DEFECTS = True"))
        assert runpy.run_path(str(copy / "port.py"))["my_fit"].oob_error_ == in_r

    def test_inputs_are_saved_once_with_their_levels(self, traced):
        files = [each.read_bytes() for each in (traced[0] / "port_data").glob("*.parquet")]
        assert len(files) == len(set(files))
        levels = pd.read_parquet(traced[0] / "port_data" / "y_flowers.parquet")["y"].cat.categories
        assert list(levels) == ["virginica", "unused", "setosa", "versicolor"]

    def test_rows_stay_out_of_git(self, traced, copy):
        subprocess.run(["git", "init", "-q"], cwd=copy, check=True)
        listed = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=copy, text=True)
        assert set(listed.split()) == {"port.py", "test_port.py", "port_data/.gitignore", "port_data/README.txt"}
        assert "holds rows of your data" in traced[1]

    def test_its_data_have_a_format_number(self, traced):
        assert json.loads((traced[0] / "port_data" / "index.json").read_text())["format"] == 1

    def test_its_test_passes_elsewhere_with_no_r(self, copy, tmp_path):
        command = [sys.executable, "-m", "pytest", "-q", str(copy / "test_port.py")]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": ""}, capture_output=True, text=True)
        assert "13 passed" in done.stdout
        assert done.returncode == 0

    @pytest.mark.parametrize(
        ("old", "new", "variable", "line"),
        [
            (" ntree=5,", " ntree=5, nodesize=5,", "my_fit", 7),
            ("set_seed(1)", "set_seed(3)", "my_fit", 7),
            ("stream.runif(7)", "", "my_fit", 7),
            ('stream.sample_kind = "Rounding"', "", "cv", 19),
            ("lambda_ = my_fit.predict_all(X_test)", "", "lambda_", 8),
            ("predict_all(X_test)", "predict_all(X_test[::-1])", "lambda_", 8),
            ("predict_all(X_test)", "predict(X_test)", "lambda_", 8),
            ("fits_6.predict(X_flowers)", "fits_6.predict(X_flowers)[:-1]", "labels", 16),
            ("\nwhole = ", "\nraise SystemExit\nwhole = ", "whole", 17),
        ],
    )
    def test_changed_port_fails_at_the_r_line(self, copy, old, new, variable, line):
        text = (copy / "port.py").read_text()
        assert old in text
        (copy / "port.py").write_text(text.replace(old, new))
        first, message = next(iter(failures(copy).items()))
        assert first == variable
        assert f"analysis.R:{line}," in message

    @pytest.mark.parametrize("name", ["index.json", "X_test.parquet", "cv.npz"])
    def test_missing_data_fail(self, copy, name):
        (copy / "port_data" / name).unlink()
        found = failures(copy)
        assert len(found) == 12
        assert all("data are missing" in message for message in found.values())

    def test_overwriting_removes_only_the_earlier_port(self, copy, tmp_path):
        (copy / "port_data" / "mine.parquet").write_text("mine")
        (tmp_path / "draft" / "port_data").mkdir(parents=True)
        for name in ("port.py", "test_port.py", "port_data/index.json"):
            (tmp_path / "draft" / name).write_text("new")
        folder.move_in(tmp_path / "draft", copy, overwrite=True)
        assert {each.name for each in (copy / "port_data").iterdir()} == {"index.json", "mine.parquet"}
        assert (copy / "port.py").read_text() == "new"

    def test_failed_write_restores_the_earlier_port(self, traced, copy, monkeypatch):
        (copy / "port.py").write_text("edited")
        before, move = contents(copy), shutil.move

        def failing(source, target):
            if source.parts[-2:] == ("new", "port.py"):
                raise OSError(28, "No space left on device")
            move(source, target)

        monkeypatch.setattr(shutil, "move", failing)
        with pytest.raises(InputError, match="No space left"):
            folder.move_in(traced[0], copy, overwrite=True)
        assert contents(copy) == before


@pytest.mark.live
def test_script_that_fails_leaves_no_port(tmp_path, capsys):
    (tmp_path / "a.R").write_text('fit <- tree::tree(Species ~ ., iris)\nstop("no")\n')
    assert main(["trace", str(tmp_path / "a.R"), "--out", str(tmp_path / "out")]) == 3
    assert "No port was written" in capsys.readouterr().out
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["port.py", "test_port.py", "port_data"])
def test_existing_file_is_refused_before_r_starts(tmp_path, capsys, name):
    (tmp_path / "a.R").write_text('file.create("ran")\n')
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    assert main(["trace", str(tmp_path / "a.R"), "--out", str(tmp_path)]) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert contents(tmp_path) == before


def stored_port(path, **number):
    shutil.unpack_archive(STORED, path)
    index = json.loads((path / "port_data" / "index.json").read_text())
    assert index.pop("format") == 1
    (path / "port_data" / "index.json").write_text(json.dumps(index | number))
    return path


@pytest.mark.parametrize("number", [{"format": 1}, {}], ids=["format 1", "before the number"])
def test_stored_port_still_passes_and_can_fail(tmp_path, number):
    test = runpy.run_path(str(stored_port(tmp_path, **number) / "test_port.py"))
    assert list(test["RESULTS"]) == ["fit", "S", "brier", "grown", "labels"]
    test["test_runs_to_its_end"]()
    for variable, line in test["RESULTS"].items():
        test["test_gives_the_result_of_r"](variable, line)
    (tmp_path / "port.py").write_text((tmp_path / "port.py").read_text().replace("RRandom(1)", "RRandom(2)"))
    assert list(failures(tmp_path)) == ["fit", "S"]


def test_port_of_a_later_format_asks_for_an_upgrade(tmp_path):
    found = failures(stored_port(tmp_path, format=2))
    assert len(found) == 5
    assert all("has format 2" in message and "--upgrade" in message for message in found.values())


def test_names_are_valid_and_unique():
    names = Names(["stream"])
    wanted = ["a.b", "a_b", "A.b", "class", "list", "stream", "2nd fit", "größe", "%%", ".x"]
    expected = ["a_b", "a_b_2", "A_b_3", "class_", "list_", "stream_", "r_2nd_fit", "größe", "result", "x"]
    assert [names.new(each) for each in wanted] == expected


@pytest.mark.parametrize(
    "value",
    [
        np.array([1.5, np.nan]),
        np.arange(6.0).reshape(3, 2),
        pd.array([1, None], "Int64"),
        pd.Categorical(["10", None], ["2", "10", "1"], ordered=True),
    ],
)
def test_vectors_and_matrices_read_back(tmp_path, value):
    content, form = inputs.as_parquet(value)
    (tmp_path / "a.parquet").write_bytes(content)
    for read in (
        eval(inputs.reading("a.parquet", form), {"pd": pd, "DATA": tmp_path}),
        inputs.read(tmp_path / "a.parquet", form),
    ):
        assert (type(read), read.shape) == (type(value), value.shape)
        pd.testing.assert_frame_equal(pd.DataFrame(read), pd.DataFrame(value))


def test_data_that_parquet_cannot_hold_are_a_gap():
    with pytest.raises(NotCoveredError):
        inputs.as_parquet(pd.DataFrame([[1, 2]], columns=["a", "a"]))
