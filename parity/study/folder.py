"""A study's folder of results. docs/studies.md gives the format."""

import contextlib
import io
import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.ground.case import Case, Outputs
from parity.ground.files import write_atomically
from parity.study.protocol import Protocol

FORMAT_VERSION = 1
REPORT = "report.html"

_ABOUT = "study.json"
_LOCK = ".study.lock"
_FORMULA_START = r"^(?=\s*[=+\-@]|[\t\r])"


class Folder:
    """The folder of one study. It may hold that study's earlier work, or files with other names."""

    def __init__(self, path: Path, protocol: Protocol, engine: str, table_names: Iterable[str]) -> None:
        self.path = path
        about = {
            "format": FORMAT_VERSION,
            "study": protocol.name,
            "data_hash": Case("", "", {"cohort": protocol.frame}).input_hash(),
            "engine": engine,
            **protocol.settings,
        }
        self._about = json.dumps(about, indent=1, default=lambda number: number.tolist()) + "\n"
        self._names = (REPORT, "work", *map("{}.csv".format, table_names))

    @contextlib.contextmanager
    def locked(self) -> Iterator["Folder"]:
        """Keeps other runs out. The lock is the operating system's, so it ends with the process, however that ends."""
        lock = filelock.FileLock(self.path / _LOCK, blocking=False)
        is_new = not self.path.exists()
        try:
            self._require_own()  # before the lock's file is made, so that another's folder is left as it is
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except filelock.Timeout:
            raise InputError(f"A study is running in {self.path}. Wait for it, or choose another --out.") from None
        except OSError as error:
            raise InputError(f"Cannot write in {self.path}: {error.strerror}. Choose another --out.") from None
        try:
            self._require_own()  # another run may have come and gone since
            yield self
        finally:
            if not (self.path / _ABOUT).exists():  # a study that was refused leaves nothing behind
                with contextlib.suppress(OSError):
                    (self.path / _LOCK).unlink()
                    if is_new:
                        self.path.rmdir()
            lock.release()

    def _require_own(self) -> None:
        taken = [name for name in self._names if (self.path / name).exists()]
        if (self.path / _ABOUT).exists():
            self._require_same(json.loads(self._about))
        elif taken:
            raise InputError(f"{self.path} already holds {taken[0]}, which is not this study's. Choose another --out.")

    def _require_same(self, about: Mapping[str, Any]) -> None:
        try:
            stored = json.loads((self.path / _ABOUT).read_bytes())
            changed = [name for name in about if stored.get(name) != about[name]]
        except (OSError, ValueError, AttributeError) as error:
            raise InputError(f"{self.path / _ABOUT} cannot be read: {error}. Choose another --out.") from None
        if changed:
            name = changed[0]
            found = "other data" if name == "data_hash" else f"{name} {stored.get(name)}, not {about[name]}"
            raise InputError(f"{self.path} holds the results of another study, with {found}. Choose another --out.")

    def _replicate_path(self, engine: str, index: int) -> Path:
        return self.path / "work" / f"{engine}-{index + 1:06}.npz"

    def save(self, engine: str, index: int, outputs: Outputs) -> None:
        if not (self.path / _ABOUT).exists():  # not before, so that a refused study leaves the folder free
            write_atomically(self.path / _ABOUT, self._about.encode())
        content = io.BytesIO()
        np.savez_compressed(content, allow_pickle=False, **outputs)
        write_atomically(self._replicate_path(engine, index), content.getvalue())

    def load(self, engine: str, n_replicates: int) -> dict[int, Outputs]:
        """A replicate that is missing or damaged is simply still to be run."""
        found = {}
        for index in range(n_replicates):
            try:
                with np.load(io.BytesIO(self._replicate_path(engine, index).read_bytes())) as stored:
                    found[index] = dict(stored)
            except (OSError, ValueError, EOFError, zipfile.BadZipFile):
                continue
        return found

    def write(self, tables: Mapping[str, pd.DataFrame], page: bytes) -> None:
        for name, table in tables.items():
            # A spreadsheet would run a user's text as a formula if it began like one.
            inert = table.replace(_FORMULA_START, "'", regex=True)
            write_atomically(self.path / f"{name}.csv", inert.to_csv(index=False, lineterminator="\n").encode())
        write_atomically(self.path / REPORT, page)
