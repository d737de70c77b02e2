"""The files of a port, and how they come to be in the user's folder: all of them, or none."""

import contextlib
import json
import os
import shutil
import tempfile
from pathlib import Path

from parity.errors import InputError

PORT, TEST, DATA = "port.py", "test_port.py", "port_data"
INDEX = "index.json"  # in DATA: the calls that the test checks, and the files that we wrote there


def check_destination(folder: Path | None, overwrite: bool) -> None:
    if folder is None:
        if overwrite:
            raise InputError("--overwrite goes with --out. Name the port's folder with --out DIR.")
        return
    nearest = next(each for each in (folder, *folder.absolute().parents) if os.path.lexists(each))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise InputError(f"Cannot write the port to {folder}, since {nearest} is no folder that you can write to.")
    taken = [folder / name for name in (PORT, TEST, DATA) if os.path.lexists(folder / name)]
    if taken and not overwrite:
        raise InputError(f"{taken[0]} already exists. Give --out another folder, or add --overwrite to replace it.")
    for path in taken:
        if path.is_dir() != (path.name == DATA):
            raise InputError(f"{path} is in the way, and is not part of a port. Move it, or give --out another folder.")


def move_in(draft: Path, folder: Path, overwrite: bool) -> None:
    """Puts the port that is in `draft` into `folder`."""
    check_destination(folder, overwrite)  # again, since the script may have run for hours
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".port-", dir=folder) as scratch:
            new, old = shutil.copytree(draft, Path(scratch, "new")), Path(scratch)
            (old / DATA).mkdir()
            ours = [Path(DATA, each.name) for each in (new / DATA).iterdir()] + [Path(TEST), Path(PORT)]
            replaced = [each for each in {*ours, *_earlier_data(folder)} if os.path.lexists(folder / each)]
            (folder / DATA).mkdir(exist_ok=True)
            moves = [(folder / each, old / each) for each in replaced] + [(new / each, folder / each) for each in ours]
            with contextlib.ExitStack() as undo:
                for source, target in moves:
                    shutil.move(source, target)
                    undo.callback(shutil.move, target, source)
                undo.pop_all()
    except OSError as error:
        with contextlib.suppress(OSError):
            (folder / DATA).rmdir()
        raise InputError(
            f"Cannot write the port to {folder}: {error.strerror or error}. Name another folder."
        ) from None


def _earlier_data(folder: Path) -> list[Path]:
    """Only what an earlier port put there is removed, never a file of the user's own."""
    try:
        listed = set(json.loads((folder / DATA / INDEX).read_bytes())["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return []
    return [Path(DATA, each.name) for each in (folder / DATA).iterdir() if each.name in listed]
