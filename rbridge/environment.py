"""The kinds of R that we run: the pinned one in the cache, an installed one, or that of a Python with rpy2."""

import hashlib
import os
import platform
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from rbridge.errors import RSetupError
from rbridge.installed import InstalledR
from rbridge.pins import (
    CACHE_VARIABLE,
    DEFAULT_VERSION,
    FIXED_VARIABLES,
    LINUX_LOCKS,
    PINS,
    PYTHON_VARIABLE,
    R_VARIABLE,
    platform_has_pins,
)

PYTHON_IN_A_PREFIX = "python.exe" if sys.platform == "win32" else "bin/python"


@dataclass(frozen=True)
class PinnedEnvironment:
    """An R of pinned versions, which is installed from conda-forge on first use.

    Parameters
    ----------
    cache : Path
        The folder under which it is installed. The path must have no space.
    extras : tuple of str, optional
        Further conda-forge packages to install.
    version : {"3.6.0", "3.4.1"}, default="3.6.0"
        The version of randomForestSRC, which decides the other pins.
    """

    cache: Path
    extras: tuple[str, ...] = ()
    version: str = DEFAULT_VERSION

    @property
    def pins(self) -> tuple[str, ...]:
        return PINS[self.version]

    @property
    def install_command(self) -> str:
        return "parity r install" + ("" if self.version == DEFAULT_VERSION else f" --r {self.version}")

    @property
    def remedy(self) -> str:
        return f"Delete that folder and run `{self.install_command}`."

    @property
    def lock(self) -> Path | None:
        """The exact package list, where there is one. Otherwise the pins are solved on first use."""
        is_locked_platform = sys.platform == "linux" and platform.machine() == "x86_64"
        return LINUX_LOCKS[self.version] if is_locked_platform and not self.extras else None

    @property
    def prefix(self) -> Path:
        """Named after its package list, so that a new list never edits an old installation."""
        packages = self.lock.read_bytes() if self.lock else repr((self.pins, sorted(self.extras))).encode()
        return self.cache / f"r-{hashlib.sha256(packages).hexdigest()[:12]}"

    @property
    def ready_marker(self) -> Path:
        return self.prefix / ".ready"

    @property
    def python(self) -> Path:
        return self.prefix / PYTHON_IN_A_PREFIX

    def should_have(self, r_package: str) -> bool:
        """Say whether an R package is among the pins.

        Parameters
        ----------
        r_package : str
            The package's name in R.

        Returns
        -------
        bool
            Whether it should be installed.
        """
        return any(pin.startswith(f"r-{r_package.lower()} ") for pin in self.pins)

    def is_ready(self) -> bool:
        """Say whether the environment has been installed."""
        return self.ready_marker.exists()

    def prepare(self) -> None:
        """Install the environment unless it is there already."""
        if not (platform_has_pins() or self.is_ready()):
            raise RSetupError(
                f"conda-forge lacks the pinned R for this platform ({sys.platform}, {platform.machine()}). "
                "Install R and the R packages that you need from CRAN. "
                f"Then put Rscript on your PATH, or give its path to --r or in {R_VARIABLE}."
            )
        if " " in str(self.cache):
            raise RSetupError(
                f"R cannot run from a path with a space in it ({self.cache}). "
                f"Set {CACHE_VARIABLE} to a folder without one."
            )
        if not self.is_ready():
            from rbridge.install import Installation, install  # rattler is loaded only when it has work to do

            specs = self.pins + self.extras
            install(Installation(self.cache, self.prefix, self.ready_marker, self.lock, specs, self.install_command))

    def prepare_for_scripts(self) -> None:
        """Make sure that `rscript` can be run, which needs no rpy2."""
        self.prepare()

    def worker_command(self, script: Path) -> list[str | Path]:
        """Give the command that starts the process in which R runs.

        Parameters
        ----------
        script : Path
            The Python script that the process runs.
        """
        return [self.python, "-I", script]

    def variables(self) -> dict[str, str]:
        """Give R's environment variables, built from nothing so that your libraries and start-up files play no part."""
        programs = [str(self.python.parent), str(self.prefix / "Library" / "bin"), os.defpath]
        system = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
        own = {"PATH": os.pathsep.join(programs), "HOME": str(self.prefix), "R_HOME": str(self.prefix / "lib" / "R")}
        return system | own | FIXED_VARIABLES

    @property
    def rscript(self) -> Path:
        return self.prefix / "bin" / "Rscript"

    def script_variables(self) -> dict[str, str]:
        """For a user's script, whose home folder and locale are its own, but whose R packages are the pinned ones."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("R_")}
        path = os.pathsep.join([str(self.rscript.parent), inherited.get("PATH", os.defpath)])
        return inherited | {"PATH": path, "R_LIBS_USER": str(self.prefix / "lib" / "R" / "library")}

    def __str__(self) -> str:
        return f"the pinned environment in {self.prefix}"


@dataclass(frozen=True)
class OwnEnvironment:
    """A Python that you have set up with rpy2, R and the R packages. Nothing is installed.

    Parameters
    ----------
    python : Path
        The Python program.
    """

    python: Path
    remedy: ClassVar[str] = (
        f"Install rpy2 and R for that Python, or unset {PYTHON_VARIABLE}. "
        f"--r and {R_VARIABLE} also take the path of Rscript, for which you need no rpy2."
    )

    def should_have(self, r_package: str) -> bool:
        """Say whether an R package is expected here, as every package is in your own R.

        Parameters
        ----------
        r_package : str
            The package's name in R.

        Returns
        -------
        bool
            Whether it should be installed.
        """
        return True

    def is_ready(self) -> bool:
        """Say whether the Python program exists."""
        return shutil.which(self.python) is not None

    def prepare(self) -> None:
        """Raise `RSetupError` unless the Python program exists."""
        if not self.is_ready():
            raise RSetupError(
                f"{PYTHON_VARIABLE} is {self.python}, which is not a program. "
                "Point it at a Python that has rpy2, or unset it to use the pinned R."
            )

    def prepare_for_scripts(self) -> None:
        """Make sure that `rscript` can be run, which needs no rpy2."""
        self.prepare()
        if shutil.which(self.rscript) is None:
            raise RSetupError(f"There is no Rscript beside {self.python} or on your PATH. Give its path to --r.")

    def worker_command(self, script: Path) -> list[str | Path]:
        """Give the command that starts the process in which R runs.

        Parameters
        ----------
        script : Path
            The Python script that the process runs.
        """
        return [self.python, "-I", script]

    def variables(self) -> dict[str, str]:
        """Give R's environment variables. They include your own, which may be what locates R and its libraries."""
        inherited = {name: value for name, value in os.environ.items() if name != "LC_ALL"}
        programs = [str(self.python.parent)] if self.python.is_absolute() else []
        path = os.pathsep.join([*programs, inherited.get("PATH", os.defpath)])
        return inherited | {"PATH": path} | FIXED_VARIABLES

    @property
    def rscript(self) -> Path:
        return Path(shutil.which("Rscript", path=self.script_variables()["PATH"]) or "Rscript")

    def script_variables(self) -> dict[str, str]:
        """Give the environment variables for your own script."""
        return dict(os.environ) | {"PATH": self.variables()["PATH"]}

    def __str__(self) -> str:
        return f"your own Python, {self.python}"


Environment = PinnedEnvironment | InstalledR | OwnEnvironment
