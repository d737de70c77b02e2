"""Runs work on threads, in steps short enough for Ctrl-C to be felt."""

import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from joblib import effective_n_jobs

from pyimpl.checks import whole_number


def thread_count(n_jobs: int | None) -> int:
    """As in scikit-learn: None is one thread, and -1 every core."""
    if n_jobs is not None and whole_number("n_jobs", n_jobs) == 0:
        raise ValueError("n_jobs must not be 0. Use 1 for one thread, or -1 for every core.")
    return int(effective_n_jobs(n_jobs))


def run_tasks(tasks: Iterable[Iterator[None]], n_threads: int) -> None:
    """Each task is a generator that yields between its steps."""
    abandoned = threading.Event()

    def run(task: Iterator[None]) -> None:
        for _ in task:
            if abandoned.is_set():
                return

    if n_threads == 1:
        for task in tasks:
            run(task)
        return
    pool = ThreadPoolExecutor(n_threads)
    try:
        list(pool.map(run, tasks))
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)
