"""The [tool.parity] table of the user's pyproject.toml."""

import functools
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parity.errors import InputError
from rbridge.pins import PINS
from rbridge.session import DEFAULT_TIMEOUT

# A name and perhaps a version. A channel or an address is not one: packages come from conda-forge alone.
_PACKAGE = re.compile(r"(?:r-)?([a-z][a-z0-9._]*)\s*([<>=!][<>=!,\w.* ]+)?")


@dataclass(frozen=True)
class Settings:
    """`packages` are as conda-forge names them. `timeout` is in seconds. `r` is as for --r."""

    packages: tuple[str, ...] = ()
    timeout: float = DEFAULT_TIMEOUT
    r: str | None = None


@functools.cache
def settings_for(test_file: Path) -> Settings:
    """From the nearest pyproject.toml above the file that has the table."""
    for path in (folder / "pyproject.toml" for folder in test_file.parents):
        try:
            tools = tomllib.loads(path.read_text("utf-8")).get("tool", {}) if path.is_file() else {}
            if "parity" in tools:
                return _checked(tools["parity"], path.parent)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot use [tool.parity] in {path}: {error}") from None
    return Settings()


def from_folder(r: str, folder: Path) -> str:
    """A relative path starts from `folder`. A version, or a program to find on the PATH, stays as it is."""
    path = folder / Path(r).expanduser()
    return str(path) if Path(r).name != r or (r not in (*PINS, "R", "Rscript") and path.exists()) else r


def _checked(table: Any, folder: Path) -> Settings:
    if not isinstance(table, dict):
        raise ValueError('it must be a table, with a line such as packages = ["r-mass"].')
    if unknown := sorted(table.keys() - {"packages", "r", "timeout"}):
        raise ValueError(f"there is no setting {unknown[0]!r}. The settings are packages, r and timeout.")
    packages, timeout = table.get("packages", []), table.get("timeout", DEFAULT_TIMEOUT)
    if not isinstance(packages, list):
        raise ValueError('packages must be a list, such as ["r-mass"].')
    if type(timeout) not in (int, float) or not 0 < timeout <= 1e9:
        raise ValueError(f"timeout must be a positive number of seconds, not {timeout!r}.")
    if (r := table.get("r")) is not None and not (isinstance(r, str) and r):
        raise ValueError(f'r must be a version or a path in quotes, such as "3.4.1", not {r!r}.')
    return Settings(tuple(sorted(set(map(_conda_name, packages)))), timeout, r and from_folder(r, folder))


def _conda_name(package: Any) -> str:
    if not (isinstance(package, str) and (parts := _PACKAGE.fullmatch(package.strip().lower()))):
        raise ValueError(f'{package!r} is not an R package of conda-forge. Write "MASS", "r-mass" or "r-mass >=7.3".')
    return f"r-{parts[1]} {parts[2] or ''}".strip()
