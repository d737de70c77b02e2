"""Installs rpy2's low-level part in the cache, in a form that needs no compiler and binds to any R at run time."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rbridge.errors import RSetupError, last_words
from rbridge.pins import CACHE_VARIABLE, PYTHON_VARIABLE, RINTERFACE_VERSION

ABI_MODE = {"RPY2_CFFI_MODE": "ABI"}
_DISTRIBUTION = "rpy2-rinterface"
# A wheel, from PyPI or from pip's cache, may have been compiled for some other R.
_FROM_SOURCE = ("--no-binary", _DISTRIBUTION, "--no-cache-dir")


def folder_in(cache: Path) -> Path:
    """One for each kind of Python, since rpy2 brings cffi, which is compiled."""
    python = f"{sys.implementation.cache_tag}{getattr(sys, 'abiflags', '')}"
    return cache / f"rpy2-{RINTERFACE_VERSION}-{python}-{sys.platform}-{platform.machine()}"


def supply(cache: Path) -> None:
    """The folder appears whole, by a rename. A lock would not do: pip lives on when its parent is killed."""
    folder = folder_in(cache)
    if folder.exists():
        return
    print(f"Installing rpy2 with pip, once, in {folder}.", file=sys.stderr)
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="unfinished-", dir=cache) as scratch:
            _pip_install(Path(scratch, "rpy2"))
            Path(scratch, "rpy2").rename(folder)
    except OSError as error:
        if not folder.exists():  # otherwise another process finished first
            raise RSetupError(
                f"Could not install rpy2 in {cache}: {error}. Set {CACHE_VARIABLE} to a folder that you can write to."
            ) from error


def _build_variables() -> dict[str, str]:
    """rpy2's build needs no R, but questions any that it finds, tries the compiler, and fails if that R is broken."""
    path = os.pathsep.join(folder for folder in os.get_exec_path() if not shutil.which("R", path=folder))
    inherited = {name: value for name, value in os.environ.items() if name != "R_HOME"}
    # On Windows it finds R through the registry all the same. RPY2_API_FORCE then skips the trial of the compiler.
    return inherited | ABI_MODE | {"PATH": path, "RPY2_API_FORCE": "True", "PIP_REQUIRE_VIRTUALENV": "0"}


def _pip_install(target: Path) -> None:
    options = ["--quiet", "--no-input", "--disable-pip-version-check", "--no-user", "--target", str(target)]
    command = [sys.executable, "-P", "-m", "pip", "install", *options, *_FROM_SOURCE]
    run = subprocess.run(
        [*command, f"{_DISTRIBUTION}=={RINTERFACE_VERSION}"],
        env=_build_variables(),
        input=b"",
        capture_output=True,
    )
    if run.returncode:
        said = last_words(run.stderr.decode(errors="replace"))
        raise RSetupError(
            f"pip could not install rpy2, which connects Python to R.{said}\n"
            "Check the network and pip's settings for a proxy or an index, and try again. "
            f"{PYTHON_VARIABLE} names a Python that already has rpy2."
        )
