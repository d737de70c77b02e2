"""The files that an answer depends on, as hashes and relative names. Checking them needs no R."""

import glob
import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from parity.errors import InputError
from parity.golden.flags import FOLDER
from parity.ground.fixture import Answer

# The folders of a call's Paths and of its test, by labels that are the same in every checkout.
Folders = Mapping[str, Path]


@dataclass(frozen=True)
class Dependency:
    """A file, or the names that a listing gave. `name` starts from the folder with the label `start`.

    `kind` is file, glob, folder or tree, and `pattern` is a regular expression for the names in the last two.
    `sha256` is None for a file that the code looked for and did not find.
    """

    start: str
    name: str
    kind: str = "file"
    pattern: str = ""
    sha256: str | None = None

    @property
    def is_read(self) -> bool:
        return self.kind == "file" and self.sha256 is not None

    def current_hash(self, folders: Folders) -> str | None:
        start = folders[self.start]
        path = start / self.name
        if self.kind == "file":
            return file_hash(path) if path.is_file() else None
        if self.kind == "glob":
            return _hash_of(_lasting(map(Path, glob.glob(self.name, root_dir=start))))  # noqa: PTH207
        entries = _entries(path, "*" if self.kind == "folder" else "**/*")
        return _hash_of([name for name in entries if re.search(self.pattern, Path(name).name)])

    def change(self, folders: Folders) -> str:
        """What is no longer as recorded, if anything."""
        if (now := self.current_hash(folders)) == self.sha256:
            return ""
        if self.kind != "file":
            return f"the list of files for {self.name!r} has changed"
        return f"{self.name} " + ("is missing" if now is None else "has changed" if self.sha256 else "is new")


@dataclass(frozen=True)
class AnswerWithFiles(Answer):
    files: tuple[Dependency, ...] = ()


def files_of(answer: Answer) -> tuple[Dependency, ...]:
    return answer.files if isinstance(answer, AnswerWithFiles) else ()


def file_hash(path: Path) -> str:
    """CR LF counts as LF, since git changes one into the other between machines."""
    digest = hashlib.sha256()
    try:
        with path.open("rb") as file:
            while chunk := file.read(1 << 20) + file.readline():
                digest.update(chunk.replace(b"\r\n", b"\n"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return digest.hexdigest()


def path_hash(path: Path) -> str:
    """Of a file's name and contents, or of those of each file in a folder. Where it lies plays no part."""
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"There is no file or folder {path}. Give a path that R is to write to as text.")
    files = {path.name: path} if path.is_file() else {name: path / name for name in _entries(path, "**/*")}
    return _hash_of([path.is_file(), {name: file_hash(file) for name, file in files.items() if file.is_file()}])


def _entries(folder: Path, wildcard: str) -> list[str]:
    # Unlike Path.glob, this follows links to folders and leaves out hidden files, as R's list.files does.
    return _lasting(map(Path, glob.glob(wildcard, root_dir=folder, recursive=True)))  # noqa: PTH207


def _lasting(names: Iterable[Path]) -> list[str]:
    """Without what a pytest run itself leaves behind."""
    return sorted(name.as_posix() for name in names if not {FOLDER, "__pycache__"} & set(name.parts))


def _hash_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
