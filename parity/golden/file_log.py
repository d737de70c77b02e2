"""From the log that file_log.R wrote to the files that R's answer depends on."""

import hashlib
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from parity.errors import NoAnswerError
from parity.golden.files import Dependency, Folders

_LISTINGS = ("folder", "tree", "glob")
_POSIX_CLASSES = {
    "[:digit:]": r"\d",
    "[:space:]": r"\s",
    "[:alnum:]": r"\w",
}


class _Use(NamedTuple):
    """`modified` is the file's time at that moment, and empty if there was none. `md5` is set where it was read."""

    path: str
    kind: str
    pattern: str
    modified: str
    md5: str


def dependencies(log: Path, folders: Folders, given: Collection[Path]) -> tuple[Dependency, ...]:
    """`given` are the Paths among the data, which the input hash covers already."""
    fields = iter(os.fsdecode(log.read_bytes()).split("\0"))
    uses = [_Use(*each) for each in zip(*[fields] * len(_Use._fields), strict=False)]
    found = {
        each for each in _inputs(uses, folders) if folders[each.start] / each.name not in given or each.kind != "file"
    }
    ordered = sorted(found, key=lambda each: (each.start, each.name, each.kind, each.pattern))
    return tuple(replace(each, sha256=each.current_hash(folders)) for each in ordered)


def _inputs(uses: list[_Use], folders: Folders) -> Iterator[Dependency]:
    by_file: dict[str, list[tuple[_Use, Dependency]]] = {}
    for use in uses:
        if not (place := _place(Path(use.path), folders)):
            continue
        if use.kind in _LISTINGS:
            yield Dependency(*place, use.kind, _python_pattern(use.pattern))
        else:
            by_file.setdefault(os.path.realpath(use.path), []).append((use, Dependency(*place)))
    for history in by_file.values():
        file = history[0][1]
        if _is_input([use for use, _ in history], file.name):
            yield file


def _is_input(history: list[_Use], name: str) -> bool:
    """Whether the answer rests on the file as it was before the run. What the code wrote is not an input."""
    first, kinds = history[0], {use.kind for use in history}
    path = Path(first.path)
    if not first.modified:
        return bool(kinds & {"read", "probe"}) and "write" not in kinds and not os.path.exists(path)  # noqa: PTH110
    access = next((use for use in history if use.kind in ("read", "write")), first)
    if access.kind == "write":
        return False
    if path.is_file() and abs(path.stat().st_mtime - float(first.modified)) < 1e-5:
        return True
    if not (access.md5 and access.modified == first.modified):
        return False
    if not path.is_file() or _md5(path) != access.md5:
        raise NoAnswerError(
            f"The R code read {name} and then changed it, so its answer cannot be repeated. "
            "Restore that file, and have the code write to another."
        )
    return True


def _md5(path: Path) -> str:
    """The one hash that every version of R has."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _place(path: Path, folders: Folders) -> tuple[str, str] | None:
    """A label and a name from there. A file outside the project has no name that holds in another checkout."""
    for label, folder in folders.items():
        if path.is_relative_to(folder):  # by its text, so this also takes the folder's ../data/rows.csv
            short = Path(os.path.relpath(path, folder))
            is_same = os.path.realpath(folder / short) == os.path.realpath(path)  # not so for .. after a link
            return label, (short if is_same else path.relative_to(folder)).as_posix()
    for label, folder in folders.items():
        if path.is_relative_to(_project(folder)):
            return label, Path(os.path.relpath(path, folder)).as_posix()
    return None


def _project(folder: Path) -> Path:
    above = (folder, *folder.parents)
    marked = (each for mark in (".git", "pyproject.toml") for each in above if (each / mark).exists())
    return next(marked, folder.parent if len(above) > 2 else folder)


def _python_pattern(pattern: str) -> str:
    """One that matches at least the names that R's does. The empty pattern matches all."""
    for posix, python in _POSIX_CLASSES.items():
        pattern = pattern.replace(posix, python)
    pattern = re.sub(r"^(\(\?i\))?\*", r"\1", pattern)  # R lets "*.csv" pass
    try:
        return "" if re.search(r"\[[:=.].+[:=.]\]|\\[<>]", pattern) else re.compile(pattern).pattern
    except re.error:
        return ""
