import json
import os
import shlex
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import pytest

from parity.checking.cases import check
from parity.checking.drift import judge_with_drift
from parity.cli import main
from parity.ground.files import ANSWERS_FOLDER
from parity.ground.fixture import fixture_path, write_fixture
from parity.ground.verdict import Status
from parity.judging.engines import RecordedR
from parity.judging.exact import judge_pyimpl
from parity.procedures import catalog
from rbridge import named_environment

(STUMPS,) = catalog.select("forest/veteran/stumps")


def answer_with(**changes):
    answer = RecordedR(ANSWERS_FOLDER).answer(STUMPS)
    outputs = {name: changes.get(name, lambda same: same)(values) for name, values in answer.outputs.items()}
    return replace(answer, outputs={name: values for name, values in outputs.items() if values is not None})


def judged(folder, recorded, live):
    write_fixture(fixture_path(folder, STUMPS), STUMPS, recorded)
    return judge_with_drift(STUMPS, live, judge_pyimpl, RecordedR(folder))


def halved(values):
    return values / 2


@pytest.mark.parametrize(
    ("recorded", "live", "status", "changes", "note"),
    [
        ({}, {"mortality": halved, "oob_error": halved}, "changed in R", ["mortality", "oob_error"], "recorded answer"),
        ({"oob_error": halved}, {}, "changed in R", ["oob_error"], "pyimpl agrees with this R"),
        ({}, {"oob_error": lambda values: None}, "changed in R", ["oob_error"], "agrees with the recorded answer"),
        ({"oob_error": halved}, {"oob_error": halved}, "differs", [], ""),
        ({"chf": halved}, {"chf": halved, "oob_error": halved}, "differs", ["oob_error"], "recorded answer: differs"),
    ],
)
def test_a_change_in_r_is_told_from_a_difference_in_python(tmp_path, recorded, live, status, changes, note):
    verdict = judged(tmp_path, answer_with(**recorded), answer_with(**live))
    assert (verdict.status, [change.output for change in verdict.changes]) == (status, changes)
    assert note in " ".join(verdict.notes)


def test_without_a_fixture_nothing_is_known_of_drift(tmp_path, live_r):
    judge = partial(judge_with_drift, judge=judge_pyimpl, fixtures=RecordedR(tmp_path))
    (verdict,) = check([STUMPS], tmp_path, live_r, judge)
    assert verdict.status == Status.NOT_RUN


@pytest.mark.parametrize("name", ["3.5.0", "", "no/such/python", "."])
@pytest.mark.parametrize("command", [["check"], ["r", "install"], ["fuzz"], ["audit", "claims.toml"]])
def test_an_unknown_r_is_refused(capsys, command, name):
    assert main([*command, "--r", name]) == 2
    assert (
        "is not R, Rscript, a pinned version of randomForestSRC (3.6.0, 3.4.1) or a Python" in capsys.readouterr().err
    )


def test_status_names_the_command_that_installs_that_version(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PARITY_CACHE", str(tmp_path))
    assert main(["r", "status", "--r", "3.4.1"]) == 3
    assert "`parity r install --r 3.4.1`" in capsys.readouterr().out


def test_an_rscript_of_ones_own_gives_the_recorded_forest(r_session, capsys):
    assert main(["check", STUMPS.name, "--r", str(r_session.environment.rscript)]) == 0
    assert "0 differs" in capsys.readouterr().out


@pytest.mark.parametrize(
    "command",
    [
        "r status",
        "fuzz concordance",
        "compare forest data.csv --time time --event status",
        f"audit {shlex.quote(str(Path(__file__).parents[2] / 'examples/audits/carseats-c.toml'))}",
    ],
)
def test_each_command_asks_the_r_that_is_named(tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PARITY_R", "3.6.0")
    Path("data.csv").write_text("time,status,x\n" + "".join(f"{n},{n % 2},{n % 7}\n" for n in range(1, 41)))
    Path("Rscript").write_text("#!/bin/sh\necho This R is broken. >&2\nexit 1\n")
    Path("Rscript").chmod(0o755)
    assert main([*shlex.split(command), "--r", "./Rscript"]) == 3
    assert "This R is broken." in "".join(capsys.readouterr())
    assert os.environ["PARITY_R"] == "3.6.0"


@pytest.mark.live
@pytest.mark.skipif(sys.platform != "linux", reason="conda-forge has these builds only for Linux")
class TestOlderR:
    def test_it_installs_without_pec(self, capsys):
        assert main(["r", "install", "--r", "3.4.1"]) == 0
        assert "randomForestSRC  3.4.1" in capsys.readouterr().out

    def test_both_known_changes_are_in_every_report(self, tmp_path, monkeypatch, capsys):
        expected = {
            "forest/veteran/default": ("changed in R", "oob_error"),
            "survival-tree/veteran/saturated": ("changed in R", "nodes"),
            "forest/pbc/settings-of-2015": (None, None),
            "concordance/veteran/randomForestSRC": (None, None),
            "concordance/veteran/randomForestSRC-uno": ("not run", None),
            "pec/veteran/apparent": ("not run", None),
        }
        cases = [case for name in expected for case in catalog.select(name)]
        monkeypatch.setattr(catalog, "all_cases", lambda: cases)
        reports = [word for kind in ("json", "junit", "html") for word in (f"--{kind}", str(tmp_path / kind))]
        assert main(["check", "--live", "--r", "3.4.1", *reports]) == 1

        verdicts = json.loads((tmp_path / "json").read_text())["verdicts"]
        assert {
            each["case"]: (
                None if Status(each["status"]).agrees else each["status"],
                each["changes"][0]["output"] if each["changes"] else None,
            )
            for each in verdicts
        } == expected
        assert "get.uno.weights.train" in verdicts[-2]["reason"]
        assert "not installed in this R: pec" in verdicts[-1]["reason"]
        output = capsys.readouterr().out
        assert "2 changed in R, 0 differs, 2 not run" in output
        assert "first in nodes: survival-tree/veteran/saturated" in output
        assert "run: parity check forest/veteran/default --r 3.4.1 --live" in output
        failures = ElementTree.parse(tmp_path / "junit").iter("failure")
        assert [failure.get("message") for failure in failures] == ["changed in R"] * 2
        assert "Changed between the recorded R and this one" in (tmp_path / "html").read_text()

    def test_as_an_r_of_ones_own(self, monkeypatch, capsys):
        older = named_environment("3.4.1")
        older.prepare()
        assert main(["check", STUMPS.name, "--r", str(older.prefix)]) == 1
        monkeypatch.setenv("PARITY_R_PYTHON", str(older.python))
        assert main(["check", STUMPS.name, "--live"]) == 1
        monkeypatch.delenv("PARITY_R_PYTHON")
        monkeypatch.setenv("PARITY_R", "3.4.1")
        assert main(["check", STUMPS.name, "--live"]) == 1
        assert capsys.readouterr().out.count("1 changed in R, 0 differs") == 3
