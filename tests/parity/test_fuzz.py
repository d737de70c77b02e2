"""parity fuzz, and the cases that it saves."""

import json
import shlex
import zipfile
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parity import strategies
from parity.cli import main
from parity.errors import NoAnswerError
from parity.fuzzing.shrinking import size
from parity.ground.fixture import Answer
from parity.ground.verdict import Evidence
from parity.judging.engines import LiveR
from parity.judging.saved_cases import read_cases, save_case

STORED = Path(__file__).with_name("stored") / "cases-1"  # never rewrite these files
PORTS = "tests.parity.fuzz_candidates"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda command: (main(shlex.split(command)), "".join(capsys.readouterr()))


@pytest.fixture
def fuzz(run, r_session, monkeypatch):
    monkeypatch.setattr("parity.fuzzing.run.RSession", lambda timeout: nullcontext(r_session))
    return lambda arguments: run(f"fuzz {arguments} --seed 1")


@pytest.mark.parametrize(
    ("procedure", "mistake", "right", "most_rows"),
    [
        ("concordance", "without_censored_ties", f"{PORTS}:harrell", 4),
        ("forest", "NodeSizeOffByOne", "pyimpl:RandomSurvivalForest", 8),
    ],
)
def test_a_mistake_is_shrunk_saved_and_replayed_with_no_r(
    run, fuzz, tmp_path, monkeypatch, procedure, mistake, right, most_rows
):
    status, output = fuzz(f"{procedure} --candidate {PORTS}:{mistake} --json report.json --shrink-seconds 600")
    assert (status, sorted(path.name for path in tmp_path.iterdir())) == (1, ["parity-cases", "report.json"])
    (case,) = read_cases(tmp_path / "parity-cases")
    assert size(case)[0] <= most_rows
    assert "time  event" in output
    (found,) = json.loads(Path("report.json").read_text())["verdicts"]
    monkeypatch.setenv("PARITY_R_PYTHON", "no-such-python")
    assert run(found["rerun"].removeprefix("parity") + " --json again.json")[0] == 1
    (again,) = json.loads(Path("again.json").read_text())["verdicts"]
    assert (again["divergence"], again["rerun"]) == (found["divergence"], found["rerun"])
    assert run(f"check --cases parity-cases --candidate {right}")[0] == 0


def test_a_right_port_is_held_only_to_the_arguments_it_takes(fuzz, tmp_path):
    status, output = fuzz(f"concordance --candidate {PORTS}:harrell --examples 8")
    assert (status, "does not take them: convention" in output, list(tmp_path.iterdir())) == (0, True, [])


def test_a_mistake_in_pyimpl_is_found_and_kept_with_no_time_to_shrink(fuzz, monkeypatch):
    monkeypatch.setattr("parity.judging.exact.run_pyimpl", lambda case: 1 / 0)
    status, output = fuzz("logrank --shrink-seconds 0")
    assert (status, "ZeroDivisionError" in output, "Saved" in output) == (1, True, True)


def test_a_candidate_that_gives_nothing_does_not_pass(fuzz):
    status, output = fuzz(f"survival-curve --candidate {PORTS}:gives_nothing --examples 1")
    assert (status, "Nothing was compared" in output, "50 inconclusive" in output) == (3, True, True)


def test_a_candidate_that_answers_only_the_easy_cases_does_not_pass(fuzz):
    status, output = fuzz(f"concordance --candidate {PORTS}:silent_on_ties --examples 8")
    assert (status, "gave no prediction or figure for" in output) == (3, True)


def test_rs_own_failures_are_counted_and_are_no_pass(run, monkeypatch):
    def fail(self, case):
        raise NoAnswerError("R stopped: out of luck")

    monkeypatch.setattr(LiveR, "answer", fail)
    status, output = run("fuzz logrank")
    assert (status, "R itself failed on 10" in output, "10 x R stopped: out of luck" in output) == (3, True, True)


def test_without_r_nothing_is_established(run, monkeypatch):
    monkeypatch.setenv("PARITY_R_PYTHON", "no-such-python")
    status, output = run("fuzz")
    assert (status, f"{len(strategies.BY_PROCEDURE)} not run" in output, "not a program" in output) == (3, True, True)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fuzz forrest", "Name a procedure"),
        (f"fuzz --candidate {PORTS}:harrell", "Name a procedure"),
        ("fuzz forest --examples 0", "at least 1"),
        ("fuzz forest --convention uno", "does not fit"),
        ("check --cases nowhere", "no saved cases"),
        (f"check --candidate {PORTS}:harrell", "one procedure"),
    ],
)
def test_bad_input_is_refused(run, command, message):
    status, output = run(command)
    assert (status, message in output) == (2, True)


def test_a_candidate_is_judged_on_the_built_in_fixtures(run):
    cases = "concordance/veteran/harrell"
    assert [run(f"check {cases} --candidate {PORTS}:{name}")[0] for name in ("harrell", "without_censored_ties")] == [
        0,
        1,
    ]


@settings(max_examples=40)
@given(st.one_of(*strategies.BY_PROCEDURE.values()))
def test_saving_keeps_every_value_and_type(tmp_path_factory, case):
    folder = tmp_path_factory.mktemp("cases")
    save_case(folder, case, Answer({}, Evidence("live", "", {}, ""), case.input_hash()))
    (read,) = read_cases(folder)
    for name, value in case.data.items():
        if isinstance(value, pd.DataFrame):
            pd.testing.assert_frame_equal(read.data[name], value.reset_index(drop=True), check_exact=True)
        else:
            np.testing.assert_array_equal(read.data[name], value, strict=True)


def test_format_1_opens_whole(run):
    status, output = run(f"check --cases {STORED}")
    assert (status, "2 cases" in output) == (0, True)


def test_an_altered_case_is_refused(run, tmp_path):
    with zipfile.ZipFile(next(STORED.rglob("*.npz"))) as source, zipfile.ZipFile(tmp_path / "a.npz", "w") as copy:
        for member in source.namelist():
            copy.writestr(member, source.read(member).replace(b'"time"', b'"days"'))
    status, output = run("check --cases .")
    assert (status, "has been altered" in output) == (2, True)
