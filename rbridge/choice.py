"""Which R we run: the one that is named, or else the pinned one, or else the one that is installed."""

import os
import re
import shutil
import sys
from pathlib import Path

import platformdirs

from rbridge.environment import PYTHON_IN_A_PREFIX, Environment, OwnEnvironment, PinnedEnvironment
from rbridge.installed import InstalledR
from rbridge.pins import CACHE_VARIABLE, PINS, PYTHON_VARIABLE, R_VARIABLE, platform_has_pins

# Version managers add to the name, as in and Rscript-devel.
_R_PROGRAM = re.compile(r"R(?:script|term|gui)?([-_.\d].*)?", re.IGNORECASE)
_MAC_RSCRIPT = "/Library/Frameworks/R.framework/Resources/bin/Rscript"


def default_environment(extras: tuple[str, ...] = ()) -> Environment:
    """Get the environment that the variables `PARITY_R`, `PARITY_R_PYTHON` and `PARITY_CACHE` select.

    A mistake in them shows only when R is needed.

    Parameters
    ----------
    extras : tuple of str, optional
        Further conda-forge packages for the pinned environment. They are ignored for an R of your own.

    Returns
    -------
    PinnedEnvironment or InstalledR or OwnEnvironment
        The R that `PARITY_R` names, or else the Python that `PARITY_R_PYTHON` names, or else the pinned R. On a
        platform without the pins, it is the R that is installed.
    """
    if name := os.environ.get(R_VARIABLE):
        return _named(name, extras) or InstalledR(Path(name), _cache())
    if python := os.environ.get(PYTHON_VARIABLE):
        return OwnEnvironment(Path(python).expanduser())
    pinned = PinnedEnvironment(_cache(), extras)
    if not (platform_has_pins() or pinned.is_ready()) and (rscript := _usual_rscript()):
        return InstalledR(rscript, _cache())
    return pinned


def named_environment(name: str) -> Environment:
    """Get the environment that a name stands for, as the option `--r` does.

    Parameters
    ----------
    name : str
        A pinned version of randomForestSRC ("3.6.0" or "3.4.1"), the path of R or Rscript, a Python that has rpy2, or
        the folder of one of these programs.

    Returns
    -------
    PinnedEnvironment or InstalledR or OwnEnvironment
        The environment, to pass to `RSession`.

    Raises
    ------
    ValueError
        If the name is none of these.
    """
    if environment := _named(name):
        return environment
    raise ValueError(
        f"{name!r} is not R, Rscript, a pinned version of randomForestSRC ({', '.join(PINS)}) or a Python. "
        'To use your own R, give the path that file.path(R.home("bin"), "Rscript") prints in it.'
    )


def _named(name: str, extras: tuple[str, ...] = ()) -> Environment | None:
    if name in PINS:
        return PinnedEnvironment(_cache(), extras, name)
    name = os.path.expanduser(name)  # noqa: PTH111 (Path would turn ./R into R)
    # A program comes before a folder, because many projects have a folder called R.
    program = _program(name) or (_program_in(Path(name)) if name else None)
    if program is None:
        return None
    if not any(_R_PROGRAM.fullmatch(path.name) for path in (program, program.resolve())):
        return OwnEnvironment(program)
    rscript = _rscript_of(program)
    return InstalledR(rscript, _cache()) if rscript else None


def _program(name: str | Path) -> Path | None:
    found = shutil.which(name)
    return Path(found).absolute() if found else None


def _program_in(folder: Path) -> Path | None:
    python, rscript = folder.absolute() / PYTHON_IN_A_PREFIX, _rscript_in(folder / "bin") or _rscript_in(folder)
    has_rpy2 = any(folder.glob("lib/python3*/site-packages/rpy2")) or (folder / "Lib/site-packages/rpy2").is_dir()
    return _program(python) if has_rpy2 or not rscript else rscript


def _rscript_in(folder: Path) -> Path | None:
    return _program(folder.absolute() / ("Rscript.exe" if sys.platform == "win32" else "Rscript"))


def _rscript_of(program: Path) -> Path | None:
    """A link to R is followed first, since the Rscript beside the link may belong to another R."""
    if program.name.lower().startswith("rscript"):
        return program
    for path in (program.resolve(), program):
        named = _R_PROGRAM.fullmatch(path.name)
        if named and (rscript := _program(path.with_name(f"Rscript{named[1] or ''}"))):
            return rscript
    return None


def _usual_rscript() -> Path | None:
    """R's installer for Windows leaves PATH alone, and keeps each version in a folder of its own."""
    roots = [Path(os.environ[name]) for name in ("PROGRAMFILES", "LOCALAPPDATA") if name in os.environ]
    homes = [home for root in roots for pattern in ("R/R-*", "Programs/R/R-*") for home in root.glob(pattern)]
    homes.sort(key=lambda home: [int(number) for number in re.findall(r"\d+", home.name)], reverse=True)
    places = ["Rscript", _MAC_RSCRIPT, *(str(home / "bin" / "Rscript.exe") for home in homes)]
    return next(filter(None, map(_program, places)), None)


def _cache() -> Path:
    cache = os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("r-parity", appauthor=False)
    return Path(cache).expanduser().absolute()
