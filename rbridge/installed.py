"""An R that the user has installed. Its worker runs on our own Python, with an rpy2 that we supply."""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from rbridge import rinterface
from rbridge.errors import RSetupError, last_words
from rbridge.pins import FIXED_VARIABLES, PINS, R_VARIABLE

_START_SECONDS = 120
_START_UP_FILES = ("R_ENVIRON", "R_ENVIRON_USER", "R_PROFILE", "R_PROFILE_USER")
_LIBRARIES = ("R_LIBS", "R_LIBS_USER", "R_LIBS_SITE")


@dataclass(frozen=True)
class _Survey:
    """What R says of itself once its launcher and the user's start-up files have run."""

    version: str
    home: str
    linker_variable: str
    linker_path: str
    libraries: list[str]


@dataclass(frozen=True)
class InstalledR:
    """An R that you have installed, with the packages that it finds.

    Parameters
    ----------
    rscript : Path
        Its Rscript program.
    cache : Path
        The folder under which rpy2 is kept.
    """

    rscript: Path
    cache: Path
    remedy: ClassVar[str] = (
        "It must be built as a shared library (--enable-R-shlib), for the same kind of processor as this Python. "
        f"--r or {R_VARIABLE} names another R."
    )

    def should_have(self, r_package: str) -> bool:
        """Say whether an R package is expected here, as every package is in your own R.

        Parameters
        ----------
        r_package : str
            The package's name in R.
        """
        return True

    def is_ready(self) -> bool:
        """Say whether Rscript exists and rpy2 has been supplied."""
        return shutil.which(self.rscript) is not None and rinterface.folder_in(self.cache).exists()

    def prepare_for_scripts(self) -> None:
        """Make sure that `rscript` can be run, which needs no rpy2."""
        if shutil.which(self.rscript) is None or not self.rscript.name.lower().startswith("rscript"):
            raise RSetupError(
                f"{R_VARIABLE} is {self.rscript}, which is not R, Rscript or a pinned version ({', '.join(PINS)}). "
                "Correct it, or unset it."
            )

    def prepare(self) -> None:
        """Check this R, and supply rpy2 unless it is there already."""
        self.prepare_for_scripts()
        if int(self._survey.version.partition(".")[0]) < 4:
            raise RSetupError(f"{self.rscript} is R {self._survey.version}. Use R 4.0 or later, which rpy2 needs.")
        rinterface.supply(self.cache)

    def script_variables(self) -> dict[str, str]:
        """Give the environment variables for your own script."""
        return dict(os.environ)

    def worker_command(self, script: Path) -> list[str | Path]:
        """Give the command that starts the process in which R runs.

        Parameters
        ----------
        script : Path
            The Python script that the process runs.
        """
        # -S hides this Python's packages, among which may be an rpy2 that was built for another R.
        return [sys.executable, "-I", "-S", script, rinterface.folder_in(self.cache)]

    def variables(self) -> dict[str, str]:
        """The user's start-up files say where the packages are (renv's do), and decide nothing else."""
        survey = self._survey
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("R_") and name != "LC_ALL" and value.isprintable()  # rpy2 fails on stray bytes
        }
        return {
            **inherited,
            **FIXED_VARIABLES,
            **rinterface.ABI_MODE,
            **dict.fromkeys(_START_UP_FILES, os.devnull),  # rpy2 copies the variables of an Rscript that it starts
            **dict.fromkeys(_LIBRARIES, os.pathsep.join(survey.libraries)),
            "R_HOME": survey.home,
            **({survey.linker_variable: path} if (path := self._linker_path()) else {}),
        }

    def _linker_path(self) -> str:
        """Debian's R adds the system's own folder, from which our Python would load another Python's library."""
        users = os.environ.get(self._survey.linker_variable, "").split(os.pathsep)
        folders = filter(None, self._survey.linker_path.split(os.pathsep))
        return os.pathsep.join(each for each in folders if each in users or not any(Path(each).glob("libpython3*")))

    @cached_property
    def _survey(self) -> _Survey:
        with tempfile.TemporaryDirectory(prefix="parity-r-") as scratch:
            answer = Path(scratch, "survey.txt")  # a profile may print, so the answer goes elsewhere
            command = [self.rscript, Path(__file__).with_name("survey.R"), answer]
            try:
                run = subprocess.run(command, input=b"", capture_output=True, timeout=_START_SECONDS)
                said = last_words((run.stdout + run.stderr).decode(errors="replace"))
            except (OSError, subprocess.TimeoutExpired) as error:
                said = f" {error}"
            if not answer.exists():
                raise RSetupError(
                    f"{self.rscript} could not run a script.{said}\n"
                    f"Check that it runs from this folder, or name another R with --r or {R_VARIABLE}."
                )
            version, home, variable, path, *libraries = map(os.fsdecode, answer.read_bytes().splitlines())
        return _Survey(version, home, variable, path, libraries)

    def __str__(self) -> str:
        return f"your own R, {self.rscript}"
