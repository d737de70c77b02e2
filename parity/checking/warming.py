"""On a first run, has another core compile the later models' kernels while this one compiles the first's."""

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


def _later_models(cases: Sequence[Case]) -> list[Case]:
    """Models of one kind of outcome share most of their kernels."""
    kinds = [(case, MODELS[case.procedure].outcome) for case in cases if case.procedure in MODELS]
    return [case for case, kind in kinds if kind is not kinds[0][1]]


@contextlib.contextmanager
def compiling_ahead(cases: Sequence[Case]) -> Iterator[None]:
    started: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        if _later_models(cases) and joblib.cpu_count() > 1:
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
    for case in _later_models(catalog.all_cases()):
        run_pyimpl(case)
