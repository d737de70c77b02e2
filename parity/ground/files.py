"""Where the shipped files are, and how files are written."""

import uuid
from pathlib import Path

from parity.errors import InputError

_IN_WHEEL = Path(__file__).parents[1] / "_fixtures"
SHIPPED = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2] / "fixtures"
DATA_FOLDER = SHIPPED / "data"
ANSWERS_FOLDER = SHIPPED / "answers"


def is_device(path: Path) -> bool:
    """Such as /dev/stdout, which must not be replaced even when it leads to a file."""
    return path.exists() and (not path.is_file() or path.parent in (Path("/dev"), Path("/dev/fd")))


def write_atomically(path: Path, content: bytes) -> None:
    """The file holds either what it held before or all of `content`."""
    try:
        if is_device(path):
            path.write_bytes(content)
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{uuid.uuid4().hex}.part")
        try:
            draft.write_bytes(content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Name a file in a folder you can write to.") from None
