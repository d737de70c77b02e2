"""Finds a candidate by its name."""

import functools
import importlib.machinery
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from parity.errors import InputError
from parity.judging.candidates.adapters import SHORT_NAMES
from parity.judging.candidates.calling import CandidateError, describe_error


def find(text: str) -> Any:
    """From MODULE:NAME, FILE.py:NAME or an adapter's short name."""
    source, _, name = SHORT_NAMES.get(text, text).rpartition(":")
    if not (source and name):
        raise InputError(f"Name the candidate as MODULE:NAME or FILE.py:NAME, or choose from {', '.join(SHORT_NAMES)}.")
    try:
        module = _import(source)
    except InputError:
        raise
    except SystemExit as error:
        raise CandidateError(f"on being imported, {describe_error(error)}") from None
    except Exception as error:
        hint = " To get it: pip install scikit-survival" if getattr(error, "name", "") == "sksurv" else ""
        raise InputError(
            f"The candidate's module {source} cannot be imported. {describe_error(error)}.{hint}"
        ) from None
    try:
        return functools.reduce(getattr, name.split("."), module)
    except AttributeError:
        raise InputError(f"{source} has nothing called {name}. Check the spelling of the candidate.") from None


def _import(source: str) -> ModuleType:
    """The current folder, or the file's own, is searched first, as when Python runs a script."""
    path = Path(source).resolve() if source.endswith(".py") else None
    if path and not path.is_file():
        raise InputError(f"There is no file {source}. Check the path of the candidate.")
    if (folder := str(path.parent if path else Path.cwd())) not in sys.path:
        sys.path.insert(0, folder)
    importlib.invalidate_caches()
    if not path:
        return importlib.import_module(source)
    # Its own name may be that of a module already loaded.
    name = f"_candidate_{path.stem}"
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    module = sys.modules[name] = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, loader))
    module.__file__ = str(path)
    loader.exec_module(module)
    return module
