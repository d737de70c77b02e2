"""The plugin as a user meets it: pytest run on a project of theirs."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from parity.errors import InputError
from parity.golden.api import Parity
from parity.golden.code import RCode
from parity.golden.live import LiveAnswers
from parity.golden.packages import WITH_DEFECTS
from parity.golden.settings import Settings, settings_for
from parity.ground.fixture import read_fixture, write_fixture
from rbridge import PinnedEnvironment
from tests.parity import fuzz_candidates

EXAMPLE = Path(__file__).parents[3] / "examples" / "golden-tests"
# Prints the heavy modules that a run loaded.
CONFTEST = """
import sys
def pytest_terminal_summary(terminalreporter):
    heavy = {"numpy", "pandas", "numba", "pyimpl", "rpy2", "rattler", "rbridge", "matplotlib"}
    terminalreporter.line(f"loaded: {sorted(heavy & sys.modules.keys())}")
"""


def run(folder, *arguments, **variables):
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:hypothesispytest", *arguments]
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)
    return done.stdout + done.stderr


def fixtures_in(folder):
    return {path: path.read_bytes() for path in sorted(folder.rglob("*.npz"))}


def printed_commands(output):
    return [
        shlex.split(line) for line in re.findall(r"^E .*To (?:have R record|replace) it: pytest (.*)", output, re.M)
    ]


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "project")


def test_an_unrelated_run_loads_nothing_heavy(tmp_path):
    (tmp_path / "conftest.py").write_text(CONFTEST)
    (tmp_path / "test_other.py").write_text("def test(pytestconfig): assert not pytestconfig.option.parity_live")
    assert "loaded: []\n1 passed" in run(tmp_path)
    assert "loaded: []\n" in run(tmp_path, "--parity-html", "page.html", "--parity-r", "3.4.1")
    assert "made no golden comparison" in (tmp_path / "page.html").read_text()


def test_the_example_passes_with_no_r_and_a_missing_fixture_is_not_written(project, tmp_path):
    (project / "tests" / "test_new.py").write_text("def test(parity): parity.r('1')")
    before = fixtures_in(project)
    (project / "conftest.py").write_text(CONFTEST)
    with (project / "pyproject.toml").open("a") as settings:
        settings.write('r = "not/on/this/machine/Rscript"')
    output = run(project, PARITY_CACHE=str(tmp_path / "cache"))
    assert "loaded: ['numpy', 'pandas', 'rbridge']\n" in output
    assert ("1 failed, 6 passed" in output, fixtures_in(project)) == (True, before)
    assert printed_commands(output) == [["tests/test_new.py::test", "--parity-record"]]
    assert not (tmp_path / "cache").exists()


@pytest.mark.live
def test_the_example_passes_with_live_r_and_its_further_package(project):
    before = fixtures_in(project)
    assert "6 passed" in run(project, "--parity-live")
    assert fixtures_in(project) == before


def test_a_wrong_port_is_shown_beside_r(project):
    source = project / "ported.py"
    source.write_text(source.read_text().replace('["response"].mean()', '["response"].median()'))
    output = run(project)
    assert "1 failed, 5 passed" in output
    assert re.search(
        r"result\$response at element 1: R 4\.76666+\d, Python 4\.1\nE .* element 2: .*\nE +2 of \d+ values", output
    )


@pytest.mark.live
def test_bad_fixtures_fail_untouched_and_the_printed_commands_mend_them(project):
    next(project.rglob("test_arm_means*")).unlink()
    next(project.rglob("test_quartiles-6*")).write_text("damaged")
    tests = project / "tests" / "test_ported.py"
    tests.write_text(tests.read_text().replace('dose, d))", d=TRIAL', 'dose, d))", seed=2, d=TRIAL'))
    before = fixtures_in(project)
    output = run(project / "tests", "-k", "means or squares or weibull", "--parity-live")
    assert all(words in output for words in ("is stale", "no fixture", "cannot be read", "3 failed"))
    assert fixtures_in(project) == before
    mended = run(project / "tests", *(word for command in printed_commands(output) for word in command))
    assert ("3 passed" in mended, mended.count(".npz")) == (True, 3)


@pytest.mark.live
def test_a_changed_answer_is_kept_until_accepted(tmp_path):
    (tmp_path / "test_it.py").write_text("def test(parity): parity.r('1 + 1').assert_matches(2)")
    run(tmp_path, "--parity-record")
    [(path, original)] = fixtures_in(tmp_path).items()
    answer = read_fixture(path)
    altered = replace(answer, outputs=answer.outputs | {"numbers0": answer.outputs["numbers0"] + 1})
    write_fixture(path, RCode(["1 + 1"], {}, 1).case, altered)
    for option in ("--parity-live", "--parity-record"):
        output = run(tmp_path, option)
        assert re.search(r"no longer.*result: R 2\.0, fixture 3\.0.*1 failed", output, re.S)
    assert "1 passed" in run(tmp_path, *printed_commands(output)[0])
    assert path.read_bytes() == original


AWKWARD = """
import pytest

@pytest.mark.xdist_group("one")
@pytest.mark.parametrize("text", ["a/b::é" * 60, "A/B::É" * 60])
def test_ids(parity, text):
    parity.r("utf8ToInt(x)[1]", x=text).assert_matches(ord(text[0]))

class TestOne:
    def test_same(self, parity):
        parity.r('''left <- 1; options(digits = 3); library(splines); RNGkind("Wichmann-Hill")
                    registerS3method("mean", "numeric", function(x) 0); plot(1); 1''').assert_matches(1)
        probe = '''list(exists("left"), getOption("digits"), exists("bs"), mean(1), runif(1))'''
        parity.r(probe, seed=1).assert_matches([False, 7, False, 1, 0.2655087], rtol=1e-6)

class TestTwo:
    def test_same(self, parity):
        assert parity.r("nchar(x)", x="a private row").value == 13

def test_generated(parity_live):
    parity_live.r("x + 1", x=1).assert_matches(2)
"""


@pytest.mark.live
def test_goldens_recorded_under_xdist_neither_collide_nor_leak(tmp_path):
    (tmp_path / "test_awkward.py").write_text(AWKWARD, encoding="utf-8")
    output = run(tmp_path, "--parity-record", "--parity-live", "-n", "2", "--dist", "loadgroup")
    assert ("5 passed" in output, output.count(".npz")) == (True, 5)
    paths = fixtures_in(tmp_path)
    assert len({path.name.lower() for path in paths}) == 5
    for path in paths:
        with zipfile.ZipFile(path) as archive:
            assert not any(b"private" in archive.read(name) for name in archive.namelist())
    assert not list(tmp_path.rglob("*.pdf"))
    assert "4 passed, 1 skipped" in run(tmp_path, PARITY_R_PYTHON="no-such-python")


REVIEWED = """
from pathlib import Path
import pytest

def test_script(parity):
    parity.r(Path(__file__).with_name("fit.R")).assert_matches({"who": ["other"], "leaves": 6})

def test_missing(parity_live):
    parity_live.r("stop(x)", x="private")

def test_own(parity):
    assert parity.r("nchar(x) # <b>", x="private").value == 7
"""


@pytest.mark.live
def test_the_page_has_every_comparison_and_no_data(project, tmp_path, chromium):
    (project / "tests" / "test_new.py").write_text(REVIEWED)
    (project / "tests" / "rows.csv").write_text("who\nprivate\n")
    script = (
        "library(tree); eval(str2lang(paste0('lat', 'tice::xyplot')))\nlist(who = read.csv('rows.csv')$who, leaves = 6)"
    )
    (project / "tests" / "fit.R").write_text(script)
    (page := tmp_path / "page.html").write_text("earlier")  # outside the project, where pytest would take it for a test
    output = run(project, "--parity-html", str(page), "-n", "2", "--parity-record", "-k", "new or squares")
    assert "1 failed, 2 passed, 1 skipped" in output
    assert re.search(
        r"against live R [\d.]+, tree [\d.-]+\n.*R 'private', Python 'other'.*r_defects=True", output, re.S
    )
    seen = chromium(page)
    assert [(status, text.split()[0].partition("::")[2], outcome) for _, status, text, outcome in seen.rows[1:]] == [
        ("differs", "test_script", "failed"),
        ("not judged", "test_own", "passed"),
        ("not run", "test_missing", "skipped"),
        ("within tolerance", "test_least_squares", "passed"),
    ]
    assert all(words in seen.text for words in (script, "# <b>", "in result$who.", "Files read: rows.csv", "r_defects"))
    assert not re.search("private|other'|lattice", page.read_text())


def test_an_earlier_page_goes_even_if_no_test_starts_but_another_file_stays(tmp_path):
    (tmp_path / "conftest.py").write_text("raise ImportError")
    (tmp_path / "page.html").write_text("earlier")
    assert "is not a page" in run(tmp_path, "--parity-html", "conftest.py")
    run(tmp_path, "--parity-html", "page.html")
    assert [path.name for path in tmp_path.glob("*.*") if path.is_file()] == ["conftest.py"]


def test_the_packages_with_defects_are_those_of_the_manual():
    manual = (EXAMPLE.parents[1] / "docs" / "r-defects.md").read_text("utf-8")
    assert set(re.findall(r"^\| (\w+) \d[\d.-]+[ ,]", manual, re.M)) == set(WITH_DEFECTS)


def test_the_option_chooses_r_before_the_table(tmp_path):
    def chosen(option, settings):
        plugins, place = SimpleNamespace(getplugin=lambda name: None), SimpleNamespace(dir=tmp_path)
        config = SimpleNamespace(getoption=lambda name: option, pluginmanager=plugins, invocation_params=place)
        return LiveAnswers(config)._environment(settings)

    table = Settings(("r-zoo",), r="3.4.1")
    older = chosen(None, table)
    assert older == PinnedEnvironment(older.cache, ("r-zoo",), "3.4.1")
    assert chosen("3.6.0", table).version == "3.6.0"
    with pytest.raises(InputError, match=r"--parity-r: .*no-such-r"):
        chosen("no-such-r", table)
    with pytest.raises(InputError, match=r"r in \[tool.parity\]: .*" + re.escape(str(tmp_path / "env" / "R"))):
        chosen(None, settings_from(tmp_path, 'r = "env/R"'))


def settings_from(folder, table):
    (folder / "pyproject.toml").write_text(f"[tool.parity]\n{table}")
    return settings_for(folder / "tests" / "test_it.py")


def test_packages_may_have_their_r_names(tmp_path):
    table = 'packages = ["r-zoo>=1.8", "MASS", "data.table"]\ntimeout = 5'
    assert settings_from(tmp_path, table) == Settings(("r-data.table", "r-mass", "r-zoo >=1.8"), 5)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('package = ["a"]', "no setting 'package'"),
        ('packages = "r-mass"', "must be a list"),
        ("packages = [1]", "1 is not an R package"),
        ('packages = ["other::r-mass"]', "not an R package of conda-forge"),
        ("timeout = 0", "positive number"),
        ("r = 3.4", "r must be a version or a path in quotes"),
        ("packages = [", "Invalid value"),
    ],
)
def test_a_bad_table_is_named(tmp_path, table, message):
    with pytest.raises(InputError, match=f"pyproject.toml: .*{message}"):
        settings_from(tmp_path, table)


@pytest.mark.live
def test_a_built_in_procedure_judges_a_candidate(pytestconfig, tmp_path):
    parity = Parity(tmp_path / "test_it.py", LiveAnswers(pytestconfig), None)
    scored = pd.DataFrame({"time": [1, 2, 2, 3], "event": [1, 1, 0, 1], "risk": [4, 1, 2, 0]})
    golden = parity.procedure("concordance", {"scored": scored}, {"convention": "harrell"})
    golden.assert_matches(fuzz_candidates.harrell)
    with pytest.raises(AssertionError, match=r"R +0\.8\n +without_censored_ties +1\.0") as failure:
        golden.assert_matches(fuzz_candidates.without_censored_ties)
    assert "r_defects" not in str(failure.value)  # Harrell's C comes from survival
    with pytest.raises(pytest.fail.Exception, match="numbers or categoricals"):
        parity.procedure("concordance", {"scored": scored.assign(risk="high")})
