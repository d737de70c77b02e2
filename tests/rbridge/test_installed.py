"""An R of the user's own, for which the pinned R's Rscript stands in."""

import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from rbridge import InstalledR, RSession, RSetupError, named_environment, rinterface


def fake_r(folder, script):
    (folder / "Rscript").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "Rscript").chmod(0o755)
    return InstalledR(folder / "Rscript", folder / "cache")


def test_start_up_files_give_the_libraries_and_change_nothing_else(r_session, tmp_path, monkeypatch):
    library = tmp_path / "mes données"
    shutil.copytree(r_session.environment.prefix / "lib/R/library/tree", library / "tree")
    (tmp_path / ".Rprofile").write_text('.libPaths(Sys.glob("mes *")); options(OutDec = ","); cat("Welcome\\n")\n')
    (tmp_path / ".Renviron").write_text("RF_CORES=8\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("R_HOME", str(tmp_path / "removed"))
    monkeypatch.setenv("IN_LATIN_1", os.fsdecode(b"caf\xe9"))
    with RSession(named_environment(str(r_session.environment.rscript))) as session:
        assert session.call("find.package", {"package": "tree"}) == [str(library / "tree")]
        assert session.call("format", {"x": 1.5}) == ["1.5"]
        assert session.call("Sys.getenv", {"x": "RF_CORES"}) == ["1"]
        assert list(session.call("sort", {"x": np.array(["a", "B", "é"])})) == ["B", "a", "é"]


def test_a_script_needs_no_rpy2_and_keeps_the_users_variables(tmp_path, monkeypatch):
    monkeypatch.setenv("R_LIBS_USER", "mine")
    own = fake_r(tmp_path, "exit 1")
    own.prepare_for_scripts()
    assert own.script_variables() == dict(os.environ)
    assert not own.cache.exists()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("echo libR.so is missing >&2; exit 127", r"(?s)could not run a script.*libR.so is missing"),
        (r'printf "3.6.3\n/r\nLD_LIBRARY_PATH\n\n" > "$2"', "is R 3.6.3. Use R 4.0 or later"),
    ],
)
def test_an_unusable_r_is_refused_before_anything_is_installed(tmp_path, script, message):
    with pytest.raises(RSetupError, match=message):
        fake_r(tmp_path, script).prepare()
    assert not (tmp_path / "cache").exists()


def test_r_does_not_lead_our_python_to_the_library_of_another(tmp_path, monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    (tmp_path / "libpython3.11.so.1.0").touch()
    own = fake_r(tmp_path, rf'printf "4.2.2\n/r\nLD_LIBRARY_PATH\n/r/lib:{tmp_path}\n" > "$2"')
    assert own.variables()["LD_LIBRARY_PATH"] == "/r/lib"


def test_two_first_runs_at_once_leave_one_whole_rpy2(tmp_path, monkeypatch):
    both = threading.Barrier(2, timeout=60)

    def pip(target):
        target.mkdir()
        (target / str(both.wait())).touch()

    monkeypatch.setattr(rinterface, "_pip_install", pip)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(rinterface.supply, [tmp_path] * 2))
    assert list(tmp_path.iterdir()) == [rinterface.folder_in(tmp_path)]
    assert len(list(rinterface.folder_in(tmp_path).iterdir())) == 1


def test_an_interrupted_first_run_leaves_nothing(tmp_path, monkeypatch):
    def pip(target):
        target.mkdir()
        assert not rinterface.folder_in(tmp_path).exists()
        raise KeyboardInterrupt

    monkeypatch.setattr(rinterface, "_pip_install", pip)
    with pytest.raises(KeyboardInterrupt):
        rinterface.supply(tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_failure_of_pip_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(RSetupError, match=r"(?s)pip could not install rpy2.*No matching distribution.*proxy"):
        rinterface.supply(tmp_path)
    assert not any(tmp_path.iterdir())
