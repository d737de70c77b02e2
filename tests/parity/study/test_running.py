import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

from parity import datasets
from parity.cli import main
from parity.errors import InputError
from parity.ground.files import DATA_FOLDER
from parity.study import protocol
from tests.parity.study import small
from tests.rbridge.processes import has_ended, wait_until

STORED = Path(__file__).parents[1] / "stored" / "study-format-1"
SPLITS = 40


def command(out, *more):
    data = DATA_FOLDER / "TRACE.csv"
    return [
        *f"study boosting --outcome y --repeats {SPLITS} --set iter=10".split(),
        str(data),
        "--out",
        str(out),
        *more,
    ]


def wait_for_replicates(folder, count, process):
    while len(list(folder.glob("work/*.npz"))) < count:
        assert process.poll() is None
        time.sleep(0.005)


def tables_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.csv")}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    assert main(command(folder, "--jobs", "1")) == 0
    assert len(tables_in(folder)) == 7
    assert len(pd.read_csv(folder / "replicates.csv")) == SPLITS
    return folder


def test_a_killed_run_goes_on_with_other_workers_to_the_same_result(tmp_path, finished):
    with psutil.Popen([sys.executable, "-m", "parity", *command(tmp_path, "--jobs", "1")]) as process:
        wait_for_replicates(tmp_path, 3, process)
        process.kill()
    kept = {path: path.stat().st_mtime_ns for path in sorted(tmp_path.glob("work/*.npz"))}
    assert len(kept) < SPLITS
    damaged, _ = kept.popitem()
    damaged.write_bytes(damaged.read_bytes()[:100])
    assert main(command(tmp_path, "--jobs", "2")) == 0
    assert tables_in(tmp_path) == tables_in(finished)
    assert kept == {path: path.stat().st_mtime_ns for path in kept}


def test_a_folder_takes_one_run_at_a_time(tmp_path, monkeypatch):
    in_python, refusals = protocol.ENGINES["python"], []

    def start_others(case):
        """In the first replicate, when the folder holds nothing yet that says whose it is."""
        monkeypatch.setitem(protocol.ENGINES, "python", in_python)
        for seed in (1, 2):
            with pytest.raises(InputError, match="A study is running in") as refusal:
                small.boosting(out=tmp_path / "new", seed=seed)
            refusals.append(refusal)
        return in_python(case)

    monkeypatch.setitem(protocol.ENGINES, "python", start_others)
    study = small.boosting(out=tmp_path / "new")
    assert refusals
    pd.testing.assert_frame_equal(small.boosting(out=tmp_path / "new").replicates, study.replicates)


@pytest.mark.parametrize(
    ("engine", "stop"), [("python", signal.SIGTERM), pytest.param("r", signal.SIGKILL, marks=pytest.mark.live)]
)
def test_workers_end_with_their_parent(tmp_path, engine, stop):
    arguments = command(tmp_path, "--jobs", "2", "--engine", engine, "--repeats", "5000")
    with psutil.Popen([sys.executable, "-m", "parity", *arguments]) as process:
        wait_for_replicates(tmp_path, 3, process)
        descendants = process.children(recursive=True)
        process.send_signal(stop)
    try:
        assert len(descendants) >= (4 if engine == "r" else 2)
        wait_until(lambda: all(map(has_ended, descendants)), 30)
    finally:
        for survivor in (each for each in descendants if not has_ended(each)):
            survivor.kill()


def test_a_cluster_that_loses_a_worker_gives_the_same_result(tmp_path, finished):
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as cluster:
        arguments = command(tmp_path, "--scheduler", cluster.scheduler_address)
        with subprocess.Popen([sys.executable, "-m", "parity", *arguments]) as process:
            wait_for_replicates(tmp_path, 3, process)
            holder = next(key.who_has for name, key in cluster.scheduler.tasks.items() if name.startswith("lambda"))
            psutil.Process(next(iter(holder)).pid).kill()
            assert len(list(tmp_path.glob("work/*.npz"))) < SPLITS
    assert process.returncode == 0
    assert tables_in(tmp_path) == tables_in(finished)


@pytest.mark.parametrize(
    ("more", "message"), [(["--seed", "2"], "with seed 1, not 2"), (["--drop", "age"], "with other data")]
)
def test_another_studys_folder_is_left_alone(finished, capsys, more, message):
    before = tables_in(finished)
    assert main(command(finished, *more)) == 2
    assert message in capsys.readouterr().err
    assert tables_in(finished) == before


def test_a_users_own_file_is_not_overwritten(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(InputError, match=r"already holds summary\.csv"):
        small.survival(out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_names_stay_text_in_the_tables_and_the_page(tmp_path):
    data = datasets.load("TRACE").rename(columns={"age": "=1+1", "wmi": "<b>$x$"})
    small.boosting(data, repeats=1, out=tmp_path)
    assert pd.read_csv(tmp_path / "importance.csv")["variable"].tolist()[:3] == ["<b>$x$", "chf", "'=1+1"]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;$x$" in page
    assert "<b>" not in page


@pytest.mark.parametrize("run", [small.survival, small.boosting])
def test_stored_results_open_whole(tmp_path, monkeypatch, run):
    folder = shutil.copytree(STORED / run.__name__, tmp_path / "study")
    before = pd.read_csv(folder / "replicates.csv")
    monkeypatch.delitem(protocol.ENGINES, "python")
    run(out=folder)
    pd.testing.assert_frame_equal(pd.read_csv(folder / "replicates.csv")[before.columns], before)
