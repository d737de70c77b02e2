"""Runs replicates on this machine's cores or on a Dask cluster, and yields each as it is finished."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError

import joblib

from parity.errors import InputError, NoAnswerError
from parity.ground.case import Outputs
from parity.study.protocol import Protocol, run_replicate

_SECONDS_TO_CONNECT = 15
_SECONDS_BETWEEN_LOOKS = 0.2
_GO_ON = "Run the same command again to go on from here."


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers, so each watches for that. Its R watches it in turn."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def on_cores(protocol: Protocol, engine: str, indices: Sequence[int], jobs: int) -> Iterator[tuple[int, Outputs]]:
    parallel = joblib.Parallel(
        min(joblib.effective_n_jobs(jobs), len(indices)),
        backend="loky",  # whose workers are this process's own children
        return_as="generator_unordered",
        initializer=_end_with,
        initargs=(os.getpid(),),
    )
    try:
        yield from parallel(joblib.delayed(run_replicate)(protocol, engine, index) for index in indices)
    except BrokenExecutor:
        raise NoAnswerError(f"A worker was killed, perhaps for want of memory: try fewer --jobs. {_GO_ON}") from None


def on_cluster(protocol: Protocol, engine: str, indices: Sequence[int], address: str) -> Iterator[tuple[int, Outputs]]:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'r-parity[dask]'.") from None
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}. Check the address.") from None
    with client:
        try:
            client.wait_for_workers(1, _SECONDS_TO_CONNECT)
            # As a task and not scattered, the cohort can be made again when the worker that holds it dies.
            shared = client.submit(lambda: protocol, pure=False)
            futures = [client.submit(run_replicate, shared, engine, index, pure=False) for index in indices]
            for _, result in distributed.as_completed(futures, loop=client.loop, with_results=True):
                if isinstance(result, CancelledError):
                    raise result
                yield result
        except (OSError, CancelledError, ImportError, distributed.KilledWorker) as error:
            problem = f"The cluster at {address} could not finish: {error}. It needs workers that have r-parity."
            raise NoAnswerError(f"{problem} {_GO_ON}") from None
