"""On a first run, has another core compile the models' kernels from the last case back, until the two meet."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator, Sequence

import joblib

from parity.ground.case import Case
from parity.judging.engines import run_pyimpl
from parity.procedures import catalog
from parity.procedures.registry import MODELS
from pyimpl.jit import on_first_compilation

_FEWEST_PROCEDURES = 10  # with fewer, most of what the other core compiled would not be needed


@contextlib.contextmanager
def compiling_ahead(cases: Sequence[Case]) -> Iterator[None]:
    started: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        if len({case.procedure for case in cases}) >= _FEWEST_PROCEDURES and joblib.cpu_count() > 1:
            quiet = subprocess.DEVNULL
            started.append(subprocess.Popen([sys.executable, "-P", "-m", __name__], stdout=quiet, stderr=quiet))

    on_first_compilation.append(start)
    try:
        yield
    finally:
        on_first_compilation.remove(start)
        for process in started:
            process.kill()
            process.wait()


if __name__ == "__main__":
    for case in reversed(catalog.all_cases()):
        if case.procedure in MODELS:  # the other cases would only send both cores after the same kernels
            run_pyimpl(case)
