"""Timing, and the tables that the benchmarks print."""

import platform
import statistics
import time
from importlib import metadata
from pathlib import Path

from rbridge import RSession, default_environment

_PEERS = Path(__file__).with_name("peers.R")
_session = RSession(default_environment(extras=("r-ranger ==0.18.0",)), timeout=None)


def in_r(function, **arguments):
    """R times itself, so that moving the data is not counted against it."""
    return _session.call(function, arguments, [_PEERS])


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def warm_seconds(work, repeats=5):
    """The median, after one run to warm up."""
    work()
    return statistics.median(seconds(work) for _ in range(repeats))


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_versions(python_packages, r_packages):
    versions = {"Python": platform.python_version()} | {name: metadata.version(name) for name in python_packages}
    print(", ".join(f"{name} {version}" for name, version in (versions | _session.versions(r_packages)).items()))
