"""Fits large forests on two threads, each in a new process, and then interrupts the largest."""

import signal
import subprocess
import sys
import time

import shapes
from timing import in_process, print_header, print_row

from parity.ground.frames import outcome_of, predictors_of
from pyimpl import RandomSurvivalForest

SIZES = ((200_000, 500), (1_000_000, 500))


def fit(n, ntree):
    data = shapes.continuous(n, 30)
    X, y = predictors_of(data), outcome_of(data)
    RandomSurvivalForest(1).fit(X[:100], y[:100])
    print("started", flush=True)
    RandomSurvivalForest(ntree, random_state=1, n_jobs=2).fit(X, y)


def seconds_to_stop(n, ntree, after):
    command = [sys.executable, __file__, str(n), str(ntree)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.readline()
        time.sleep(after)
        process.send_signal(signal.SIGINT)
        sent = time.perf_counter()
    return time.perf_counter() - sent


def main():
    print_header("Rows x 30", "Trees", "Time", "Peak memory", "Longest wait after Ctrl-C")
    for n, ntree in SIZES:
        seconds, peak = in_process(__file__, str(n), str(ntree))
        wait = max(seconds_to_stop(n, ntree, after) for after in (0.2, 1.3, 6))
        print_row(f"{n:,}", ntree, f"{seconds:.0f} s", peak, f"{wait:.1f} s")


if __name__ == "__main__":
    fit(*map(int, sys.argv[1:])) if sys.argv[1:] else main()
