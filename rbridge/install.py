"""Installs the pinned environment so that a second or an interrupted installer does no harm."""

import asyncio
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock
import rattler
from rattler.install import InstallerReporter
from tqdm import tqdm

from rbridge import condarc, packages
from rbridge.errors import RSetupError
from rbridge.pins import CACHE_VARIABLE, R_VARIABLE


@dataclass(frozen=True)
class Installation:
    """The packages of `lock`, or else those that `specs` ask for, in `prefix`. `marker` is made once all are there."""

    cache: Path
    prefix: Path
    marker: Path
    lock: Path | None
    specs: tuple[str, ...]
    command: str


class _Progress(InstallerReporter):
    """Advances a bar by each package's download size as it arrives."""

    def __init__(self, bar: "tqdm[Any]", sizes: dict[str, int]) -> None:
        self._bar = bar
        self._sizes = sizes

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return self._sizes[package_name]  # rattler hands this token back on completion

    def on_populate_cache_complete(self, cache_entry: int) -> None:
        self._bar.update(cache_entry)


def install(target: Installation) -> None:
    try:
        target.cache.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(target.cache / "install.lock")
        try:
            held = lock.acquire(blocking=False)
        except filelock.Timeout:
            print("Waiting for another process that is installing R.", file=sys.stderr)
            held = lock.acquire()
        with held:
            if not target.marker.exists():
                _install_from_any_mirror(target)
    except RSetupError:
        raise
    except Exception as error:  # rattler's errors share no base class
        raise RSetupError(
            f"Could not install R in {target.cache}: {_without_secrets(str(error)).rstrip('. ')}.\n"
            f"Check the network, the disk space and any mirror or proxy in your .condarc, then run `{target.command}`. "
            f"{CACHE_VARIABLE} names another folder, and {R_VARIABLE} an Rscript of your own."
        ) from None


def _without_secrets(text: str) -> str:
    """A mirror's address may hold a password, or a token after /t/."""
    return re.sub(r"(?<=://)[^/\s]+@|(?<=/t/)[^/\s]+", "***", text)


def _install_from_any_mirror(target: Installation) -> None:
    settings = condarc.read_settings()
    *earlier, last = settings.addresses()
    with settings.client() as client:
        for address in earlier:
            try:
                return _install_afresh(target, address, client)
            except Exception as error:
                print(_without_secrets(f"{address} failed, so the next mirror is tried: {error}"), file=sys.stderr)
        return _install_afresh(target, last, client)


def _install_afresh(target: Installation, address: str, client: rattler.Client) -> None:
    # Without the marker, whatever is in the prefix was left by an installer that died.
    shutil.rmtree(target.prefix, ignore_errors=True)
    if target.lock:
        records = packages.read_lock(target.lock, address)
    else:
        records = packages.solve(target.specs, target.cache / "repodata", address, client)
    sizes = {record.name.normalized: record.size or 0 for record in records}
    total = sum(sizes.values())
    print(
        f"Installing R from {_without_secrets(address)}, once, in {target.prefix}: {len(records)} packages, "
        f"up to {total / 1e6:.0f} MB to download and about 1 GB on disk.",
        file=sys.stderr,
    )
    with tqdm(total=total, desc="R", unit="B", unit_scale=True, mininterval=1) as bar:
        progress = _Progress(bar, sizes)  # type: ignore[abstract]  # its other callbacks do nothing
        installing = rattler.install(
            records, target.prefix, cache_dir=target.cache / "packages", client=client, reporter=progress
        )
        asyncio.run(installing)
    target.marker.touch()
