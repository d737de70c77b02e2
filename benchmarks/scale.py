"""Times a survival forest on ten times the rows, each in a new process, and then interrupts the larger."""

import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import shapes
from timing import in_process, print_header, print_row, seconds

from parity.ground.frames import outcome_of, predictors_of
from pyimpl import RandomSurvivalForest
from pyimpl.forest.layout import LEAF

SIZES, NTREE = (100_000, 1_000_000), 20
ROUNDS = 5  # the sizes take turns, so that a change in the machine's load falls on both


def fit(n, report):
    """Writes the fit's seconds, and its work: the rows of all its split nodes."""
    data = shapes.continuous(int(n), 30)
    X, y, forest = predictors_of(data), outcome_of(data), RandomSurvivalForest(NTREE, random_state=1)
    forest.fit(X[:1000], y[:1000])
    print("started", flush=True)
    taken, nodes = seconds(lambda: forest.fit(X, y)), forest._forest.trees.nodes
    Path(report).write_text(f"{taken} {(nodes['end'] - nodes['start'])[nodes['variable'] != LEAF].sum()}")


def measure(n, report):
    _, peak = in_process(__file__, str(n), report)
    return *map(float, Path(report).read_text().split()), peak


def seconds_to_stop(n, report, after):
    command = [sys.executable, __file__, str(n), report]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.readline()
        time.sleep(after)
        process.send_signal(signal.SIGINT)
        sent = time.perf_counter()
    return time.perf_counter() - sent


def main():
    print_header("Rows", "Fit", "Rows in split nodes", "Peak memory", "Longest wait after Ctrl-C")
    with tempfile.NamedTemporaryFile() as report:
        rounds = [[measure(n, report.name) for n in SIZES] for _ in range(ROUNDS)]
        for n, runs in zip(SIZES, zip(*rounds, strict=True), strict=True):
            taken, work, peak = statistics.median_low(runs)
            wait = max(seconds_to_stop(n, report.name, taken * share) for share in (0.02, 0.3))
            print_row(f"{n:,}", f"{taken:.2f} s", f"{work / 1e6:,.1f} million", peak, f"{wait:.1f} s")


if __name__ == "__main__":
    fit(*sys.argv[1:]) if sys.argv[1:] else main()
