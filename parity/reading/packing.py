"""Compressed files and pipes, as plain files within the limit of size."""

import lzma
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pyarrow as pa

from parity.errors import InputError
from parity.reading import limits
from parity.reading.names import listed

_ENDINGS = (".gz", ".bz2", ".xz", ".zst", ".zip")
# R compresses its files without a change of name, so the first bytes decide.
_CODECS = {b"\x1f\x8b": "gzip", b"\xfd7zXZ\0": "xz", b"\x28\xb5\x2f\xfd": "zstd"} | {
    b"BZh%d1AY&SY" % level: "bz2" for level in range(1, 10)
}
_CHUNK_BYTES = 1 << 20


@contextmanager
def unpacked(path: Path) -> Iterator[tuple[Path, str]]:
    """A plain file with the contents, and the ending that names their format."""
    with tempfile.TemporaryDirectory(prefix="parity-") as scratch:
        name = path.stem if path.suffix.lower() in _ENDINGS else path.name
        is_zip = path.suffix.lower() == ".zip"
        if not path.is_file():  # a pipe can be read only once
            with path.open("rb") as pipe:
                path = _copied(pipe, Path(scratch, "piped"))
        if is_zip:
            with zipfile.ZipFile(path) as archive:
                member = _only_member(archive)
                limits.check_size(member.file_size)
                with archive.open(member) as stream:
                    path, name = _copied(stream, Path(scratch, "member")), member.filename
        if codec := _codec(path):
            with _opened(path, codec) as stream:  # measured first, so that too large a file is never written out
                for _ in chunks(stream, limits.MOST_BZIP2_BYTES if codec == "bz2" else None):
                    pass
            with _opened(path, codec) as stream, (path := Path(scratch, "plain")).open("wb") as plain:
                shutil.copyfileobj(stream, plain)
        limits.check_size(path.stat().st_size)
        yield path, (Path(name).suffix or Path(name).name).lower()  # R's workspace is called just .RData


def chunks(stream: IO[bytes], most: int | None = None) -> Iterator[bytes]:
    size = 0
    while chunk := stream.read(_CHUNK_BYTES):
        size += len(chunk)
        limits.check_size(size, most)
        yield chunk


def head_of(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def _codec(path: Path) -> str | None:
    head = head_of(path, 10)
    return next((codec for start, codec in _CODECS.items() if head.startswith(start)), None)


def _opened(path: Path, codec: str) -> IO[bytes]:
    return lzma.open(path) if codec == "xz" else pa.input_stream(path.open("rb"), codec)


def _copied(stream: IO[bytes], path: Path) -> Path:
    with path.open("wb") as file:
        file.writelines(chunks(stream))
    return path


def _only_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    """macOS adds hidden files of its own to an archive."""
    members = [each for each in archive.infolist() if not each.is_dir()]
    members = [each for each in members if not Path(each.filename).name.startswith(("._", ".DS_Store"))]
    if len(members) != 1:
        held = listed(each.filename for each in members) or "no file"
        raise InputError(f"A zip archive must hold one file, and it holds {held}. Unpack the one you need.")
    if members[0].flag_bits & 1:
        raise InputError("It is protected by a password. Unpack it first.")
    return members[0]
