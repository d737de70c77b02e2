"""Tells the user's own code from that of libraries."""

import functools
import os
import sys
import sysconfig
from pathlib import Path
from typing import Any

_INSTALLED = (*(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")), "<")


def is_users(file: str, port: Path) -> bool:
    return file == str(port) or not file.startswith((*_INSTALLED, *_our_folders()))


def users_place(frames: Any, port: Path) -> dict[str, Any]:
    """The first of these files and lines that is the user's own code."""
    for file, line in frames:
        if is_users(file, port):
            path = Path(file).relative_to(port.parent) if Path(file).is_relative_to(port.parent) else Path(file)
            return {"file": path.as_posix(), "line": line}
    return {}


@functools.cache
def _our_folders() -> list[str]:
    return [f"{sys.modules[name].__path__[0]}{os.sep}" for name in ("parity", "pyimpl", "sklearn", "joblib")]
