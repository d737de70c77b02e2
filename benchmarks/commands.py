"""Times the command line and the fixture tests, each as a new process."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import print_header, print_row, seconds, warm_seconds

ROOT = Path(__file__).parents[1]


def main():
    with tempfile.TemporaryDirectory() as kernels:
        variables = os.environ | {"NUMBA_CACHE_DIR": kernels}

        def running(command):
            program, *arguments = command.split()
            argv = [Path(sys.executable).with_name(program), *arguments]
            return lambda: subprocess.run(argv, env=variables, cwd=ROOT, check=True, capture_output=True)

        print_header("Command", "Time")
        print_row("`parity check`, first run, compiling", f"{seconds(running('parity check')):.1f} s")
        for command in (
            "parity check",
            "parity check forest/GBSG2/default",
            "parity check --live",
            "parity --help",
            "pytest tests/parity/test_catalog.py -k fixture",
        ):
            print_row(f"`{command}`", f"{warm_seconds(running(command), repeats=3):.2f} s")


if __name__ == "__main__":
    main()
