"""Runs work on threads, so that Ctrl-C is felt at once."""

import contextlib
import threading
from collections import deque
from collections.abc import Iterable, Iterator

from joblib import effective_n_jobs

from pyimpl.checks import whole_number

_MOST_THREADS = 1024


def thread_count(n_jobs: int | None) -> int:
    """As in scikit-learn: None is one thread, and -1 every core."""
    if n_jobs is not None and whole_number("n_jobs", n_jobs, -_MOST_THREADS, _MOST_THREADS) == 0:
        raise ValueError("n_jobs must not be 0. Use 1 for one thread, or -1 for every core.")
    return int(effective_n_jobs(n_jobs))


def run_tasks(tasks: Iterable[Iterator[None]], n_threads: int, has_long_steps: bool = False) -> None:
    """Each task is a generator that yields between its steps.

    Python cannot interrupt a kernel. So long steps are taken on another thread, which Ctrl-C leaves to end by itself.
    """
    waiting, abandoned = deque(tasks), threading.Event()
    errors: list[Exception] = []

    def work() -> None:
        try:
            for task in _taken_in_turn(waiting):
                for _ in task:
                    if abandoned.is_set():
                        return
        except Exception as error:
            errors.append(error)
            abandoned.set()

    if n_threads == 1 and not has_long_steps:
        work()
    else:
        threads = [threading.Thread(target=work, daemon=True) for _ in range(min(n_threads, len(waiting)))]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        finally:
            abandoned.set()
    if errors:
        raise errors[0]


def _taken_in_turn(waiting: deque[Iterator[None]]) -> Iterator[Iterator[None]]:
    with contextlib.suppress(IndexError):
        while True:
            yield waiting.popleft()
