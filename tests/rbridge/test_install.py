"""Installing R. Each test makes its own environment from the packages already downloaded."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from rbridge import PinnedEnvironment, RSession, RSetupError, default_environment, packages, pins
from tests.rbridge.processes import wait_until


@pytest.fixture
def fresh(r_session, tmp_path):
    pinned = PinnedEnvironment(r_session.environment.cache)
    (tmp_path / "packages").symlink_to(pinned.cache / "packages")
    yield PinnedEnvironment(tmp_path)
    shutil.rmtree(tmp_path)


def start_installer(target):
    command = [sys.executable, "-m", "parity", "r", "install"]
    variables = os.environ | {"PARITY_CACHE": str(target.cache)}
    return subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def test_two_first_runs_at_once_install_once(fresh):
    installers = [start_installer(fresh) for _ in range(2)]
    outputs = [installer.communicate(timeout=600)[0] for installer in installers]
    assert [installer.returncode for installer in installers] == [0, 0]
    assert "".join(outputs).count("MB to download") == 1
    assert all("randomForestSRC  3.6.0" in output for output in outputs)


def test_an_installer_killed_halfway_does_no_harm(fresh):
    with start_installer(fresh) as installer:
        wait_until(lambda: any((fresh.prefix / "lib").glob("*")))
        installer.kill()
    assert not fresh.is_ready()
    with RSession(fresh) as session:
        assert session.versions(["pec"])["pec"] == "2025.06.24"


@pytest.mark.live
def test_a_package_with_the_wrong_hash_is_refused(tmp_path, monkeypatch):
    smallest = min(json.loads(pins.LINUX_LOCKS["3.6.0"].read_text()), key=lambda entry: entry["size"])
    lock = tmp_path / "lock.json"
    lock.write_text(json.dumps([smallest | {"sha256": "0" * 64}]))
    monkeypatch.setattr(PinnedEnvironment, "lock", lock)
    target = PinnedEnvironment(tmp_path)
    with pytest.raises(RSetupError, match=r"(?s)Could not install R.*hash.*parity r install"):
        target.prepare()
    assert not target.is_ready()


@pytest.mark.parametrize(("version", "lock"), pins.LINUX_LOCKS.items())
def test_the_lock_holds_the_pins_and_no_address(version, lock):
    locked = {f"{record.name.normalized} =={record.version}" for record in packages.read_lock(lock)}
    assert locked >= set(pins.PINS[version])
    assert "://" not in lock.read_text()


def test_a_space_in_the_cache_path_is_refused_before_any_download(tmp_path):
    with pytest.raises(RSetupError, match=r"space.*PARITY_CACHE"):
        PinnedEnvironment(tmp_path / "my cache").prepare()
    assert not any(tmp_path.iterdir())


def test_extra_packages_get_a_prefix_of_their_own(tmp_path):
    assert PinnedEnvironment(tmp_path).prefix != PinnedEnvironment(tmp_path, ("r-ranger",)).prefix


def test_a_named_python_that_is_not_there_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("PARITY_R_PYTHON", str(tmp_path / "python"))
    with pytest.raises(RSetupError, match="not a program"):
        default_environment().prepare()
