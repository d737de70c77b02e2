import os
import subprocess
import sys

USE_A_KERNEL = "import pyimpl, sys; print(pyimpl.RRandom(42).sample(10, 2)); assert 'rbridge' not in sys.modules"


def test_only_the_first_run_compiles_and_says_so(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.run(
            [sys.executable, "-c", USE_A_KERNEL], env=environment, capture_output=True, text=True, check=True
        )
        for _ in range(2)
    )
    assert first.stdout == second.stdout == "[1 5]\n"
    assert first.stderr.count("Compiling") == 1
    assert second.stderr == ""
