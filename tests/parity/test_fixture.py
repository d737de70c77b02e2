"""The fixture format, which every later release must go on reading."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from parity import datasets
from parity.errors import InputError, NoAnswerError
from parity.ground.case import Case
from parity.ground.files import write_atomically
from parity.ground.fixture import read_fixture, write_fixture
from parity.ground.verdict import Status
from parity.judging.exact import judge_pyimpl

STORED = Path(__file__).with_name("stored") / "format-1.npz"  # never rewrite this file


@pytest.fixture
def case():
    data = {"train": datasets.load("cost"), "curve_rows": np.array([1, 104, 207, 310, 413])}
    return Case("stored", "survival-tree", data, {"nodesize": 20}, seed=6171)


def altered_copy(path, name, content):
    with zipfile.ZipFile(STORED) as source, zipfile.ZipFile(path, "w") as copy:
        for member in source.namelist():
            copy.writestr(member, content if member == name else source.read(member))
    return path


def test_format_1_opens_whole(case):
    answer = read_fixture(STORED)
    assert answer.input_hash == case.input_hash()
    assert answer.evidence.versions == {"R": "4.5.3", "randomForestSRC": "3.6.0"}
    assert (answer.evidence.call[:6], answer.evidence.platform[:6], len(answer.outputs)) == ("rfsrc(", "x86_64", 11)
    assert judge_pyimpl(case, answer).status == Status.IDENTICAL


def test_writing_keeps_every_bit(case, tmp_path):
    answer = read_fixture(STORED)
    write_fixture(tmp_path / "copy.npz", case, answer)
    copy = read_fixture(tmp_path / "copy.npz")
    assert {name: values.tobytes() for name, values in copy.outputs.items()} == {
        name: values.tobytes() for name, values in answer.outputs.items()
    }


def test_any_change_of_input_changes_the_hash(case):
    train = case.data["train"]
    frames = [
        train.assign(cholest=np.nextafter(train["cholest"], 0)),
        train.assign(sex=train["sex"].cat.reorder_categories(["male", "female"])),
        train.assign(sex=train["sex"].cat.as_ordered()),
        train.iloc[:, ::-1],
        train.iloc[::-1],
    ]
    changed = [replace(case, data=case.data | {"train": frame}) for frame in frames]
    changed += [case, replace(case, seed=0), replace(case, arguments={}), replace(case, procedure="forest")]
    assert len({each.input_hash() for each in changed}) == len(changed)


def test_the_hash_ignores_how_numbers_are_stored():
    frames = (pd.DataFrame({"x": pd.array([1, None], dtype)}) for dtype in ("Int64", "float32", "float64"))
    assert len({Case("", "forest", {"train": frame}).input_hash() for frame in frames}) == 1


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    with pytest.raises(NoAnswerError, match="Upgrade"):
        read_fixture(altered_copy(tmp_path / "later.npz", "about.json", json.dumps({"format": 2})))


def test_a_pickle_is_never_loaded(tmp_path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}]), allow_pickle=True)
    with pytest.raises(NoAnswerError, match="cannot be read"):
        read_fixture(altered_copy(tmp_path / "pickled.npz", "times.npy", pickled.getvalue()))


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    path = tmp_path / "report.json"
    path.write_text("old")

    def fill_the_disk(self, content):
        self.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        write_atomically(path, b"new")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("report.json", "old")]
