"""Which R we run: the pinned environment in the user's cache, or a Python of their own with rpy2."""

import hashlib
import os
import platform
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import platformdirs

from rbridge.errors import RSetupError
from rbridge.pins import CACHE_VARIABLE, DEFAULT_VERSION, LINUX_LOCKS, PINS, PYTHON_VARIABLE

_PYTHON_IN_A_PREFIX = "python.exe" if sys.platform == "win32" else "bin/python"

# One thread keeps R's sums in one order. C collation sorts labels as Python does,
# while a UTF-8 character type keeps non-ASCII names whole.
_FIXED_VARIABLES = {
    "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
    "LC_COLLATE": "C",
    "TZ": "UTC",
    "RF_CORES": "1",
    "MC_CORES": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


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
        return self.prefix / _PYTHON_IN_A_PREFIX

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
        if " " in str(self.cache):
            raise RSetupError(
                f"R cannot run from a path with a space in it ({self.cache}). "
                f"Set {CACHE_VARIABLE} to a folder without one."
            )
        if not self.is_ready():
            from rbridge.install import Installation, install  # rattler is loaded only when it has work to do

            specs = self.pins + self.extras
            install(Installation(self.cache, self.prefix, self.ready_marker, self.lock, specs, self.install_command))

    def variables(self) -> dict[str, str]:
        """Give R's environment variables, built from nothing so that your libraries and start-up files play no part."""
        programs = [str(self.python.parent), str(self.prefix / "Library" / "bin"), os.defpath]
        system = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
        own = {"PATH": os.pathsep.join(programs), "HOME": str(self.prefix), "R_HOME": str(self.prefix / "lib" / "R")}
        return system | own | _FIXED_VARIABLES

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
    remedy: ClassVar[str] = f"Install rpy2 and R for that Python, or leave out --r and unset {PYTHON_VARIABLE}."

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

    def variables(self) -> dict[str, str]:
        """Give R's environment variables. They include your own, which may be what locates R and its libraries."""
        inherited = {name: value for name, value in os.environ.items() if name != "LC_ALL"}
        programs = [str(self.python.parent)] if self.python.is_absolute() else []
        path = os.pathsep.join([*programs, inherited.get("PATH", os.defpath)])
        return inherited | {"PATH": path} | _FIXED_VARIABLES

    @property
    def rscript(self) -> Path:
        return Path(shutil.which("Rscript", path=self.script_variables()["PATH"]) or "Rscript")

    def script_variables(self) -> dict[str, str]:
        return dict(os.environ) | {"PATH": self.variables()["PATH"]}

    def __str__(self) -> str:
        return f"your own Python, {self.python}"


Environment = PinnedEnvironment | OwnEnvironment


def default_environment(extras: tuple[str, ...] = ()) -> Environment:
    """Get the environment that the variables `PARITY_R_PYTHON` and `PARITY_CACHE` select.

    Parameters
    ----------
    extras : tuple of str, optional
        Further conda-forge packages for the pinned environment. They are ignored if `PARITY_R_PYTHON` is set.

    Returns
    -------
    PinnedEnvironment or OwnEnvironment
        Your own Python if `PARITY_R_PYTHON` names one, and otherwise the pinned R.
    """
    if python := os.environ.get(PYTHON_VARIABLE):
        return OwnEnvironment(Path(python).expanduser())
    return PinnedEnvironment(_cache(), extras)


def named_environment(name: str) -> Environment:
    """Get the environment that a name stands for, as the option `--r` does.

    Parameters
    ----------
    name : str
        A pinned version of randomForestSRC ("3.6.0" or "3.4.1"), a Python that has rpy2, or the folder of an
        environment with such a Python.

    Returns
    -------
    PinnedEnvironment or OwnEnvironment
        The environment, to pass to `RSession`.

    Raises
    ------
    ValueError
        If the name is neither a pinned version nor a Python. A path to R itself is refused.
    """
    if name in PINS:
        return PinnedEnvironment(_cache(), version=name)
    path = Path(name).expanduser()
    python = shutil.which(path / _PYTHON_IN_A_PREFIX if path.is_dir() else path)
    if python is None or Path(python).stem in ("R", "Rscript"):
        raise ValueError(
            f"{name!r} is neither a pinned version of randomForestSRC ({', '.join(PINS)}) nor a Python. "
            "To use your own R, install rpy2 for a Python and name that Python or its environment's folder."
        )
    return OwnEnvironment(Path(python).absolute())


def _cache() -> Path:
    cache = os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("r-parity", appauthor=False)
    return Path(cache).expanduser().absolute()
