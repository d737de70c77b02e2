"""The conda-forge packages that make up an environment: solved from the pins, or read from the lock.

`python -m rbridge.packages [VERSION]` solves the pins of one environment again and rewrites its lock.
"""

import asyncio
import json
import sys
from collections.abc import Iterable
from pathlib import Path

import rattler
from rattler.package import BuildString

from rbridge.condarc import CHANNEL
from rbridge.pins import DEFAULT_VERSION, LINUX_LOCKS, PINS

# R depends on these only to build packages and manuals. They are 40% of the download.
_BUILD_TOOLS = (
    "binutils_impl_",
    "gcc_impl_",
    "gfortran_impl_",
    "gxx_impl_",
    "kernel-headers_",
    "libgcc-devel_",
    "libsanitizer",
    "libstdcxx-devel_",
    "pandoc",
    "sysroot_",
)


def solve(
    specs: Iterable[str],
    repodata_cache: Path | None = None,
    address: str = CHANNEL,
    client: rattler.Client | None = None,
) -> list[rattler.RepoDataRecord]:
    """Packages that satisfy `specs` on this machine."""
    solving = rattler.solve(
        [address],
        list(specs),
        gateway=rattler.Gateway(cache_dir=repodata_cache, client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    return [record for record in asyncio.run(solving) if not record.name.normalized.startswith(_BUILD_TOOLS)]


def read_lock(lock: Path, address: str = CHANNEL) -> list[rattler.RepoDataRecord]:
    """The lock holds file names and hashes; the address is the channel's at the time of use."""
    channel = rattler.Channel(address).base_url
    records = []
    for entry in json.loads(lock.read_text(encoding="utf-8")):
        subdir, file_name = entry["file"].split("/")
        name, version, build = file_name.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)
        package = rattler.PackageRecord(
            name,
            version,
            BuildString(build),
            build_number=0,
            subdir=subdir,
            noarch=entry.get("noarch"),
            sha256=bytes.fromhex(entry["sha256"]),
            size=entry["size"],
        )
        records.append(rattler.RepoDataRecord(package, file_name, channel + entry["file"], channel))
    return records


def _lock_line(record: rattler.RepoDataRecord) -> str:
    assert record.sha256 is not None
    entry = {"file": f"{record.subdir}/{record.file_name}", "size": record.size, "sha256": record.sha256.hex()}
    return json.dumps(entry | ({"noarch": "python"} if record.noarch.python else {}))


if __name__ == "__main__":
    chosen = sys.argv[1] if len(sys.argv) > 1 else DEFAULT_VERSION
    lines = sorted(map(_lock_line, solve(PINS[chosen])))
    LINUX_LOCKS[chosen].write_text("[\n" + ",\n".join(lines) + "\n]\n", encoding="utf-8")
