"""A study's folder of results. docs/studies.md gives the format."""

import io
import json
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parity.case import Case, Outputs
from parity.errors import InputError
from parity.files import write_atomically
from parity.study.protocol import Protocol

FORMAT_VERSION = 1
REPORT = "report.html"

_ABOUT = "study.json"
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
        if (path / _ABOUT).exists():
            self._require_same(json.loads(self._about))
        elif taken := [name for name in (REPORT, "work", *map("{}.csv".format, table_names)) if (path / name).exists()]:
            raise InputError(f"{path} already holds {taken[0]}, which is not this study's. Choose another --out.")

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
