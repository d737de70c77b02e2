"""Which R a name, a variable or a platform selects. The programs here are empty files that never run."""

import platform
import sys

import pytest

from parity.cli import main
from rbridge import InstalledR, OwnEnvironment, RSetupError, choice, default_environment, named_environment


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("PARITY_R", "PARITY_R_PYTHON", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)
    for name, folder in {"PATH": "path", "PARITY_CACHE": "cache", "PROGRAMFILES": "Program Files", "HOME": ""}.items():
        monkeypatch.setenv(name, str(tmp_path / folder))
    monkeypatch.setattr(choice, "_MAC_RSCRIPT", str(tmp_path / "R.framework/Rscript"))


@pytest.fixture
def programs(tmp_path):
    def make(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch(0o755)

    return make


@pytest.fixture
def on(monkeypatch):
    def pretend(system, processor):
        monkeypatch.setattr(sys, "platform", system)
        monkeypatch.setattr(platform, "machine", lambda: processor)

    return pretend


@pytest.mark.parametrize(
    ("name", "rscript"),
    [
        ("R", "path/Rscript"),
        ("Rscript", "path/Rscript"),
        ("R-devel", "path/Rscript-devel"),
        ("~/my r/bin/R", "my r/bin/Rscript"),
        ("my r/bin/Rscript", "my r/bin/Rscript"),
        ("my r/bin", "my r/bin/Rscript"),
        ("my r", "my r/bin/Rscript"),
        ("R-4.4", "my r/bin/Rscript"),
    ],
)
def test_each_way_to_name_an_r_leads_to_its_rscript(tmp_path, programs, name, rscript):
    programs("path/R", "path/Rscript", "path/R-devel", "path/Rscript-devel", "R/helpers.R")
    programs("my r/bin/R", "my r/bin/Rscript", "my r/bin/python")
    (tmp_path / "path/R-4.4").symlink_to(tmp_path / "my r/bin/R")
    assert named_environment(name) == InstalledR(tmp_path / rscript, tmp_path / "cache")


def test_a_folder_whose_python_has_rpy2_means_that_python(tmp_path, programs):
    programs("env/bin/python", "env/bin/Rscript", "env/lib/python3.12/site-packages/rpy2/__init__.py")
    assert named_environment("env") == OwnEnvironment(tmp_path / "env/bin/python")


def test_parity_r_comes_before_parity_r_python(monkeypatch):
    monkeypatch.setenv("PARITY_R_PYTHON", "python")
    monkeypatch.setenv("PARITY_R", "3.4.1")
    chosen = default_environment(("r-mass",))
    assert (chosen.version, chosen.extras) == ("3.4.1", ("r-mass",))


@pytest.mark.parametrize("name", ["4.4.1", "no/Rscript", "alone/R"])
def test_a_mistake_in_parity_r_shows_only_when_r_is_needed(monkeypatch, programs, name):
    programs("alone/R")
    monkeypatch.setenv("PARITY_R", name)
    chosen = default_environment()
    with pytest.raises(RSetupError, match=f"PARITY_R is {name}, which is not R"):
        chosen.prepare()


@pytest.mark.parametrize("found", ["path/Rscript", "R.framework/Rscript", "Program Files/R/R-4.10.0/bin/Rscript.exe"])
def test_without_the_pins_the_installed_r_is_used(tmp_path, programs, on, found):
    programs(found, "Program Files/R/R-4.9.1/bin/Rscript.exe")
    on("darwin", "arm64")
    assert default_environment().rscript == tmp_path / found
    on("linux", "x86_64")
    assert default_environment().version == "3.6.0"


@pytest.mark.parametrize("machine", [("darwin", "arm64"), ("linux", "aarch64"), ("win32", "AMD64")])
@pytest.mark.parametrize("action", ["status", "install"])
def test_without_the_pins_or_an_r_the_next_step_is_given_at_once(tmp_path, on, monkeypatch, capsys, machine, action):
    monkeypatch.setattr(choice.shutil, "which", lambda name: None)  # on Windows it calls the system
    on(*machine)
    assert main(["r", action]) == 3
    assert "Install R and the R packages that you need from CRAN" in capsys.readouterr().err
    assert not (tmp_path / "cache").exists()
