import io
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from parity.cli import main
from parity.ground.files import ANSWERS_FOLDER
from parity.ground.fixture import fixture_path, read_fixture, write_fixture
from parity.procedures import catalog

ARITHMETIC = Path(__file__).parents[2] / "examples" / "audits" / "yosefian-2015.toml"
NAME = "forest/veteran/stumps"


@pytest.fixture
def run(capsys):
    def run_command(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, "".join(capsys.readouterr())

    return run_command


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(ANSWERS_FOLDER / "forest" / "veteran", tmp_path / "answers" / "forest" / "veteran")
    return tmp_path / "answers"


def spoil(folder, **changes):
    """Make the first split of the second tree wrong, or change other parts of the answer."""
    (case,) = catalog.select(NAME)
    path = fixture_path(folder, case)
    answer = read_fixture(path)
    if not changes:
        answer.outputs["nodes"]["cut"][(answer.outputs["nodes"]["tree"] == 2).argmax()] = 1234.5
    write_fixture(path, case, replace(answer, **changes))
    return path


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], ["numpy", "numba"]),
        (["check", NAME], ["rattler", "rpy2"]),
        (["audit", str(ARITHMETIC)], ["numba", "sklearn"]),
    ],
)
def test_commands_load_only_what_they_need(tmp_path, monkeypatch, arguments, unwanted):
    monkeypatch.setenv("PARITY_CACHE", str(tmp_path))
    command = [sys.executable, "-X", "importtime", "-m", "parity", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.stdout
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "parity.cli" in loaded
    assert loaded.isdisjoint(unwanted)
    assert not any(tmp_path.iterdir())


def test_agreement_names_the_evidence_and_both_figures(run):
    status, output = run("check", "forest/veteran/own-seed")
    assert status == 0
    assert "oob_error: R's defect gives 0.304688; pyimpl by default gives 0.3061" in output
    assert "0 differs, 0 not run\nEvidence: recorded R 4.5.3, randomForestSRC 3.6.0" in output


def test_a_difference_names_the_node_both_values_and_the_command(run, folder):
    spoil(folder)
    status, output = run("check", "forest/veteran/", "--fixtures", folder)
    assert status == 1
    assert "first in nodes at tree 2, node 1 (root):" in output
    assert "<= 1234.5, 87 rows" in output
    assert f"run: parity check {NAME} --fixtures {folder}\n" in output


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda folder: spoil(folder).unlink(), "no fixture"),
        (lambda folder: spoil(folder).write_bytes(b"PK\x03\x04"), "cannot be read"),
        (lambda folder: spoil(folder, input_hash="0"), "other data, arguments or seed"),
    ],
)
def test_a_missing_damaged_or_stale_fixture_is_not_a_pass(run, folder, harm, message):
    harm(folder)
    status, output = run("check", NAME, "--fixtures", folder)
    assert status == 3
    assert message in output
    assert f"parity record {NAME}" in output


def test_json_and_junit_tell_the_same_story(run, folder, tmp_path):
    spoil(folder)
    (folder / "forest/veteran/factors.npz").unlink()
    json_path, junit_path = tmp_path / "new" / "report.json", tmp_path / "report.xml"
    run("check", "forest/veteran/", "--fixtures", folder, "--json", json_path, "--junit", junit_path)
    report, suite = json.loads(json_path.read_text()), ElementTree.parse(junit_path).find("testsuite")
    assert (report["exit_status"], report["counts"]["differs"], report["counts"]["not run"]) == (1, 1, 1)
    (differing,) = (verdict for verdict in report["verdicts"] if verdict["status"] == "differs")
    assert (differing["case"], differing["divergence"]["where"]) == (NAME, "tree 2, node 1 (root)")
    assert differing["evidence"]["versions"]["randomForestSRC"] == "3.6.0"
    assert [suite.get(count) for count in ("tests", "failures", "errors")] == [str(len(report["verdicts"])), "1", "1"]
    assert "tree 2, node 1" in suite.find(f"testcase[@name='{NAME}']/failure").text


def test_bad_input_is_explained(run, tmp_path):
    for arguments, message in [
        (["lung"], "No case matches"),
        (["--fixtures", tmp_path / "absent"], "There is no folder"),
        ([NAME, "--json", tmp_path], "Cannot write"),
    ]:
        status, output = run("check", *arguments)
        assert status == 2
        assert message in output


def test_without_r_a_live_check_is_not_run_and_says_why_once(run, tmp_path, monkeypatch):
    monkeypatch.setenv("PARITY_R_PYTHON", str(tmp_path / "python"))
    status, output = run("check", "forest/veteran/", "--live")
    assert (status, output.count("is not a program")) == (3, 1)
    assert run("record", NAME, "--fixtures", tmp_path)[0] == run("r", "install")[0] == 3


def test_status_installs_nothing(run, tmp_path, monkeypatch):
    monkeypatch.delenv("PARITY_R_PYTHON", raising=False)
    monkeypatch.setenv("PARITY_CACHE", str(tmp_path))
    status, output = run("r", "status")
    assert (status, list(tmp_path.iterdir())) == (3, [])
    assert "parity r install" in output


def test_status_lists_the_versions(run, r_session):
    status, output = run("r", "status")
    assert status == 0
    assert {"4.5.3", "3.6.0", "2025.06.24", "2.0-5.1", "1.0-45"} <= set(output.split())


def test_live_finds_a_fixture_that_r_no_longer_gives(run, folder, r_session):
    spoil(folder)
    status, output = run("check", NAME, "--live", "--fixtures", folder)
    assert status == 1
    assert "fixture against live R 4.5.3" in output


def test_record_writes_new_fixtures_but_changes_need_accepting(run, tmp_path, r_session):
    record = ("record", NAME, "--fixtures", tmp_path)
    assert run(*record)[1].startswith("written")
    assert run(*record)[1].startswith("unchanged")
    path = spoil(tmp_path)
    spoiled = path.read_bytes()
    status, output = run(*record)
    assert (status, path.read_bytes()) == (1, spoiled)
    assert "tree 2, node 1" in output
    assert "--accept" in output
    assert run(*record, "--accept")[0] == run("check", NAME, "--fixtures", tmp_path)[0] == 0


def test_output_survives_a_console_that_lacks_a_character(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stderr", console)
    assert main(["check", "≥65"]) == 2
    console.flush()
    assert b"\\u226565" in console.buffer.getvalue()
