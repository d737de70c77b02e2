"""On a first run, has another core compile the classifiers' kernels while this one compiles the rest."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator, Sequence

import joblib

from parity import catalog
from parity.case import Case
from parity.engines import run_pyimpl
from pyimpl.jit import on_first_compilation

_CLASSIFIERS = ("adaboost", "tree")


@contextlib.contextmanager
def compiling_ahead(cases: Sequence[Case]) -> Iterator[None]:
    procedures = {case.procedure for case in cases}
    started: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        if procedures.issuperset(["forest", *_CLASSIFIERS]) and joblib.cpu_count() > 1:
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
    for case in catalog.all_cases():
        if case.procedure in _CLASSIFIERS:
            run_pyimpl(case)
