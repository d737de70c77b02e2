"""Timing, and the tables that the benchmarks print."""

import contextlib
import platform
import statistics
import subprocess
import sys
import time
from functools import partial
from importlib import metadata
from pathlib import Path

import psutil

from rbridge import RSession, default_environment

_SCRIPTS = [Path(__file__).with_name(name) for name in ("peers.R", "families.R", "features.R")]
_session = RSession(default_environment(extras=("r-ranger ==0.18.0",)), timeout=None)


def in_r(function, **arguments):
    """R times itself, so that moving the data is not counted against it."""
    return _session.call(function, arguments, _SCRIPTS)


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def warm_seconds(work, repeats=5):
    """The median, after one run to warm up."""
    work()
    return statistics.median(seconds(work) for _ in range(repeats))


def in_turn_with_r(ask_r, *works, rounds=3, repeats=5):
    """R's last answer, and the median times of R and of each work. They take turns, as in `in_turn`."""
    times = []
    for _ in range(rounds):
        answer = ask_r()
        times.append([answer["seconds"][0], *(warm_seconds(work, repeats) for work in works)])
    return answer, [statistics.median(column) for column in zip(*times, strict=True)]


def in_turn(*commands, repeats=5, **options):
    """The median time of each command. They take turns, so that a change in the machine's load falls on all."""
    runs = [partial(subprocess.run, each, capture_output=True, check=True, **options) for each in commands]
    rounds = [[seconds(run) for run in runs] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def in_process(*arguments, statuses=(0,)):
    """The wall time of a new Python, and the peak memory of it and its children together."""
    started, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            time.sleep(0.02 + (time.perf_counter() - started) / 500)
    if process.returncode not in statuses:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return time.perf_counter() - started, f"{peak / 1e6:,.0f} MB"


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_versions(python_packages, r_packages):
    versions = {"Python": platform.python_version()} | {name: metadata.version(name) for name in python_packages}
    print(", ".join(f"{name} {version}" for name, version in (versions | _session.versions(r_packages)).items()))
